//! Every kind of light, against its closed form.

use crate::support::{
    formulas::{clip, linear_from_srgb, polygon_illuminance, rectangle},
    stage::*,
    trial::Trial,
};
use restir::{
    Cone, Environment, EnvironmentMap, Light, LightProfile, LightShape, Material, Mesh, Scene,
    glam::{Affine3A, DVec3, Quat, Vec2, Vec3, dvec3, vec3},
};
use std::{f64::consts::PI, sync::Arc};

const POINT: LightShape = LightShape::Sphere { radius: 0.0 };

/// Off the middle and tilted, so that a swapped axis shows.
fn lamp(shape: LightShape, intensity: f32) -> Light {
    Light { color: WARM, ..Light::new(shape, vec3(0.4, 1.1, -0.3), vec3(-0.1, 0.0, 0.1), intensity) }
}

fn assert_lights_the_floor(light: Light) {
    let mut scene = stage();
    scene.lights.add(light);
    Trial::of(scene).assert_unbiased();
}

#[test]
fn point() {
    assert_lights_the_floor(lamp(POINT, 3.0));
}

#[test]
fn spot_with_a_range() {
    let cone = Some(Cone { inner_radians: 0.3, outer_radians: 0.8 });
    assert_lights_the_floor(Light { cone, range: Some(1.7), ..lamp(POINT, 3.0) });
}

#[test]
fn directional() {
    assert_lights_the_floor(lamp(LightShape::Distant { angular_diameter_radians: 0.0 }, 3.0));
}

#[test]
fn sun_with_a_size() {
    assert_lights_the_floor(lamp(LightShape::Distant { angular_diameter_radians: 1.4 }, 3.0));
}

#[test]
fn sphere() {
    assert_lights_the_floor(lamp(LightShape::Sphere { radius: 0.4 }, 3.0));
}

#[test]
fn rectangle_lamp() {
    assert_lights_the_floor(lamp(LightShape::Rectangle { size: Vec2::new(1.6, 0.4) }, 3.0));
}

#[test]
fn disc() {
    assert_lights_the_floor(lamp(LightShape::Disc { radius: 0.6 }, 3.0));
}

#[test]
fn a_profile_turns_with_its_light() {
    let values = (0..5 * 9).map(|i| (1 + i % 5) as f32 / (1 + i / 5) as f32).collect();
    let mut light = Light { profile: Some(Arc::new(LightProfile { columns: 5, rows: 9, values })), ..lamp(POINT, 3.0) };
    light.world_from_light *= Affine3A::from_rotation_z(1.0);
    assert_lights_the_floor(light);
}

#[test]
fn emissive_triangles_that_cross_the_horizon_in_a_stretched_instance() {
    let mut scene = stage();
    let at = facing(vec3(-1.6, 0.5, 0.2), vec3(1.0, -0.3, 0.1)) * Affine3A::from_scale(vec3(2.0, 1.5, 0.3));
    scene.place(Material::emissive(WARM), at, |material| grid(1, material));
    Trial::of(scene).assert_unbiased();
}

#[test]
fn constant_environment() {
    let mut scene = stage();
    scene.environment = Some(Environment { scale: WARM, ..Environment::constant(COOL * 2.0) });
    Trial::of(scene).assert_unbiased();
}

#[test]
fn an_environment_lies_as_documented_and_turns() {
    // Its radiance is linear in the direction, with another gradient in each channel.
    let gradients = |direction: DVec3| dvec3(0.9 * direction.x, 0.6 * direction.y, -0.8 * direction.z);
    let texel = |index: u32| {
        let around = 2.0 * PI * ((f64::from(index % 128) + 0.5) / 128.0 - 0.5);
        let (sine, height) = (PI * (f64::from(index / 128) + 0.5) / 64.0).sin_cos();
        (1.0 + gradients(dvec3(around.cos() * sine, height, around.sin() * sine))).as_vec3().to_array()
    };
    let map = EnvironmentMap { width: 128, height: 64, texels: (0..128 * 64).map(texel).collect() };
    let rotation = Quat::from_axis_angle(vec3(1.0, 2.0, -1.5).normalize(), 1.1);
    let mut scene = bare_stage();
    scene.environment = Some(Environment { rotation, ..Environment::new(map) });
    // The lower half of the picture is floor, and the upper half background.
    scene.panel(Material::matte(FLOOR_COLOR), Vec3::ZERO, Vec3::Y, [1e4; 2]);
    scene.look(restir::Camera::look_at(Vec3::Y, vec3(1.0, 1.0, 0.5), 2.0));
    let in_map = move |direction| gradients(rotation.as_dquat().inverse() * direction);
    let radiance = move |step: DVec3| match step.y < 0.0 {
        true => FLOOR_COLOR.as_dvec3() * (1.0 + in_map(DVec3::Y) * 2.0 / 3.0),
        false => 1.0 + in_map(step.normalize()),
    };
    Trial::of(scene).against(move |ray| radiance(ray.step)).assert_unbiased();
}

