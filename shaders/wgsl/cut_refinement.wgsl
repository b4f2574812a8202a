// Keeps a tile's cut where the light is: splits the clusters that gain most from it, and pays for that by merging
// the pairs that lose least. One workgroup runs this together, with a thread for each cluster.

import package::frame::NONE;
import package::light_tree::halves;
import package::tiles::CUT_SIZE;

/// Gains and losses are ranked in this many levels, two to a doubling.
const LEVELS = 40u;
/// A split must gain this many levels more than the merge that pays for it, or the cut would never settle.
const LEVEL_GAP = 3u;
const MASK_WORDS = CUT_SIZE / 32u;

/// A cluster's name, and what is known of its visibility.
struct Branch {
    name: vec2u,
    /// Rays tried, arrived and expected.
    rays: vec3f,
}

/// What a thread would like done with its cluster.
struct Wish {
    branch: Branch,
    split_gain: f32,
    /// What this cluster and the next would be as one. Its name is `NONE` if they are not two halves.
    merged: Branch,
    merge_loss: f32,
    /// Whether it must become `merged`, and whether the next must go with it.
    forced: bool,
    absorbs: bool,
}

// As branches, with their padding, the new cut would not fit in the workgroup memory that WebGPU guarantees.
var<workgroup> new_names: array<vec2u, CUT_SIZE>;
var<workgroup> new_rays: array<array<f32, 3>, CUT_SIZE>;
/// At each level, the splits wished for, and in the upper half the merges on offer.
var<workgroup> level_counts: array<atomic<u32>, LEVELS>;
var<workgroup> lowest_split_level: u32;
var<workgroup> splitting: array<atomic<u32>, MASK_WORDS>;
var<workgroup> absorbing: array<atomic<u32>, MASK_WORDS>;
/// Each word of those two masks, and how many bits of each are set in earlier words.
var<workgroup> changes: array<vec4u, MASK_WORDS + 1u>;

fn place_branch(index: u32, branch: Branch) {
    new_names[index] = branch.name;
    new_rays[index] = array(branch.rays.x, branch.rays.y, branch.rays.z);
}

fn new_branch(index: u32) -> Branch {
    return Branch(new_names[index], vec3f(new_rays[index][0], new_rays[index][1], new_rays[index][2]));
}

/// The name of the cluster whose halves these are, or `NONE`.
fn parent_of(left: vec2u, right: vec2u) -> vec2u {
    if all(left == vec2u()) || right.x == NONE { return vec2u(NONE); }
    let parent = left - select(vec2u(0u, 1u), vec2u(1u, 0u), left.y == 0u);
    return select(vec2u(NONE), parent, all(halves(parent) == vec4u(left, right)));
}

fn level_of(worth: f32) -> u32 {
    return u32(clamp(f32(LEVELS) + 2.0 * log2(max(worth, 1e-20)), 0.0, f32(LEVELS - 1u)));
}

/// The lowest level whose splits, with all above it, there is room for.
fn find_split_level(room: u32) -> u32 {
    var merges = 0u;
    for (var level = 0u; level + LEVEL_GAP < LEVELS; level++) { merges += atomicLoad(&level_counts[level]) >> 16u; }
    var splits = 0u;
    var level = LEVELS;
    while level > 2u * LEVEL_GAP {
        splits += atomicLoad(&level_counts[level - 1u]) & 0xffffu;
        merges -= atomicLoad(&level_counts[level - 1u - LEVEL_GAP]) >> 16u;
        if splits > room + merges { break; }
        level--;
    }
    return level;
}

/// How many of the clusters before `index` split, and how many absorb their next.
fn changes_before(index: u32) -> vec2u {
    let word = changes[index / 32u];
    return word.zw + countOneBits(word.xy & vec2u((1u << (index % 32u)) - 1u));
}

/// Call this, and pass a barrier, before `refine`.
fn begin_refinement(lane: u32) {
    if lane < LEVELS { atomicStore(&level_counts[lane], 0u); }
    if lane < MASK_WORDS {
        atomicStore(&splitting[lane], 0u);
        atomicStore(&absorbing[lane], 0u);
    }
}

/// Makes the new cut, in tree order, and returns its length.
fn refine(lane: u32, count: u32, wish: Wish) -> u32 {
    var children = wish.branch.name.xyxy;
    if lane < count && !wish.forced { children = halves(wish.branch.name); }
    let can_split = any(children.xy != children.zw);
    let can_merge = wish.merged.name.x != NONE && !wish.forced;
    if can_split { atomicAdd(&level_counts[level_of(wish.split_gain)], 1u); }
    if can_merge { atomicAdd(&level_counts[level_of(wish.merge_loss)], 0x10000u); }
    workgroupBarrier();
    if lane == 0u { lowest_split_level = find_split_level(CUT_SIZE - count); }
    workgroupBarrier();

    // A pair's loss is at least the gain of splitting either half, so no cluster does both.
    let splits = can_split && level_of(wish.split_gain) >= lowest_split_level;
    let merges = can_merge && level_of(wish.merge_loss) + LEVEL_GAP < lowest_split_level;
    if splits { atomicOr(&splitting[lane / 32u], 1u << (lane % 32u)); }
    if merges || wish.absorbs { atomicOr(&absorbing[lane / 32u], 1u << (lane % 32u)); }
    workgroupBarrier();

    if lane == 0u {
        var counts = vec2u();
        for (var word = 0u; word < MASK_WORDS; word++) {
            let masks = vec2u(atomicLoad(&splitting[word]), atomicLoad(&absorbing[word]));
            changes[word] = vec4u(masks, counts);
            counts += countOneBits(masks);
        }
        changes[MASK_WORDS] = vec4u(0u, 0u, counts);
    }
    workgroupBarrier();

    if lane < count && (lane == 0u || ((changes[(lane - 1u) / 32u].y >> ((lane - 1u) % 32u)) & 1u) == 0u) {
        let before = changes_before(lane);
        let index = lane + before.x - before.y;
        if merges || wish.forced {
            place_branch(index, wish.merged);
        } else if splits {
            // Where some rays arrived, the halves may differ, so they inherit little.
            let rays = wish.branch.rays * min(0.5, 4.0 / max(wish.branch.rays.y, 1e-3));
            place_branch(index, Branch(children.xy, rays.xyx));
            place_branch(index + 1u, Branch(children.zw, rays.xyx));
        } else {
            place_branch(index, wish.branch);
        }
    }
    workgroupBarrier();
    let total = changes_before(CUT_SIZE);
    return count + total.x - total.y;
}
