// One round of an edge-avoiding à-trous filter (Dammertz et al. 2010). It has four taps rather than eight:
// their cross turns and grows from round to round, so that together they fill a disc.

import package::brdf::{Lobes, compose};
import package::denoising::{Signal, composed_out, load_signal, specular_color, store_signal};
import package::frame::{frame, in_region, pixel_footprint};
import package::lighting::store_lobes;
import package::math::brightness;
import package::surface::{emission, likeness, load_surface, position_at, reflects, surfaces};

const FILTER_ROUNDS = 3u;
/// How far light may be carried along a surface, in widths of a pixel.
const REACH = 12.0;

/// A lobe's taps so far.
struct Blur {
    /// Weighted light, and variance by the squares of the weights.
    sum: vec4f,
    weight: f32,
}

fn add_tap(blur: Blur, centre: vec4f, tap: vec4f, geometric_weight: f32) -> Blur {
    // Both deviations count, so that the weight is the same both ways, and the filter keeps energy.
    let tolerance = 2.0 * (centre.w + tap.w) + 0.1 * brightness(centre.rgb + tap.rgb) / f32(1u << frame.round) + 1e-30;
    let difference = brightness(centre.rgb - tap.rgb) / tolerance;
    let weight = select(0.0, geometric_weight / (1.0 + difference * difference * difference * difference), tap.w >= 0.0 && centre.w >= 0.0);
    return Blur(blur.sum + vec4f(tap.rgb, tap.w * tap.w * weight) * weight, blur.weight + weight);
}

fn finish(blur: Blur, centre: vec4f) -> vec4f {
    let weight = blur.weight + 1.0;
    let deviation = sqrt(blur.sum.w + centre.w * centre.w) / weight;
    return vec4f((blur.sum.rgb + centre.rgb) / weight, select(deviation, -1.0, centre.w < 0.0));
}

@compute @workgroup_size(8, 8)
fn denoise_filter(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !in_region(pixel) { return; }
    let surface = load_surface(surfaces, pixel);
    let centre = load_signal(pixel);
    var offset = array(vec2i(1, 0), vec2i(2, 1), vec2i(3, 5))[frame.round];
    // A sharp reflection must stay sharp.
    let glossy_weight = saturate(40.0 * surface.roughness * surface.roughness / length(vec2f(offset)));

    var diffuse = Blur();
    var specular = Blur();
    for (var i = 0u; i < 4u && reflects(surface); i++) {
        offset = vec2i(-offset.y, offset.x);
        let there = bitcast<vec2u>(vec2i(pixel) + offset);
        if !in_region(there) { continue; }
        let alike = likeness(surfaces, there, surface, surface.position);
        // On a floor seen at a grazing angle, the next pixel up may be metres away.
        let reach = distance(position_at(surfaces, there), surface.position) / (REACH * pixel_footprint(surface.depth));
        let weight = 0.75 * alike * alike / (1.0 + reach * reach * reach * reach);
        let tap = load_signal(there);
        diffuse = add_tap(diffuse, centre.diffuse, tap.diffuse, weight);
        specular = add_tap(specular, centre.specular, tap.specular, weight * glossy_weight * mix(alike * alike, 1.0, surface.roughness));
    }
    let result = Signal(finish(diffuse, centre.diffuse), finish(specular, centre.specular));
    if frame.round + 1u < FILTER_ROUNDS {
        store_signal(pixel, result);
        return;
    }
    let light = Lobes(result.diffuse.rgb, result.specular.rgb * specular_color(surface) * f32(surface.f90 > 0.0));
    store_lobes(pixel, light);
    let emitted = textureLoad(emission, pixel, 0).rgb;
    let depth = abs(surface.depth) * select(1.0, -1.0, any(emitted != vec3f()));
    textureStore(composed_out, pixel, vec4f(emitted + surface.tint * compose(surface, light), depth));
}
