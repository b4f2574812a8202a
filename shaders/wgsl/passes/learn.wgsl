// Updates each tile's distribution over lights: a workgroup for each tile, and a thread for each cluster.
//
// A cluster's probability is a guess at its unshadowed light, made afresh from this frame's surfaces and lights, times
// a factor learned from last frame's shadow rays. Only the factor has memory, so moving lights are never out of date.

import package::cluster_importance::{Probe, cluster_bounds, guess_light, probe_of, spread_of};
import package::cut_refinement::{Branch, Wish, begin_refinement, new_branch, parent_of, refine};
import package::frame::{NONE, frame, project};
import package::light_tree::{NODE_DISTANT, NODE_MIXED, tree_stamp};
import package::math::is_finite;
import package::random::{STREAM_PROBES, hash_pair, seed_rng, sobol, stream_key, unit_float};
import package::surface::{load_surface, past_positions, surfaces};
import package::tiles::{CUT_SIZE, Cluster, PANEL_REACH, Panel, first_tile, previous_tiles, tile_index, tiles};

const PROBES = 8u;
/// How many rays' worth of belief a guess starts with.
const PRIOR_RAYS = 16.0;
/// About this share of the probability is spread evenly, for pixels that are unlike any probe.
const EVEN_SHARE = 0.2;
const MOST_NOISE = 2.0;
/// Older rays are forgotten beyond this many, so that a door that opens is noticed.
const MEMORY = 2048.0;
/// What is left of them after a frame in which something moved.
const RETENTION_IN_MOTION = 0.98;

var<workgroup> probes: array<Probe, PROBES>;
var<workgroup> probe_totals: array<f32, PROBES>;
var<workgroup> source: u32;
/// Last frame's rays, packed as a cluster's are.
var<workgroup> all_rays: atomic<u32>;
/// How near the nearest panel is, above its lane.
var<workgroup> nearest_panel: atomic<u32>;
var<workgroup> guesses: array<array<f32, PROBES>, CUT_SIZE>;
/// Each cluster's weight and its share of the BRDF's worth; then the running sums of both.
var<workgroup> weights: array<vec2f, CUT_SIZE>;

/// One of the tile's pixels, stratified over probes and frames.
fn probe_pixel(tile: vec2u, probe: u32) -> vec2u {
    let place = first_tile() + tile;
    let start = max(place * frame.tile_size, frame.origin) - frame.origin;
    let end = min((place + 1u) * frame.tile_size - frame.origin, frame.size);
    let point = sobol((frame.index + frame.round) * PROBES + probe, stream_key(place, STREAM_PROBES));
    return start + (((point >> vec2u(16u)) * (end - start)) >> vec2u(16u));
}

/// The tile that held this one's surfaces last frame. Following a random pixel keeps up with slow motion on average.
fn source_tile(tile: vec2u, pixel: vec2u) -> u32 {
    if frame.round > 0u { return tile_index(tile); }
    let past = textureLoad(past_positions, pixel, 0);
    var at = vec2f(pixel) + 0.5;
    if frame.moved != 0u && past.w != 0.0 { at = clamp(project(frame.previous_camera, past.xyz), vec2f(), vec2f(frame.size) - 0.5); }
    // Last frame's picture and tiles may have had other sizes.
    let place = vec2u((vec2f(frame.origin) + at) * frame.previous_tiles_per_pixel) - first_tile();
    let within = min(place, frame.previous_tile_counts - 1u);
    return within.y * frame.previous_tile_counts.x + within.x;
}

/// One of last frame's clusters, with the rays that were traced toward it since.
fn recall(index: u32) -> Branch {
    let cluster = previous_tiles[source].clusters[index];
    let rays = atomicLoad(&previous_tiles[source].rays[index]);
    let kept = min(select(1.0, RETENTION_IN_MOTION, frame.moved != 0u), MEMORY / max(cluster.tried, 1.0));
    let old = vec3f(cluster.tried, cluster.arrived, cluster.expected);
    let below = select(0.0, previous_tiles[source].clusters[max(index, 1u) - 1u].cumulative, index > 0u);
    let expected = (cluster.cumulative - below) / correction_of(old) * f32(atomicLoad(&all_rays) & 0xffffu);
    return Branch(cluster.name, old * kept + vec3f(f32(rays & 0xffffu), f32(rays >> 16u), expected));
}

/// How much a cluster's lights may differ, as the tile sees them. One that reaches the tile may hide a very near light.
fn coarseness(spread: f32) -> f32 {
    let clearance = max(1.0 - spread, 0.2);
    return sqrt(spread) / (clearance * clearance);
}

