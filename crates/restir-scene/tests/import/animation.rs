use crate::{fixture::*, nodes::QUARTER_TURN_ABOUT_Z};
use restir_scene::{Projection, Scene, glam::Vec3};
use serde_json::json;

fn x_at(scene: &mut Scene, seconds: f64) -> f32 {
    scene.set_time(seconds);
    origins(scene)[0].x
}

/// Moves along X, with keys at 1 s and 3 s.
pub fn moving(interpolation: &str, xs: &[f32]) -> Gltf {
    let mut gltf = Gltf::triangle();
    let values: Vec<_> = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    gltf.animate(json!({"node": 0, "path": "translation"}), &[1.0, 3.0], "VEC3", &values);
    gltf.json["animations"][0]["samplers"][0]["interpolation"] = interpolation.into();
    gltf
}

#[test]
fn all_three_interpolations_hold_their_ends() {
    let times = [-1.0, 1.0, 1.5, 2.0, 3.0, 1e9];
    // The spline's slopes are those of t³, which it must then reproduce.
    for (interpolation, values, expected) in [
        ("STEP", &[1.0, 27.0][..], [1.0, 1.0, 1.0, 1.0, 27.0, 27.0]),
        ("LINEAR", &[1.0, 27.0], [1.0, 1.0, 7.5, 14.0, 27.0, 27.0]),
        ("CUBICSPLINE", &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0], [1.0, 1.0, 3.375, 8.0, 27.0, 27.0]),
    ] {
        let mut scene = moving(interpolation, values).open();
        assert_eq!((origins(&scene)[0].x, scene.duration()), (1.0, 3.0));
        assert_eq!(times.map(|seconds| x_at(&mut scene, seconds)), expected, "{interpolation}");
    }
}

#[test]
fn a_step_falls_on_its_own_frame_however_its_time_was_rounded() {
    let mut gltf = Gltf::triangle();
    let times: Vec<_> = (0..30).map(|frame| (f64::from(frame) / 30.0) as f32).collect();
    let values: Vec<_> = (0..30).flat_map(|frame| [frame as f32, 0.0, 0.0]).collect();
    gltf.animate(json!({"node": 0, "path": "translation"}), &times, "VEC3", &values);
    gltf.json["animations"][0]["samplers"][0]["interpolation"] = "STEP".into();
    let mut scene = gltf.open();
    (0..30).for_each(|frame| assert_eq!(x_at(&mut scene, f64::from(frame) / 30.0), frame as f32));
}

