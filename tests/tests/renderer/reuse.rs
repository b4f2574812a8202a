//! Scenes at rest that show the usual faults of temporal and spatial reuse.

use crate::support::{renderer, stage::*, trial::Trial, with};
use restir::{
    BrdfCandidates, Camera, LightChoice, Material, Mesh, Mode, Preset, Sampling, Scene, Settings,
    glam::{Affine3A, Vec3, vec3},
};

/// Fault: neighbours that could not have produced a sample are counted.
pub fn grazing_lights() -> Trial {
    let mut scene = stage();
    scene.look(Camera::look_at(vec3(0.1, 2.3, 2.1), vec3(0.0, 0.3, 0.0), 0.62));
    scene.bulb(vec3(-3.0, 0.61, 0.23), WARM * 9.0);
    scene.bulb(vec3(3.0, 0.67, -0.17), COOL * 9.0);
    scene.block(vec3(-0.47, 0.31, -0.23), Vec3::splat(0.61));
    let ball = |material| Mesh { normals: Vec::new(), ..Mesh::sphere(0.43, 8, material) };
    scene.place(Material::matte(Vec3::ONE), Affine3A::from_translation(vec3(0.43, 0.44, 0.27)), ball);
    Trial::of(scene)
}

#[test]
fn a_cube_and_a_sphere_between_opposed_grazing_lights() {
    grazing_lights().assert_unbiased();
}

/// Fault: occluded samples are dropped, but the MIS weights ignore visibility.
pub fn fence() -> Scene {
    let mut scene = stage();
    scene.bulb(vec3(-0.93, 2.0, 0.1), WARM * 4.0);
    scene.bulb(vec3(0.71, 2.0, -0.2), COOL * 4.0);
    for slat in -2..=2 {
        scene.canopy(Material::default(), vec3(slat as f32 * 0.37 + 0.013, 0.5, 0.0), [0.153, 4.0]);
    }
    scene
}

#[test]
fn a_fence_under_two_lights() {
    Trial::of(fence()).assert_unbiased();
}

#[test]
fn a_thin_wall_between_a_lit_and_a_dark_room() {
    let mut scene = stage();
    scene.bulb(vec3(-0.6, 1.0, 0.3), WARM);
    scene.bulb(vec3(-0.3, 0.8, -0.5), COOL);
    scene.panel(Material::default(), Vec3::Y, Vec3::X, [4.0; 2]);
    let picture = renderer(&scene, Settings::new(Mode::Realtime, Preset::Paper, [16, 16])).render(8).unwrap();
    assert!(picture.linear.chunks(16).all(|row| row[8..] == [[0.0, 0.0, 0.0, 1.0]; 8]), "light came through the wall");
    Trial { grid: [4, 1], ..Trial::of(scene) }.assert_unbiased();
}

/// Fault: final visibility leaks into history, and widens shadows.
#[test]
fn the_profile_of_a_hard_shadow_after_256_frames() {
    let mut scene = stage();
    scene.bulb(vec3(0.0, 3.0, 0.0), Vec3::splat(9.0));
    scene.canopy(Material::default(), vec3(-2.0, 1.0, 0.0), [4.0; 2]);
    // With one light, a frame without reuse is exact, and reuse must leave it so.
    let exact = renderer(&scene, Settings::new(Mode::Realtime, Preset::Power, [16, 8])).render(1).unwrap();
    assert!(exact.linear.chunks(16).all(|row| row[7][0] == 0.0 && row[8][0] > 0.1));
    for preset in [Preset::Default, Preset::Paper] {
        let found = renderer(&scene, Settings::new(Mode::Realtime, preset, [16, 8])).render(256).unwrap();
        for (index, (found, exact)) in found.linear.iter().zip(&exact.linear).enumerate() {
            assert!((found[0] - exact[0]).abs() <= 1e-3 * exact[0], "{preset:?}, pixel {index}: {found:?}, {exact:?}");
        }
    }
}

