use crate::fixture::*;
use restir_scene::glam::{Vec2, Vec3};
use serde_json::json;

const SQUARE: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];

#[test]
fn a_buffer_may_be_embedded_or_in_a_file_with_any_name() {
    let mut gltf = Gltf::triangle();
    let expected = corners(&gltf.open());
    assert_near(&expected, TRIANGLE.as_chunks().0);
    for (uri, file) in [
        ("data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA", "unused"),
        ("a%20b%E2%9D%A4.bin", "a b❤.bin"),
        ("100%25.bin", "100%25.bin"),
        ("Data\\MODEL.bin", "data/model.bin"),
        ("file:///C:/Users/me/model.bin", "model.bin"),
    ] {
        gltf.json["buffers"][0]["uri"] = uri.into();
        let scene = open(&[("MODEL.GLTF", gltf.json.to_string().as_bytes()), (file, &gltf.binary)]);
        assert_eq!(corners(&scene), expected, "{uri}");
        assert!(scene.source_files[0].ends_with("MODEL.GLTF"));
        assert_eq!(scene.source_files.len(), if file == "unused" { 1 } else { 2 });
    }
}

#[test]
fn a_byte_order_mark_and_integers_written_as_decimals_change_nothing() {
    let mut gltf = Gltf::triangle();
    gltf.json["buffers"][0]["uri"] = "model.bin".into();
    gltf.json["accessors"][0]["count"] = json!(3.0);
    let text = format!("\u{feff}{:#}", gltf.json).replace('\n', "\r\n");
    let scene = open(&[("model.gltf", text.as_bytes()), ("model.bin", &gltf.binary)]);
    assert_near(&corners(&scene), TRIANGLE.as_chunks().0);
}

#[test]
fn interleaved_quantized_and_normalised_attributes_are_decoded() {
    let vertex = |position: [i16; 3], uv: [u8; 2]| {
        [position.map(i16::to_le_bytes).concat(), uv.to_vec(), vec![0, 0, -128i8 as u8, 0, 255, 51, 0, 0]].concat()
    };
    let mut gltf = Gltf::triangle();
    let view =
        gltf.view(&[vertex([-300, 0, 0], [0, 0]), vertex([2, 0, 0], [255, 0]), vertex([0, 7, 0], [0, 51])].concat());
    gltf.json["bufferViews"][view]["byteStride"] = 16.into();
    let layout = [
        ("POSITION", 0, "VEC3", I16),
        ("TEXCOORD_1", 6, "VEC2", U8),
        ("NORMAL", 8, "VEC3", I8),
        ("COLOR_0", 12, "VEC3", U8),
    ];
    for (name, offset, kind, component) in layout {
        let accessor = json!({
            "bufferView": view, "byteOffset": offset, "type": kind, "componentType": component, "count": 3,
            "normalized": name != "POSITION",
        });
        gltf.primitive()["attributes"][name] = gltf.push("accessors", accessor).into();
    }
    let scene = gltf.open();
    let mesh = first(&scene.meshes);
    assert_near(&mesh.positions, &[[-300.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 7.0, 0.0]]);
    assert_eq!(mesh.normals, [Vec3::NEG_Z; 3]);
    assert_eq!(mesh.uvs, [vec![], vec![Vec2::ZERO, Vec2::X, Vec2::new(0.0, 0.2)]]);
    assert_eq!(mesh.colors, [[1.0, 0.2, 0.0, 1.0]; 3]);
}

pub fn sparse() -> Gltf {
    let mut gltf = Gltf::triangle();
    let (indices, values) = (gltf.view(&[1, 0, 2, 0]), gltf.view(&float_bytes(&[5.0, 0.0, 0.0, 0.0, 6.0, 0.0])));
    gltf.json["accessors"][0]["sparse"] =
        json!({"count": 2, "indices": {"bufferView": indices, "componentType": U16}, "values": {"bufferView": values}});
    gltf
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut gltf = sparse();
    gltf.binary[..4].copy_from_slice(&9f32.to_le_bytes());
    assert_near(&corners(&gltf.open()), &[[9.0, 0.0, 0.0], [5.0, 0.0, 0.0], [0.0, 6.0, 0.0]]);
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_near(&corners(&gltf.open()), &[[0.0; 3], [5.0, 0.0, 0.0], [0.0, 6.0, 0.0]]);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, &[0, 1, 3, 2][..]), (5, &[0, 0, 0, 1, 3, 2, 2]), (6, &[0, 1, 2, 3])] {
        let mut gltf = Gltf::with_positions(&SQUARE);
        gltf.indices(indices);
        gltf.primitive()["mode"] = mode.into();
        let scene = gltf.open();
        assert_near(&areas(&scene), &[[0.0, 0.0, 0.5]; 2]);
        assert!(scene.warnings.is_empty());
    }
}

