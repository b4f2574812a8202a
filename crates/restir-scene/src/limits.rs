//! The most that one model file may hold. A file that passes a limit is refused before its data is decoded.

/// Triangles that are stored. Instances of a mesh do not count again.
pub const TRIANGLES: u64 = 1 << 27;
/// Placed meshes.
pub const INSTANCES: u64 = 1 << 23;
/// Lamps. Emissive triangles do not count.
pub const LIGHTS: u64 = 1 << 22;
/// The width or height of a texture.
pub const TEXTURE_SIDE: u64 = 1 << 14;
/// The texels of all textures in use.
pub const TEXELS: u64 = 1 << 31;
/// Nodes from a root to a leaf.
pub const NODE_DEPTH: u64 = 1 << 12;
/// Corners of one polygon.
pub const POLYGON_CORNERS: u64 = 1 << 14;
/// Vertices times their morph targets and sets of joints.
pub const DEFORMATIONS: u64 = 1 << 28;
/// Numbers in all the keyframes of all animations.
pub const KEYFRAME_VALUES: u64 = 1 << 28;
/// Characters of the name of an instance, a light or a camera. A longer name is cut, not refused.
pub const NAME_LENGTH: usize = 256;
/// The size of a vertex's coordinates, past which areas overflow single precision. Triangles beyond it are dropped.
pub const COORDINATE: f32 = 1e18;
