use crate::fixture::*;
use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use serde_json::json;

pub fn draco() -> Gltf {
    let mut mesh = draco_core::Mesh::new();
    for (kind, data_type, bytes) in [
        (GeometryAttributeType::Position, DataType::Float32, float_bytes(&TRIANGLE)),
        (GeometryAttributeType::Color, DataType::Uint8, [255, 51, 0].repeat(3)),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, data_type, false, 3);
        attribute.buffer_mut().write(0, &bytes);
        mesh.add_attribute(attribute);
    }
    mesh.add_face([0u32, 1, 2].map(Into::into));
    let (mut encoder, mut encoded) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut encoded).unwrap();

    let mut gltf = Gltf::triangle();
    let attributes = json!({"POSITION": 0, "COLOR_0": 1});
    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    gltf.json["accessors"] = json!([
        {"type": "VEC3", "componentType": F32, "count": 3},
        {"type": "VEC3", "componentType": U8, "count": 3, "normalized": true},
        {"type": "SCALAR", "componentType": U32, "count": 3},
    ]);
    let extension = json!({"bufferView": gltf.view(encoded.data()), "attributes": attributes});
    *gltf.primitive() =
        json!({"attributes": attributes, "indices": 2, "extensions": {"KHR_draco_mesh_compression": extension}});
    gltf
}

#[test]
fn draco_gives_triangles_and_normalised_attributes() {
    let scene = draco().open();
    assert_near(&areas(&scene), &[[0.0, 0.0, 0.5]]);
    assert_eq!(first(&scene.meshes).colors, [[1.0, 0.2, 0.0, 1.0]; 3]);
}

/// For each byte of a vertex, one raw group of sixteen zigzag deltas. The tail ends in the base vertex, of zeros.
pub fn meshopt() -> Gltf {
    let plain = float_bytes(&TRIANGLE);
    let mut packed = vec![0xa0];
    for byte in 0..12 {
        let (mut group, mut previous) = ([0; 16], 0);
        for (delta, vertex) in group.iter_mut().zip(plain.chunks(12)) {
            let step = vertex[byte].wrapping_sub(previous) as i8;
            (*delta, previous) = (((step << 1) ^ (step >> 7)) as u8, vertex[byte]);
        }
        packed.push(0b11);
        packed.extend(group);
    }
    packed.extend([0; 32]);

    let mut gltf = Gltf::triangle();
    let view = gltf.view(&packed);
    let mut extension = gltf.json["bufferViews"][view].clone();
    (extension["mode"], extension["count"], extension["byteStride"]) = (json!("ATTRIBUTES"), json!(3), json!(12));
    let fallback = gltf.push("buffers", json!({"byteLength": 36, "uri": "absent.bin"}));
    gltf.json["bufferViews"][0] =
        json!({"buffer": fallback, "byteLength": 36, "extensions": {"EXT_meshopt_compression": extension}});
    gltf
}

#[test]
fn meshopt_is_decompressed_without_its_fallback() {
    assert_near(&corners(&meshopt().open()), TRIANGLE.as_chunks().0);
}

/// A KTX2 file of one UASTC block, in the mode for a solid colour.
fn ktx2(color: [u8; 4]) -> Vec<u8> {
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let format = [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX];
    let words = [&header[..], &level, &format, &[0; 3]].concat().into_iter().flat_map(u32::to_le_bytes);
    let block = 0x17 | u128::from(u32::from_le_bytes(color)) << 5;
    b"\xABKTX 20\xBB\r\n\x1A\n".iter().copied().chain(words).chain(block.to_le_bytes()).collect()
}

const COLOR: [u8; 4] = [200, 100, 50, 25];

fn textured(extension: &str, encoded: &[u8]) -> Gltf {
    let mut gltf = Gltf::with_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    gltf.texture(encoded);
    gltf.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
    gltf.json["extensionsRequired"] = json!([extension]);
    gltf
}

pub fn basis() -> Gltf {
    textured("KHR_texture_basisu", &ktx2(COLOR))
}

pub fn webp() -> Gltf {
    textured("EXT_texture_webp", &picture(image::ImageFormat::WebP, &[COLOR; 16]))
}

#[test]
fn basis_and_webp_pictures_are_decoded() {
    for gltf in [basis(), webp()] {
        let scene = gltf.open();
        assert_eq!(scene.warnings, []);
        assert_eq!(texels(&scene, first(&scene.materials).textures.base_color), [COLOR; 16]);
    }
}
