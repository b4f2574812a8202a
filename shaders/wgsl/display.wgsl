// How the picture is to be shown.

struct Display {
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
    /// Whether to leave the light as it is, without exposure or tone mapping.
    linear: u32,
}

@group(0) @binding(1) var<uniform> display: Display;
