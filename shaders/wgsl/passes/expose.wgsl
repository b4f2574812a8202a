// Measures exposure from a histogram of the picture. It looks at the means of blocks, since single pixels of a noisy
// frame are often black, and it leaves out black and background, so that a small lit thing is exposed for itself.

import package::display::display;
import package::frame::frame;
import package::math::luminance;
import package::picture::{LAYER_COLOR, picture};
import package::surface::{load_surface, surfaces};

const BINS = 1024u;
const BINS_PER_STOP = 8.0;
const LOWEST_STOP = -64.0;
const GRID = 64u;
/// What the typical lit surface is mapped to.
const MIDDLE_GREY = 0.16;

@group(0) @binding(62) var<storage, read_write> exposure_out: f32;

/// Surfaces, then the background, which counts only if no surface is lit.
var<workgroup> histograms: array<array<atomic<u32>, BINS>, 2>;

/// The mean stop of the blocks between two quantiles.
fn mean_stop(which: u32, total: f32, low: f32, high: f32) -> f32 {
    var below = 0.0;
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let above = below + f32(atomicLoad(&histograms[which][bin])) / total;
        sum += max(min(above, high) - max(below, low), 0.0) * (LOWEST_STOP + (f32(bin) + 0.5) / BINS_PER_STOP);
        below = above;
    }
    return sum / (high - low);
}

var<workgroup> totals: array<atomic<u32>, 2>;

@compute @workgroup_size(256)
fn expose(@builtin(local_invocation_index) lane: u32) {
    for (var block = lane; display.automatic != 0u && block < GRID * GRID; block += 256u) {
        let corner = vec2u(block % GRID, block / GRID) * 4u;
        var sum = 0.0;
        for (var i = 0u; i < 16u; i++) {
            sum += luminance(textureLoad(picture, (corner + vec2u(i % 4u, i / 4u)) * frame.size / (4u * GRID), LAYER_COLOR, 0).rgb);
        }
        if sum > 0.0 {
            let which = u32(load_surface(surfaces, (corner + 2u) * frame.size / (4u * GRID)).depth == 0.0);
            atomicAdd(&histograms[which][u32(clamp((log2(sum / 16.0) - LOWEST_STOP) * BINS_PER_STOP, 0.0, f32(BINS - 1u)))], 1u);
            atomicAdd(&totals[which], 1u);
        }
    }
    workgroupBarrier();
    if lane != 0u { return; }

    var stops = display.exposure_stops;
    let which = u32(atomicLoad(&totals[0]) == 0u);
    let total = f32(atomicLoad(&totals[which]));
    if total > 0.0 {
        // A picture that is mostly dim must not burn out its bright part.
        let typical = max(mean_stop(which, total, 0.4, 0.95), mean_stop(which, total, 0.9, 0.97) - 3.0);
        stops = log2(MIDDLE_GREY) - typical;
    }
    exposure_out = mix(exposure_out, stops, display.adaptation);
    if display.adaptation == 1.0 { exposure_out = stops; }
}
