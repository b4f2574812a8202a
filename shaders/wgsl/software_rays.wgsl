// Traverses two levels of compressed wide BVHs (Ylitie, Karras and Laine 2017), in one loop with one stack.

import package::frame::{NONE, frame};
import package::hits::{Hit, QUERY_SHADOW, QUERY_TINT, Ray, Trace, begin_trace, faults, instance_mask, stops_at};
import package::scene::TRANSLUCENT;

/// An inner node as obvhs lays it out, or a top-level leaf: three rows of `object_from_world`, then its root node,
/// instance and mask.
struct BvhNode {
    words: array<vec4u, 5>,
}

const TRIANGLE_DOUBLE_SIDED = 1u;
const TRIANGLE_TRANSLUCENT = 2u;

struct BvhTriangle {
    a: vec3f,
    primitive: u32,
    b: vec3f,
    flags: u32,
    c: vec3f,
}

@group(0) @binding(21) var<storage> bvh_nodes: array<BvhNode>;
@group(0) @binding(22) var<storage> bvh_triangles: array<BvhTriangle>;

const STACK_SIZE = 32u;
/// Some drivers end loops early, in silence. Counting steps lets us tell that from having finished.
const MAX_STEPS = 1000000u;
/// In a group's mask, these bits are inner nodes that are still to be visited.
const NODE_BITS = 0xff000000u;

// Private, so that it is cleared once and not for every ray.
var<private> stack: array<vec2u, STACK_SIZE>;

/// A ray in the space of the BVH that it is in.
struct LocalRay {
    origin: vec3f,
    direction: vec3f,
    reciprocal: vec3f,
    /// The signs of the direction, in each byte. They order children from near to far.
    octant: u32,
}

fn local_ray(origin: vec3f, direction: vec3f) -> LocalRay {
    let positive = direction >= vec3f();
    let bits = select(vec3u(), vec3u(0x04040404u, 0x02020202u, 0x01010101u), positive);
    let reciprocal = select(vec3f(-1.0), vec3f(1.0), positive) / max(abs(direction), vec3f(1e-20));
    return LocalRay(origin, direction, reciprocal, bits.x | bits.y | bits.z);
}

fn bytes_of(word: u32) -> vec4u {
    return vec4u(word, word >> 8u, word >> 16u, word >> 24u) & vec4u(0xffu);
}

fn planes_of(word: u32) -> vec4f {
    return vec4f(vec4i(bytes_of(word)));
}

/// Tests four children, whose bounds are bytes. Returns their bits in the node's hit mask.
fn hit_children(ray: LocalRay, limit: f32, base: vec3f, step: vec3f, low: vec3u, high: vec3u, kinds: u32) -> u32 {
    let near = select(low, high, ray.reciprocal < vec3f());
    let far = select(high, low, ray.reciprocal < vec3f());
    // The slack keeps rounding from opening cracks between boxes. The sums may cancel, so each term needs its own.
    let early = base - abs(base) * 2.4e-7;
    let late = base + abs(base) * 2.4e-7;
    let enter = max(
        max(planes_of(near.x) * step.x + early.x, planes_of(near.y) * step.y + early.y),
        max(planes_of(near.z) * step.z + early.z, vec4f()),
    );
    let leave = min(
        min(planes_of(far.x) * step.x + late.x, planes_of(far.y) * step.y + late.y),
        min(planes_of(far.z) * step.z + late.z, vec4f(limit)),
    );
    let inner = ((kinds & (kinds << 1u) & 0x10101010u) >> 4u) * 7u;
    let places = bytes_of((kinds ^ (ray.octant & inner)) & 0x1f1f1f1fu);
    let bits = select(vec4u(), bytes_of((kinds >> 5u) & 0x07070707u) << places, enter <= leave * 1.000002);
    return bits.x | bits.y | bits.z | bits.w;
}

/// Returns the group of child nodes that the ray meets, and then the group of leaves: each a first index and a mask.
fn hit_node(ray: LocalRay, limit: f32, index: u32) -> vec4u {
    let frame_word = bvh_nodes[index].words[0];
    let links = bvh_nodes[index].words[1];
    let x = bvh_nodes[index].words[2];
    let y = bvh_nodes[index].words[3];
    let z = bvh_nodes[index].words[4];
    let exponents = bytes_of(frame_word.w);
    let step = bitcast<vec3f>(exponents.xyz << vec3u(23u)) * ray.reciprocal;
    let base = (bitcast<vec3f>(frame_word.xyz) - ray.origin) * ray.reciprocal;
    let hits = hit_children(ray, limit, base, step, vec3u(x.x, y.x, z.x), vec3u(x.z, y.z, z.z), links.z)
        | hit_children(ray, limit, base, step, vec3u(x.y, y.y, z.y), vec3u(x.w, y.w, z.w), links.w);
    return vec4u(links.x, (hits & NODE_BITS) | exponents.w, links.y, hits & ~NODE_BITS);
}

/// Which side of an edge the ray passes. Swapping the ends negates it exactly, so no ray slips between two triangles.
fn edge_side(direction: vec3f, a: vec3f, b: vec3f) -> f32 {
    return dot(direction, cross(a - b, a + b));
}