/// The variance that is added by choosing between two clusters by power, rather than by their probabilities.
fn mismatch(probabilities: vec2f, boosts: vec2f) -> f32 {
    if any(boosts == vec2f()) { return 0.0; }
    let pmfs = probabilities / boosts;
    let total = probabilities.x + probabilities.y;
    return max(dot(probabilities, boosts) * (pmfs.x + pmfs.y) / total - total, 0.0);
}

fn make_wish(lane: u32, count: u32, noise: f32) -> Wish {
    var wish = Wish(Branch(), 1.0, Branch(vec2u(NONE), vec3f()), 0.0, false, false);
    if frame.has_learned == 0u || lane >= count { return wish; }
    let cluster = previous_tiles[source].clusters[lane];
    let next = previous_tiles[source].clusters[min(lane + 1u, CUT_SIZE - 1u)];
    wish.branch = recall(lane);
    if cluster.name.y != 0u && cluster.stamp != tree_stamp(cluster.name) {
        // The emitter's tree is another now, so all its clusters become one again.
        wish.merged.name = vec2u(cluster.name.x, 0u);
        wish.forced = true;
        wish.absorbs = lane + 1u < count && next.name.x == cluster.name.x;
        return wish;
    }
    // Noise breaks ties, and now and then tries a split that the guess would never ask for.
    wish.split_gain = cluster.split_gain * noise;
    if lane + 1u < count { wish.merged.name = parent_of(cluster.name, next.name); }
    if wish.merged.name.x != NONE {
        let below = select(0.0, previous_tiles[source].clusters[max(lane, 1u) - 1u].cumulative, lane > 0u);
        let probabilities = vec2f(cluster.cumulative - below, next.cumulative - cluster.cumulative);
        let spread = spread_of(cluster_bounds(wish.merged.name), probes[0].position);
        let gain = (probabilities.x + probabilities.y) * coarseness(spread) + mismatch(probabilities, vec2f(cluster.boost, next.boost));
        wish.merged.rays = wish.branch.rays + recall(lane + 1u).rays;
        wish.merge_loss = max(select(1.0, gain, is_finite(gain)), MOST_NOISE * max(cluster.split_gain, next.split_gain));
    }
    return wish;
}

/// Reservoirs choose by a candidate's real light, so a cluster that wins more often than guessed was guessed too low.
fn correction_of(rays: vec3f) -> f32 {
    return clamp((rays.x + PRIOR_RAYS) / (rays.z + PRIOR_RAYS), 0.2, 30.0);
}

/// Variance is least when a light is sampled by the root of its visibility. The second term is the benefit of the doubt,
/// which is greater for a wide cluster: many pixels share each candidate, so its rays have tried few of its lights.
fn trust_of(tried: f32, arrived: f32, spread: f32) -> f32 {
    let rays = atomicLoad(&all_rays);
    // A tile that wastes few rays can afford more doubt, which is what keeps a rarely seen light from sparkling.
    let success = (f32(rays >> 16u) + 1.0) / (f32(rays & 0xffffu) + 2.0);
    let doubt = (0.3 + 6.0 * success * success * success * success) * (1.0 + 10.0 * spread);
    return min(sqrt(arrived / (tried + 1.0)) + doubt / (tried + doubt), 1.0);
}

/// Error for the time is least when samples go by the root of the variance. The count depends on earlier frames only, and
/// each frame is normalised by its own, which is what keeps this unbiased.
fn share_out_reservoirs(tile: u32) {
    var sums = vec2f();
    if frame.has_learned != 0u && frame.blend < 1.0 {
        let old = &previous_tiles[source];
        let errors = f32(atomicLoad(&(*old).squared_errors)) / f32(64u * frame.tile_size * frame.tile_size);
        sums = 0.85 * (*old).variance_weight * vec2f((*old).variance, 1.0) + vec2f(errors * f32((*old).reservoirs), 1.0);
    }
    // The first frame has no mean to be compared with, so it reports nothing, and the prior makes up for that.
    let variance = (sums.x + 1.0) / (sums.y + 0.5);
    let wanted = f32(frame.reservoirs) * 0.8 * sqrt(variance);
    tiles[tile].reservoirs = select(clamp(u32(wanted + 0.5), 1u, 2u * frame.reservoirs), frame.reservoirs, sums.y == 0.0);
    tiles[tile].variance = sums.x / max(sums.y, 1.0);
    tiles[tile].variance_weight = sums.y;
    atomicStore(&tiles[tile].squared_errors, 0u);
}

