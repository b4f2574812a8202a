use crate::fixture::*;
use restir_scene::{Scene, glam::Vec3};
use serde_json::{Value, json};

/// A box round the origin. It is inside out if its size is negative.
fn cube(size: f32) -> Vec<f32> {
    let face = |(axis, side): (usize, f32)| {
        let [u, v, w] = [1, 2, 0].map(|step| Vec3::AXES[(axis + step) % 3] * size / 2.0);
        let (u, w) = (u * side, w * side);
        [w - u - v, w + u - v, w + u + v, w - u - v, w + u + v, w - u + v].map(Vec3::into)
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).flat_map(face).flat_map(|point: [f32; 3]| point).collect()
}

fn painted(shade: f32) -> Value {
    json!({"name": "ink", "pbrMetallicRoughness": {"baseColorFactor": [shade, shade, shade, 1]}})
}

/// One mesh of two primitives: a white body, and a shell.
fn wrapped(body: &[f32], shell: &[f32], material: Value) -> Gltf {
    let mut gltf = Gltf::with_positions(body);
    let primitive =
        json!({"attributes": {"POSITION": gltf.floats("VEC3", shell)}, "material": gltf.push("materials", material)});
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
    gltf
}

fn outlined() -> Gltf {
    wrapped(&cube(1.0), &cube(-1.04), painted(0.01))
}

fn shadows(scene: &Scene) -> Vec<bool> {
    scene.instances.iter().map(|(_, instance)| instance.casts_shadows).collect()
}

#[test]
fn an_outline_is_split_off_and_follows_its_node() {
    let mut gltf = outlined();
    gltf.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    gltf.slide(0, Vec3::X);
    let mut scene = gltf.open();
    assert_eq!((shadows(&scene), scene.triangle_count()), (vec![true, false], 24));
    assert_eq!(codes(&scene), ["toon-outlines"]);
    assert_mentions(&scene.warnings[0].message, &["\"ink\""]);
    assert!(corners(&scene)[36..].iter().all(|corner| corner.abs() == Vec3::splat(0.52)));
    scene.set_time(0.5);
    assert_near(&origins(&scene), &[[0.5, 0.0, 0.0]; 2]);
}

#[test]
fn an_outline_deforms_with_its_body() {
    let mut gltf = outlined();
    let raised = gltf.floats("VEC3", &[0.0, 2.0, 0.0].repeat(36));
    for index in 0..2 {
        gltf.json["meshes"][0]["primitives"][index]["targets"] = json!([{"POSITION": raised}]);
    }
    gltf.animate(json!({"node": 0, "path": "weights"}), &[0.0, 1.0], "SCALAR", &[0.0, 1.0]);
    let mut scene = gltf.open();
    assert_eq!(shadows(&scene), [true, false]);
    let expected: Vec<_> = corners(&scene).iter().map(|corner| (corner + 2.0 * Vec3::Y).to_array()).collect();
    scene.set_time(1.0);
    assert_near(&corners(&scene), &expected);
}

#[test]
fn an_outline_may_be_a_mesh_of_its_own() {
    let mut gltf = outlined();
    let shell = gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().pop();
    let mesh = gltf.push("meshes", json!({"primitives": [shell]}));
    gltf.root(json!({"mesh": mesh}));
    assert_eq!(shadows(&gltf.open()), [true, false]);
}

#[test]
fn other_dark_things_keep_their_shadows() {
    let black = || painted(0.01);
    let with = |mut material: Value, key: &str, value: Value| {
        material[key] = value;
        material
    };
    let mut round_glass = outlined();
    let glass = json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}});
    round_glass.primitive()["material"] = round_glass.push("materials", glass).into();
    for (what, gltf) in [
        ("a black room", wrapped(&cube(1.0), &cube(-3.0), black())),
        ("a black box", wrapped(&cube(1.0), &cube(1.04), black())),
        ("a black core in a case", wrapped(&cube(-1.04), &cube(1.0), black())),
        ("a blocker round a room", wrapped(&cube(-1.0), &cube(-1.04), black())),
        ("a blocker before one wall", wrapped(&cube(1.0), &cube(-1.04)[..18], black())),
        ("a blocker round glass", round_glass),
        ("a pale shell", wrapped(&cube(1.0), &cube(-1.04), painted(0.8))),
        ("a double-sided shell", wrapped(&cube(1.0), &cube(-1.04), with(black(), "doubleSided", true.into()))),
    ] {
        let scene = gltf.open();
        assert_eq!((shadows(&scene), codes(&scene)), (vec![true], vec![]), "{what}");
    }
}
