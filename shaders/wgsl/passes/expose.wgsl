// Measures exposure as an incident-light meter does, so that white things come out white and black ones black.
//
// It looks at the means of blocks, since single pixels of a noisy frame are often black. It leaves out what is unlit, so
// that a small pool of light is exposed for itself.

import package::display::display;
import package::frame::frame;
import package::math::luminance;
import package::picture::{LAYER_COLOR, picture};
import package::surface::{emission, load_surface, surfaces};

const BINS = 1024u;
const BINS_PER_STOP = 8.0;
const LOWEST_STOP = -64.0;
const GRID = 64u;

// What a block mostly shows.
const LIT = 0u;
const GLOWING = 1u;
const BACKGROUND = 2u;

@group(0) @binding(62) var<storage, read_write> exposure_out: f32;

var<workgroup> histograms: array<array<atomic<u32>, BINS>, 3>;
var<workgroup> totals: array<atomic<u32>, 3>;

fn count_block(kind: u32, light: f32) {
    if light <= 0.0 { return; }
    atomicAdd(&histograms[kind][u32(clamp((log2(light) - LOWEST_STOP) * BINS_PER_STOP, 0.0, f32(BINS - 1u)))], 1u);
    atomicAdd(&totals[kind], 1u);
}

fn meter_block(corner: vec2u) {
    // Light, and then albedo or the number of pixels.
    var sums = array<vec2f, 3>();
    for (var i = 0u; i < 16u; i++) {
        let pixel = (corner + vec2u(i % 4u, i / 4u)) * frame.size / (4u * GRID);
        let surface = load_surface(surfaces, pixel);
        let light = luminance(textureLoad(picture, pixel, LAYER_COLOR, 0).rgb);
        if surface.depth == 0.0 {
            sums[BACKGROUND] += vec2f(light, 1.0);
        } else if luminance(textureLoad(emission, pixel, 0).rgb) > 0.5 * light {
            sums[GLOWING] += vec2f(light, 1.0);
        } else {
            sums[LIT] += vec2f(light, max(luminance(surface.albedo + surface.f0), 0.15));
        }
    }
    if sums[GLOWING].y >= 8.0 {
        count_block(GLOWING, sums[GLOWING].x / sums[GLOWING].y);
    } else if sums[GLOWING].y == 0.0 && sums[LIT].y > 0.0 {
        count_block(LIT, sums[LIT].x / sums[LIT].y);
    } else {
        count_block(BACKGROUND, (sums[BACKGROUND].x + sums[GLOWING].x) / 16.0);
    }
}

/// The mean stop of the blocks between two quantiles.
fn mean_stop(kind: u32, low: f32, high: f32) -> f32 {
    let total = f32(atomicLoad(&totals[kind]));
    var below = 0.0;
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let above = below + f32(atomicLoad(&histograms[kind][bin])) / total;
        sum += max(min(above, high) - max(below, low), 0.0) * (LOWEST_STOP + (f32(bin) + 0.5) / BINS_PER_STOP);
        below = above;
    }
    return sum / (high - low);
}

fn measured_stops() -> f32 {
    let lit = f32(atomicLoad(&totals[LIT]));
    let glowing = f32(atomicLoad(&totals[GLOWING]));
    if lit + glowing == 0.0 {
        return select(0.0, -1.0 - mean_stop(BACKGROUND, 0.5, 0.95), atomicLoad(&totals[BACKGROUND]) > 0u);
    }
    var stops = 1e3;
    // Even light comes out near white. Where there are pools of light, they set the limit.
    if lit > 0.0 { stops = min(-0.2 - mean_stop(LIT, 0.4, 0.95), 0.3 - mean_stop(LIT, 0.88, 0.97)); }
    // Lamps may burn out, but less so the more of the picture they are.
    if glowing > 0.0 { stops = min(stops, 0.5 - mean_stop(GLOWING, 0.5, 0.95) - 2.0 * log2(glowing / (lit + glowing))); }
    return stops;
}

@compute @workgroup_size(256)
fn expose(@builtin(local_invocation_index) lane: u32) {
    for (var bin = lane; bin < 3u * BINS; bin += 256u) { atomicStore(&histograms[bin / BINS][bin % BINS], 0u); }
    if lane < 3u { atomicStore(&totals[lane], 0u); }
    workgroupBarrier();
    // An exposure that only drifts toward the measurement can do with a quarter of the blocks.
    let across = select(GRID / 2u, GRID, display.adaptation == 1.0);
    for (var block = lane; display.automatic != 0u && block < across * across; block += 256u) {
        meter_block(vec2u(block % across, block / across) * (4u * GRID / across));
    }
    workgroupBarrier();
    if lane != 0u { return; }
    var stops = display.exposure_stops;
    if display.automatic != 0u { stops = measured_stops(); }
    exposure_out = select(mix(exposure_out, stops, display.adaptation), stops, display.adaptation == 1.0);
}
