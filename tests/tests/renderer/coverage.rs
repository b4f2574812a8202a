//! What stops camera rays and shadow rays: MASK, BLEND, glass, sides, and an instance's flags.

use crate::support::{stage::*, trial::Trial, with};
use restir::{
    Coverage, Light, LightShape, Material, Mesh, Mode, Preset, Scene,
    glam::{Affine3A, DVec3, Vec3, vec3},
};

fn veil(coverage: Coverage, alpha: f32) -> Material {
    Material { coverage, base_color: COOL.extend(alpha), ..Material::matte(COOL) }
}

fn glass(color: Vec3) -> Material {
    Material { transmission: 0.9, specular: 1.0, roughness: 0.6, ..Material::matte(color) }
}

fn lit_stage() -> Scene {
    with(stage(), |scene| _ = scene.bulb(vec3(0.83, 2.1, -0.57), Vec3::splat(5.0)))
}

/// Two overlapping sheets that the camera sees, and whose shadows it sees.
fn sheets(lower: Material, upper: Material) -> Trial {
    let mut scene = lit_stage();
    scene.panel(lower, vec3(0.13, 0.41, -0.07), Vec3::Y, [1.13, 0.91]);
    scene.panel(upper, vec3(0.47, 0.83, -0.33), vec3(0.3, 1.0, 0.1), [0.87, 1.03]);
    Trial::of(scene)
}

#[test]
fn mask_cuts_below_its_cutoff() {
    let mask = Coverage::Mask { cutoff: 0.4 };
    sheets(veil(mask, 0.4), veil(mask, 0.39)).assert_default_is_unbiased();
}

#[test]
fn blend_thins_camera_and_shadow_rays() {
    sheets(veil(Coverage::Blend, 0.6), veil(Coverage::Blend, 0.25)).assert_unbiased();
}

#[test]
fn glass_tints_camera_and_shadow_rays() {
    let thinned = Material { coverage: Coverage::Blend, base_color: COOL.extend(0.7), ..glass(COOL) };
    sheets(glass(vec3(0.9, 0.5, 0.3)), thinned).assert_unbiased();
}

#[test]
fn a_bulb_inside_a_glass_shade_lights_the_room() {
    let mut scene = stage();
    let centre = vec3(1.5, 1.0, 0.2);
    scene.bulb(centre, Vec3::splat(3.0));
    scene.place(glass(WARM), Affine3A::from_translation(centre), |material| Mesh::cuboid(Vec3::splat(0.3), material));
    Trial::of(scene).assert_default_is_unbiased();
}

#[test]
fn a_masked_texture_cuts_its_shadow() {
    let mut scene = stage();
    scene.bulb(Vec3::Y * 2.0, Vec3::ONE);
    let mut leaves = veil(Coverage::Mask { cutoff: 0.5 }, 1.0);
    leaves.textures.base_color = Some(scene.texture(2, [100, 200, 200, 200].map(|alpha| [0, 0, 0, alpha]).into()));
    scene.canopy(leaves, Vec3::Y, [2.0; 2]);
    Trial::of(scene)
        .against_floor(|point| {
            let through_hole = point.x < 0.0 && point.z > 0.0;
            DVec3::splat(f64::from(through_hole) * 2.0 / point.distance(DVec3::Y * 2.0).powi(3))
        })
        .assert_default_is_unbiased();
}

#[test]
fn a_ray_through_a_shared_edge_is_thinned_once() {
    let mut scene = stage();
    scene.lights.add(Light::new(LightShape::Distant { angular_diameter_radians: 0.0 }, Vec3::Y, Vec3::ZERO, 1.0));
    // Every pixel's shadow ray runs exactly through a diagonal. Users get that with any head-on view of a pane.
    let level = Affine3A::from_cols_array_2d(&[[2.0, 0.0, 0.0], [0.0, 0.0, 2.0], [0.0, -1.0, 0.0], [0.0, 1.0, 0.0]]);
    let sheet = scene.place(veil(Coverage::Blend, 0.5), level, |material| grid(16, material));
    scene.instance(sheet).visible_to_camera = false;
    let trial = Trial::of(scene).against_floor(|_| DVec3::splat(0.5));
    trial.assert_unbiased_with([trial.settings(Mode::Realtime, Preset::Power)]);
}

