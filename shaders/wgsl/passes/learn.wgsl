// Updates each tile's distribution over lights: a workgroup for each tile, and a thread for each cluster.
//
// A cluster's probability is a guess at its unshadowed light, made afresh from this frame's surfaces and lights, times
// a factor learned from last frame's shadow rays. Only the factor has memory, so moving lights are never out of date.

import package::cluster_importance::{Probe, cluster_bounds, guess_light, probe_of};
import package::frame::{NONE, frame, in_region, project};
import package::light_tree::{NODE_MIXED, halves, tree_stamp};
import package::math::is_finite;
import package::random::{STREAM_PROBES, hash_pair, seed_rng, sobol, stream_key};
import package::surface::{load_surface, past_positions, reflects, surfaces};
import package::tiles::{CUT_SIZE, Cluster, first_tile, previous_tiles, tile_index, tile_of, tiles};

const PROBES = 8u;
const MASK_WORDS = CUT_SIZE / 32u;
/// Older rays are forgotten beyond this many, so that a door that opens is noticed.
const MEMORY = 2048.0;

var<workgroup> probes: array<Probe, PROBES>;
var<workgroup> probe_totals: array<f32, PROBES>;
var<workgroup> source: u32;
var<workgroup> old_cut: array<Cluster, CUT_SIZE>;
/// Each new cluster's name, rays tried and rays arrived.
var<workgroup> new_cut: array<vec4u, CUT_SIZE>;
var<workgroup> splitting: array<atomic<u32>, MASK_WORDS>;
var<workgroup> merging: array<atomic<u32>, MASK_WORDS>;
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
    let past = textureLoad(past_positions, pixel, 0);
    if frame.round > 0u || frame.retention == 1.0 || past.w == 0.0 { return tile_index(tile); }
    return tile_of(vec2u(clamp(project(frame.previous_camera, past.xyz), vec2f(), vec2f(frame.size - 1u))));
}

/// Last frame's cluster, with the rays that were traced toward it since.
fn recall(index: u32) -> Cluster {
    if frame.has_learned == 0u { return Cluster(vec2u(), 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0u); }
    var cluster = previous_tiles[source].clusters[index];
    let rays = atomicLoad(&previous_tiles[source].rays[index]);
    let kept = min(frame.retention, MEMORY / max(cluster.tried, 1.0));
    cluster.tried = cluster.tried * kept + f32(rays & 0xffffu);
    cluster.arrived = cluster.arrived * kept + f32(rays >> 16u);
    return cluster;
}

/// Variance is least when a light is sampled by the root of its visibility. The second term is the benefit of the doubt.
fn trust_of(tried: f32, arrived: f32) -> f32 {
    let doubt = frame.tune.x;
    return min(sqrt(arrived / max(tried, 1e-3)) + doubt / (tried + doubt), 1.0);
}

/// The name of the cluster whose halves these are, or `NONE`.
fn parent_of(left: vec2u, right: vec2u) -> vec2u {
    if all(left == vec2u()) { return vec2u(NONE); }
    let parent = left - select(vec2u(0u, 1u), vec2u(1u, 0u), left.y == 0u);
    return select(vec2u(NONE), parent, all(halves(parent) == vec4u(left, right)));
}

/// How many of the clusters before `index` are to be split, and how many merged with their next.
fn changes_before(index: u32) -> vec2u {
    var counts = vec2u();
    for (var word = 0u; word < MASK_WORDS; word++) {
        let bits = index - min(index, word * 32u);
        let mask = select((1u << bits) - 1u, NONE, bits >= 32u);
        counts += countOneBits(vec2u(atomicLoad(&splitting[word]), atomicLoad(&merging[word])) & vec2u(mask));
    }
    return counts;
}

fn place_cluster(index: u32, name: vec2u, rays: vec2f) {
    new_cut[index] = vec4u(name, bitcast<vec2u>(rays));
}