/// Fault: history is not capped, so that a pixel keeps its first light for ever.
#[test]
fn under_equal_red_and_green_lights_every_pixel_keeps_changing() {
    let mut scene = stage();
    scene.bulb(vec3(-0.1, 5.0, 0.0), Vec3::X);
    scene.bulb(vec3(0.1, 5.0, 0.0), Vec3::Y);
    for preset in [Preset::Default, Preset::Paper] {
        let settings = with(Settings::new(Mode::Realtime, preset, [8, 8]), |settings| settings.exposure = Some(0.0));
        let cap = settings.sampling.history_cap;
        let mut renderer = renderer(&scene, settings);
        // With a cap, a pixel changes colour every few looks. Without one, many pixels would never change.
        renderer.render(10 * cap).unwrap();
        let looks: Vec<_> = (0..32).map(|_| renderer.render(cap).unwrap().linear).collect();
        for (pixel, channel) in (0..64).flat_map(|pixel| [(pixel, 0), (pixel, 1)]) {
            let seen = looks.iter().any(|look| look[pixel][channel] > 0.0);
            assert!(seen, "{preset:?}: pixel {pixel} never had channel {channel}");
        }
    }
}

/// Fault: empty reservoirs are miscounted.
#[test]
fn one_visible_light_among_a_thousand_hidden() {
    let mut open = stage();
    open.bulb(vec3(0.3, 1.5, -0.2), WARM * 3.0);
    let mut scene = open.clone();
    scene.canopy(Material::default(), Vec3::Y * 2.0, [12.0; 2]);
    let mut random = scatter(2);
    for _ in 0..1000 {
        // Together they would be about as bright, so half of all reservoirs come up empty.
        scene.bulb(vec3(2.0 * random() - 1.0, 2.1 + random(), 2.0 * random() - 1.0), COOL * 0.008);
    }
    Trial::of(scene).against(move |ray| crate::support::oracle::Oracle::new(&open).radiance(ray)).assert_unbiased();
}

/// Fault: right for one setting only.
#[test]
fn the_mean_does_not_move_with_any_setting() {
    let mut scene = fence();
    for x in [-0.5, 0.1, 0.6] {
        scene.bulb(vec3(x, 1.7, x), Vec3::splat(0.5));
    }
    scene.canopy(Material::emissive(WARM), vec3(0.0, 0.3, -1.2), [1.0, 0.3]);
    let edits: [fn(&mut Sampling); 8] = [
        |s| (s.spatial_passes, s.neighbours, s.spatial_everywhere) = (4, 1, true),
        |s| (s.history_cap, s.neighbours, s.spatial_radius_pixels) = (0, 8, 2.0),
        |s| (s.history_cap, s.spatial_passes) = (1, 0),
        |s| (s.history_cap, s.candidates, s.spatial_everywhere) = (200, 1, true),
        |s| (s.reservoirs, s.candidates) = (3, 7),
        |s| (s.reservoirs, s.candidates, s.history_cap, s.spatial_passes) = (5, 11, 0, 0),
        |s| (s.light_choice, s.brdf_candidates) = (LightChoice::Uniform, BrdfCandidates::Always),
        |s| (s.light_choice, s.candidates) = (LightChoice::Power, 3),
    ];
    let trial = Trial::of(scene);
    let edited = edits.map(|edit| with(trial.settings(Mode::Realtime, Preset::Default), |s| edit(&mut s.sampling)));
    let presets = [Preset::Paper, Preset::Ris, Preset::Power, Preset::Uniform];
    trial.assert_unbiased_with(edited.into_iter().chain(presets.map(|preset| trial.settings(Mode::Still, preset))));
}

#[test]
fn single_pixels_and_odd_sizes() {
    for size in [[1, 1], [19, 11], [3, 17]] {
        let trial = Trial { size, grid: [1, 1], ..Trial::of(with(stage(), crate::lights::add_every_kind)) };
        trial.assert_unbiased_with([trial.settings(Mode::Still, Preset::Default)]);
        let trial = Trial { size, grid: [1, 1], ..Trial::of(with(stage(), |scene| _ = scene.bulb(Vec3::Y, WARM))) };
        trial.assert_unbiased_with(
            [Preset::Default, Preset::Paper].map(|preset| trial.settings(Mode::Realtime, preset)),
        );
    }
}
