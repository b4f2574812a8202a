//! The JSON of a glTF file, as far as we use it. Nothing here is trusted: indices are checked where they are followed.

use super::material_document::{Image, Material, Sampler, Texture};
use crate::import::{Result, ensure};
use serde::{Deserialize, Deserializer, de};
use std::collections::BTreeMap;

/// A count, offset or index. glTF lets it be written as `1.0` or `1e3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int(pub usize);

impl<'de> Deserialize<'de> for Int {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_f64(IntVisitor)
    }
}

struct IntVisitor;

impl de::Visitor<'_> for IntVisitor {
    type Value = Int;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a count, offset or index")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> std::result::Result<Int, E> {
        /// Above any real size, and low enough that a sum of two cannot overflow.
        const LARGEST: f64 = (usize::MAX / 4) as f64;
        if number.fract() == 0.0 && (0.0..=LARGEST).contains(&number) {
            Ok(Int(number as usize))
        } else {
            Err(E::custom(format_args!("{number} is not a usable count, offset or index")))
        }
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> std::result::Result<Int, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> std::result::Result<Int, E> {
        self.visit_f64(number as f64)
    }
}

impl std::fmt::Display for Int {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Follows an index into the array called `name`.
pub fn get<'a, T>(items: &'a [T], name: &str, index: Int) -> Result<&'a T> {
    items.get(index.0).ok_or_else(|| format!("{name}[{index}] does not exist (there are {})", items.len()))
}

/// Declares JSON objects in which every property is optional.
macro_rules! optional_objects {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub struct $name { $($(#[$attribute])* pub $field: $type,)* }
    )*};
}
pub(super) use optional_objects;

/// Declares JSON objects in which a property is required unless it is an `Option` or has a default.
macro_rules! objects {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub struct $name { $($(#[$attribute])* pub $field: $type,)* }
    )*};
}
pub(super) use objects;

/// Accessors by semantic.
pub type Attributes = BTreeMap<String, Int>;

optional_objects! {
    struct Document {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: DocumentExtensions,
        scene: Option<Int>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    struct Asset {
        version: String,
        generator: String,
    }
    struct DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Lights,
    }
    struct Lights {
        lights: Vec<Light>,
    }
    struct Spot {
        inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }
    struct Scene {
        name: String,
        nodes: Vec<Int>,
    }
    struct Node {
        name: String,
        children: Vec<Int>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<Int>,
        skin: Option<Int>,
        camera: Option<Int>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    struct NodeLight {
        light: Option<Int>,
    }
    struct Instancing {
        attributes: Attributes,
    }
    struct Visibility {
        visible: Option<bool>,
    }
    struct Mesh {
        name: String,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
    }
    struct Primitive {
        attributes: Attributes,
        indices: Option<Int>,
        material: Option<Int>,
        mode: Option<Int>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    struct Skin {
        joints: Vec<Int>,
        inverse_bind_matrices: Option<Int>,
    }
    struct Camera {
        name: String,
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
    }
    struct Animation {
        name: String,
        channels: Vec<Channel>,
        samplers: Vec<AnimationSampler>,
    }
    struct ChannelTarget {
        node: Option<Int>,
        path: String,
        extensions: TargetExtensions,
    }
    struct TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pointer: Option<Pointer>,
    }
    struct BufferViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    struct Buffer {
        uri: Option<String>,
        byte_length: Int,
    }
}

objects! {
    struct Light {
        #[serde(default)]
        name: String,
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        #[serde(default)]
        spot: Spot,
    }
    struct Perspective {
        yfov: f32,
        aspect_ratio: Option<f32>,
        #[serde(default)]
        znear: f32,
        zfar: Option<f32>,
    }
    struct Orthographic {
        xmag: f32,
        ymag: f32,
        znear: f32,
        zfar: f32,
    }
    struct Draco {
        buffer_view: Int,
        attributes: Attributes,
    }
    struct Channel {
        sampler: Int,
        target: ChannelTarget,
    }
    struct Pointer {
        pointer: String,
    }
    struct AnimationSampler {
        input: Int,
        output: Int,
        interpolation: Option<String>,
    }
    struct Accessor {
        buffer_view: Option<Int>,
        #[serde(default)]
        byte_offset: Int,
        component_type: Int,
        #[serde(default)]
        normalized: bool,
        count: Int,
        r#type: String,
        sparse: Option<Sparse>,
    }
    struct Sparse {
        count: Int,
        indices: SparseArray,
        values: SparseArray,
    }
    struct SparseArray {
        buffer_view: Int,
        #[serde(default)]
        byte_offset: Int,
        #[serde(default)]
        component_type: Int,
    }
    struct BufferView {
        buffer: Int,
        #[serde(default)]
        byte_offset: Int,
        byte_length: Int,
        #[serde(default)]
        byte_stride: Int,
        #[serde(default)]
        extensions: BufferViewExtensions,
    }
    struct Meshopt {
        buffer: Int,
        #[serde(default)]
        byte_offset: Int,
        byte_length: Int,
        byte_stride: Int,
        count: Int,
        mode: String,
        filter: Option<String>,
    }
}

impl Document {
    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            asset: Asset,
        }
        let supported = |Asset { version, .. }: &Asset| {
            ensure!(!version.is_empty(), "this is not a glTF file: it has no asset.version");
            ensure!(version.split('.').next() == Some("2"), "this is glTF {version:?}, and only glTF 2 can be read");
            Ok(())
        };
        let error = match serde_json::from_str::<Self>(json) {
            Ok(document) => return supported(&document.asset).map(|()| document),
            Err(error) => error,
        };
        // Explaining a failure takes further passes, which a good file is spared.
        if let Ok(header) = serde_json::from_str::<Header>(json) {
            supported(&header.asset)?;
        }
        let traced = serde_path_to_error::deserialize::<_, Self>(&mut serde_json::Deserializer::from_str(json));
        Err(match traced {
            Err(traced) if error.is_data() => traced.to_string(),
            _ if error.is_eof() => format!("the file is truncated: {error}"),
            _ => format!("invalid JSON: {error}"),
        })
    }
}

impl Mesh {
    pub fn morph_target_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }
}
