//! The denoiser is biased, so these hold it to what a viewer would notice: noise, lost light, lag, trails and flicker.

use crate::support::{render, renderer, stage::*, with};
use restir::{
    Id, Light, Material, Mode, Picture, Preset, Renderer, Scene, Settings,
    glam::{Vec3, vec3},
};
use std::ops::Range;

const SIDE: u32 = 64;
const ALL: Range<usize> = 0..SIDE as usize;

fn settings(mode: Mode) -> Settings {
    with(Settings::new(mode, Preset::Default, [SIDE; 2]), |settings| settings.denoise = true)
}

/// A floor under a ring of coloured bulbs, which makes every frame noisy.
fn ring_lit() -> Scene {
    let mut scene = stage();
    for index in 0..24 {
        let (sine, cosine) = (index as f32 * 0.2618).sin_cos();
        let color = [vec3(1.0, 0.2, 0.1), vec3(0.1, 1.0, 0.2), vec3(0.2, 0.1, 1.0)][index % 3];
        scene.bulb(vec3(1.5 * cosine, 2.0, 1.5 * sine), color);
    }
    scene
}

fn truth(scene: &Scene) -> Picture {
    render(scene, Settings::still(SIDE, SIDE), 64)
}

fn settled(scene: &Scene) -> Renderer {
    with(renderer(scene, settings(Mode::Realtime)), |renderer| _ = renderer.render(24).unwrap())
}

fn block_mean(picture: &Picture, columns: Range<usize>, rows: Range<usize>) -> Vec3 {
    let count = (columns.len() * rows.len()) as f32;
    let pixels = picture.linear.chunks(SIDE as usize).take(rows.end).skip(rows.start);
    pixels.flat_map(|row| &row[columns.clone()]).map(|pixel| Vec3::from_slice(pixel)).sum::<Vec3>() / count
}

fn energy(picture: &Picture) -> f32 {
    block_mean(picture, ALL, ALL).element_sum()
}

/// The mean absolute difference, relative to the second picture's mean.
fn error(picture: &Picture, truth: &Picture) -> f32 {
    let difference = |(a, b): (&[f32; 4], &[f32; 4])| (Vec3::from_slice(a) - Vec3::from_slice(b)).abs().element_sum();
    picture.linear.iter().zip(&truth.linear).map(difference).sum::<f32>() / (SIDE * SIDE) as f32 / energy(truth)
}

#[test]
fn it_removes_most_noise_and_keeps_the_light() {
    let scene = with(ring_lit(), |scene| _ = scene.block(vec3(0.13, 0.3, -0.07), Vec3::splat(0.6)));
    let (truth, denoised) = (truth(&scene), settled(&scene).render(1).unwrap());
    let raw = render(&scene, Settings::realtime(SIDE, SIDE), 25);
    let errors = [&denoised, &raw].map(|picture| error(picture, &truth));
    assert!(errors[0] < errors[1] / 8.0, "{errors:?}");
    let kept = energy(&denoised) / energy(&truth);
    assert!((kept - 1.0).abs() < 0.02, "{kept}");
}

#[test]
fn a_hard_shadow_stays_sharp() {
    let mut scene = stage();
    scene.bulb(Vec3::Y * 2.0, Vec3::ONE);
    scene.canopy(Material::default(), vec3(-1.0, 1.0, 0.0), [2.0, 4.0]);
    let picture = settled(&scene).render(1).unwrap();
    // The edge lies between columns 31 and 32.
    let [dark, lit, far] = [30, 33, 38].map(|column| block_mean(&picture, column..column + 1, 24..40).x);
    assert!(dark < 0.05 * far && lit > 0.95 * far, "{dark} and {lit} beside {far}");
}

#[track_caller]
fn assert_gone_in_four_frames(lit: &Scene, dark: &Scene) {
    let mut renderer = settled(lit);
    renderer.update(dark).unwrap();
    let [before, after] = [lit, dark].map(|scene| energy(&truth(scene)));
    let left = (energy(&renderer.render(4).unwrap()) - after) / (before - after);
    assert!(left.abs() < 0.1, "{left} of the light is left");
}

