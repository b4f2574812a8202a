use crate::{fixture::*, geometry::mirrored_normal_map, nodes::QUARTER_TURN_ABOUT_Z};
use restir_scene::glam::{Mat4, Vec3};
use serde_json::json;

/// The first target lifts the last vertex, and the second tilts every normal.
pub fn morphing() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3));
    let lift = gltf.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0]);
    let tilt = gltf.floats("VEC3", &[1.5, 0.0, 0.0].repeat(3));
    gltf.primitive()["targets"] = json!([{"POSITION": lift}, {"NORMAL": tilt}]);
    gltf.json["meshes"][0]["weights"] = json!([0.25, 0]);
    gltf.animate(json!({"node": 0, "path": "weights"}), &[0.0, 1.0], "SCALAR", &[0.0, 0.0, 1.0, 1.0]);
    gltf
}

#[test]
fn each_node_morphs_its_mesh_by_its_own_weights() {
    let mut gltf = morphing();
    for node in [json!({"mesh": 0}), json!({"mesh": 0}), json!({"mesh": 0, "weights": [-1, 0]})] {
        gltf.root(node);
    }
    let mut scene = gltf.open();
    let before = scene.clone();
    scene.set_time(0.5);
    let heights: Vec<_> = corners(&scene).chunks(3).map(|triangle| triangle[2].z).collect();
    assert_eq!((heights, scene.meshes.len()), (vec![2.0, 1.0, 1.0, -4.0], 3));
    let animated = first(&scene.instances).mesh;
    assert_near(&scene.meshes.get(animated).unwrap().normals, &[[0.6, 0.0, 0.8]; 3]);
    assert_eq!(scene.meshes.changed_since(&before.meshes), [animated.index()]);

    scene.set_time(1.0);
    let at_end = scene.clone();
    scene.set_time(2.0);
    assert!(scene.meshes.changed_since(&at_end.meshes).is_empty());
}

#[test]
fn a_triangle_that_is_flat_only_at_rest_is_kept() {
    let mut gltf = morphing();
    gltf.attribute("POSITION", "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let mut scene = gltf.open();
    scene.set_time(1.0);
    assert_near(&areas(&scene), &[[0.0, -2.0, 0.0]]);
}

#[test]
fn morphs_follow_vertices_that_were_split_or_joined() {
    let mut gltf = mirrored_normal_map();
    let offsets = gltf.floats("VEC3", &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 3.0, 0.0, 0.0, 4.0]);
    gltf.primitive()["targets"] = json!([{"POSITION": offsets}]);
    let primitives = json!([{"attributes": {"POSITION": 0}}, gltf.primitive().clone()]);
    gltf.json["meshes"][0] = json!({"primitives": primitives, "weights": [1]});
    let heights: Vec<_> = corners(&gltf.open()).iter().map(|corner| corner.z).collect();
    assert_eq!(heights, [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 1.0, 3.0, 4.0]);
}

/// An elbow at (1, 0, 0) bends a quarter turn. The vertices follow the root, the elbow, and both alike.
pub fn skinned() -> Gltf {
    let mut gltf = Gltf::with_positions(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    gltf.attribute("NORMAL", "VEC3", &[1.0, 0.0, 0.0].repeat(3));
    for (set, weights) in [[1.0, 0.0, 0.5], [0.0, 1.0, 0.5]].into_iter().enumerate() {
        let joints = gltf.accessor("VEC4", U8, 3, &[set as u8, 99, 0, 0].repeat(3));
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        gltf.attribute(&format!("WEIGHTS_{set}"), "VEC4", &weights.map(|weight| [weight, 0.0, 0.0, 0.0]).concat());
    }
    let elbow = gltf.push("nodes", json!({"translation": [1, 0, 0]}));
    let root = gltf.root(json!({"children": [elbow]}));
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|matrix| matrix.to_cols_array()).concat();
    gltf.json["skins"] = json!([{"joints": [root, elbow], "inverseBindMatrices": gltf.floats("MAT4", &binds)}]);
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [50, 0, 0]});
    let keys = [[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Z].concat();
    gltf.animate(json!({"node": elbow, "path": "rotation"}), &[0.0, 1.0], "VEC4", &keys);
    gltf
}

#[test]
fn joints_place_a_skinned_mesh_and_its_own_node_does_not() {
    let mut scene = skinned().open();
    let before = scene.clone();
    assert_near(&corners(&scene), &[[0.0; 3], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
    scene.set_time(1.0);
    assert_near(&corners(&scene), &[[0.0; 3], [1.0, 1.0, 0.0], [0.5, 0.5, 0.0]]);
    let diagonal = 0.5f32.sqrt();
    assert_near(&first(&scene.meshes).normals, &[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [diagonal, diagonal, 0.0]]);
    assert_eq!(first(&scene.meshes).parts, first(&before.meshes).parts);
}

#[test]
fn morphs_come_before_joints() {
    let mut gltf = skinned();
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats("VEC3", &[1.0, 0.0, 0.0].repeat(3))}]);
    gltf.json["nodes"][0]["weights"] = json!([1]);
    let mut scene = gltf.open();
    scene.set_time(1.0);
    assert_near(&corners(&scene)[1..2], &[[1.0, 2.0, 0.0]]);
}

#[test]
fn a_mirrored_skeleton_leaves_the_front_outside() {
    let mut gltf = skinned();
    gltf.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3));
    gltf.json["nodes"][2]["scale"] = json!([-1, 1, 1]);
    let scene = gltf.open();
    assert_near(&areas(&scene), &[[0.0, 0.0, 1.0]]);
    assert_near(&first(&scene.meshes).normals, &[[0.0, 0.0, 1.0]; 3]);
}
