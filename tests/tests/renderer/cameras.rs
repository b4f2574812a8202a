//! Projections, clip planes, pixel filters and alpha.

use crate::support::{render, stage::*, trial::Trial, with};
use restir::{
    Camera, Coverage, Environment, Material, Settings,
    glam::{Affine3A, Vec3, vec3},
};

/// Stills are compared with the mean over each pixel, and real-time frames with its centre.
fn assert_sees_what_it_should(mut camera: Camera) {
    let mut scene = stage();
    scene.bulb(vec3(1.3, 2.9, 2.3), WARM * 9.0);
    scene.block(vec3(0.31, 0.43, 0.17), vec3(0.71, 0.83, 0.59));
    // The near plane cuts this one, which must still cast all of its shadow.
    scene.block(vec3(0.37, 1.13, 1.21), Vec3::splat(0.47));
    camera.world_from_camera *= Affine3A::from_rotation_z(0.2);
    scene.look(camera);
    Trial { size: [24, 12], ..Trial::of(scene) }.assert_default_is_unbiased();
}

const EYE: Vec3 = vec3(-0.7, 1.9, 2.6);

#[test]
fn perspective() {
    assert_sees_what_it_should(Camera::look_at(EYE, Vec3::ZERO, 0.9));
}

#[test]
fn orthographic_at_a_slant() {
    assert_sees_what_it_should(orthographic(EYE, Vec3::ZERO, 2.3));
}

#[test]
fn clip_planes_lie_across_the_axis_and_cut_camera_rays_only() {
    assert_sees_what_it_should(Camera { near: 1.9, far: 3.9, ..Camera::look_at(EYE, Vec3::ZERO, 0.9) });
    assert_sees_what_it_should(Camera { near: 1.9, far: 3.9, ..orthographic(EYE, Vec3::ZERO, 2.3) });
}

#[test]
fn a_transparent_background_leaves_coverage_in_alpha_and_still_gives_light() {
    let mut scene = bare_stage();
    scene.environment = Some(Environment::constant(Vec3::ONE));
    let veil = Material { coverage: Coverage::Blend, base_color: Vec3::ONE.extend(0.25), ..Material::matte(Vec3::ONE) };
    scene.panel(veil, Vec3::X * -2.0, Vec3::Y, [4.0; 2]);
    let picture = render(&scene, with(Settings::still(16, 16), |settings| settings.transparent = true), 64);
    let (left, right): (Vec<_>, Vec<_>) = (0..).zip(picture.linear).partition(|(index, _)| index % 16 < 8);
    assert!(right.iter().all(|(_, pixel)| *pixel == [0.0; 4]));
    for channel in 0..4 {
        // 8,192 tosses have a standard error of 0.005.
        let mean = left.iter().map(|(_, pixel)| pixel[channel]).sum::<f32>() / 128.0;
        assert!((mean - 0.25).abs() < 0.025, "channel {channel} has a mean of {mean}");
    }
}

#[test]
fn a_faint_glow_has_its_own_alpha_though_more_rays_stop_at_it() {
    let mut scene = bare_stage();
    let glow = Material { coverage: Coverage::Blend, base_color: Vec3::ZERO.extend(0.04), ..Material::emissive(WARM) };
    scene.panel(glow, Vec3::ZERO, Vec3::Y, [4.0; 2]);
    let picture = render(&scene, with(Settings::still(16, 16), |settings| settings.transparent = true), 128);
    let mean = picture.linear.iter().map(|pixel| pixel[3]).sum::<f32>() / 256.0;
    assert!((mean - 0.04).abs() < 0.004, "{mean}");
}

#[test]
fn a_surface_through_an_orthographic_eye_is_not_background() {
    let mut scene = with(stage(), |scene| _ = scene.bulb(Vec3::Y, WARM));
    let mut camera = Camera { near: -1.0, ..camera_of(&scene) };
    camera.world_from_camera.translation.y = 0.0;
    scene.look(camera);
    let picture = render(&scene, with(Settings::still(4, 4), |settings| settings.layers = true), 1);
    assert!(picture.layers.unwrap().normal.iter().all(|normal| normal[1] > 0.99));
}
