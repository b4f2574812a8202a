//! The learned distribution may be as wrong as it likes, but must leave the mean alone, and must recover.

use crate::support::{
    formulas::{polygon_illuminance, rectangle},
    oracle::Oracle,
    renderer,
    stage::*,
    trial::Trial,
    with,
};
use restir::{
    Camera, LightChoice, Material, Mode, Picture, Preset, Scene, Settings,
    glam::{Affine3A, DVec3, Vec3, vec3},
};

/// A dim room beside a bright one, with and without the door between them.
fn rooms() -> [Scene; 2] {
    let mut open = stage();
    let mut random = scatter(4);
    for (count, x, candela) in [(4, -0.5, WARM * 0.5), (24, 2.5, COOL)] {
        for _ in 0..count {
            open.bulb(vec3(x + random(), 1.0 + random(), 2.0 * random() - 1.0), candela);
        }
    }
    let shut = with(open.clone(), |scene| _ = scene.panel(Material::default(), vec3(1.5, 1.0, 0.0), Vec3::X, [9.0; 2]));
    [shut, open]
}

#[test]
fn the_first_frames_are_unbiased_one_by_one() {
    let [shut, _] = rooms();
    for frames_before in 0..3 {
        // In real time the picture is that frame alone. These settings leave it nothing but what was learned.
        let trial = Trial { lead_in: vec![shut.clone(); frames_before], cycles: 1, ..Trial::of(shut.clone()) };
        let settings = trial.settings(Mode::Realtime, Preset::Default);
        trial.assert_unbiased_with([with(settings, |settings| {
            settings.sampling = Preset::Default.sampling(Mode::Still)
        })]);
    }
}

#[test]
fn a_door_that_opens_after_learning() {
    let [shut, open] = rooms();
    Trial { lead_in: vec![shut; 4], ..Trial::of(open) }.assert_default_is_unbiased();
}

/// The mean squared error of the red channel, relative to the reference's mean square.
fn error(picture: &Picture, reference: &Picture) -> f32 {
    let pairs = || picture.linear.iter().zip(&reference.linear);
    pairs().map(|(found, right)| (found[0] - right[0]).powi(2)).sum::<f32>()
        / pairs().map(|(_, right)| right[0].powi(2)).sum::<f32>()
}

#[test]
fn learning_cuts_the_noise_from_hidden_lights_and_lets_go_when_the_door_opens() {
    let [shut, open] = rooms();
    let single = with(Settings::new(Mode::Realtime, Preset::Ris, [16, 16]), |s| s.exposure = Some(0.0));
    let learned = with(single.clone(), |settings| settings.sampling.light_choice = LightChoice::Learned);
    let mut renderers = [learned, single].map(|settings| renderer(&shut, settings));
    let mut errors_in = |scene: &Scene| {
        let reference = renderer(scene, Settings::still(16, 16)).render(64).unwrap();
        renderers.each_mut().map(|renderer| {
            renderer.update(scene).unwrap();
            renderer.render(24).unwrap();
            (0..16).map(|_| error(&renderer.render(1).unwrap(), &reference)).sum::<f32>()
        })
    };
    let [learned, plain] = errors_in(&shut);
    assert!(learned < 0.25 * plain, "with the door shut, learning has an error of {learned} against {plain}");
    let [learned, plain] = errors_in(&open);
    assert!(learned < 4.0 * plain, "with the door open, learning has an error of {learned} against {plain}");
}

#[test]
fn a_camera_that_carries_tiles_from_one_room_to_the_other() {
    let [shut, _] = rooms();
    let pose = |x: f32| with(shut.clone(), |scene| scene.look(Camera::look_at(vec3(x, 6.0, 0.1), Vec3::X * x, 0.028)));
    Trial { size: [64, 4], cycles: 1, ..Trial::moving([-1.1, -0.3, 0.5, 1.31].map(pose)) }.assert_default_is_unbiased();
}

#[test]
fn a_cut_into_the_triangles_of_instanced_emitters_of_uneven_power() {
    let mut scene = stage();
    let at = |x: f32, scale: f32| facing(vec3(x, 0.8, 0.2 * x), DOWN) * Affine3A::from_scale(Vec3::splat(scale));
    let uneven =
        |material| with(grid(12, material), |mesh| mesh.positions.iter_mut().for_each(|p| *p *= p.abs() * 2.0));
    let first = scene.place(Material::emissive(WARM), at(-0.7, 1.5), uneven);
    scene.instance(first).visible_to_camera = false;
    let copy = restir::Instance { world_from_mesh: at(0.6, 0.7), ..scene.instance(first).clone() };
    scene.instances.add(copy);
    let square = |x: f64, half: f64| rectangle([x - half, x + half], 0.8, [0.2 * x - half, 0.2 * x + half]);
    let trial = Trial::of(scene).against_floor(move |point| {
        let both =
            [square(-0.7, 0.75), square(0.6, 0.35)].map(|corners| polygon_illuminance(&corners, point, DVec3::Y));
        WARM.as_dvec3() * (both[0] + both[1])
    });
    trial.assert_unbiased();
}

#[test]
fn a_light_a_billion_times_weaker_than_each_of_a_hundred_thousand_is_reached() {
    let mut alone = stage();
    alone.canopy(Material::emissive(WARM), vec3(0.2, 1.0, 0.1), [0.5; 2]);
    let mut scene = alone.clone();
    // They are as large, and lie under the floor, far away.
    let at = facing(vec3(0.0, -1e3, 1e6), Vec3::Z) * Affine3A::from_scale(Vec3::splat(112.0));
    scene.place(Material::emissive(COOL * 1e9), at, |material| grid(224, material));
    Trial::of(scene).against(move |ray| Oracle::new(&alone).radiance(ray)).assert_default_is_unbiased();
}