#[test]
fn points_and_lines_get_one_note() {
    let mut gltf = Gltf::triangle();
    gltf.json["meshes"][0]["primitives"] =
        (0..5).map(|mode| json!({"attributes": {"POSITION": 0}, "mode": mode})).collect();
    let scene = gltf.open();
    assert_eq!((scene.triangle_count(), codes(&scene)), (1, vec!["ignored-primitives"]));
}

#[test]
fn degenerate_and_infinite_triangles_are_dropped_and_counted() {
    let mut gltf =
        Gltf::with_positions(&[&TRIANGLE[..], &[2.0, 0.0, 0.0, f32::NAN, 0.0, 0.0, 0.0, f32::INFINITY, 0.0]].concat());
    gltf.indices(&[0, 1, 3, 0, 0, 1, 0, 1, 4, 0, 1, 2, 5, 1, 2]);
    let scene = gltf.open();
    assert_near(&first(&scene.meshes).positions, TRIANGLE.as_chunks().0);
    assert_eq!(codes(&scene), ["dropped-triangles"]);
    assert!(scene.warnings[0].message.ends_with(": 4"));
}

#[test]
fn tiny_and_huge_triangles_are_kept() {
    for scale in [1e-30, 1e18] {
        assert_eq!(Gltf::with_positions(&TRIANGLE.map(|value| value * scale)).open().triangle_count(), 1);
    }
}

#[test]
fn a_primitive_takes_only_the_vertices_that_it_uses() {
    let mut gltf = Gltf::with_positions(&(0..200).flat_map(|i| [i as f32, (i % 2) as f32, 0.0]).collect::<Vec<_>>());
    gltf.indices(&[150, 7, 20]);
    let scene = gltf.open();
    assert_eq!(first(&scene.meshes).positions.len(), 3);
    assert_near(&corners(&scene), &[[150.0, 0.0, 0.0], [7.0, 1.0, 0.0], [20.0, 0.0, 0.0]]);
}

#[test]
fn primitives_with_different_attributes_share_a_mesh() {
    let mut gltf = Gltf::with_material(json!({}));
    gltf.attribute("NORMAL", "VEC3", &[0.0, 0.0, 2.0].repeat(3));
    gltf.attribute("COLOR_0", "VEC4", &[0.5; 12]);
    gltf.json["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 0}}, gltf.primitive().clone()]);
    let scene = gltf.open();
    let mesh = first(&scene.meshes);
    assert_eq!(mesh.normals, [[Vec3::ZERO; 3], [Vec3::Z; 3]].concat());
    assert_eq!(mesh.colors, [[[1.0; 4]; 3], [[0.5; 4]; 3]].concat());
    assert_eq!(mesh.parts[1].triangles, [[3, 4, 5]]);
    assert_ne!(mesh.parts[0].material, mesh.parts[1].material);
}

/// Two triangles whose texture is upright, and mirrored across their shared edge.
pub fn mirrored_normal_map() -> Gltf {
    let mut gltf = Gltf::with_positions(&[&TRIANGLE[..], &[-1.0, 0.0, 0.0]].concat());
    gltf.indices(&[0, 1, 2, 0, 2, 3]);
    gltf.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(4));
    gltf.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
    let texture = gltf.texture(&png(&[[128, 128, 255, 255]]));
    gltf.primitive()["material"] = gltf.push("materials", json!({"normalTexture": {"index": texture}})).into();
    gltf
}

#[test]
fn tangents_are_made_for_normal_maps_only_and_split_at_mirrored_seams() {
    let mut gltf = mirrored_normal_map();
    let scene = gltf.open();
    let mesh = first(&scene.meshes);
    let tangents = mesh.parts[0].triangles.iter().map(|triangle| triangle.map(|vertex| mesh.tangents[vertex as usize]));
    assert_eq!(tangents.collect::<Vec<_>>(), [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]]);

    gltf.attribute("TANGENT", "VEC4", &[0.0, 1.0, 0.0, -1.0].repeat(4));
    assert_eq!(first(&gltf.open().meshes).tangents, [[0.0, 1.0, 0.0, -1.0]; 4]);
    gltf.json["materials"][0] = json!({});
    assert!(first(&gltf.open().meshes).tangents.is_empty());
}

#[test]
fn faces_that_crowd_around_a_point_get_their_tangents_too() {
    let mut gltf = mirrored_normal_map();
    gltf.indices(&[0, 1, 2, 0, 2, 3].repeat(600));
    let scene = gltf.open();
    let mesh = first(&scene.meshes);
    let tangents: Vec<_> = mesh.parts[0].triangles.iter().map(|triangle| mesh.tangents[triangle[0] as usize]).collect();
    assert_eq!(tangents, [[1.0, 0.0, 0.0, 1.0], [-1.0, 0.0, 0.0, -1.0]].repeat(600));
}