/// Splits coarse clusters and merges fine ones, keeping the cut in tree order. Returns how many clusters there are now,
/// and how many there would be if there were room.
fn refine(lane: u32, count: u32, threshold: f32) -> vec2u {
    let cluster = old_cut[lane];
    let next = old_cut[min(lane + 1u, CUT_SIZE - 1u)];
    var parent = vec2u(NONE);
    var children = cluster.name.xyxy;
    var absorbs = false;
    if lane < count {
        if cluster.name.y != 0u && cluster.stamp != tree_stamp(cluster.name) {
            // The emitter's tree is another now, so all its clusters become one again.
            parent = vec2u(cluster.name.x, 0u);
        } else if cluster.coarseness > threshold {
            children = halves(cluster.name);
        } else if lane + 1u < count && cluster.coarseness + next.coarseness < 0.3 * threshold {
            parent = parent_of(cluster.name, next.name);
            absorbs = parent.x != NONE;
        }
        absorbs |= lane + 1u < count && parent.x == next.name.x;
    }
    let splits = any(children.xy != children.zw);
    if splits { atomicOr(&splitting[lane / 32u], 1u << (lane % 32u)); }
    if absorbs { atomicOr(&merging[lane / 32u], 1u << (lane % 32u)); }
    workgroupBarrier();

    let total = changes_before(CUT_SIZE);
    let before = changes_before(lane);
    let room = CUT_SIZE - count + total.y;
    let absorbed = lane > 0u && ((atomicLoad(&merging[(lane - 1u) / 32u]) >> ((lane - 1u) % 32u)) & 1u) != 0u;
    let index = lane + min(before.x, room) - before.y;
    let rays = vec2f(cluster.tried, cluster.arrived);
    if absorbed || lane >= count {
        // It has no place in the new cut.
    } else if parent.x != NONE {
        place_cluster(index, parent, rays + vec2f(next.tried, next.arrived));
    } else if splits && before.x < room {
        // Where some rays arrived, the halves may differ, so they inherit little.
        let share = min(0.5, frame.tune.y / max(cluster.arrived, 1e-3));
        place_cluster(index, children.xy, rays * share);
        place_cluster(index + 1u, children.zw, rays * share);
    } else {
        place_cluster(index, cluster.name, rays);
    }
    workgroupBarrier();
    return count + vec2u(min(total.x, room), total.x) - total.y;
}

@compute @workgroup_size(CUT_SIZE)
fn learn(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = tile_index(group.xy);
    if lane < PROBES {
        let pixel = probe_pixel(group.xy, lane);
        probes[lane] = probe_of(load_surface(surfaces, pixel));
        if lane == 0u { source = source_tile(group.xy, pixel); }
    }
    workgroupBarrier();
    old_cut[lane] = recall(lane);
    let old_count = select(1u, previous_tiles[source].cluster_count, frame.has_learned != 0u);
    let threshold = select(0.5 / f32(CUT_SIZE), previous_tiles[source].split_threshold, frame.has_learned != 0u);
    workgroupBarrier();
    let counts = refine(lane, old_count, threshold);
    let count = counts.x;

    let name = select(vec2u(NONE), new_cut[lane].xy, lane < count);
    let rays = bitcast<vec2f>(new_cut[lane].zw);
    let trust = trust_of(rays.x, rays.y);
    var pmf = 0.0;
    var spread = 0.0;
    var hit_chance = 0.0;
    var mixed = false;
    if lane < count {
        let bounds = cluster_bounds(name);
        pmf = bounds.node.pmf;
        mixed = (bounds.node.flags & NODE_MIXED) != 0u;
        var sum = 1e-30;
        for (var probe = 0u; probe < PROBES; probe++) {
            let guess = guess_light(bounds, probes[probe]);
            let light = select(0.0, guess.light * trust, is_finite(guess.light) && pmf > 0.0);
            guesses[lane][probe] = light;
            sum += light;
            spread += light * guess.spread;
            hit_chance += light * guess.hit_chance;
        }
        spread /= sum;
        hit_chance /= sum;
    }
    workgroupBarrier();
    if lane < PROBES {
        var total = 1e-30;
        for (var i = 0u; i < count; i++) { total += guesses[i][lane]; }
        probe_totals[lane] = total;
    }
    workgroupBarrier();

    // Each probe counts alike, however bright: the eye sees relative error.
    var moment = 0.0;
    for (var probe = 0u; probe < PROBES; probe++) {
        let share = guesses[lane][probe] / probe_totals[probe];
        moment += share * share / f32(PROBES);
    }
    // The floor serves pixels unlike any probe.
    let weight = sqrt(moment) + select(0.0, frame.tune2.x * trust / f32(count), pmf > 0.0);
    let brdf_share = hit_chance / (hit_chance + weight * f32(frame.candidates) + 1e-20);
    weights[lane] = vec2f(weight, weight * brdf_share);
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
    let cumulative = select(min(weights[lane].x / total.x, 1.0), 1.0, lane >= count || weights[lane].x == total.x);
    let previous = select(weights[max(lane, 1u) - 1u].x, 0.0, lane == 0u);
    let probability = cumulative - select(min(previous / total.x, 1.0), 1.0, previous == total.x);
    let coarseness = select(probability * pow(spread + 1e-6, frame.tune2.y), 1.0, mixed);
    let boost = select(0.0, probability / pmf, pmf > 0.0);
    tiles[tile].clusters[lane] = Cluster(name, cumulative, boost, rays.x, rays.y, trust, coarseness, tree_stamp(select(vec2u(), name, lane < count)));
    atomicStore(&tiles[tile].rays[lane], 0u);
    if lane == 0u {
        tiles[tile].cluster_count = count;
        tiles[tile].wants_brdf_candidates = u32(total.y > frame.tune2.z * total.x);
        tiles[tile].reservoirs = frame.reservoirs;
        let fullness = f32(counts.y) / (0.92 * f32(CUT_SIZE));
        tiles[tile].split_threshold = max(threshold * clamp(fullness, 0.8, 1.5), 0.02 / f32(CUT_SIZE));
    }
}
