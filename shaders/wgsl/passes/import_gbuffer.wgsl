// Takes surfaces from a host program's rasteriser, in place of camera rays.

import package::frame::{CameraRays, frame, in_region, pixel_footprint};
import package::math::{is_finite, max3, normalize_or};
import package::surface::{Surface, dielectric_share, emission_out, past_positions_out, store_surface};

struct GBufferFormat {
    /// The depth along the camera's axis is (x - d y) / (d z - w), for a stored depth d.
    depth_terms: vec4f,
    /// The stored depth where nothing was drawn.
    far_depth: f32,
    has_motion: u32,
}

@group(0) @binding(2) var<uniform> gbuffer_format: GBufferFormat;
@group(0) @binding(80) var gbuffer_depth: texture_2d<f32>;
@group(0) @binding(81) var gbuffer_normal: texture_2d<f32>;
@group(0) @binding(82) var gbuffer_roughness: texture_2d<f32>;
@group(0) @binding(83) var gbuffer_f0: texture_2d<f32>;
@group(0) @binding(84) var gbuffer_motion: texture_2d<f32>;

fn linear_depth(stored: f32) -> f32 {
    let terms = gbuffer_format.depth_terms;
    return (terms.x - stored * terms.y) / (stored * terms.z - terms.w);
}

/// `at` runs from -1 to 1 across and down the picture, without the camera's shift.
fn unproject(camera: CameraRays, at: vec2f, depth: f32) -> vec3f {
    let aside = camera.right * at.x - camera.up * at.y;
    return camera.origin + camera.forward * depth + aside * select(depth, 1.0, camera.orthographic != 0u);
}

@compute @workgroup_size(8, 8)
fn import_gbuffer(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !in_region(pixel) { return; }
    let place = frame.origin + pixel;
    let stored = textureLoad(gbuffer_depth, place, 0).r;
    let at = (vec2f(place) + 0.5) / vec2f(frame.image_size) * 2.0 - 1.0 - frame.camera.shift;

    var surface = Surface();
    let aside = frame.camera.right * at.x - frame.camera.up * at.y;
    surface.view = -normalize(frame.camera.forward + select(aside, vec3f(), frame.camera.orthographic != 0u));
    surface.normal = surface.view;
    surface.tint = vec3f(1.0);
    var past_position = vec4f();
    if stored != gbuffer_format.far_depth {
        let depth = linear_depth(stored);
        let normal = normalize_or(textureLoad(gbuffer_normal, place, 0).xyz, surface.view);
        surface.normal = package::hit_surface::face_viewer(normal, surface.view, 0.02);
        // Rays must start clear of depth's rounding, and of the 256th of a pixel by which rasterisers move vertices.
        let exact = unproject(frame.camera, at, depth);
        let depth_error = abs(linear_depth(stored * (1.0 - 3e-7)) - depth);
        surface.position = exact + surface.view * (2.0 * depth_error) + surface.normal * (0.02 * pixel_footprint(depth) + 1e-6 * max3(abs(exact)));
        surface.depth = depth;
        surface.f0 = saturate(textureLoad(gbuffer_f0, place, 0).rgb);
        surface.f90 = saturate(50.0 * max3(surface.f0));
        surface.roughness = saturate(textureLoad(gbuffer_roughness, place, 0).r);
        // The host has the diffuse colour. This stand-in only tells sampling how to weigh the two lobes.
        surface.albedo = vec3f(0.5 * max(1.0 - 1.5 * max3(surface.f0), 0.05));
        surface.diffuse_fade = 1.0 - (1.0 - surface.f90) / dielectric_share(surface);

        past_position = vec4f(surface.position, 1.0);
        if gbuffer_format.has_motion != 0u {
            let motion = textureLoad(gbuffer_motion, place, 0).xyz;
            let past_depth = dot(exact - frame.previous_camera.origin, frame.previous_camera.forward) + motion.z;
            past_position += vec4f(unproject(frame.previous_camera, at + 2.0 * motion.xy, past_depth) - exact, 0.0);
            // Engines divide by last frame's w, which is zero for what was beside the camera.
            if !is_finite(dot(past_position, vec4f(1.0))) { past_position = vec4f(surface.position, 0.0); }
        }
    }
    store_surface(pixel, surface);
    textureStore(emission_out, pixel, vec4f(0.0, 0.0, 0.0, 1.0));
    textureStore(past_positions_out, pixel, past_position);
}
