use crate::{animation, codecs, deformation, fixture::*, geometry, nodes};
use restir_scene::{Scene, limits};
use serde_json::{Value, json};

#[track_caller]
fn assert_refused(mut gltf: Gltf, path: &str, value: Value, mentions: &[&str]) {
    *gltf.json.pointer_mut(path).unwrap() = value;
    assert_mentions(&gltf.error(), mentions);
}

#[test]
fn files_that_are_no_model_say_what_they_are() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    let glb = Gltf::triangle().glb();
    for (name, bytes, cause) in [
        ("a.glb", &pointer[..], "Git LFS pointer"),
        ("a.obj", pointer, "Git LFS pointer"),
        ("a.glb", b"", "empty"),
        ("a.glb", &glb[..glb.len() - 1], "truncated"),
        ("a.glb", &glb[..6], "truncated"),
        ("a.gltf", b"{\"asset\": {", "truncated"),
        ("a.gltf", b"{\n\"asset\": {},,}", "line 2"),
        ("a.gltf", b"{}", "not a glTF file"),
        ("a.gltf", br#"{"asset": {"version": "1.0"}, "nodes": {}}"#, "only glTF 2"),
        ("a.obj", b"<html>", "no vertices"),
        ("a.fbx", b"x", ".glb"),
    ] {
        assert_mentions(&error(&[(name, bytes)]), &[cause]);
    }
    let folder = tempfile::tempdir().unwrap();
    assert_mentions(&Scene::open(folder.path()).unwrap_err().cause, &["folder"]);
    assert_mentions(&Scene::open(folder.path().join("gone.glb")).unwrap_err().to_string(), &["gone.glb"]);
}

#[test]
fn a_bad_buffer_is_named() {
    let mut gltf = Gltf::triangle();
    gltf.json["buffers"][0]["uri"] = "model.bin".into();
    let json = gltf.json.to_string();
    for (name, bytes, cause) in [
        ("other.bin", &gltf.binary[..], "no such file"),
        ("model.bin", &gltf.binary[..30], "30 of its 36 bytes"),
        ("model.bin", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ] {
        assert_mentions(&error(&[("a.gltf", json.as_bytes()), (name, bytes)]), &["buffers[0] \"model.bin\"", cause]);
    }
}

#[test]
fn a_network_address_is_not_opened() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let mut gltf = Gltf::triangle();
    gltf.json["buffers"][0]["uri"] = format!("http://{}/model.bin", listener.local_addr().unwrap()).into();
    assert_mentions(&gltf.error(), &["buffers[0]", "network"]);
    assert!(listener.accept().is_err());
}

#[test]
fn node_graphs_must_be_trees() {
    let children = |lists: &[&[u8]]| lists.iter().map(|list| json!({"children": list})).collect();
    assert_refused(Gltf::triangle(), "/nodes", children(&[&[0]]), &["nodes[0]", "cycle"]);
    assert_refused(Gltf::triangle(), "/nodes", children(&[&[], &[2], &[0, 1]]), &["own ancestor"]);
    assert_refused(Gltf::triangle(), "/nodes", children(&[&[1], &[2], &[1]]), &["nodes[1]", "cycle"]);
    assert_refused(Gltf::triangle(), "/nodes", children(&[&[7]]), &["nodes[0].children", "nodes[7] does not exist"]);
}

