//! Writes the input files, the same on every run.

use crate::{Result, cases::Input, scenes};
use restir::{Picture, Scene};
use serde_json::{Value, json};
use std::{fmt::Write, fs, path::Path};

fn boulder(triangles: usize) -> restir::Mesh {
    scenes::boulder(triangles, scenes::plastic(&mut Scene::default()))
}

/// A document with a mesh, a lamp and a camera, and its one buffer.
fn gltf_parts(triangles: usize) -> (Value, Vec<u8>) {
    let mesh = boulder(triangles);
    let (vertices, indices) = (mesh.positions.len(), mesh.parts[0].triangles.as_flattened());
    let arrays: [(&[u8], _, _, _); 4] = [
        (bytemuck::cast_slice(&mesh.positions), "VEC3", 5126, vertices),
        (bytemuck::cast_slice(&mesh.normals), "VEC3", 5126, vertices),
        (bytemuck::cast_slice(&mesh.uvs[0]), "VEC2", 5126, vertices),
        (bytemuck::cast_slice(indices), "SCALAR", 5125, indices.len()),
    ];
    let (mut buffer, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for (bytes, shape, component, count) in arrays {
        accessors.push(json!({ "bufferView": views.len(), "type": shape, "componentType": component, "count": count }));
        views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
        buffer.extend(bytes);
    }
    let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 100 }] } },
        "scenes": [{ "nodes": [0, 1, 2] }],
        "nodes": [
            { "mesh": 0 },
            { "translation": [8, 8, 8], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "translation": [0, 0, 20], "camera": 0 },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.6, "znear": 0.1 } }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 3, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": buffer.len() }],
    });
    (document, buffer)
}

fn write_gltf(input: &Input, (mut document, buffer): (Value, Vec<u8>)) -> Result {
    document["buffers"][0]["uri"] = "in.bin".into();
    fs::write(input.file("in.bin"), buffer)?;
    Ok(fs::write(input.file("in.gltf"), document.to_string())?)
}

pub fn glb(input: &Input) -> Result {
    let (document, buffer) = gltf_parts(input.size);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    let parts = [header.as_flattened(), &text, &word(buffer.len()), b"BIN\0", &buffer];
    Ok(fs::write(input.file("in.glb"), parts.concat())?)
}

/// Nodes that each have a small mesh of their own.
pub fn gltf_nodes(input: &Input) -> Result {
    let (mut document, buffer) = gltf_parts(64);
    let node = |(mesh, at): (usize, restir::glam::Vec3)| json!({ "mesh": mesh, "translation": at.to_array() });
    document["nodes"] = scenes::places(input.size).enumerate().map(node).collect();
    document["meshes"] = vec![document["meshes"][0].clone(); input.size].into();
    document["scenes"][0]["nodes"] = (0..input.size).collect();
    write_gltf(input, (document, buffer))
}

/// A mesh with a normal map, whose tangents have to be worked out.
pub fn gltf_without_tangents(input: &Input) -> Result {
    textured_gltf(input, input.size, 64, "in.png")
}

pub fn textured_gltf(input: &Input, triangles: usize, texels: usize, image_name: &str) -> Result {
    let restir::Image { width, height, texels } = scenes::picture(texels);
    let opaque: Vec<_> = texels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    image::save_buffer(input.file(image_name), &opaque, width, height, image::ColorType::Rgb8)?;
    let (mut document, buffer) = gltf_parts(triangles);
    document["images"] = json!([{ "uri": image_name }]);
    document["textures"] = json!([{ "source": 0 }]);
    document["materials"][0]["normalTexture"] = json!({ "index": 0 });
    write_gltf(input, (document, buffer))
}

pub fn obj(input: &Input) -> Result {
    let (mesh, mut text) = (boulder(input.size), String::new());
    for ((p, n), uv) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs[0]) {
        writeln!(text, "v {} {} {}\nvn {} {} {}\nvt {} {}", p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y)?;
    }
    for [a, b, c] in mesh.parts[0].triangles.iter().map(|face| face.map(|corner| corner + 1)) {
        writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    Ok(fs::write(input.file("in.obj"), text)?)
}

/// A light and a shape for each entry, all written out.
pub fn toml(path: &Path, entries: usize) -> Result {
    let mut text = String::new();
    for at in scenes::places(entries) {
        writeln!(text, "[[light]]\nat = {at}\ncolor = \"2700K\"\nintensity = 5")?;
        writeln!(text, "[[shape]]\ntype = \"box\"\nat = {}\nsize = {}", at.with_y(0.0), 0.1 * at.y)?;
    }
    Ok(fs::write(path, text)?)
}

pub fn hdr(input: &Input) -> Result {
    let map = scenes::sky_map(input.size);
    let bytes = bytemuck::cast_slice(&map.texels);
    Ok(image::save_buffer(input.file("in.hdr"), bytes, map.width, map.height, image::ColorType::Rgb32F)?)
}

pub fn exr(input: &Input) -> Result {
    Ok(picture(input.size).save(input.file("in.exr"))?)
}

/// This many candela values, at 181 vertical angles.
pub fn ies(input: &Input) -> Result {
    let planes = input.size / 181;
    let mut text = format!("IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 181 {planes} 1 2 0 0 0\n1 1 5\n");
    let vertical = (0..181u8).map(f32::from);
    let horizontal = (0..planes).map(|plane| 360.0 * plane as f32 / (planes - 1) as f32);
    vertical.chain(horizontal).chain(scenes::noise(181 * planes)).try_for_each(|value| writeln!(text, "{value}"))?;
    Ok(fs::write(input.file("in.ies"), text)?)
}

/// Two pictures that differ in one pixel.
pub fn pair(input: &Input, names: [&str; 2]) -> Result {
    let mut picture = picture(input.size);
    picture.save(input.file(names[0]))?;
    picture.display[0][0] ^= 1;
    picture.linear[0][0] *= 1.01;
    Ok(picture.save(input.file(names[1]))?)
}

/// A grainy picture of about this many pixels, twice as wide as it is high.
pub fn picture(pixels: usize) -> Picture {
    let (map, mut picture) = (scenes::sky_map(pixels), Picture::default());
    picture.size = [map.width, map.height];
    picture.linear = map.texels.iter().map(|&[r, g, b]| [r, g, b, 1.0]).collect();
    picture.display = picture.linear.iter().map(|pixel| pixel.map(|value| (value * 255.0) as u8)).collect();
    picture
}
