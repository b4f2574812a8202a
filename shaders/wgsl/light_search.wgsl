// Finds the light that lies in a direction: the inverse of `light_point`, for BRDF candidates.

import package::environment::environment_uv;
import package::frame::{NONE, frame};
import package::hits::{Hit, QUERY_EMITTERS, Ray, offer_emitter};
import package::lights::{LightSample, cap_depth, pack_uv, uv_from_barycentrics};
import package::math::{FAR, basis_around, turns_of};
import package::random::hash_pair;
import package::scene::{
    ENVIRONMENT, ENVIRONMENT_INSTANCE, KIND_DISC, KIND_DISTANT, KIND_MESH, KIND_SPHERE, LAMPS, instances,
};
@if(!hardware_rays) import package::software_rays::trace;
@if(hardware_rays) import package::hardware_rays::trace;

/// One of the lights along a ray.
struct FoundLight {
    sample: LightSample,
    /// The sample's coordinates before they were rounded.
    uv: vec2f,
    /// How many it was chosen from. Zero if there were none.
    among: u32,
}

fn hit_cap(direction: vec3f, depth: f32) -> vec2f {
    return select(vec2f(-1.0), vec2f(cap_depth(dot(direction.xy, direction.xy)) / depth, turns_of(direction.xy)), direction.z > 0.0);
}

/// The point of the unit square where a ray meets a lamp. Its x is outside [0, 1] for a miss.
fn hit_lamp(instance: u32, ray: Ray) -> vec2f {
    let miss = vec2f(-1.0);
    let lamp = instances[instance];
    let transform = lamp.world_from_object;
    let origin = (transform * (ray.origin - vec3f(transform[0].w, transform[1].w, transform[2].w))).xyz;
    let direction = (transform * ray.direction).xyz;
    if lamp.kind == KIND_DISTANT { return hit_cap(direction, lamp.size.x); }
    if lamp.kind == KIND_SPHERE {
        let offset = vec4f(0.0, 0.0, 0.0, 1.0) * transform - ray.origin;
        return hit_cap(ray.direction * basis_around(normalize(offset)), cap_depth(lamp.size.x * lamp.size.x / dot(offset, offset)));
    }
    if origin.z >= 0.0 || direction.z <= 0.0 { return miss; }
    let at = (origin.xy - direction.xy * (origin.z / direction.z)) / lamp.size;
    if lamp.kind == KIND_DISC { return vec2f(dot(at, at), turns_of(at)); }
    return select(miss, at * 0.5 + 0.5, abs(at.y) <= 1.0);
}

fn environment_hit(direction: vec3f) -> Hit {
    let cells = instances[ENVIRONMENT_INSTANCE].size;
    let at = environment_uv(ENVIRONMENT_INSTANCE, direction) * cells;
    let cell = min(floor(at), cells - 1.0);
    return Hit(ENVIRONMENT_INSTANCE, u32(cell.y * cells.x + cell.x), at - cell, FAR);
}

/// Every visible light along the ray is among those chosen from. Some hidden ones may be too.
fn find_light(origin: vec3f, direction: vec3f, key: u32) -> FoundLight {
    let ray = Ray(origin, direction, FAR, false, key);
    var found = trace(QUERY_EMITTERS, ray);
    if found.hit.instance != NONE {
        let face = instances[found.hit.instance].first_face + found.hit.primitive;
        if package::scene::faces[face].odds.alias_pmf > 0.0 { offer_emitter(&found, found.hit, hash_pair(key, NONE)); }
    } else if ENVIRONMENT {
        offer_emitter(&found, environment_hit(direction), hash_pair(key, NONE));
    }
    for (var i = 0u; LAMPS && i < frame.scene.lamp_count; i++) {
        let lamp = frame.scene.lamps[i / 4u][i % 4u];
        let uv = hit_lamp(lamp, ray);
        if uv.x >= 0.0 && uv.x <= 1.0 { offer_emitter(&found, Hit(lamp, 0u, uv, 0.0), hash_pair(key, lamp)); }
    }
    if found.passed == 0u { return FoundLight(); }
    let hit = found.emitter;
    let uv = select(hit.barycentrics, uv_from_barycentrics(hit.barycentrics), instances[hit.instance].kind == KIND_MESH);
    return FoundLight(LightSample(hit.instance, hit.primitive, pack_uv(uv)), uv, found.passed);
}
