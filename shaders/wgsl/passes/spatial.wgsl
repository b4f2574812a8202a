import package::frame::{NONE, compact_pixel, frame, in_region};
import package::math::on_circle;
import package::merge::{Domain, merge};
import package::random::{STREAM_SPATIAL, hash_pair, random, seed_rng};
import package::reservoir::{begin_stream, load_reservoir, offer, reservoirs, store_reservoir};
import package::surface::{Surface, likeness, load_surface, surfaces};

/// Pixels looked at for each neighbour that is merged.
const TRIES = 4u;

/// A nearby pixel, favouring like surfaces and long histories. The choice must not look at samples, or it would bias.
fn pick_neighbour(pixel: vec2u, surface: Surface, rng: ptr<function, u32>) -> vec2u {
    var stream = begin_stream(random(rng));
    var chosen = vec2u(NONE);
    for (var i = 0u; i < TRIES; i++) {
        let offset = on_circle(random(rng)) * mix(1.0, frame.spatial_radius, sqrt(random(rng)));
        let there = bitcast<vec2u>(vec2i(pixel) + vec2i(round(offset)));
        if !in_region(there) { continue; }
        let confidence = f32(load_reservoir(reservoirs, there, 0u).confidence);
        if offer(&stream, likeness(surfaces, there, surface, surface.position) * confidence) { chosen = there; }
    }
    return chosen;
}

/// Merges each pixel's reservoirs with those of some neighbours.
@compute @workgroup_size(8, 8)
fn spatial(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let pixel = compact_pixel(group.xy, lane);
    if !in_region(pixel) { return; }
    var reservoir = load_reservoir(reservoirs, pixel, group.z);
    if reservoir.confidence > 0u && reservoir.confidence < frame.spatial_below {
        let surface = load_surface(surfaces, pixel);
        var rng = hash_pair(seed_rng(frame.origin + pixel, STREAM_SPATIAL), group.z);
        for (var i = 0u; i < frame.neighbours; i++) {
            let there = pick_neighbour(pixel, surface, &rng);
            if there.x == NONE { continue; }
            let neighbour = Domain(load_surface(surfaces, there), false, load_reservoir(reservoirs, there, group.z));
            reservoir = merge(Domain(surface, false, reservoir), neighbour, random(&rng));
        }
    }
    store_reservoir(pixel, group.z, reservoir);
}
