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
    var correction = 1.0;
    // A loop, so that the traversal is compiled once. The canonical sample comes last.
    for (var side = 0u; side < 2u; side++) {
        let is_canonical = side == 1u;
        var own = other;
        var foreign = canonical;
        if is_canonical {
            own = canonical;
            foreign = other;
        }
        let held = own.reservoir;
        if held.unbiased_contribution_weight == 0.0 { continue; }

        var point = light_point(held.sample, own.past);
        let own_target = unshadowed_target(own.surface, incidence(point, instance_at(held.sample.instance, own.past), own.surface.position));
        if other.past && scene_changed() { point = light_point(held.sample, foreign.past); }
        let arrival = incidence(point, instance_at(held.sample.instance, foreign.past), foreign.surface.position);
        let foreign_target = unshadowed_target(foreign.surface, arrival);
        let canonical_target = select(foreign_target, own_target, is_canonical);
        let weight = canonical_target * held.unbiased_contribution_weight;
        let mis_weight = balance(f32(held.confidence) * own_target, f32(foreign.reservoir.confidence) * foreign_target);

        // Where nothing has moved, a surface nearly always saw last frame what it sees now. So the fresh sample is offered
        // as if it had, and the ray that checks this is traced only if it wins.
        let defers = is_canonical && other.past && !scene_changed();
        if defers && !offer(&stream, mis_weight * weight) { break; }
        let blocked = foreign_target > 0.0 && max3(transmittance(foreign.surface, arrival, foreign.past)) <= 0.0;
        let true_mis_weight = select(mis_weight, f32(is_canonical), blocked);
        if defers { correction = true_mis_weight / mis_weight; }
        if defers || offer(&stream, true_mis_weight * weight) {
            chosen = held.sample;
            chosen_target = canonical_target;
        }
    }
    stream.weight_sum *= correction;
    return Reservoir(chosen, contribution_weight(stream, chosen_target), canonical.reservoir.confidence + other.reservoir.confidence);
}