#[test]
fn rotation_takes_the_short_way_at_a_steady_speed() {
    let mut gltf = Gltf::triangle();
    let keys = [[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Z.map(|component| -component)].concat();
    gltf.animate(json!({"node": 0, "path": "rotation"}), &[0.0, 3.0], "VEC4", &keys);
    let mut scene = gltf.open();
    scene.set_time(1.0);
    assert_near(&corners(&scene)[1..2], &[[0.75f32.sqrt(), 0.5, 0.0]]);
}

#[test]
fn children_lights_and_cameras_follow_and_nothing_else_is_touched() {
    let mut gltf = Gltf::triangle();
    gltf.json["cameras"] = json!([{"perspective": {"yfov": 1}}]);
    let child = gltf.push("nodes", json!({"mesh": 0, "camera": 0, "translation": [0, 1, 0]}));
    let parent = gltf.light(json!({"type": "point"}), json!({"children": [child]}));
    gltf.slide(parent, Vec3::X);
    let mut scene = gltf.open();

    let before = scene.clone();
    scene.set_time(1.0);
    assert_eq!(scene.instances.changed_since(&before.instances), [1]);
    assert_eq!(first(&scene.lights).world_from_light.translation, Vec3::X.into());
    assert_eq!(first(&scene.cameras).world_from_camera.translation, [1.0, 1.0, 0.0].into());
    assert_eq!(origins(&before), [Vec3::ZERO, Vec3::Y]);

    let at_end = scene.clone();
    scene.set_time(2.0);
    assert!(scene.instances.changed_since(&at_end.instances).is_empty());
    assert!(scene.lights.changed_since(&at_end.lights).is_empty());
    assert!(scene.cameras.changed_since(&at_end.cameras).is_empty());
}

#[test]
fn a_removed_item_is_skipped_and_its_successor_is_left_alone() {
    let mut scene = moving("LINEAR", &[1.0, 2.0]).open();
    let (id, instance) = scene.instances.at(0).map(|(id, instance)| (id, instance.clone())).unwrap();
    scene.instances.remove(id);
    scene.instances.add(instance);
    assert_eq!(x_at(&mut scene, 3.0), 1.0);
}

#[test]
fn animations_play_unless_they_clash_and_can_be_chosen() {
    let mut gltf = Gltf::triangle();
    gltf.root(json!({"mesh": 0, "translation": [7, 7, 7]}));
    for (name, node, end) in [("walk", 0, Vec3::X), ("run", 0, Vec3::Y), ("wave", 1, Vec3::Z)] {
        let index = gltf.slide(node, end);
        gltf.json["animations"][index]["name"] = name.into();
    }
    let mut scene = gltf.open();
    assert_eq!(scene.animation_names(), ["walk", "run", "wave"]);
    scene.set_time(1.0);
    assert_eq!(origins(&scene), [Vec3::X, Vec3::Z]);

    scene.select_animations(&["run", "walk"]).unwrap();
    assert_eq!(origins(&scene), [Vec3::Y, Vec3::splat(7.0)]);
    scene.select_animations(&["2"]).unwrap();
    assert_eq!(origins(&scene), [Vec3::ZERO, Vec3::Z]);
    assert_mentions(&scene.select_animations(&["run", "3"]).unwrap_err().to_string(), &["\"3\"", "1 \"run\""]);
    assert_eq!((origins(&scene), scene.duration()), (vec![Vec3::ZERO, Vec3::Z], 1.0));
    scene.select_animations(&[]).unwrap();
    assert_eq!(scene.duration(), 0.0);
}

pub fn pointers() -> Gltf {
    let mut gltf = Gltf::with_material(json!({}));
    gltf.light(json!({"type": "spot"}), json!({"camera": 0}));
    gltf.json["cameras"] = json!([{"perspective": {"yfov": 1}}]);
    for (path, kind, values) in [
        ("/extensions/KHR_lights_punctual/lights/0/intensity", "SCALAR", &[0.0, 10.0][..]),
        ("/extensions/KHR_lights_punctual/lights/0/color", "VEC3", &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        ("/extensions/KHR_lights_punctual/lights/0/range", "SCALAR", &[2.0, 4.0]),
        ("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", "SCALAR", &[0.5, 1.0]),
        ("/materials/0/emissiveFactor", "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.5, 0.0]),
        ("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", "SCALAR", &[2.0, 6.0]),
        ("/materials/0/pbrMetallicRoughness/roughnessFactor", "SCALAR", &[0.0, 0.5]),
        ("/materials/0/alphaCutoff", "SCALAR", &[0.0, 1.0]),
        ("/cameras/0/perspective/yfov", "SCALAR", &[1.0, 2.0]),
        ("/nodes/0/translation", "VEC3", &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]),
    ] {
        gltf.animate(pointer(path), &[0.0, 1.0], kind, values);
    }
    gltf
}

#[test]
fn pointers_animate_lights_materials_and_cameras() {
    let mut scene = pointers().open();
    assert_eq!((x_at(&mut scene, 0.5), codes(&scene)), (2.0, vec!["ignored-animation"]));
    let (light, material) = (first(&scene.lights), first(&scene.materials));
    assert_eq!((light.intensity, light.color, light.range), (5.0, Vec3::new(0.5, 0.0, 0.5), Some(3.0)));
    assert_eq!(light.cone.unwrap().outer_radians, 0.75);
    assert_eq!((material.emission, material.roughness), (Vec3::new(2.0, 1.0, 0.0), 0.25));
    assert_eq!(first(&scene.cameras).projection, Projection::Perspective { vertical_fov_radians: 1.5 });
}

#[test]
fn scaled_lights_and_emission_stay_scaled_as_they_animate() {
    let mut scene = pointers().open();
    let strengths = |scene: &Scene| (first(&scene.lights).intensity, first(&scene.materials).emission.x);
    scene.set_time(0.5);
    scene.scale_lights(2.0);
    scene.scale_emission(10.0);
    assert_eq!(strengths(&scene), (10.0, 20.0));
    scene.set_time(1.0);
    assert_eq!(strengths(&scene), (20.0, 60.0));
}
