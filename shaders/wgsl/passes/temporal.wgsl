import package::frame::{NONE, compact_pixel, frame, in_region};
import package::merge::{Domain, merge};
import package::random::{STREAM_TEMPORAL, random, seed_rng};
import package::reservoir::{load_reservoir, previous_reservoirs, reservoirs, store_reservoir};
import package::surface::{Surface, likeness, load_surface, past_positions, previous_surfaces, reflects, screen_motion, surfaces};

/// Of the four pixels around where the surface was last frame, the nearest that is like it.
fn reproject(pixel: vec2u, surface: Surface) -> vec2u {
    let past = textureLoad(past_positions, pixel, 0);
    var best = vec2u(NONE);
    if frame.has_history == 0u || past.w == 0.0 { return best; }
    // Following jitter too would send neighbours to one pixel, and its sample would spread into a blotch.
    let at = vec2f(pixel) + screen_motion(surface, past.xyz);
    var best_score = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let place = floor(at) + vec2f(vec2u(corner & 1u, corner >> 1u));
        let there = bitcast<vec2u>(vec2i(place));
        if !in_region(there) { continue; }
        let score = likeness(previous_surfaces, there, surface, past.xyz) * (1.5 - distance(at, place));
        if score > best_score {
            best = there;
            best_score = score;
        }
    }
    return best;
}

/// Merges each pixel's reservoirs with those that its surface had last frame.
@compute @workgroup_size(8, 8)
fn temporal(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let pixel = compact_pixel(group.xy, lane);
    if !in_region(pixel) { return; }
    let surface = load_surface(surfaces, pixel);
    var reservoir = load_reservoir(reservoirs, pixel, group.z);
    var there = vec2u(NONE);
    if reflects(surface) { there = reproject(pixel, surface); }
    if there.x != NONE {
        var before = Domain(load_surface(previous_surfaces, there), true, load_reservoir(previous_reservoirs, there, group.z));
        before.reservoir.confidence = min(before.reservoir.confidence, frame.history_cap);
        var rng = seed_rng(frame.origin + pixel, STREAM_TEMPORAL) + group.z;
        reservoir = merge(Domain(surface, false, reservoir), before, random(&rng));
    }
    store_reservoir(pixel, group.z, reservoir);
}
