import package::alias_table::draw_from_alias;
import package::light_tree::draw_from_cluster;
import package::lights::LightSample;
import package::math::{BELOW_ONE, UNIT_STEP};
import package::random::{STREAM_POOL, hash_pair, random, random_bits, seed_rng, sobol};
import package::tiles::{
    ALIAS_SHARE, CUT_SIZE, Candidate, LEARNED, POOL_SIZE, cluster_holding, describe_candidate, first_tile, tile_index,
    tiles,
};

@group(0) @binding(42) var<storage, read_write> pool_out: array<Candidate>;

/// The first cluster whose cumulative probability is above `u`.
fn cluster_at(tile: u32, u: f32) -> u32 {
    var found = 0u;
    for (var step = CUT_SIZE / 2u; step > 0u; step /= 2u) {
        if tiles[tile].clusters[found + step - 1u].cumulative <= u { found += step; }
    }
    return found;
}

/// Fills each tile's pool. Entry i is drawn from the i-th of equal strata, so the pool runs through the tree in order.
@compute @workgroup_size(POOL_SIZE)
fn presample(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) entry: u32) {
    let tile = tile_index(group.xy);
    let place = first_tile() + group.xy;
    var rng = hash_pair(seed_rng(place, STREAM_POOL), entry);
    let point = sobol(entry, seed_rng(place, STREAM_POOL));

    var sample: LightSample;
    var cluster = 0u;
    let learned_entries = select(0u, POOL_SIZE - u32(ALIAS_SHARE * f32(POOL_SIZE)), LEARNED);
    if entry < learned_entries {
        let u = min((f32(entry) + random(&rng)) / f32(learned_entries), BELOW_ONE);
        cluster = cluster_at(tile, u);
        let low = select(tiles[tile].clusters[max(cluster, 1u) - 1u].cumulative, 0.0, cluster == 0u);
        let rest = (u - low + random(&rng) * UNIT_STEP) / (tiles[tile].clusters[cluster].cumulative - low);
        let uv = (point.x >> 16u) | (point.y & 0xffff0000u);
        sample = draw_from_cluster(tiles[tile].clusters[cluster].name, min(rest, BELOW_ONE), uv, &rng);
    } else {
        sample = draw_from_alias(point, vec2u(random_bits(&rng), random_bits(&rng)), &rng);
        if LEARNED { cluster = cluster_holding(tile, sample); }
    }
    pool_out[tile * POOL_SIZE + entry] = describe_candidate(tile, cluster, sample);
}
