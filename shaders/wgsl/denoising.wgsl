// What the denoiser's passes share. It follows SVGF (Schied et al. 2017): average over time, then blur as far as the
// variance says there is noise. Diffuse and specular light go through it side by side, without their surface's colour.

import package::brdf::specular_albedo;
import package::surface::Surface;

/// One lobe's light, and its standard deviation. That is negative where the surface has no such lobe.
struct Signal {
    diffuse: vec4f,
    specular: vec4f,
}

@group(0) @binding(70) var signal: texture_2d<u32>;
@group(0) @binding(71) var signal_out: texture_storage_2d<rgba32uint, write>;
/// The frame, composed from filtered light, and its depth, which is negated where the surface emits.
@group(0) @binding(72) var composed: texture_2d<f32>;
@group(0) @binding(73) var composed_out: texture_storage_2d<rgba32float, write>;
/// Diffuse light and the number of frames; then specular light and both lobes' deviations in one frame.
@group(0) @binding(74) var light_history: texture_2d_array<u32>;
@group(0) @binding(75) var light_history_out: texture_storage_2d_array<rgba32uint, write>;

/// Keeps the upper halves of two floats. Half floats would not hold the range of real light.
fn pack_coarse(pair: vec2f) -> u32 {
    let rounded = bitcast<vec2u>(pair) + 0x8000u;
    return (rounded.x >> 16u) | (rounded.y & 0xffff0000u);
}

fn unpack_coarse(bits: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(bits << 16u, bits & 0xffff0000u));
}

fn store_signal(pixel: vec2u, s: Signal) {
    let bits = vec4u(pack_coarse(s.diffuse.xy), pack_coarse(s.diffuse.zw), pack_coarse(s.specular.xy), pack_coarse(s.specular.zw));
    textureStore(signal_out, pixel, bits);
}

fn load_signal(pixel: vec2u) -> Signal {
    let bits = textureLoad(signal, pixel, 0);
    return Signal(vec4f(unpack_coarse(bits.x), unpack_coarse(bits.y)), vec4f(unpack_coarse(bits.z), unpack_coarse(bits.w)));
}

/// What specular light is divided by while it is filtered.
fn specular_color(surface: Surface) -> vec3f {
    return max(specular_albedo(surface), vec3f(0.01));
}