struct Crossing {
    /// Which side of each edge the ray passes. They are in proportion to the barycentrics.
    sides: vec3f,
    /// Negative for a miss.
    distance: f32,
    front: bool,
}

fn hit_triangle(ray: LocalRay, triangle: BvhTriangle) -> Crossing {
    let a = triangle.a - ray.origin;
    let b = triangle.b - ray.origin;
    let c = triangle.c - ray.origin;
    let sides = vec3f(edge_side(ray.direction, b, c), edge_side(ray.direction, c, a), edge_side(ray.direction, a, b));
    let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
    let approach = dot(normal, ray.direction);
    let inside = agree(sides) && any(sides != vec3f()) && approach != 0.0;
    return Crossing(sides, select(-1.0, dot(normal, a) / approach, inside), approach < 0.0);
}

fn agree(sides: vec3f) -> bool {
    return all(sides >= vec3f()) || all(sides <= vec3f());
}

/// A ray exactly through an edge hits both its triangles, but only one may thin it: the one that a nudged ray would hit.
fn owns_hit(ray: LocalRay, triangle: BvhTriangle, sides: vec3f) -> bool {
    let nudge = cross(ray.direction, vec3f(0.5377, 0.8622, 0.3188));
    let nudged = nudge * mat3x3f(triangle.b - triangle.c, triangle.c - triangle.a, triangle.a - triangle.b);
    return agree(select(sides, nudged, sides == vec3f()));
}

fn trace(query: u32, ray: Ray) -> Trace {
    var result = begin_trace(ray);
    let world = local_ray(ray.origin, ray.direction);
    var local = world;
    var instance = NONE;
    // How deep the stack was when the ray entered the instance.
    var entry_depth = 0u;
    var depth = 0u;
    var nodes = vec2u(select(frame.scene.top_roots.x, frame.scene.top_roots.y, ray.past), 0x80000000u);
    var leaves = vec2u();
    var finished = false;

    for (var steps = 0u; steps < MAX_STEPS; steps++) {
        if leaves.y == 0u {
            let bit = firstLeadingBit(nodes.y);
            let slot = (bit - 24u) ^ (local.octant & 7u);
            let index = nodes.x + countOneBits(nodes.y & ((1u << slot) - 1u));
            nodes.y ^= 1u << bit;
            if (nodes.y & NODE_BITS) != 0u {
                stack[depth] = nodes;
                depth++;
            }
            let groups = hit_node(local, result.hit.distance, index);
            nodes = groups.xy;
            leaves = groups.zw;
        }

        while leaves.y != 0u {
            let bit = firstLeadingBit(leaves.y);
            let index = leaves.x + bit;
            leaves.y ^= 1u << bit;
            if instance != NONE {
                let triangle = bvh_triangles[index];
                let found = hit_triangle(local, triangle);
                if found.distance > 0.0 && found.distance < result.hit.distance {
                    let hit = Hit(instance, triangle.primitive, found.sides.yz / dot(found.sides, vec3f(1.0)), found.distance);
                    var stops = query > QUERY_TINT || found.front || (triangle.flags & TRIANGLE_DOUBLE_SIDED) != 0u;
                    if TRANSLUCENT && stops && (triangle.flags & TRIANGLE_TRANSLUCENT) != 0u {
                        stops = owns_hit(local, triangle, found.sides) && stops_at(query, ray, hit, &result);
                    }
                    if stops && query == QUERY_SHADOW {
                        result.transmittance = vec3f();
                        return result;
                    }
                    if stops { result.hit = hit; }
                }
            } else {
                let header = bvh_nodes[index].words[3];
                if (header.z & instance_mask(query)) != 0u {
                    if (nodes.y & NODE_BITS) != 0u {
                        stack[depth] = nodes;
                        depth++;
                    }
                    if leaves.y != 0u {
                        stack[depth] = leaves;
                        depth++;
                    }
                    let object_from_world = mat3x4f(
                        bitcast<vec4f>(bvh_nodes[index].words[0]),
                        bitcast<vec4f>(bvh_nodes[index].words[1]),
                        bitcast<vec4f>(bvh_nodes[index].words[2]),
                    );
                    local = local_ray(vec4f(ray.origin, 1.0) * object_from_world, vec4f(ray.direction, 0.0) * object_from_world);
                    instance = header.y;
                    entry_depth = depth;
                    nodes = vec2u(header.x, 0x80000000u);
                    leaves = vec2u();
                }
            }
        }

        if leaves.y == 0u && (nodes.y & NODE_BITS) == 0u {
            if depth == 0u || depth > STACK_SIZE {
                finished = depth == 0u;
                break;
            }
            if depth == entry_depth && instance != NONE {
                instance = NONE;
                local = world;
            }
            depth--;
            let group = stack[depth];
            let has_nodes = (group.y & NODE_BITS) != 0u;
            nodes = select(vec2u(), group, has_nodes);
            leaves = select(group, vec2u(), has_nodes);
        }
    }
    if !finished { textureStore(faults, vec2u(), vec4u(1u)); }
    return result;
}
