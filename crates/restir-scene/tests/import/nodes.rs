use crate::fixture::*;
use restir_scene::{
    Cone, LightShape, Projection, Scene,
    glam::{Affine3A, Vec3},
};
use serde_json::json;
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

pub const QUARTER_TURN_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

#[test]
fn transforms_compose_and_instances_share_their_mesh() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([
        {"translation": [0, 0, 5], "rotation": QUARTER_TURN_ABOUT_Z, "scale": [2, 2, 2], "children": [1, 2]},
        {"mesh": 0, "name": "mirrored", "scale": [-1, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1]},
    ]);
    let scene = gltf.open();
    assert_eq!((scene.meshes.len(), scene.triangle_count(), first(&scene.instances).name.as_str()), (1, 2, "mirrored"));
    let mirrored = [[0.0, 0.0, 5.0], [0.0, -2.0, 5.0], [-2.0, 0.0, 5.0]];
    assert_near(&corners(&scene), &[mirrored, [[0.0, 6.0, 5.0], [0.0, 8.0, 5.0], [-2.0, 8.0, 5.0]]].concat());
}

pub fn gpu_instancing() -> Gltf {
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": gltf.floats("VEC3", &[1.0, 0.0, 0.0, 2.0, 0.0, 0.0]),
        "ROTATION": gltf.floats("VEC4", &[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Z].concat()),
        "SCALE": gltf.floats("VEC3", &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0]),
    });
    gltf.json["nodes"][0] =
        json!({"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    gltf
}

#[test]
fn gpu_instances_lie_within_their_node_and_move_with_it() {
    let mut gltf = gpu_instancing();
    gltf.slide(0, Vec3::Z);
    let mut scene = gltf.open();
    assert_near(&corners(&scene)[3..], &[[4.0, 0.0, 0.0], [4.0, 6.0, 0.0], [2.0, 0.0, 0.0]]);
    scene.set_time(1.0);
    assert_near(&origins(&scene), &[[2.0, 0.0, 1.0], [4.0, 0.0, 1.0]]);
}

pub fn lights_and_cameras() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.light(
        json!({"type": "point", "color": [1, 0.5, 0], "intensity": 40, "range": 3}),
        json!({"translation": [1, 2, 3]}),
    );
    gltf.light(json!({"type": "spot", "name": "beam", "spot": {"innerConeAngle": 0.1}}), json!({"scale": [-9, 0, 2]}));
    gltf.light(json!({"type": "directional", "range": 3}), json!({}));
    gltf.json["cameras"] = json!([
        {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1, "aspectRatio": 1.5}},
        {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 2, "znear": 0, "zfar": 9}},
    ]);
    let child = gltf.push("nodes", json!({"camera": 1, "name": "plan"}));
    gltf.root(json!({"children": [child]}));
    gltf.root(json!({"camera": 0}));
    gltf
}

#[test]
fn punctual_lights_are_read_without_their_nodes_scale() {
    let scene = lights_and_cameras().open();
    let [point, spot, sun] = [0, 1, 2].map(|index| scene.lights.at(index).unwrap().1);
    assert_eq!((point.color, point.intensity, point.range), (Vec3::new(1.0, 0.5, 0.0), 40.0, Some(3.0)));
    assert_eq!(point.world_from_light, Affine3A::from_translation(Vec3::new(1.0, 2.0, 3.0)));
    assert_eq!((spot.name.as_str(), spot.cone), ("beam", Some(Cone { inner_radians: 0.1, outer_radians: FRAC_PI_4 })));
    assert_eq!((spot.world_from_light.matrix3.z_axis.z, spot.world_from_light.matrix3.determinant()), (1.0, 1.0));
    assert_eq!((sun.shape, sun.range), (LightShape::Distant { angular_diameter_radians: 0.0 }, None));
}

#[test]
fn cameras_come_in_scene_order() {
    let scene = lights_and_cameras().open();
    let lenses = scene.cameras.iter().map(|(_, c)| (c.name.as_str(), c.projection, c.aspect_ratio, c.near, c.far));
    let expected = [
        ("plan", Projection::Orthographic { height: 4.0 }, Some(2.0), 0.0, 9.0),
        ("", Projection::Perspective { vertical_fov_radians: 0.7 }, Some(1.5), 0.1, f32::INFINITY),
    ];
    assert_eq!(lenses.collect::<Vec<_>>(), expected);
}

#[test]
fn an_invisible_node_hides_meshes_and_lights_below_it_but_not_cameras() {
    let mut gltf = lights_and_cameras();
    let children = gltf.json["scenes"][0]["nodes"].take();
    gltf.root(json!({"children": children, "extensions": {"KHR_node_visibility": {"visible": false}}}));
    let scene = gltf.open();
    assert_eq!((scene.instances.len(), scene.lights.len(), scene.cameras.len()), (0, 0, 2));
    assert_eq!(codes(&scene), ["empty-scene"]);
}

#[test]
fn the_default_scene_is_shown_unless_another_is_asked_for() {
    let mut gltf = Gltf::triangle();
    let other = gltf.push("nodes", json!({"mesh": 0, "translation": [1, 0, 0]}));
    gltf.json["scene"] = gltf.push("scenes", json!({"nodes": [other]})).into();
    gltf.json["scenes"][0]["name"] = "day".into();
    let scene = gltf.open();
    assert_eq!((origins(&scene), codes(&scene)), (vec![Vec3::X], vec!["other-scenes"]));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, gltf.glb()).unwrap();
    for wanted in ["day", "0"] {
        let scene = Scene::open_gltf_scene(&file, wanted).unwrap();
        assert_eq!((origins(&scene), codes(&scene)), (vec![Vec3::ZERO], vec![]));
    }
    assert_mentions(&Scene::open_gltf_scene(&file, "night").unwrap_err().cause, &["\"night\"", "0 \"day\""]);

    gltf.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    assert_eq!(origins(&gltf.open()), [Vec3::ZERO, Vec3::X]);
}
