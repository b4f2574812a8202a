//! The structs that the host shares with the shaders, which document their fields.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

#[cfg(test)]
mod tests;

pub const NONE: u32 = u32::MAX;

/// Declares the structs, and lists their layouts for the test that compares them with the shaders'.
macro_rules! shared {
    ($(struct $name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            pub struct $name { $(pub $field: $kind),* }
        )*

        #[cfg(test)]
        const LAYOUTS: &[(&str, usize, &[(&str, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        )),*];
    };
}

shared! {
    struct CameraRays {
        origin: Vec3, near: f32,
        right: Vec3, far: f32,
        up: Vec3, orthographic: u32,
        forward: Vec3, pixel_size: f32,
        shift: Vec2, _padding: [u32; 2],
    }
    struct SceneLayout {
        top_roots: [u32; 2], past_materials: u32, emitter_count: u32,
        light_count: u32, first_top_alias: u32, light_tree_root: u32, lamp_count: u32,
        lamps: [u32; MAX_HITTABLE_LAMPS],
    }
    struct Frame {
        camera: CameraRays,
        previous_camera: CameraRays,
        scene: SceneLayout,
        image_size: [u32; 2], origin: [u32; 2],
        size: [u32; 2], tile_counts: [u32; 2],
        previous_tile_counts: [u32; 2], previous_tiles_per_pixel: Vec2,
        tile_size: u32, seed: u32, index: u32, round: u32,
        has_history: u32, has_learned: u32, has_filtered: u32, moved: u32,
        averaged: u32, blend: f32,
        jitter: u32, transparent: u32, candidates: u32, reservoirs: u32,
        adaptive: u32, history_cap: u32, neighbours: u32, spatial_radius: f32,
        spatial_below: u32, brdf_candidates: u32,
    }
    struct Display {
        clip_from_world: [f32; 16],
        target_size: Vec2, exposure_stops: f32, automatic: u32,
        adaptation: f32, tone_map: u32, show: u32, encode_srgb: u32,
        output: u32, _padding: [u32; 3],
    }
    struct GBufferFormat { depth_terms: [f32; 4], far_depth: f32, has_motion: u32, _padding: [u32; 2] }
    struct Pick { position: Vec3, instance: u32, material: u32, _padding: [u32; 3] }
    struct LightOdds { leaf: u32, tree_pmf: f32, alias_pmf: f32 }
    struct Instance {
        world_from_object: [[f32; 4]; 3],
        emission: Vec3, kind: u32,
        first_face: u32, primitive_count: u32, first_vertex: u32, past: u32,
        size: Vec2, cone: Vec2,
        odds: LightOdds, hittable: u32,
        tables: [u32; 2], light_count: u32, range_falloff: f32,
    }
    struct Face { vertices: [u32; 3], material: u32, odds: LightOdds, _padding: u32 }
    struct Vertex {
        position: Vec3, normal: u32,
        uvs: [Vec2; 2],
        color: [u16; 4], tangent: u32, bitangent_sign: f32,
    }
    struct Texture { transform: [f32; 6], first_texel: u32, size: u32, flags: u32, _padding: u32 }
    struct Material {
        base_color: [f32; 4],
        emission: Vec3, flags: u32,
        reflectance: Vec3, specular: f32,
        metallic: f32, roughness: f32, transmission: f32, alpha_cutoff: f32,
        normal_scale: f32, _padding: u32,
        maps: [Texture; 7],
    }
    struct BvhNode { words: [[u32; 4]; 5] }
    struct BvhTriangle { a: Vec3, primitive: u32, b: Vec3, flags: u32, c: Vec3, _padding: u32 }
    struct AliasSlot { threshold: u32, own: u32, other: u32 }
    struct LightNode {
        centre: Vec3, radius: f32,
        facing: [i8; 4], power: f32, area: f32, pmf: f32,
        left_probability: f32, right: u32, item: u32, flags: u32,
    }
}

pub const MAX_HITTABLE_LAMPS: usize = 16;

/// Declares constants that the shaders have too, for the same test.
macro_rules! constants {
    ($($name:ident = $value:expr),* $(,)?) => {
        $(pub const $name: u32 = $value;)*

        #[cfg(test)]
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    KIND_MESH = 1, KIND_SPHERE = 2, KIND_DISC = 4, KIND_DISTANT = 5, KIND_ENVIRONMENT = 6,
    MATERIAL_DOUBLE_SIDED = 1, MATERIAL_MASK = 2, MATERIAL_BLEND = 4, MATERIAL_UNLIT = 8,
    WRAP_CLAMP = 1, WRAP_MIRROR = 2, TEXTURE_SRGB = 16, TEXTURE_NEAREST = 32, TEXTURE_SECOND_UVS = 64,
    TRIANGLE_DOUBLE_SIDED = 1, TRIANGLE_TRANSLUCENT = 2,
    SEEN_BY_CAMERA = 1, CASTS_SHADOWS = 2,
    NODE_MIXED = 1, NODE_DISTANT = 2,
    POOL_SIZE = 256, HANDS = 8, FILTER_ROUNDS = 3,
}

// Shaders know this kind only as the one that is left.
pub const KIND_RECTANGLE: u32 = 3;

// The host only makes room for these.
pub const TILE_BYTES: u64 = 64 + 256 * 44;
pub const CANDIDATE_BYTES: u64 = 80;

/// The rows of a transform, as shaders want it.
pub fn rows(transform: glam::Affine3A) -> [[f32; 4]; 3] {
    let matrix = glam::Mat4::from(transform);
    [0, 1, 2].map(|row| matrix.row(row).to_array())
}

/// The inverse of `unpack_direction`. It is zero only for a vector that has no direction.
pub fn pack_direction(direction: Vec3) -> u32 {
    let on_octahedron = direction / direction.abs().element_sum();
    if !on_octahedron.is_finite() {
        return 0;
    }
    let mut flat = on_octahedron.truncate();
    if direction.z < 0.0 {
        flat = (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat);
    }
    let [x, y] = flat.to_array().map(|value| u32::from((value * 32767.0).round() as i16 as u16));
    (x | y << 16).max(1)
}
