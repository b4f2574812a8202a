// Traces with ray queries, behind the same interface as the software tracer.

import package::hits::{Hit, QUERY_SHADOW, QUERY_TINT, Ray, Trace, begin_trace, instance_mask, stops_at};
import package::materials::{MATERIAL_BLEND, MATERIAL_DOUBLE_SIDED, MATERIAL_MASK, has_flag, material_at, materials};
import package::scene::{TRANSLUCENT, instance_at, mesh_point};

enable wgpu_ray_query;

@group(0) @binding(23) var top_structure: acceleration_structure;
@group(0) @binding(24) var past_top_structure: acceleration_structure;

fn hit_of(intersection: RayIntersection) -> Hit {
    return Hit(intersection.instance_custom_data, intersection.primitive_index, intersection.barycentrics, intersection.t);
}

fn trace(query: u32, ray: Ray) -> Trace {
    var result = begin_trace(ray);
    // Sidedness belongs to materials, so camera rays cannot leave culling to the hardware.
    var flags = select(RAY_FLAG_NONE, RAY_FLAG_FORCE_NO_OPAQUE, query <= QUERY_TINT);
    if query == QUERY_SHADOW { flags = RAY_FLAG_TERMINATE_ON_FIRST_HIT; }
    let description = RayDesc(flags, instance_mask(query), 0.0, ray.length, ray.origin, ray.direction);
    var search: ray_query;
    if ray.past && package::frame::scene_changed() {
        rayQueryInitialize(&search, past_top_structure, description);
    } else {
        rayQueryInitialize(&search, top_structure, description);
    }

    while rayQueryProceed(&search) {
        let candidate = rayQueryGetCandidateIntersection(&search);
        let hit = hit_of(candidate);
        let material = material_at(mesh_point(instance_at(hit.instance, ray.past), hit.primitive, hit.barycentrics).material, ray.past);
        var stops = query > QUERY_TINT || candidate.front_face || has_flag(material, MATERIAL_DOUBLE_SIDED);
        if TRANSLUCENT && stops && (has_flag(material, MATERIAL_MASK | MATERIAL_BLEND) || materials[material].transmission > 0.0) {
            stops = hit.distance < ray.length && stops_at(query, ray, hit, &result);
        }
        if stops { rayQueryConfirmIntersection(&search); }
    }

    let nearest = rayQueryGetCommittedIntersection(&search);
    if nearest.kind != RAY_QUERY_INTERSECTION_NONE {
        result.hit = hit_of(nearest);
        if query == QUERY_SHADOW { result.transmittance = vec3f(); }
    }
    return result;
}
