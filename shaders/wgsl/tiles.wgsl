// What each tile of the picture has learned: a cut through the light tree, and how much each cluster of it matters.

import package::alias_table::{alias_pmf, inner_odds};
import package::frame::frame;
import package::lights::{LightPoint, LightSample, light_point};
import package::scene::instances;

const CUT_SIZE = 256u;
/// Candidates that each tile draws for its pixels to share.
const POOL_SIZE = 256u;
/// The share of candidates drawn from the alias table, which keeps every light in reach whatever was learned.
const ALIAS_SHARE = 0.03125;
/// How far from its centre a panel counts as near, in radii.
const PANEL_REACH = 2.0;

/// Whether candidates come from the learned distribution.
override LEARNED = true;

struct Cluster {
    name: vec2u,
    /// The sum of the probabilities up to and including this cluster's.
    cumulative: f32,
    /// This cluster's probability over that of reaching it from the root.
    boost: f32,
    /// Shadow rays toward it, those that arrived, and how many the guess at its light would have had us try. All fade.
    tried: f32,
    arrived: f32,
    expected: f32,
    /// The factor that those put on its importance.
    trust: f32,
    /// How much splitting it is likely to gain.
    split_gain: f32,
    /// The `tree_stamp` that its name was made under.
    stamp: u32,
}

/// A cluster that is mostly glowing surface, such as a window. Its radius is zero if there is none.
struct Panel {
    centre: vec3f,
    radius: f32,
    facing: vec3f,
}

struct Tile {
    /// The panel that the tile comes closest to, for its size.
    panel: Panel,
    cluster_count: u32,
    /// The share of the light that BRDF rays would find more easily than light candidates.
    brdf_share: f32,
    reservoirs: u32,
    /// The sum of the weights behind `variance`.
    variance_weight: f32,
    /// The mean of the pixels' relative variance, as it would be with one reservoir.
    variance: f32,
    /// This frame's sum of squared relative errors, in 64ths. Integers add up the same in any order.
    squared_errors: atomic<u32>,
    clusters: array<Cluster, CUT_SIZE>,
    /// This frame's shadow rays toward each cluster, and in the upper half those that arrived.
    rays: array<atomic<u32>, CUT_SIZE>,
}

/// A light sample, ready to be weighed.
struct Candidate {
    point: LightPoint,
    sample: LightSample,
    pdf: f32,
    cluster: u32,
    trust: f32,
}

@group(0) @binding(40) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(41) var<storage, read_write> previous_tiles: array<Tile>;

/// Tiles lie on a grid over the whole picture. This is the first that touches the region.
fn first_tile() -> vec2u {
    return frame.origin / frame.tile_size;
}

fn tile_index(tile: vec2u) -> u32 {
    return tile.y * frame.tile_counts.x + tile.x;
}

fn tile_of(pixel: vec2u) -> u32 {
    return tile_index((frame.origin + pixel) / frame.tile_size - first_tile());
}

/// Tells a tile how a shadow ray fared. Large tiles hear from only some blocks, so that the counts fit.
fn report_ray(tile: u32, block: vec2u, cluster: u32, arrived: bool) {
    let thinning = max(frame.tile_size * frame.tile_size / 1024u, 1u);
    if (package::random::seed_rng(block, package::random::STREAM_PROBES) & (thinning - 1u)) == 0u {
        atomicAdd(&tiles[tile].rays[cluster], select(1u, 0x10001u, arrived));
    }
}

/// The cluster that holds a light: the last one whose name does not come after the light's.
fn cluster_holding(tile: u32, sample: LightSample) -> u32 {
    let light = vec2u(instances[sample.instance].odds.leaf, inner_odds(sample).leaf);
    var found = 0u;
    for (var step = CUT_SIZE / 2u; step > 0u; step /= 2u) {
        let name = tiles[tile].clusters[found + step].name;
        if name.x < light.x || (name.x == light.x && name.y <= light.y) { found += step; }
    }
    return found;
}

/// The probability that a candidate of this tile is on the sample's light.
fn learned_pmf(tile: u32, cluster: u32, sample: LightSample) -> f32 {
    let tree_pmf = instances[sample.instance].odds.tree_pmf * inner_odds(sample).tree_pmf;
    return mix(tiles[tile].clusters[cluster].boost * tree_pmf, alias_pmf(sample), ALIAS_SHARE);
}

fn alias_candidate(sample: LightSample) -> Candidate {
    return Candidate(light_point(sample, false), sample, alias_pmf(sample), 0u, 1.0);
}

/// Gives a sample the density that the tile's candidates have there.
fn describe_candidate(tile: u32, cluster: u32, sample: LightSample) -> Candidate {
    if !LEARNED { return alias_candidate(sample); }
    let point = light_point(sample, false);
    return Candidate(point, sample, learned_pmf(tile, cluster, sample), cluster, tiles[tile].clusters[cluster].trust);
}
