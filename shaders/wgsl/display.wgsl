// How the picture is to be shown.

import package::frame::frame;

struct Display {
    /// For depth.
    clip_from_world: mat4x4f,
    /// The size of the target, over which the picture is stretched.
    target_size: vec2f,
    /// Used unless `automatic` is set.
    exposure_stops: f32,
    automatic: u32,
    /// How far the exposure moves toward what is measured.
    adaptation: f32,
    tone_map: u32,
    show: u32,
    /// Whether the target wants sRGB values, rather than encoding them itself.
    encode_srgb: u32,
    output: u32,
}

@group(0) @binding(1) var<uniform> display: Display;

/// A corner of one triangle that covers the target.
fn screen_corner(corner: u32) -> vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn displayed_pixel(position: vec2f) -> vec2u {
    return min(vec2u(position * (vec2f(frame.size) / display.target_size)), frame.size - 1u);
}
