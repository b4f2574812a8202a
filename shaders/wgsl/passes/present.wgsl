// Draws the picture into a target. This is a render pass, since windows seldom accept storage writes.

import package::display::display;
import package::frame::{frame, project};
import package::math::{brightness, linear_from_srgb, srgb_from_linear};
import package::picture::{LAYER_ALBEDO, LAYER_COLOR, picture};
import package::random::hash_pair;
import package::reservoir::{load_reservoir, reservoirs};
import package::surface::{load_surface, past_positions, surfaces};
import package::tone_map::tone_map;

/// Whether something other than light is shown.
override INSPECTS = true;

const SHOW_NORMALS = 1u;
const SHOW_ALBEDO = 2u;
const SHOW_MOTION = 3u;
const SHOW_CHOSEN_LIGHT = 4u;
const SHOW_CONFIDENCE = 5u;

@group(0) @binding(63) var<uniform> exposure: f32;

/// From black through red and yellow to white.
fn heat(level: f32) -> vec3f {
    return saturate(3.0 * level - vec3f(0.0, 1.0, 2.0));
}

/// In sRGB.
fn inspect(pixel: vec2u) -> vec3f {
    let surface = load_surface(surfaces, pixel);
    let reservoir = load_reservoir(reservoirs, pixel, 0u);
    if surface.depth == 0.0 { return vec3f(); }
    switch display.show {
        case SHOW_NORMALS: { return surface.normal * 0.5 + 0.5; }
        case SHOW_ALBEDO: { return srgb_from_linear(saturate(surface.albedo + surface.f0)); }
        case SHOW_MOTION: {
            let before = project(frame.previous_camera, textureLoad(past_positions, pixel, 0).xyz);
            let motion = project(frame.camera, surface.position) - before;
            return vec3f(0.5 + 0.5 * motion / (length(motion) + 2.0), 0.5);
        }
        case SHOW_CHOSEN_LIGHT: {
            let color = unpack4x8unorm(hash_pair(reservoir.sample.instance, reservoir.sample.primitive)).rgb;
            return (0.2 + 0.8 * color) * f32(reservoir.unbiased_contribution_weight > 0.0);
        }
        case SHOW_CONFIDENCE: { return heat(f32(reservoir.confidence) / f32(frame.history_cap + 1u) * 0.9); }
        default: {
            let mean = brightness(textureLoad(picture, pixel, LAYER_COLOR, 0).rgb);
            let variance = max(textureLoad(picture, pixel, LAYER_ALBEDO, 0).a - mean * mean, 0.0);
            let deviation = sqrt(variance) / (mean + 0.01 * exp2(-exposure));
            return heat(deviation / (deviation + 1.0));
        }
    }
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

/// Tone-mapped colour has straight alpha, as PNG wants. Linear colour stays premultiplied.
@fragment
fn present(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = min(vec2u(position.xy * (vec2f(frame.size) / display.target_size)), frame.size - 1u);
    let light = textureLoad(picture, pixel, LAYER_COLOR, 0);
    if display.linear != 0u { return light; }
    var color = tone_map(display.tone_map, light.rgb * (exp2(exposure) / max(light.a, 1e-6)));
    if INSPECTS { color = linear_from_srgb(inspect(pixel)); }
    if display.encode_srgb != 0u { color = srgb_from_linear(color); }
    return vec4f(color, light.a);
}