#[test]
fn indices_and_counts_out_of_range_are_placed() {
    let triangle = Gltf::triangle;
    assert_refused(triangle(), "/nodes/0/mesh", json!(1), &["nodes[0]: meshes[1] does not exist"]);
    assert_refused(triangle(), "/nodes/0/mesh", json!(-1), &["nodes[0].mesh", "-1"]);
    assert_refused(triangle(), "/nodes/0/mesh", json!("0"), &["nodes[0].mesh", "line 1"]);
    assert_refused(
        triangle(),
        "/accessors/0/count",
        json!(6),
        &["meshes[0]: primitives[0]: POSITION: accessors[0]", "72"],
    );
    assert_refused(triangle(), "/accessors/0/type", json!("VEC2"), &["accessors[0]", "VEC3"]);
    assert_refused(triangle(), "/bufferViews/0/byteOffset", json!(4), &["bufferViews[0]", "byte 40"]);
    assert_refused(geometry::sparse(), "/accessors/0/sparse/count", json!(3), &["sparse.indices"]);
    assert_refused(geometry::mirrored_normal_map(), "/accessors/2/count", json!(3), &["NORMAL", "4 vertices"]);
    assert_refused(geometry::mirrored_normal_map(), "/accessors/0/count", json!(3), &["index 3 is out of range"]);
    assert_refused(geometry::mirrored_normal_map(), "/textures/0/source", json!(5), &["materials[0]", "images[5]"]);
    assert_refused(deformation::skinned(), "/skins/0/joints", json!([1]), &["joint 1 is out of range"]);
    assert_refused(
        animation::moving("LINEAR", &[1.0, 2.0]),
        "/accessors/2/count",
        json!(1),
        &["animations[0]", "2 are"],
    );
    assert_refused(codecs::draco(), "/bufferViews/1/byteLength", json!(12), &["primitives[0]", "draco"]);
}

#[test]
fn impossible_values_are_placed() {
    let lit = nodes::lights_and_cameras;
    assert_refused(lit(), "/extensions/KHR_lights_punctual/lights/0/type", json!("area"), &["lights[0]", "area"]);
    assert_refused(lit(), "/nodes/1/translation/0", json!(1e60), &["nodes[1]"]);
}

#[test]
fn an_impossible_camera_is_left_out() {
    let mut gltf = Gltf::triangle();
    gltf.json["cameras"] = json!([{"perspective": {"yfov": 45}}, {"perspective": {"yfov": 1}}]);
    gltf.root(json!({"camera": 0}));
    gltf.root(json!({"camera": 1}));
    let scene = gltf.open();
    assert_eq!((scene.cameras.len(), codes(&scene)), (1, vec!["dropped-cameras"]));
    assert_mentions(&scene.warnings[0].message, &["cameras[0]", "45 radians"]);
}

#[test]
fn a_channel_whose_times_go_backwards_is_left_out() {
    let mut gltf = Gltf::triangle();
    gltf.animate(json!({"node": 0, "path": "scale"}), &[1.0, 0.0], "VEC3", &[1.0; 6]);
    gltf.slide(0, restir_scene::glam::Vec3::X);
    let scene = gltf.open();
    assert_eq!((scene.duration(), codes(&scene)), (1.0, vec!["dropped-animation-channels"]));
    assert_mentions(&scene.warnings[0].message, &["animations[0].channels[0]", "backwards"]);
}

#[test]
fn sizes_past_the_limits_are_refused_from_their_declarations() {
    let limit = |value: u64| format!("limit of {value}");
    let (triangles, instances) = (limits::TRIANGLES, limits::INSTANCES);
    assert_refused(Gltf::triangle(), "/accessors/0/count", json!(3 * triangles + 3), &["triangles", &limit(triangles)]);
    assert_refused(
        nodes::gpu_instancing(),
        "/accessors/2/count",
        json!(instances + 1),
        &["instances", &limit(instances)],
    );
    let zeros = json!({"type": "VEC3", "componentType": F32, "count": triangles});
    assert_refused(Gltf::triangle(), "/accessors/0", zeros, &["no bufferView"]);
    let count = "/bufferViews/0/extensions/EXT_meshopt_compression/count";
    assert_refused(codecs::meshopt(), count, json!(1u64 << 40), &["cannot hold"]);

    let mut wide = Gltf::with_material(json!({"normalTexture": {"index": 0}}));
    wide.texture(&png(&vec![[0; 4]; limits::TEXTURE_SIDE as usize + 1]));
    assert_mentions(&wide.error(), &["images[0]", &limit(limits::TEXTURE_SIDE)]);
}

#[test]
fn nodes_may_nest_up_to_the_limit() {
    let chain = |depth: u64| (1..depth).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect();
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = chain(limits::NODE_DEPTH);
    assert_eq!(gltf.open().triangle_count(), 1);
    assert_refused(gltf, "/nodes", chain(limits::NODE_DEPTH + 1), &["levels of nodes", "limit"]);
}