/// A square of side 2 at height 1, whose texels are each a rectangular light.
fn assert_texels_emit(width: u32, texels: Vec<[u8; 4]>) {
    let mut scene = stage();
    let mut material = Material::emissive(WARM * 5.0);
    material.textures.emission = Some(scene.texture(width, texels.clone()));
    scene.canopy(material, Vec3::Y, [2.0; 2]);
    let span = |cell: u32| [cell, cell + 1].map(|edge| 2.0 * f64::from(edge) / f64::from(width) - 1.0);
    let lit = (0..).zip(texels).filter(|(_, texel)| texel[..3] != [0; 3]);
    let lights: Vec<_> = lit
        .map(|(i, [r, g, b, _])| {
            let radiance = DVec3::from([r, g, b].map(linear_from_srgb)) * WARM.as_dvec3() * 5.0;
            (rectangle(span(i % width), 1.0, span(width - 1 - i / width)), radiance)
        })
        .collect();
    let illuminance =
        move |point| lights.iter().map(|(corners, color)| color * polygon_illuminance(corners, point, DVec3::Y)).sum();
    Trial::of(scene).against_floor(illuminance).assert_unbiased();
}

#[test]
fn textured_emitter() {
    assert_texels_emit(2, vec![[255, 128, 64, 255], [90, 200, 160, 0], [128, 128, 255, 255], [0, 0, 0, 255]]);
}

#[test]
fn one_bright_texel() {
    let mut texels = vec![[0, 0, 0, 255]; 16];
    texels[1] = [255; 4];
    assert_texels_emit(4, texels);
}

#[test]
fn hard_shadow() {
    let mut scene = stage();
    scene.lights.add(lamp(POINT, 3.0));
    scene.canopy(Material::default(), vec3(0.13, 0.52, -0.07), [0.51, 0.37]);
    Trial::of(scene).assert_unbiased();
}

#[test]
fn soft_shadow() {
    let mut scene = stage();
    scene.canopy(Material::emissive(WARM), Vec3::Y * 2.0, [2.0, 1.0]);
    scene.canopy(Material::default(), vec3(-4.0, 1.0, 0.0), [8.0; 2]);
    let illuminance = |point: DVec3| {
        // What is seen of the light ends at the plane through the point and the blocker's edge.
        let seen = clip(&rectangle([-1.0, 1.0], 2.0, [-0.5, 0.5]), point, dvec3(1.0, point.x, 0.0));
        WARM.as_dvec3() * polygon_illuminance(&seen, point, DVec3::Y)
    };
    Trial::of(scene).against_floor(illuminance).assert_unbiased();
}

/// One of each kind, of like brightness, beside what the camera sees.
pub fn add_every_kind(scene: &mut Scene) {
    let mut add = |shape, position, color, intensity| {
        scene.lights.add(Light { color, ..Light::new(shape, position, Vec3::ZERO, intensity) })
    };
    add(POINT, vec3(1.4, 1.0, 0.3), WARM, 1.0);
    add(LightShape::Sphere { radius: 0.3 }, vec3(-1.2, 1.4, 0.9), COOL, 1.5);
    add(LightShape::Rectangle { size: Vec2::new(1.0, 0.5) }, vec3(0.2, 1.3, -1.5), WARM, 3.0);
    add(LightShape::Disc { radius: 0.4 }, vec3(-1.5, 1.0, -0.8), COOL, 3.0);
    add(LightShape::Distant { angular_diameter_radians: 0.0 }, vec3(0.3, 1.0, 0.2), WARM, 0.3);
    add(LightShape::Distant { angular_diameter_radians: 0.3 }, vec3(-0.5, 1.0, 0.1), COOL, 0.3);
    let spot = add(POINT, vec3(0.3, 1.6, 1.2), Vec3::ONE, 2.0);
    scene.lights.get_mut(spot).unwrap().cone = Some(Cone { inner_radians: 0.2, outer_radians: 0.6 });
    let panel = scene.panel(Material::emissive(COOL * 2.0), vec3(1.6, 0.9, -1.4), vec3(-1.0, -1.0, 1.0), [0.8; 2]);
    // It must not hide the sky, which the closed forms take to be whole.
    scene.instance(panel).casts_shadows = false;
    scene.environment = Some(Environment::constant(COOL * 0.1));
}

#[test]
fn every_kind_together() {
    let mut scene = stage();
    add_every_kind(&mut scene);
    Trial::of(scene).assert_unbiased();
}

#[test]
fn every_kind_together_with_shadows_and_a_smooth_glossy_ball() {
    let mut scene = stage();
    add_every_kind(&mut scene);
    let plastic = Material { specular: 1.0, roughness: 0.5, ..Material::matte(COOL) };
    scene.place(plastic, Affine3A::from_translation(vec3(0.3, 0.5, 0.2)), |material| Mesh::sphere(0.5, 12, material));
    scene.block(vec3(-0.52, 0.2, -0.4), Vec3::splat(0.45));
    Trial::of(scene).against_power().assert_default_is_unbiased();
}
