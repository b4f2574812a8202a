import package::brdf::{Lobes, add_lobes};
import package::frame::{compact_pixel, frame, in_region};
import package::lighting::{sample_incidence, shade_incidence, store_lobes, transmittance};
import package::reservoir::{load_reservoir, reservoirs};
import package::scene::TRANSLUCENT;
import package::surface::{load_surface, surfaces};

/// Lights each pixel with the one sample that each of its reservoirs holds.
@compute @workgroup_size(8, 8)
fn shade(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let pixel = compact_pixel(group.xy, lane);
    if !in_region(pixel) { return; }
    let surface = load_surface(surfaces, pixel);
    var sum = Lobes();
    for (var layer = 0u; layer < frame.reservoirs; layer++) {
        let reservoir = load_reservoir(reservoirs, pixel, layer);
        if reservoir.unbiased_contribution_weight == 0.0 { continue; }
        let arrival = sample_incidence(surface, reservoir.sample, false);
        var factor = vec3f(reservoir.unbiased_contribution_weight / f32(frame.reservoirs));
        // The sample is known to arrive, but not through what.
        if TRANSLUCENT { factor *= transmittance(surface, arrival, false); }
        sum = add_lobes(sum, shade_incidence(surface, arrival, factor));
    }
    store_lobes(pixel, sum);
}