@compute @workgroup_size(CUT_SIZE)
fn learn(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = tile_index(group.xy);
    if lane < PROBES {
        let pixel = probe_pixel(group.xy, lane);
        probes[lane] = probe_of(load_surface(surfaces, pixel));
        if lane == 0u {
            source = source_tile(group.xy, pixel);
            atomicStore(&all_rays, 0u);
            atomicStore(&nearest_panel, 0u);
        }
    }
    begin_refinement(lane);
    workgroupBarrier();
    let old_count = select(1u, previous_tiles[source].cluster_count, frame.has_learned != 0u);
    if lane < old_count { atomicAdd(&all_rays, atomicLoad(&previous_tiles[source].rays[lane])); }
    workgroupBarrier();
    let noise = mix(1.0, MOST_NOISE, unit_float(hash_pair(seed_rng(first_tile() + group.xy, STREAM_PROBES), lane)));
    let count = refine(lane, old_count, make_wish(lane, old_count, noise));

    let name = new_branch(lane).name;
    let rays = new_branch(lane).rays;
    var trust = 1.0;
    var pmf = 0.0;
    var spread = 0.0;
    var hit_chance = 0.0;
    var mixed = false;
    var panel = Panel();
    if lane < count {
        let bounds = cluster_bounds(name);
        trust = trust_of(rays.x, rays.y, spread_of(bounds, probes[0].position));
        pmf = bounds.node.pmf;
        mixed = (bounds.node.flags & NODE_MIXED) != 0u;
        var sum = 1e-30;
        var nearest = 1e30;
        for (var probe = 0u; probe < PROBES; probe++) {
            let guess = guess_light(bounds, probes[probe]);
            let light = select(0.0, guess.light * trust * correction_of(rays), is_finite(guess.light) && pmf > 0.0);
            guesses[lane][probe] = light;
            sum += light;
            spread += light * guess.spread;
            hit_chance += light * guess.hit_chance;
            nearest = min(nearest, distance(probes[probe].position, bounds.node.centre));
        }
        spread /= sum;
        hit_chance /= sum;

        let radius = bounds.node.radius;
        // A tile that lies among a cluster's lights may all but touch one. Only BRDF rays bound the firefly that this
        // makes, and in real time no other frames dilute it.
        if frame.averaged == 0u && nearest < 2.0 * radius && bounds.node.area > 0.0 && !mixed { hit_chance = 1e3; }
        let is_panel = bounds.node.area > 0.4 * radius * radius && (bounds.node.flags & (NODE_DISTANT | NODE_MIXED)) == 0u;
        if is_panel && nearest < PANEL_REACH * radius {
            panel = Panel(bounds.node.centre, radius, bounds.facing);
            atomicMax(&nearest_panel, u32(1024.0 * radius / (nearest + radius)) * CUT_SIZE + lane);
        }
    }
    workgroupBarrier();
    if lane == atomicLoad(&nearest_panel) % CUT_SIZE { tiles[tile].panel = panel; }
    if lane < PROBES {
        var total = 1e-30;
        for (var i = 0u; i < count; i++) { total += guesses[i][lane]; }
        probe_totals[lane] = total;
    }
    workgroupBarrier();

    // Each probe counts alike, however bright: the eye sees relative error.
    if lane < count {
        var moment = 0.0;
        for (var probe = 0u; probe < PROBES; probe++) {
            let share = guesses[lane][probe] / probe_totals[probe];
            moment += share * share / f32(PROBES);
        }
        let weight = sqrt(moment) + select(0.0, EVEN_SHARE * trust / f32(count), pmf > 0.0);
        let brdf_share = hit_chance / (hit_chance + weight * f32(frame.candidates) + 1e-20);
        weights[lane] = vec2f(weight, weight * brdf_share);
    }
    workgroupBarrier();
    if lane == 0u {
        var sum = vec2f();
        for (var i = 0u; i < count; i++) {
            sum += weights[i];
            weights[i] = sum;
        }
    }
    workgroupBarrier();

    // Probabilities are differences of the stored sums, so that they are exactly what sampling does.
    let total = weights[count - 1u];
    if lane < count {
        let sums = vec2f(select(weights[max(lane, 1u) - 1u].x, 0.0, lane == 0u), weights[lane].x);
        let bounds = select(min(sums / total.x, vec2f(1.0)), vec2f(1.0), sums == total.xx);
        let probability = bounds.y - bounds.x;
        let split_gain = select(probability * coarseness(spread), 1.0, mixed);
        let boost = select(0.0, probability / pmf, pmf > 0.0);
        tiles[tile].clusters[lane] = Cluster(name, bounds.y, boost, rays.x, rays.y, rays.z, trust, split_gain, tree_stamp(name));
        atomicStore(&tiles[tile].rays[lane], 0u);
    } else {
        // Searches run over the whole array.
        tiles[tile].clusters[lane].name = vec2u(NONE);
        tiles[tile].clusters[lane].cumulative = 1.0;
    }
    if lane == 0u {
        tiles[tile].cluster_count = count;
        tiles[tile].brdf_share = total.y / total.x;
        share_out_reservoirs(tile);
    }
}
