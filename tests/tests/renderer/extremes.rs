//! Very near, very small, very bright and very far.

use crate::support::{renderer, stage::*, trial::Trial, with};
use restir::{
    Environment, EnvironmentMap, Light, LightShape, Material, Mesh, Mode, Preset, Scene, Settings,
    glam::{Affine3A, DVec3, Vec2, Vec3, vec3},
};
use std::f64::consts::PI;

/// Fault: area and solid-angle measures are mixed.
#[test]
fn a_panel_a_centimetre_above_the_floor() {
    let mut scene = stage();
    // The picture is 20 cm across, and the panel covers a third of it.
    scene.look(orthographic(Vec3::Y, Vec3::ZERO, 0.2));
    scene.canopy(Material::emissive(WARM), vec3(0.004, 0.01, -0.007), [0.12, 0.1]);
    Trial::of(scene).assert_unbiased();
}

#[test]
fn a_matte_furnace_of_environment_and_triangles() {
    let mut scene = stage();
    scene.environment = Some(Environment::constant(COOL));
    let shell = Material { double_sided: true, ..Material::emissive(COOL) };
    scene.canopy(shell.clone(), vec3(0.5, 1.2, 0.0), [1.5; 2]);
    scene.panel(shell, vec3(-1.5, 1.0, 0.0), Vec3::X, [2.0; 2]);
    Trial::of(scene).against_floor(|_| PI * COOL.as_dvec3()).assert_unbiased();
}

/// Fault: rare samples are clamped.
#[test]
fn a_tiny_sun_in_an_environment_map() {
    let (width, height, row, sun) = (512, 256, 50, 3e4);
    let mut texels = vec![[0.2; 3]; (width * height) as usize];
    texels[(row * width + 100) as usize] = (WARM * sun + 0.2).into();
    let mut scene = stage();
    scene.environment = Some(Environment::new(EnvironmentMap { width, height, texels }));
    let (step, angle) = (PI / f64::from(height), PI * (f64::from(row) + 0.5) / f64::from(height));
    let from_sun = (WARM * sun).as_dvec3() * step * step * angle.sin() * angle.cos();
    Trial::of(scene).against_floor(move |_| from_sun + 0.2 * PI).assert_unbiased();
}

#[test]
fn a_power_ratio_of_a_million() {
    let mut scene = stage();
    scene.bulb(vec3(0.3, 1.0, -0.2), Vec3::X);
    scene.bulb(vec3(200.0, 1000.0, 100.0), Vec3::Z * 1e6);
    for x in 0..3 {
        scene.bulb(vec3(x as f32 - 1.0, 1.5, 0.5), Vec3::Y * 0.5);
    }
    // Drawing by power would take a million frames to find the near lights.
    Trial::of(scene).assert_default_is_unbiased();
}

fn add_hazards(scene: &mut Scene) {
    let sliver = |material| Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::X * 2.0], vec![[0, 1, 2], [0, 0, 0]], material);
    scene.place(Material::emissive(Vec3::ONE), Affine3A::from_translation(Vec3::Y), sliver);
    scene.place(Material::emissive(Vec3::ONE), Affine3A::from_scale(Vec3::ZERO), |material| grid(1, material));
    scene.panel(Material::metal(Vec3::ONE, 0.0), vec3(-0.5, 0.01, 0.0), Vec3::Y, [1.0; 2]);
    scene.panel(Material::emissive(Vec3::splat(1e9)), vec3(0.0625, 0.0, 0.5), Vec3::X, [0.5; 2]);
    scene.canopy(Material::emissive(Vec3::ONE), vec3(0.5, 0.0, -0.5), [0.5; 2]);
    // On the floor at a pixel's centre, and straight above one on the mirror.
    scene.bulb(vec3(0.5625, 0.0, 0.0625), Vec3::splat(1e9));
    scene.bulb(vec3(-0.5625, 1.0, 0.0625), Vec3::splat(1e9));
    for shape in [LightShape::Rectangle { size: Vec2::ZERO }, LightShape::Sphere { radius: 0.3 }] {
        scene.lights.add(Light::new(shape, vec3(0.3, 0.0, 0.3), Vec3::ZERO, 1.0));
    }
}

/// Fault: a NaN lives on in history. The last pass turns one into black, so black counts as a failure too.
#[test]
fn degenerate_and_blinding_lights_leave_no_trace_in_history() {
    let calm = with(stage(), |scene| _ = scene.bulb(vec3(0.2, 2.0, 0.1), WARM));
    let hazardous = with(calm.clone(), add_hazards);
    for (mode, preset) in
        [(Mode::Still, Preset::Default), (Mode::Realtime, Preset::Default), (Mode::Realtime, Preset::Paper)]
    {
        let mut renderer = renderer(&hazardous, Settings::new(mode, preset, [16, 16]));
        for frame in 0..16 {
            let picture = renderer.render(1).unwrap();
            let sound = picture.linear.iter().all(|pixel| pixel.iter().all(|v| v.is_finite()) && pixel[3] == 1.0);
            assert!(sound && picture.exposure_stops.is_finite(), "{mode:?}, {preset:?}, frame {frame}");
        }
    }
    let trial = Trial { lead_in: vec![hazardous; 3], ..Trial::of(calm) };
    trial.assert_unbiased_with([trial.settings(Mode::Still, Preset::Default)]);
}

/// Fault: ray offsets assume a scale. Too little offset speckles the floor, and too much loses the low block's shadow.
fn assert_room_is_right(scale: f32, offset: Vec3) {
    let mut scene = stage();
    scene.look(restir::Camera::look_at(vec3(0.1, 2.5, 1.5), Vec3::ZERO, 0.6));
    scene.bulb(vec3(-7.9, 3.9, 1.3), WARM * 64.0 * scale * scale);
    scene.block(vec3(-0.33, 0.11, 0.07), vec3(0.23, 0.22, 0.83));
    let place = Affine3A::from_translation(offset) * Affine3A::from_axis_angle(vec3(1.0, 2.0, 3.0).normalize(), 0.7);
    let rigid = |frame: Affine3A| place * with(frame, |frame| frame.translation *= scale);
    for slot in 0..scene.instances.slot_count() {
        let instance = scene.instance(scene.instances.at(slot).unwrap().0);
        instance.world_from_mesh = rigid(instance.world_from_mesh) * Affine3A::from_scale(Vec3::splat(scale));
    }
    let lamp = scene.lights.get_mut(scene.lights.at(0).unwrap().0).unwrap();
    lamp.world_from_light = rigid(lamp.world_from_light);
    scene.look(with(camera_of(&scene), |camera| camera.world_from_camera = rigid(camera.world_from_camera)));
    let trial = Trial::of(scene);
    trial.assert_unbiased_with([
        trial.settings(Mode::Still, Preset::Default),
        trial.settings(Mode::Realtime, Preset::Paper),
    ]);
}

#[test]
fn a_room_in_millimetres() {
    assert_room_is_right(1e3, Vec3::ZERO);
}

#[test]
fn a_room_in_kilometres() {
    assert_room_is_right(1e-3, Vec3::ZERO);
}

#[test]
fn a_room_ten_kilometres_from_the_origin() {
    assert_room_is_right(1.0, DVec3::new(8e3, 0.0, -6e3).as_vec3());
}
