//! glTF's BRDF, and the weights between light and BRDF candidates.

use crate::support::{
    formulas::{directional_albedo, linear_from_srgb},
    oracle::Oracle,
    stage::*,
    trial::Trial,
    with,
};
use restir::{
    BrdfCandidates, Camera, Environment, Light, LightShape, Material, Mesh, Mode, Preset, Scene,
    glam::{Affine3A, DVec3, Vec2, Vec3, vec3},
};

fn plastic(roughness: f32) -> Material {
    Material { specular: 1.0, roughness, ..Material::matte(FLOOR_COLOR * 0.3) }
}

/// The floor at a low angle, where Fresnel and masking matter, with a highlight in view.
fn highlight_on(floor: Material) -> Scene {
    let mut scene = stage_of(floor);
    scene.look(Camera::look_at(vec3(0.0, 1.0, 2.5), Vec3::ZERO, 0.4));
    scene.bulb(vec3(0.2, 0.9, -2.0), WARM * 3.0);
    scene
}

#[test]
fn glossy_metal() {
    Trial::of(highlight_on(Material::metal(FLOOR_COLOR, 0.35))).assert_unbiased();
}

#[test]
fn glossy_dielectric() {
    Trial::of(highlight_on(plastic(0.45))).assert_unbiased();
}

#[test]
fn specular_factor_colour_ior_and_half_a_metal() {
    let floor = Material { specular: 0.6, specular_color: COOL, ior: 2.2, metallic: 0.4, ..plastic(0.8) };
    let trial = Trial::of(highlight_on(floor));
    trial.assert_unbiased_with([trial.settings(Mode::Still, Preset::Default)]);
}

#[test]
fn textures_and_vertex_colours_multiply_their_factors_in_their_colour_spaces() {
    let (texel, vertex) = ([200, 120, 180, 150], vec3(0.9, 0.5, 0.7));
    let factors = Material { metallic: 0.7, ..plastic(0.9) };
    let mut scene = highlight_on(factors.clone());
    let floor = scene.instances.at(0).unwrap().0;
    let texture = Some(scene.texture(1, vec![texel]));
    let maps = &mut scene.material_of(floor).textures;
    [maps.base_color, maps.metallic_roughness, maps.specular, maps.specular_color] = [texture; 4];
    scene.mesh_of(floor).colors = vec![vertex.extend(1.0).to_array(); 4];

    let (linear, srgb) = (texel.map(|byte| f32::from(byte) / 255.0), texel.map(|byte| linear_from_srgb(byte) as f32));
    let plain = highlight_on(Material {
        base_color: factors.base_color * (Vec3::from_slice(&srgb) * vertex).extend(1.0),
        roughness: factors.roughness * linear[1],
        metallic: factors.metallic * linear[2],
        specular: linear[3],
        specular_color: Vec3::from_slice(&srgb),
        ..factors
    });
    let trial = Trial::of(scene).against(move |ray| Oracle::new(&plain).radiance(ray));
    trial.assert_unbiased_with([trial.settings(Mode::Realtime, Preset::Power)]);
}

#[test]
fn a_normal_map_tilts_right_with_red_and_up_the_image_with_green() {
    let texel = [180, 90, 230, 255];
    let mut scene = stage();
    let floor = scene.instances.at(0).unwrap().0;
    scene.material_of(floor).textures.normal = Some(scene.texture(1, vec![texel]));
    let lamp = vec3(0.4, 1.3, -0.3);
    scene.bulb(lamp, Vec3::ONE);
    // The top of the floor's image is toward -Z.
    let [right, up, out, _] = texel.map(|byte| f64::from(byte) / 127.5 - 1.0);
    let normal = DVec3::new(right, out, -up).normalize();
    let trial = Trial::of(scene).against_floor(move |point| {
        let offset = lamp.as_dvec3() - point;
        DVec3::splat(normal.dot(offset).max(0.0) / offset.length().powi(3))
    });
    trial.assert_unbiased_with([trial.settings(Mode::Realtime, Preset::Power)]);
}

/// Four strips across the picture, seen at 45°.
fn plates(materials: &[Material; 4]) -> Scene {
    let mut scene = bare_stage();
    scene.look(orthographic(vec3(0.0, 1.0, 1.0), Vec3::ZERO, 2.0));
    for (x, material) in [-0.75, -0.25, 0.25, 0.75].into_iter().zip(materials) {
        scene.panel(material.clone(), Vec3::X * x, Vec3::Y, [0.5, 3.0]);
    }
    scene
}

