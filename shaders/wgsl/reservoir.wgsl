// Weighted reservoirs of one sample (Chao 1982).

import package::lights::LightSample;
import package::math::{BELOW_ONE, UNIT_STEP, is_finite};

/// A choice in progress.
struct Stream {
    weight_sum: f32,
    /// The one random number that makes every choice. It is stretched back over [0, 1) after each.
    u: f32,
    /// Refills the low bits that stretching empties.
    dither: u32,
}

fn begin_stream(u: f32) -> Stream {
    return Stream(0.0, u, bitcast<u32>(u));
}

/// Offers an item to the stream, and says whether it replaces the one held. An item is held at the end in proportion
/// to its weight.
fn offer(stream: ptr<function, Stream>, weight: f32) -> bool {
    let usable = weight > 0.0 && is_finite(weight);
    let before = (*stream).weight_sum;
    let sum = before + select(0.0, weight, usable);
    let at = (*stream).u * sum;
    let takes = usable && at >= before;
    let dither = (*stream).dither * 747796405u + 2891336453u;
    let rest = select(at, at - before, takes) + f32(bitcast<i32>(dither)) * (UNIT_STEP / 4294967296.0) * sum;
    let stretched = clamp(rest / select(before, weight, takes), 0.0, BELOW_ONE);
    *stream = Stream(sum, select((*stream).u, stretched, usable), dither);
    return takes;
}

/// A finished choice. Its sample is visible from its pixel's surface, unless the weight is zero.
struct Reservoir {
    sample: LightSample,
    unbiased_contribution_weight: f32,
    /// How many fresh reservoirs it stands for. This never depends on any sample.
    confidence: u32,
}

/// A layer for each of a pixel's reservoirs.
@group(0) @binding(50) var reservoirs: texture_2d_array<u32>;
@group(0) @binding(51) var previous_reservoirs: texture_2d_array<u32>;
@group(0) @binding(52) var reservoirs_out: texture_storage_2d_array<rgba32uint, write>;

fn contribution_weight(stream: Stream, chosen_target: f32) -> f32 {
    let weight = stream.weight_sum / chosen_target;
    return select(0.0, weight, chosen_target > 0.0 && is_finite(weight));
}

fn store_reservoir(pixel: vec2u, layer: u32, r: Reservoir) {
    let head = r.sample.instance | (min(r.confidence, 255u) << 24u);
    textureStore(reservoirs_out, pixel, layer, vec4u(head, r.sample.primitive, r.sample.uv, bitcast<u32>(r.unbiased_contribution_weight)));
}

fn load_reservoir(buffer: texture_2d_array<u32>, pixel: vec2u, layer: u32) -> Reservoir {
    let bits = textureLoad(buffer, pixel, layer, 0);
    return Reservoir(LightSample(bits.x & 0xffffffu, bits.y, bits.z), bitcast<f32>(bits.w), bits.x >> 24u);
}