/// The same panel in each quarter of the picture: facing up or down, and mirrored or not.
fn four_ways(mut scene: Scene, material: Material) -> Trial {
    for (x, front) in [(-0.51, Vec3::Y), (0.47, DOWN)] {
        for (z, mirror) in [(-0.53, 1.0), (0.49, -1.0)] {
            let at = facing(vec3(x, 0.45, z), front) * Affine3A::from_scale(vec3(0.53 * mirror, 0.41, 1.0));
            scene.place(material.clone(), at, |material| grid(1, material));
        }
    }
    Trial::of(scene)
}

#[test]
fn a_single_side_is_culled_from_behind_but_casts_a_shadow() {
    four_ways(lit_stage(), Material::matte(COOL)).assert_default_is_unbiased();
}

#[test]
fn two_sides_are_seen_and_lit_from_either() {
    four_ways(lit_stage(), Material { double_sided: true, ..Material::matte(COOL) }).assert_default_is_unbiased();
}

#[test]
fn a_single_side_emits_from_its_front_mirrored_or_not() {
    four_ways(stage(), Material::emissive(WARM)).assert_default_is_unbiased();
}

#[test]
fn two_sides_both_emit() {
    four_ways(stage(), Material { double_sided: true, ..Material::emissive(WARM) }).assert_default_is_unbiased();
}

#[test]
fn hidden_instances_cast_shadows_and_shadowless_ones_are_seen() {
    let mut scene = lit_stage();
    let hidden = scene.block(vec3(-0.13, 0.53, -0.47), Vec3::splat(0.43));
    scene.instance(hidden).visible_to_camera = false;
    let shadowless = scene.block(vec3(0.41, 0.57, 0.23), Vec3::splat(0.47));
    scene.instance(shadowless).casts_shadows = false;
    Trial::of(scene).assert_default_is_unbiased();
}

#[test]
fn an_unlit_material_shows_its_colour_and_lights_nothing() {
    let mut scene = stage();
    scene.bulb(Vec3::Y * 2.0, Vec3::ONE);
    let sign = Material { unlit: true, double_sided: true, emission: Vec3::ONE, ..Material::matte(COOL) };
    scene.panel(sign, vec3(-2.0, 0.2, 0.0), Vec3::Y, [4.0; 2]);
    Trial::of(scene)
        .against(|ray| match ray.on_floor() {
            point if point.x < 0.0 => COOL.as_dvec3(),
            point => FLOOR_COLOR.as_dvec3() * std::f64::consts::FRAC_2_PI / point.distance(DVec3::Y * 2.0).powi(3),
        })
        .assert_default_is_unbiased();
}

#[test]
fn a_vast_floor_with_rounded_normals_keeps_the_shadows_on_it() {
    let mut scene = stage();
    let floor = scene.mesh_of(scene.instances.at(0).unwrap().0);
    floor.normals = floor.positions.iter().map(|corner| (0.1 * corner + Vec3::Z).normalize()).collect();
    floor.positions.iter_mut().for_each(|corner| *corner *= 100.0);
    scene.bulb(Vec3::Y * 90.0, Vec3::splat(1e4));
    scene.canopy(Material::default(), vec3(-2.0, 0.02, 0.0), [4.0; 2]);
    let picture = crate::support::render(&scene, restir::Settings::new(Mode::Realtime, Preset::Power, [8, 8]), 1);
    assert!(picture.linear.iter().enumerate().all(|(index, pixel)| (pixel[0] > 0.0) == (index % 8 >= 4)));
}
