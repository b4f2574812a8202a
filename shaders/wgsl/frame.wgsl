// What every pass knows about the frame. A `pixel` counts from the corner of the region being rendered.

/// A camera, as the rays that it sends.
struct CameraRays {
    origin: vec3f,
    near: f32,
    /// From the middle of the picture to its right edge, at unit depth.
    right: vec3f,
    far: f32,
    /// From the middle of the picture to its top edge, at unit depth.
    up: vec3f,
    orthographic: u32,
    forward: vec3f,
    /// The height of a pixel at unit depth.
    pixel_size: f32,
    /// How far the axis is from the middle of the picture, in halves of its width and height.
    shift: vec2f,
}

/// Where the scene's parts lie in their buffers.
struct SceneLayout {
    /// The top-level BVH of this frame and of the last.
    top_roots: vec2u,
    /// Added to a material's index to get that material as it was last frame. Zero if nothing at all has changed.
    past_materials: u32,
    /// How many instances emit. The two top-level alias tables are this long.
    emitter_count: u32,
    light_count: u32,
    /// The top-level alias table by power. The one by light count follows it.
    first_top_alias: u32,
    light_tree_root: u32,
    /// Lamps with an area that BRDF rays look for, since they are not in the BVH.
    lamp_count: u32,
    lamps: array<vec4u, 4>,
}

struct Frame {
    camera: CameraRays,
    previous_camera: CameraRays,
    scene: SceneLayout,
    image_size: vec2u,
    origin: vec2u,
    size: vec2u,
    /// How many tiles touch the region, across and down.
    tile_counts: vec2u,
    previous_tile_counts: vec2u,
    previous_tiles_per_pixel: vec2f,
    tile_size: u32,
    seed: u32,
    /// Counts frames. It goes back to zero only with the history.
    index: u32,
    /// Counts the repeats of a pass within the frame.
    round: u32,
    has_history: u32,
    has_learned: u32,
    has_filtered: u32,
    /// Whether the camera or the scene has changed since the last frame.
    moved: u32,
    /// How many frames a still has, with this one. Zero in real time.
    averaged: u32,
    /// This frame's share of the running mean.
    blend: f32,
    jitter: u32,
    transparent: u32,
    candidates: u32,
    reservoirs: u32,
    adaptive: u32,
    history_cap: u32,
    neighbours: u32,
    spatial_radius: f32,
    /// Reservoirs of at least this confidence do without neighbours.
    spatial_below: u32,
    brdf_candidates: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const NONE = 0xffffffffu;

/// Whether last frame's scene differs from this one's.
fn scene_changed() -> bool {
    return frame.scene.past_materials != 0u;
}

fn in_region(pixel: vec2u) -> bool {
    return all(pixel < frame.size);
}

/// Where a point lies in the region, in pixels, or far outside it if the point is behind the camera.
fn project(camera: CameraRays, point: vec3f) -> vec2f {
    let offset = point - camera.origin;
    let depth = select(dot(offset, camera.forward), 1.0, camera.orthographic != 0u);
    if depth <= 0.0 { return vec2f(-1e6); }
    let across = dot(offset, camera.right) / dot(camera.right, camera.right);
    let down = -dot(offset, camera.up) / dot(camera.up, camera.up);
    return ((vec2f(across, down) / depth + camera.shift) * 0.5 + 0.5) * vec2f(frame.image_size) - vec2f(frame.origin);
}

/// The size of a pixel at some depth.
fn pixel_footprint(depth: f32) -> f32 {
    return frame.camera.pixel_size * select(depth, 1.0, frame.camera.orthographic != 0u);
}

/// The pixel of a lane in an 8 x 8 workgroup. Neighbouring lanes get a block rather than a row, so their rays agree.
fn compact_pixel(group: vec2u, lane: u32) -> vec2u {
    return group * 8u + vec2u((lane & 3u) | ((lane >> 2u) & 4u), ((lane >> 2u) & 3u) | ((lane >> 3u) & 4u));
}
