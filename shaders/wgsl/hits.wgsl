// What rays ask for, and what becomes of the translucent triangles that they meet. Both tracers call this, in any order
// of triangles, so nothing here may depend on that order.

import package::frame::{NONE, frame};
import package::materials::{Passage, material_at, materials, passage_through};
import package::math::max3;
import package::random::{hash_pair, sobol, unit_float};
import package::scene::{facet_at, instance_at, mesh_point};

/// The nearest surface that stops a camera ray. Translucent ones do so at random.
const QUERY_CAMERA = 0u;
/// The weight of a camera ray after the surfaces that did not stop it.
const QUERY_TINT = 1u;
/// Any opaque surface, or else the transmittance.
const QUERY_SHADOW = 2u;
/// The nearest opaque surface, and one of the translucent emitters that may lie before it.
const QUERY_EMITTERS = 3u;

const SEEN_BY_CAMERA = 1u;
const CASTS_SHADOWS = 2u;

struct Ray {
    origin: vec3f,
    /// Of unit length.
    direction: vec3f,
    length: f32,
    /// Whether to trace last frame's scene.
    past: bool,
    /// Decides the ray's random choices.
    key: u32,
}

struct Hit {
    instance: u32,
    primitive: u32,
    barycentrics: vec2f,
    distance: f32,
}

struct Trace {
    hit: Hit,
    transmittance: vec3f,
    /// For `QUERY_CAMERA`, how many surfaces that it passed change its weight. For `QUERY_EMITTERS`, how many emitters.
    passed: u32,
    /// Each of those emitters is as likely to be this one.
    emitter: Hit,
    emitter_rank: u32,
}

/// Set when a traversal gives up, so that the host reports an error rather than a dark pixel.
@group(0) @binding(20) var faults: texture_storage_2d<r32uint, write>;

fn begin_trace(ray: Ray) -> Trace {
    let miss = Hit(NONE, 0u, vec2f(), ray.length);
    return Trace(miss, vec3f(1.0), 0u, miss, 0u);
}

fn instance_mask(query: u32) -> u32 {
    return select(CASTS_SHADOWS, SEEN_BY_CAMERA, query <= QUERY_TINT);
}

/// The chance that a camera ray stops at a surface. Glass and faint emitters stop more than their share, so that
/// their light is seen without much noise.
fn stop_probability(passage: Passage) -> f32 {
    return max(1.0 - max3(passage.transmittance), select(0.125 * passage.coverage, 0.5 * sqrt(passage.coverage), passage.glows));
}

fn passage_at(hit: Hit, ray: Ray) -> Passage {
    var point = mesh_point(instance_at(hit.instance, ray.past), hit.primitive, hit.barycentrics);
    point.material = material_at(point.material, ray.past);
    var cosine = 1.0;
    if materials[point.material].transmission > 0.0 { cosine = abs(dot(facet_at(point).normal, ray.direction)); }
    return passage_through(point, cosine);
}

/// Whether a translucent triangle ends the ray.
fn stops_at(query: u32, ray: Ray, hit: Hit, trace: ptr<function, Trace>) -> bool {
    let bits = hash_pair(hash_pair(ray.key, hit.instance), hit.primitive);
    if query == QUERY_EMITTERS {
        if max3(materials[mesh_point(hit.instance, hit.primitive, hit.barycentrics).material].emission) > 0.0 {
            offer_emitter(trace, hit, bits);
        }
        return false;
    }
    let passage = passage_at(hit, ray);
    if query == QUERY_SHADOW {
        (*trace).transmittance *= passage.transmittance;
        return max3(passage.transmittance) <= 0.0;
    }
    let probability = stop_probability(passage);
    // Stratified over frames, and independent from one surface to the next.
    let stops = unit_float(sobol(frame.index, bits).x) < probability;
    if !stops {
        let weight = passage.transmittance / (1.0 - probability);
        (*trace).transmittance *= weight;
        (*trace).passed += u32(max3(abs(weight - 1.0)) > 1e-4);
    }
    return stops && query == QUERY_CAMERA;
}

/// Keeps the emitter with the highest random rank.
fn offer_emitter(trace: ptr<function, Trace>, hit: Hit, rank: u32) {
    (*trace).passed++;
    if rank >= (*trace).emitter_rank {
        (*trace).emitter = hit;
        (*trace).emitter_rank = rank;
    }
}
