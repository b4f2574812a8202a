// The light BVH: a tree over emitters, whose leaves carry a tree over each emitter's primitives.
//
// Nodes lie in depth-first order. A left child follows its parent, and sorting by index sorts by place in the tree.

import package::frame::{NONE, frame};
import package::lights::LightSample;
import package::math::{BELOW_ONE, UNIT_STEP};
import package::random::random;
import package::scene::instances;

/// Among the node's lights, some are distant and some not, so its bounds mean nothing.
const NODE_MIXED = 1u;
/// `centre` is a direction, and `radius` a chord.
const NODE_DISTANT = 2u;

struct LightNode {
    centre: vec3f,
    radius: f32,
    /// The mean of the lights' normals, by power. It is short where they disagree.
    facing: u32,
    /// The sum of radiance times area.
    power: f32,
    /// The area that BRDF rays can hit.
    area: f32,
    /// The probability of reaching this node from the root of its tree.
    pmf: f32,
    left_probability: f32,
    /// How far on the right child is. Zero in a leaf.
    right: u32,
    /// A leaf's instance or primitive. `NONE` in a vacant leaf.
    item: u32,
    /// The flags above. In a top-level leaf, the higher bits change whenever the shape of its emitter's tree does.
    flags: u32,
}

@group(0) @binding(18) var<storage> light_nodes: array<LightNode>;

// A cluster is named by a node of the top tree and, if that is a leaf, a node of its emitter's tree. Both count from
// their roots, so the second is zero for a whole emitter or a group of them.

fn top_node(name: vec2u) -> u32 {
    return frame.scene.light_tree_root + name.x;
}

fn tree_stamp(name: vec2u) -> u32 {
    return light_nodes[top_node(name)].flags >> 2u;
}

/// The root of the tree under a top-level node, if it is the leaf of an emitter that has one.
fn inner_root(name: vec2u) -> u32 {
    let instance = light_nodes[top_node(name)].item;
    if tree_stamp(name) == 0u { return NONE; }
    return instances[instance].tables.x;
}

/// The names of a cluster's two halves. They are both its own name if it is a single light.
fn halves(name: vec2u) -> vec4u {
    let top_right = light_nodes[top_node(name)].right;
    if top_right != 0u { return vec4u(name.x + 1u, 0u, name.x + top_right, 0u); }
    let root = inner_root(name);
    if root == NONE { return name.xyxy; }
    let right = light_nodes[root + name.y].right;
    return vec4u(name.x, name.y + min(right, 1u), name.x, name.y + right);
}

/// Walks down to a leaf by power, and leaves in `u` what it did not use.
fn descend(start: u32, u: ptr<function, f32>, rng: ptr<function, u32>) -> u32 {
    var node = start;
    loop {
        let right = light_nodes[node].right;
        if right == 0u { break; }
        let left = light_nodes[node].left_probability;
        let goes_left = *u < left;
        node += select(right, 1u, goes_left);
        // Stretching the number empties its low bits. Refilling them keeps the rarest lights in reach.
        let stretched = (select(*u - left, *u, goes_left) + (random(rng) - 0.5) * UNIT_STEP) / select(1.0 - left, left, goes_left);
        *u = clamp(stretched, 0.0, BELOW_ONE);
    }
    return light_nodes[node].item;
}

/// Draws one of a cluster's lights.
fn draw_from_cluster(name: vec2u, choice: f32, uv: u32, rng: ptr<function, u32>) -> LightSample {
    var u = choice;
    let instance = descend(top_node(name), &u, rng);
    var primitive = 0u;
    if package::alias_table::has_faces(instance) { primitive = descend(instances[instance].tables.x + name.y, &u, rng); }
    return LightSample(instance, primitive, uv);
}