/// Under an even sky, however it is made up, each plate shows its directional albedo.
fn furnace(materials: [Material; 4], add_sky: impl FnOnce(&mut Scene)) -> Trial {
    let mut scene = plates(&materials);
    add_sky(&mut scene);
    let albedos = materials.map(|material| directional_albedo(&material, DVec3::new(0.0, 1.0, 1.0).normalize()));
    Trial { grid: [4, 1], ..Trial::of(scene) }.against(move |ray| albedos[(2.0 * (ray.on_floor().x + 1.0)) as usize])
}

fn every_roughness() -> [Material; 4] {
    [0.0, 0.15, 0.4, 1.0].map(|roughness| Material::metal(FLOOR_COLOR, roughness))
}

/// Light candidates alone would never find a mirror's reflection, so `paper` stays out.
#[test]
fn plates_of_every_roughness_in_a_furnace_of_environment_and_triangles() {
    furnace(every_roughness(), |scene| {
        scene.environment = Some(Environment::constant(Vec3::ONE));
        // Its edge runs through what the plates reflect.
        scene.canopy(Material::emissive(Vec3::ONE), vec3(0.0, 2.0, -3.1), [5.0, 2.0]);
    })
    .assert_default_is_unbiased();
}

#[test]
fn plates_under_translucent_emitters_that_a_brdf_ray_passes() {
    furnace([0.0, 0.2, 0.5, 0.8].map(plastic), |scene| {
        scene.environment = Some(Environment::constant(Vec3::ONE));
        let veil = with(Material::emissive(Vec3::ONE), |material| {
            (material.coverage, material.base_color.w) = (restir::Coverage::Blend, 0.4);
        });
        scene.canopy(veil.clone(), vec3(0.0, 2.0, -2.0), [5.0, 3.0]);
        scene.canopy(veil, vec3(0.0, 2.5, -2.0), [5.0, 3.0]);
    })
    .assert_default_is_unbiased();
}

#[test]
fn either_strategy_alone_agrees_with_both() {
    let materials = [0.5, 0.65, 0.8, 1.0].map(|roughness| Material::metal(FLOOR_COLOR, roughness));
    let trial = furnace(materials, |scene| {
        let dome = Material { double_sided: true, ..Material::emissive(Vec3::ONE) };
        scene.place(dome, Affine3A::IDENTITY, |material| Mesh::cuboid(Vec3::splat(8.0), material));
    });
    // One light candidate leaves a glossy lobe almost wholly to the BRDF.
    let mixes = [(BrdfCandidates::Never, 16), (BrdfCandidates::Always, 1), (BrdfCandidates::Always, 16)];
    trial.assert_unbiased_with(mixes.map(|mix| {
        with(trial.settings(Mode::Still, Preset::Default), |s| {
            (s.sampling.brdf_candidates, s.sampling.candidates) = mix
        })
    }));
}

#[test]
fn brdf_rays_find_every_shape_of_lamp_where_light_candidates_do() {
    let mut scene = plates(&[0.4, 0.5, 0.6, 0.7].map(|roughness| Material::metal(FLOOR_COLOR, roughness)));
    for (shape, position, color) in [
        (LightShape::Sphere { radius: 0.6 }, vec3(-0.5, 2.0, -2.0), vec3(1.5, 0.0, 0.0)),
        (LightShape::Rectangle { size: Vec2::new(2.0, 0.8) }, vec3(0.3, 2.6, -2.2), Vec3::Y),
        (LightShape::Disc { radius: 0.7 }, vec3(0.6, 1.6, -1.9), Vec3::Z),
        (LightShape::Distant { angular_diameter_radians: 0.7 }, vec3(0.1, 1.0, -1.0), Vec3::splat(0.1)),
    ] {
        scene.lights.add(Light { color, ..Light::new(shape, position, Vec3::ZERO, 1.0) });
    }
    let trial = Trial::of(scene).against_power();
    let always = |settings: &mut restir::Settings| settings.sampling.brdf_candidates = BrdfCandidates::Always;
    trial.assert_unbiased_with([with(trial.settings(Mode::Still, Preset::Default), always)]);
}
