import package::camera::camera_ray;
import package::frame::NONE;
import package::hits::QUERY_CAMERA;
import package::scene::{facet_at, mesh_point};
@if(!hardware_rays) import package::software_rays::trace;
@if(hardware_rays) import package::hardware_rays::trace;

struct Pick {
    position: vec3f,
    instance: u32,
    material: u32,
}

@group(0) @binding(64) var<storage, read_write> pick_out: Pick;

/// Finds what the first pixel of the region shows.
@compute @workgroup_size(1)
fn pick() {
    let hit = trace(QUERY_CAMERA, camera_ray(vec2u())).hit;
    pick_out.instance = hit.instance;
    if hit.instance == NONE { return; }
    let point = mesh_point(hit.instance, hit.primitive, hit.barycentrics);
    pick_out = Pick(facet_at(point).position, hit.instance, point.material);
}
