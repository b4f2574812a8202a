//! Scenes that change between frames. History must be weighed in last frame's world, or the mean lags or darkens.

use crate::support::{stage::*, trial::Trial, with};
use restir::{
    Camera, Coverage, Environment, Light, LightShape, Material, Mode, Preset, Scene, Settings,
    glam::{Affine3A, Vec3, vec3},
};

fn two_bulbs() -> Scene {
    let mut scene = stage();
    scene.bulb(vec3(-0.73, 1.6, 0.31), WARM * 3.0);
    scene.bulb(vec3(0.67, 1.9, -0.43), COOL * 3.0);
    scene
}

/// Flips between the edited scene and the scene as it is, which is the one measured.
fn flipping(scene: Scene, edit: impl FnOnce(&mut Scene)) -> Trial {
    Trial::moving([with(scene.clone(), edit), scene])
}

/// For changes that mean nothing without history.
fn assert_history_is_unbiased(trial: Trial) {
    trial.assert_unbiased_with([Preset::Default, Preset::Paper].map(|preset| trial.settings(Mode::Realtime, preset)));
}

pub fn fast_blocker() -> Trial {
    let mut scene = two_bulbs();
    let blocker = scene.canopy(Material::default(), vec3(0.37, 0.61, 0.11), [0.53, 1.07]);
    flipping(scene, |scene| scene.instance(blocker).world_from_mesh.translation.x -= 0.7)
}

#[test]
fn a_fast_blocker() {
    fast_blocker().assert_unbiased();
}

#[test]
fn a_deforming_blocker() {
    let mut scene = two_bulbs();
    let blocker = scene.canopy(Material::default(), vec3(0.37, 0.61, 0.11), [0.53, 1.07]);
    let stretch = |scene: &mut Scene| scene.mesh_of(blocker).positions.iter_mut().for_each(|p| p.x = 1.5 * p.x - 0.7);
    assert_history_is_unbiased(flipping(scene, stretch));
}

#[test]
fn a_blocker_whose_material_turns_clear() {
    let mut scene = two_bulbs();
    let clear = Material { coverage: Coverage::Blend, base_color: Vec3::ONE.extend(0.2), ..Material::default() };
    let blocker = scene.canopy(clear, vec3(0.17, 0.61, 0.11), [0.93, 1.07]);
    assert_history_is_unbiased(flipping(scene, |scene| scene.material_of(blocker).base_color.w = 1.0));
}

#[test]
fn an_orbiting_light() {
    let mut scene = two_bulbs();
    scene.canopy(Material::default(), vec3(0.07, 0.43, 0.11), [0.63, 0.57]);
    let lamp = scene.bulb(Vec3::ZERO, Vec3::ONE);
    let pose = |angle: f32| {
        let position = vec3(angle.cos(), 0.9, angle.sin());
        with(scene.clone(), |scene| scene.lights.get_mut(lamp).unwrap().world_from_light.translation = position.into())
    };
    Trial::moving([0.3, 2.4, 4.5].map(pose)).assert_unbiased();
}

#[test]
fn a_hundredfold_step_in_intensity_either_way() {
    // Both lights step. If only one did, the other's rare samples in history would drown the mean in noise.
    for factors in [[100.0, 70.0], [0.01, 0.014]] {
        assert_history_is_unbiased(flipping(two_bulbs(), |scene| {
            for (slot, factor) in factors.into_iter().enumerate() {
                scene.lights.get_mut(scene.lights.at(slot).unwrap().0).unwrap().intensity *= factor;
            }
        }));
    }
}

#[test]
fn an_emitter_that_deforms_moves_and_changes_its_emission() {
    let mut scene = stage();
    let at = facing(vec3(0.3, 1.2, 0.1), DOWN);
    let emitter = scene.place(Material::emissive(WARM), at, |material| grid(2, material));
    let steady = scene.canopy(Material::emissive(COOL), vec3(-1.0, 1.2, 0.0), [0.5, 1.0]);
    scene.instance(emitter).visible_to_camera = false;
    flipping(scene, |scene| {
        scene.mesh_of(emitter).positions.iter_mut().for_each(|p| *p *= vec3(0.4, 2.0 + p.x, 1.0));
        scene.instance(emitter).world_from_mesh.translation.y = 0.9;
        scene.material_of(steady).emission *= 4.0;
    })
    .assert_unbiased();
}

#[test]
fn an_emitter_and_a_cut_out_whose_images_are_repainted() {
    let mut scene = two_bulbs();
    let mut screen = Material::emissive(WARM * 3.0);
    let picture = scene.texture(2, [255, 0, 90, 200].map(|value| [value; 4]).into());
    screen.textures.emission = Some(picture);
    scene.canopy(screen, vec3(0.1, 2.3, 0.2), [1.5; 2]);
    let mut leaves = Material { coverage: Coverage::Mask { cutoff: 0.5 }, ..Material::default() };
    leaves.textures.base_color = Some(picture);
    scene.canopy(leaves, vec3(0.17, 0.61, 0.11), [0.93, 1.07]);
    let repaint = |scene: &mut Scene| scene.images.get_mut(picture.image).unwrap().texels.rotate_left(1);
    assert_history_is_unbiased(flipping(scene, repaint).against_power());
}

#[test]
fn an_environment_that_turns_and_dims() {
    let mut scene = two_bulbs();
    scene.environment = Some(Environment::constant(COOL * 0.3));
    assert_history_is_unbiased(flipping(scene, |scene| {
        let environment = scene.environment.as_mut().unwrap();
        (environment.rotation, environment.scale) = (restir::glam::Quat::from_rotation_x(2.0), WARM * 3.0);
    }));
}

