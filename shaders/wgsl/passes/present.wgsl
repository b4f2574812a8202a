// Draws the picture into a target. This is a render pass, since windows seldom accept storage writes.

import package::display::{display, displayed_pixel, screen_corner};
import package::frame::frame;
import package::lighting::load_lobes;
import package::math::{brightness, linear_from_srgb, srgb_from_linear};
import package::picture::{LAYER_ALBEDO, LAYER_COLOR, picture};
import package::random::hash_pair;
import package::reservoir::{load_reservoir, reservoirs};
import package::surface::{dielectric_share, load_surface, past_positions, screen_motion, surfaces};
import package::tone_map::tone_map;

/// Whether something other than light is shown.
override INSPECTS = true;

const OUTPUT_LINEAR = 1u;
const OUTPUT_DIFFUSE = 2u;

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

/// The mean brightness of a pixel's frames, and of their squares. With one frame, its neighbours stand in for others.
fn moments_at(pixel: vec2u) -> vec2f {
    let side = select(3u, 1u, frame.averaged > 1u);
    var sum = vec2f();
    for (var i = 0u; i < side * side; i++) {
        let there = min(max(pixel, vec2u(side / 2u)) + vec2u(i % side, i / side) - side / 2u, frame.size - 1u);
        sum += vec2f(brightness(textureLoad(picture, there, LAYER_COLOR, 0).rgb), textureLoad(picture, there, LAYER_ALBEDO, 0).a);
    }
    return sum / f32(side * side);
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
            let motion = -screen_motion(surface, textureLoad(past_positions, pixel, 0).xyz);
            return vec3f(0.5 + 0.5 * motion / (length(motion) + 2.0), 0.5);
        }
        case SHOW_CHOSEN_LIGHT: {
            let color = unpack4x8unorm(hash_pair(reservoir.sample.instance, reservoir.sample.primitive)).rgb;
            return (0.2 + 0.8 * color) * f32(reservoir.unbiased_contribution_weight > 0.0);
        }
        case SHOW_CONFIDENCE: { return heat(f32(reservoir.confidence) / f32(frame.history_cap + 1u) * 0.9); }
        default: {
            let moments = moments_at(pixel);
            let deviation = sqrt(max(moments.y - moments.x * moments.x, 0.0)) / (moments.x + 0.01 * exp2(-exposure));
            return heat(deviation / (deviation + 1.0));
        }
    }
}

/// One lobe's light, for a host to multiply by its own colours.
fn demodulated(pixel: vec2u) -> vec3f {
    let surface = load_surface(surfaces, pixel);
    let lobes = load_lobes(pixel);
    let light = select(lobes.specular / max(surface.f0, vec3f(0.01)), lobes.diffuse * dielectric_share(surface), display.output == OUTPUT_DIFFUSE);
    return min(light * exp2(display.exposure_stops), vec3f(65504.0));
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return screen_corner(corner);
}

/// Tone-mapped colour has straight alpha, as PNG wants. Linear colour stays premultiplied.
@fragment
fn present(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = displayed_pixel(position.xy);
    if display.output > OUTPUT_LINEAR { return vec4f(demodulated(pixel), 1.0); }
    var light = textureLoad(picture, pixel, LAYER_COLOR, 0);
    light.a = saturate(light.a);
    if display.output == OUTPUT_LINEAR { return light; }
    var color = tone_map(display.tone_map, light.rgb * (exp2(exposure) / max(light.a, 1e-6)));
    if INSPECTS { color = linear_from_srgb(inspect(pixel)); }
    if display.encode_srgb != 0u { color = srgb_from_linear(color); }
    return vec4f(color, light.a);
}
