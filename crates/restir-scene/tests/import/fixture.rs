//! Small files, built in code.

use restir_scene::{Image, LoadError, Scene, Table, Texture, glam::Vec3};
use serde_json::{Value, json};
use std::io::Cursor;

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// A glTF document with one buffer.
#[derive(Clone, Debug)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node that shows one mesh of these positions, without indices.
    pub fn with_positions(positions: &[f32]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.attribute("POSITION", "VEC3", positions);
        gltf
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    pub fn with_material(material: Value) -> Self {
        let mut gltf = Self::triangle();
        gltf.primitive()["material"] = gltf.push("materials", material).into();
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    /// Adds a root node to the scene.
    pub fn root(&mut self, node: Value) -> usize {
        let index = self.push("nodes", node);
        push(&mut self.json["scenes"][0]["nodes"], index.into());
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "type": kind, "componentType": component, "count": count}))
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        self.accessor(kind, F32, values.len() / width, &float_bytes(values))
    }

    pub fn attribute(&mut self, name: &str, kind: &str, values: &[f32]) {
        self.primitive()["attributes"][name] = self.floats(kind, values).into();
    }

    pub fn indices(&mut self, indices: &[u8]) {
        self.primitive()["indices"] = self.accessor("SCALAR", U8, indices.len(), indices).into();
    }

    pub fn texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    pub fn light(&mut self, light: Value, mut node: Value) -> usize {
        let index = push(&mut self.json["extensions"]["KHR_lights_punctual"]["lights"], light);
        node["extensions"]["KHR_lights_punctual"]["light"] = index.into();
        self.root(node)
    }

    /// Adds a linear animation of one channel, and returns its index.
    pub fn animate(&mut self, target: Value, times: &[f32], kind: &str, values: &[f32]) -> usize {
        let sampler = json!({"input": self.floats("SCALAR", times), "output": self.floats(kind, values)});
        self.push("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}))
    }

    /// Moves a node from the origin to `end` in one second.
    pub fn slide(&mut self, node: usize, end: Vec3) -> usize {
        let values = [0.0, 0.0, 0.0, end.x, end.y, end.z];
        self.animate(json!({"node": node, "path": "translation"}), &[0.0, 1.0], "VEC3", &values)
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let total = 28 + json.len() + self.binary.len();
        let header = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"].concat();
        [header, json, [word(self.binary.len()), *b"BIN\0"].concat(), self.binary.clone()].concat()
    }

    pub fn open(&self) -> Scene {
        open(&[("model.glb", &self.glb())])
    }

    pub fn error(&self) -> String {
        error(&[("model.glb", &self.glb())])
    }
}

fn push(array: &mut Value, item: Value) -> usize {
    if array.is_null() {
        *array = json!([]);
    }
    let items = array.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

pub fn pointer(path: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}})
}

pub fn float_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// One row of texels.
pub fn picture(format: image::ImageFormat, texels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    picture(image::ImageFormat::Png, texels)
}

/// Writes files to a new folder, and opens the first. Whatever opens must be valid.
pub fn try_open(files: &[(&str, &[u8])]) -> Result<Scene, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    Scene::open(folder.path().join(files[0].0)).inspect(|scene| scene.validate().unwrap())
}

pub fn open(files: &[(&str, &[u8])]) -> Scene {
    try_open(files).unwrap()
}

/// The cause of a failure, which must name the file.
pub fn error(files: &[(&str, &[u8])]) -> String {
    let error = try_open(files).expect_err("the file should be refused");
    assert!(error.to_string().contains(files[0].0));
    error.cause
}

pub fn first<T: Clone>(table: &Table<T>) -> &T {
    table.iter().next().unwrap().1
}

pub fn texels(scene: &Scene, texture: Option<Texture>) -> &[[u8; 4]] {
    let Image { texels, .. } = scene.images.get(texture.unwrap().image).unwrap();
    texels
}

pub fn codes(scene: &Scene) -> Vec<&str> {
    scene.warnings.iter().map(|warning| warning.code).collect()
}

/// Every corner of every triangle, in the world.
pub fn corners(scene: &Scene) -> Vec<Vec3> {
    let mut corners = Vec::new();
    for (_, instance) in scene.instances.iter() {
        let mesh = scene.meshes.get(instance.mesh).unwrap();
        let vertices = mesh.parts.iter().flat_map(|part| part.triangles.as_flattened());
        corners
            .extend(vertices.map(|&index| instance.world_from_mesh.transform_point3(mesh.positions[index as usize])));
    }
    corners
}

/// Each triangle's area, along its normal.
pub fn areas(scene: &Scene) -> Vec<Vec3> {
    corners(scene).as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

/// Where each instance is.
pub fn origins(scene: &Scene) -> Vec<Vec3> {
    scene.instances.iter().map(|(_, instance)| instance.world_from_mesh.translation.into()).collect()
}

#[track_caller]
pub fn assert_near(found: &[Vec3], expected: &[[f32; 3]]) {
    let near = |(found, &expected): (&Vec3, &[f32; 3])| found.abs_diff_eq(expected.into(), 1e-5);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(near), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} should mention {parts:?}");
}