fn scattered_bulbs() -> Vec<Light> {
    let mut random = scatter(3);
    let bulb = |index: u32| {
        let position = vec3(3.0 * random() - 1.5, 0.8 + random(), 3.0 * random() - 1.5);
        Light::point(position, [WARM, COOL][index as usize % 2], 0.3 + index as f32)
    };
    (0..8).map(bulb).collect()
}

fn lit_by(set: &Scene, lights: &[Light]) -> Scene {
    with(set.clone(), |scene| lights.iter().for_each(|light| _ = scene.lights.add(light.clone())))
}

fn set_with_a_blocker() -> Scene {
    with(stage(), |scene| _ = scene.canopy(Material::default(), vec3(0.07, 0.43, 0.11), [0.63, 0.57]))
}

#[test]
fn lights_that_are_reordered_every_frame() {
    let set = set_with_a_blocker();
    let pose = |shift| lit_by(&set, &with(scattered_bulbs(), |lights| lights.rotate_left(shift)));
    Trial::moving([pose(3), pose(0)]).assert_unbiased();
}

#[test]
fn the_brightest_light_is_deleted() {
    let (set, lights) = (set_with_a_blocker(), scattered_bulbs());
    Trial::moving([lit_by(&set, &lights), lit_by(&set, &lights[..7])]).assert_unbiased();
}

#[test]
fn the_lights_go_to_none_and_come_back_through_few() {
    let (set, lights) = (set_with_a_blocker(), scattered_bulbs());
    Trial::moving([set.clone(), lit_by(&set, &lights[6..]), lit_by(&set, &lights)]).assert_unbiased();
    assert_history_is_unbiased(Trial::moving([set.clone(), lit_by(&set, &lights)]));
}

#[test]
fn a_slot_passes_to_another_kind_of_light() {
    let mut scene = lit_by(&stage(), &scattered_bulbs()[..3]);
    let emitter = scene.canopy(Material::emissive(WARM * 4.0), vec3(0.2, 2.5, 0.0), [1.0; 2]);
    let lamp = scene.lights.at(2).unwrap().0;
    flipping(scene, |scene| {
        scene.instances.remove(emitter);
        scene.place(Material::emissive(COOL), facing(vec3(-0.5, 2.2, 0.3), DOWN), |material| grid(3, material));
        scene.lights.get_mut(lamp).unwrap().shape = LightShape::Distant { angular_diameter_radians: 0.1 };
    })
    .assert_unbiased();
}

#[test]
fn a_receiver_that_moves_and_turns() {
    let mut scene = two_bulbs();
    let block = scene.block(vec3(0.13, 0.33, -0.07), vec3(1.13, 0.51, 0.93));
    let shift = Affine3A::from_translation(vec3(-0.4, 0.2, 0.1)) * Affine3A::from_rotation_z(0.4);
    assert_history_is_unbiased(flipping(scene, |scene| scene.instance(block).world_from_mesh *= shift));
}

fn pole_seen_from(x: f32) -> Scene {
    static SET: std::sync::LazyLock<Scene> = std::sync::LazyLock::new(|| {
        with(two_bulbs(), |scene| {
            scene.block(vec3(0.03, 0.7, 1.07), vec3(0.17, 1.4, 0.13));
            scene.bulb(vec3(0.4, 1.5, 2.5), Vec3::splat(2.0));
        })
    });
    with(SET.clone(), |scene| scene.look(Camera::look_at(vec3(x, 1.7, 2.3), vec3(x, 0.0, 0.0), 0.7)))
}

#[test]
fn strafing_past_a_pole() {
    Trial::moving([-0.31, -0.11, 0.09, 0.29].map(pole_seen_from)).assert_unbiased();
}

/// The camera shakes by less than a pixel, so history often comes from the other side of a shadow's edge.
pub fn shaking_over_a_fence() -> Trial {
    let shaken = Vec3::X * 0.055;
    flipping(crate::reuse::fence(), |scene| scene.look(orthographic(Vec3::Y * 8.0 + shaken, shaken, 2.0)))
}

#[test]
fn a_camera_that_shakes_over_narrow_shadows() {
    shaking_over_a_fence().assert_unbiased();
}

#[test]
fn a_cut_that_nobody_announced() {
    let behind = Camera::look_at(vec3(-1.0, 0.8, -2.0), Vec3::ZERO, 1.2);
    assert_history_is_unbiased(flipping(pole_seen_from(0.1), |scene| scene.look(behind)));
}

#[test]
fn a_resize_leaves_nothing_stale() {
    // With one light and no reuse a frame is exact, and reuse must leave it so.
    let scene = with(set_with_a_blocker(), |scene| _ = scene.bulb(vec3(0.3, 1.5, 0.2), WARM));
    let mut renderer = crate::support::renderer(&scene, Settings::realtime(16, 16));
    for size in [[16, 16], [9, 23], [23, 9], [33, 17]] {
        renderer.set_settings(Settings::realtime(size[0], size[1])).unwrap();
        let exact = crate::support::render(&scene, Settings::new(Mode::Realtime, Preset::Power, size), 1);
        for frame in 0..3 {
            let found = renderer.render(1).unwrap().linear;
            let agree =
                found.iter().zip(&exact.linear).all(|(found, exact)| (found[0] - exact[0]).abs() <= 1e-3 * exact[0]);
            assert!(agree && found.len() == exact.linear.len(), "frame {frame} at {size:?}");
        }
    }
}
