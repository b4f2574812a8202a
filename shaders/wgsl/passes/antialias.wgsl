// Averages the jittered, denoised frames over each pixel's area.

import package::denoising::{composed, light_history};
import package::frame::{frame, in_region};
import package::math::brightness;
import package::picture::{LAYER_COLOR, picture};
import package::surface::{emission, load_surface, past_positions, screen_motion, surfaces};

const MOST_FRAMES = 10.0;
/// By this many frames, half of a still is the unfiltered mean.
const FADE_FRAMES = 128.0;

/// What is shown. Then, in a still, the mean of the denoised frames; in motion, how much the pixel flickers, for how
/// many frames it has been averaged, and its motion.
@group(0) @binding(76) var finished: texture_2d_array<f32>;
@group(0) @binding(77) var finished_out: texture_storage_2d_array<rgba32float, write>;

fn clamp_to_region(place: vec2i) -> vec2u {
    return vec2u(clamp(place, vec2i(), vec2i(frame.size) - 1));
}

/// Catmull-Rom, without the corners. Bilinear filtering would blur the picture a little more in every frame.
fn resample(at: vec2f) -> vec4f {
    let t = fract(at);
    let taps = mat4x2f(t * (t * (1.0 - 0.5 * t) - 0.5), 1.0 + t * t * (1.5 * t - 2.5), t * (0.5 + t * (2.0 - 1.5 * t)), 0.5 * t * t * (t - 1.0));
    var sum = vec4f();
    var total = 0.0;
    var low = vec4f(1e38);
    var high = vec4f();
    for (var i = 1u; i < 15u; i++) {
        if i == 3u || i == 12u { continue; }
        let weight = taps[i % 4u].x * taps[i / 4u].y;
        let tap = textureLoad(finished, clamp_to_region(vec2i(floor(at)) + vec2i(vec2u(i % 4u, i / 4u)) - 1), 0, 0);
        sum += weight * tap;
        total += weight;
        if weight >= 0.0 {
            low = min(low, tap);
            high = max(high, tap);
        }
    }
    // Beside a lamp, the ringing would be far brighter than the picture.
    return clamp(sum / total, low, high);
}

/// Takes the depth out of a composed pixel, and puts its alpha there.
fn with_alpha(pixel: vec2u, color: vec4f) -> vec4f {
    if frame.transparent == 0u { return vec4f(color.rgb, 1.0); }
    return vec4f(color.rgb, textureLoad(emission, pixel, 0).a);
}

fn finish_still(pixel: vec2u, color: vec4f) {
    let frames = f32(frame.averaged);
    // Later frames were filtered from more samples, so they weigh more.
    var mean = color;
    if frames > 1.0 { mean = mix(textureLoad(finished, pixel, 1, 0), color, 2.0 / (frames + 1.0)); }
    let fade = frames * frames / (frames * frames + FADE_FRAMES * FADE_FRAMES);
    textureStore(finished_out, pixel, 0, mix(mean, textureLoad(picture, pixel, LAYER_COLOR, 0), fade));
    textureStore(finished_out, pixel, 1, mean);
}

@compute @workgroup_size(8, 8)
fn antialias(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !in_region(pixel) { return; }
    let color = with_alpha(pixel, textureLoad(composed, pixel, 0));
    if frame.averaged != 0u {
        finish_still(pixel, color);
        return;
    }

    var low = color;
    var high = color;
    var brightest_reflection = 0.0;
    // An edge moves with what is in front.
    var front = pixel;
    var front_depth = 1e38;
    for (var i = 0u; i < 9u; i++) {
        let there = clamp_to_region(vec2i(pixel) + vec2i(vec2u(i % 3u, i / 3u)) - 1);
        let near = textureLoad(composed, there, 0);
        low = min(low, with_alpha(there, near));
        high = max(high, with_alpha(there, near));
        if near.a > 0.0 { brightest_reflection = max(brightest_reflection, brightness(near.rgb)); }
        if near.a != 0.0 && abs(near.a) < front_depth {
            front = there;
            front_depth = abs(near.a);
        }
    }
    let motion = screen_motion(load_surface(surfaces, front), textureLoad(past_positions, front, 0).xyz);
    let at = vec2f(pixel) + motion;
    let nearest = bitcast<vec2u>(vec2i(floor(at + 0.5)));
    var result = color;
    var flicker = 0.0;
    var frames = 1.0;
    if frame.has_filtered != 0u && in_region(nearest) {
        let old = textureLoad(finished, nearest, 1, 0);
        let changing = package::frame::scene_changed();
        // Every sample nearby may miss a thin rail in one frame. A pixel that always flickers keeps its history anyway,
        // unless that moved differently, and so belongs to something that has passed.
        let steady = saturate(1.0 - 2.0 * distance(motion, old.zw));
        let slack = vec4f(vec3f(old.x * steady * select(2.0, 0.5, changing)), 0.0);
        var history = resample(at);
        // Once all has been at rest for a while, nothing in the history is out of date.
        if frame.moved != 0u || old.y < MOST_FRAMES { history = clamp(history, low - slack, high + slack); }
        // Each resampling blurs a little, so what moves has a short memory.
        let unrest = select(saturate(4.0 * length(motion)), 1.0, changing);
        frames = clamp(old.y + 1.0, 2.0, mix(MOST_FRAMES, 0.5 * MOST_FRAMES, unrest));
        if changing {
            // Where the light's own history gave way, this one must not hold the old light back.
            let light_frames = bitcast<f32>(textureLoad(light_history, pixel, 0, 0).w);
            if light_frames > 0.0 { frames = min(frames, 2.0 * light_frames); }
        }
        // Only reflections count. Given slack, a lamp's light would creep outward at every resampling.
        let contrast = max(brightest_reflection - brightness(low.rgb), 0.0);
        flicker = mix(old.x, min(abs(brightness(color.rgb - history.rgb)), contrast), 1.0 / frames);
        result = mix(history, color, 1.0 / frames);
    }
    textureStore(finished_out, pixel, 0, result);
    textureStore(finished_out, pixel, 1, vec4f(flicker, frames, motion));
}