fn with_lamp(candela: f32) -> (Scene, Id<Light>) {
    let mut scene = ring_lit();
    let lamp = scene.bulb(vec3(0.1, 1.5, 0.2), WARM * candela);
    (scene, lamp)
}

#[test]
fn a_lamp_that_goes_out_is_gone_in_four_frames() {
    for candela in [2.0, 50.0] {
        let (scene, lamp) = with_lamp(candela);
        assert_gone_in_four_frames(&scene, &with(scene.clone(), |scene| _ = scene.lights.remove(lamp)));
    }
}

#[test]
fn so_is_an_emitter() {
    let mut scene = ring_lit();
    let panel = scene.canopy(Material::emissive(COOL * 20.0), vec3(0.0, 2.5, 0.0), [1.0; 2]);
    assert_gone_in_four_frames(&scene, &with(scene.clone(), |scene| scene.material_of(panel).emission = Vec3::ZERO));
}

#[test]
fn a_moving_object_leaves_no_trail_and_what_it_reveals_is_lit() {
    for material in [Material::matte(Vec3::splat(0.02)), Material::emissive(Vec3::splat(20.0))] {
        let mut scene = ring_lit();
        // It faces up and casts no shadow, so the floor's light never changes.
        let tile = scene.panel(material, vec3(-0.81, 0.3, 0.0), Vec3::Y, [0.4, 1.0]);
        scene.instance(tile).casts_shadows = false;
        let mut renderer = settled(&scene);
        for _ in 0..12 {
            scene.instance(tile).world_from_mesh.translation.x += 0.11;
            renderer.update(&scene).unwrap();
            renderer.frame().unwrap();
        }
        scene.instance(tile).world_from_mesh.translation.x += 0.11;
        renderer.update(&scene).unwrap();
        let (picture, truth) = (renderer.render(1).unwrap(), truth(&scene));
        // The tile's rear edge is in column 45.
        for column in (20..44).step_by(2) {
            let [found, wanted] = [&picture, &truth].map(|p| block_mean(p, column..column + 2, 18..46).element_sum());
            assert!((found / wanted - 1.0).abs() < 0.15, "column {column} has {found}, not {wanted}");
        }
    }
}

#[test]
fn a_glossy_rail_thinner_than_a_pixel_does_not_blink() {
    let mut scene = stage_of(Material::matte(Vec3::splat(0.005)));
    scene.bulb(Vec3::Y * 6.0, Vec3::splat(30.0));
    let steel = Material { metallic: 1.0, roughness: 0.4, specular: 1.0, ..Material::matte(Vec3::ONE) };
    // It is a third of a pixel wide.
    scene.panel(steel, vec3(0.016, 0.3, 0.0), Vec3::Y, [0.01, 1.8]);
    let truth = truth(&scene);
    let rail = |picture: &Picture, row: usize| block_mean(picture, 20..44, row..row + 8).x;
    for pixels_a_frame in [0.0, 0.23] {
        let mut renderer = settled(&scene);
        for frame in 0..24 {
            renderer.camera.world_from_camera.translation.x += pixels_a_frame * 2.0 / SIDE as f32;
            let picture = renderer.render(1).unwrap();
            for row in (16..48).step_by(8) {
                let share = rail(&picture, row) / rail(&truth, row);
                assert!(
                    (0.6..1.4).contains(&share),
                    "at speed {pixels_a_frame}, frame {frame} has {share} in row {row}"
                );
            }
        }
    }
}

#[test]
fn it_helps_a_young_still_and_fades_out_of_an_old_one() {
    let scene = with(ring_lit(), |scene| _ = scene.block(vec3(0.13, 0.3, -0.07), Vec3::splat(0.6)));
    let [mut denoised, mut plain] = [settings(Mode::Still), Settings::still(SIDE, SIDE)].map(|s| renderer(&scene, s));
    let [young, old] = [4, 508].map(|frames| [&mut denoised, &mut plain].map(|side| side.render(frames).unwrap()));
    let errors = young.each_ref().map(|picture| error(picture, &old[1]));
    assert!(errors[0] < errors[1] / 2.0, "{errors:?}");
    let left = error(&old[0], &old[1]);
    assert!(left < 0.002, "{left}");
}
