import package::camera::camera_ray;
import package::environment::{environment_radiance, environment_uv};
import package::frame::{NONE, frame, in_region};
import package::hit_surface::surface_at;
import package::hits::{Hit, QUERY_CAMERA, QUERY_TINT, Ray, passage_at, stop_probability};
import package::materials::{MATERIAL_BLEND, has_flag, materials};
import package::scene::{
    ENVIRONMENT, ENVIRONMENT_INSTANCE, Facet, KIND_MESH, TRANSLUCENT, facet_at, instance_at, instances, mesh_point,
};
import package::surface::{Surface, emission_out, past_positions_out, store_surface};
@if(!hardware_rays) import package::software_rays::trace;
@if(hardware_rays) import package::hardware_rays::trace;

/// How far the hit point has moved since last frame, and 1 if its triangle existed then.
fn movement(hit: Hit, facet: Facet) -> vec4f {
    let past = instance_at(hit.instance, true);
    if past == hit.instance { return vec4f(0.0, 0.0, 0.0, 1.0); }
    if instances[past].kind != KIND_MESH || instances[past].primitive_count != instances[hit.instance].primitive_count {
        return vec4f();
    }
    return vec4f(facet.position - facet_at(mesh_point(past, hit.primitive, hit.barycentrics)).position, 1.0);
}

/// Fills the G-buffer.
@compute @workgroup_size(8, 8)
fn primary(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let pixel = package::frame::compact_pixel(group.xy, lane);
    if !in_region(pixel) { return; }
    var ray = camera_ray(pixel);
    let found = trace(QUERY_CAMERA, ray);
    let hit = found.hit;

    var tint = vec3f(1.0);
    if TRANSLUCENT && found.passed > 0u {
        ray.length = hit.distance;
        tint = trace(QUERY_TINT, ray).transmittance;
    }

    var surface = Surface();
    surface.normal = -ray.direction;
    surface.view = -ray.direction;
    var emission = vec4f(0.0, 0.0, 0.0, 1.0);
    // Some surfaces stop more rays than they cover. The rays that pass make up for that, in alpha as in colour.
    if frame.transparent != 0u { emission.a -= package::math::max3(tint); }
    var past_position = vec4f();
    if hit.instance != NONE {
        let point = mesh_point(hit.instance, hit.primitive, hit.barycentrics);
        let facet = facet_at(point);
        let depth = frame.camera.near + hit.distance * dot(ray.direction, frame.camera.forward);
        // A depth of zero would mean the background.
        let seen = surface_at(point, facet, -ray.direction, select(depth, 1e-30, depth == 0.0));
        if TRANSLUCENT && (materials[point.material].transmission > 0.0 || has_flag(point.material, MATERIAL_BLEND)) {
            let passage = passage_at(hit, ray);
            tint *= passage.coverage / max(stop_probability(passage), 1e-6);
        }
        surface = seen.surface;
        emission = vec4f(seen.emission * tint, 1.0);
        let moved = movement(hit, facet);
        past_position = vec4f(surface.position - moved.xyz, moved.w);
    } else if ENVIRONMENT && frame.transparent == 0u {
        emission += vec4f(environment_radiance(ENVIRONMENT_INSTANCE, environment_uv(ENVIRONMENT_INSTANCE, ray.direction)) * tint, 0.0);
    }
    surface.tint = tint;
    store_surface(pixel, surface);
    textureStore(emission_out, pixel, emission);
    textureStore(past_positions_out, pixel, past_position);
}
