// The one merge that temporal and spatial reuse share: generalised resampling (Lin et al. 2022) of two reservoirs,
// weighted by the balance heuristic.
//
// A target here includes visibility, because reservoirs drop occluded samples. Leaving it out of the weights would
// count a neighbour that could never have held the sample, and darken the edges of shadows.

import package::frame::scene_changed;
import package::lighting::{transmittance, unshadowed_target};
import package::lights::{incidence, light_point};
import package::math::max3;
import package::reservoir::{Reservoir, begin_stream, contribution_weight, offer};
import package::scene::instance_at;
import package::surface::Surface;

/// A reservoir, and what it was sampled for.
struct Domain {
    surface: Surface,
    /// Whether its lights and geometry are last frame's.
    past: bool,
    reservoir: Reservoir,
}

fn balance(own: f32, foreign: f32) -> f32 {
    return select(0.0, own / (own + foreign), own > 0.0);
}

/// Resamples both reservoirs for the surface of `canonical`.
fn merge(canonical: Domain, other: Domain, u: f32) -> Reservoir {
    var stream = begin_stream(u);
    var chosen = canonical.reservoir.sample;
    var chosen_target = 0.0;
    // A loop, so that the traversal is compiled once.
    for (var side = 0u; side < 2u; side++) {
        var own = canonical;
        var foreign = other;
        if side == 1u {
            own = other;
            foreign = canonical;
        }
        let held = own.reservoir;
        if held.unbiased_contribution_weight == 0.0 { continue; }

        var point = light_point(held.sample, own.past);
        let own_target = unshadowed_target(own.surface, incidence(point, instance_at(held.sample.instance, own.past), own.surface.position));
        if other.past && scene_changed() { point = light_point(held.sample, foreign.past); }
        let arrival = incidence(point, instance_at(held.sample.instance, foreign.past), foreign.surface.position);
        var foreign_target = unshadowed_target(foreign.surface, arrival);
        if foreign_target > 0.0 && max3(transmittance(foreign.surface, arrival, foreign.past)) <= 0.0 { foreign_target = 0.0; }

        let mis_weight = balance(f32(held.confidence) * own_target, f32(foreign.reservoir.confidence) * foreign_target);
        let canonical_target = select(foreign_target, own_target, side == 0u);
        if offer(&stream, mis_weight * canonical_target * held.unbiased_contribution_weight) {
            chosen = held.sample;
            chosen_target = canonical_target;
        }
    }
    return Reservoir(chosen, contribution_weight(stream, chosen_target), canonical.reservoir.confidence + other.reservoir.confidence);
}
