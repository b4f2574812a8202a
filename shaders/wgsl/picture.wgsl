// The running mean of the frames, in linear light. In real time it is the last frame alone.

/// Premultiplied colour and alpha.
const LAYER_COLOR = 0u;
// The rest are kept only on request.
/// Albedo, and the mean square of the colour's brightness.
const LAYER_ALBEDO = 1u;
/// Normal and depth.
const LAYER_GEOMETRY = 2u;
const LAYER_DIFFUSE = 3u;
const LAYER_SPECULAR = 4u;

@group(0) @binding(60) var picture: texture_2d_array<f32>;
@group(0) @binding(61) var picture_out: texture_storage_2d_array<rgba32float, write>;
