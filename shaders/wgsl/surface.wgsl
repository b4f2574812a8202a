// The G-buffer: the seam between finding surfaces and lighting them.

import package::frame::{frame, pixel_footprint, project};
import package::math::{max3, pack_direction, unpack_direction};

struct Surface {
    /// Just clear of the geometry, so that rays can start here.
    position: vec3f,
    /// The shading normal, on the viewer's side.
    normal: vec3f,
    /// Toward the viewer.
    view: vec3f,
    /// Along the camera's axis. Zero where the camera ray met nothing.
    depth: f32,
    /// The diffuse colour, less what the specular lobe takes head on.
    albedo: vec3f,
    /// How much of the diffuse lobe the specular one takes at grazing angles.
    diffuse_fade: f32,
    f0: vec3f,
    f90: f32,
    roughness: f32,
    /// What the way to the camera does to the light.
    tint: vec3f,
}

@group(0) @binding(30) var surfaces: texture_2d_array<u32>;
@group(0) @binding(31) var previous_surfaces: texture_2d_array<u32>;
@group(0) @binding(32) var surfaces_out: texture_storage_2d_array<rgba32uint, write>;
/// The light that reaches the camera without reflecting, and the coverage.
@group(0) @binding(33) var emission: texture_2d<f32>;
@group(0) @binding(34) var emission_out: texture_storage_2d<rgba32float, write>;
/// Where each surface was last frame, and 1 if it existed then.
@group(0) @binding(35) var past_positions: texture_2d<f32>;
@group(0) @binding(36) var past_positions_out: texture_storage_2d<rgba32float, write>;

fn reflects(surface: Surface) -> bool {
    return max3(surface.albedo) > 0.0 || surface.f90 > 0.0;
}

/// What the specular lobe leaves to the diffuse one head on, as far as F0 alone can tell.
fn dielectric_share(surface: Surface) -> f32 {
    return 1.0 - min(max3(surface.f0), 0.08);
}

/// From where a surface is in the picture to where it was, in pixels.
fn screen_motion(surface: Surface, past_position: vec3f) -> vec2f {
    if frame.moved == 0u { return vec2f(); }
    // The background is a direction, which moves with the camera.
    let background = surface.depth == 0.0;
    let now = select(surface.position, frame.camera.origin - surface.view * 1e4, background);
    let before = select(past_position, frame.previous_camera.origin - surface.view * 1e4, background);
    return project(frame.previous_camera, before) - project(frame.camera, now);
}

fn store_surface(pixel: vec2u, s: Surface) {
    textureStore(surfaces_out, pixel, 0, vec4u(bitcast<vec3u>(s.position), pack_direction(s.normal)));
    textureStore(surfaces_out, pixel, 1, vec4u(
        pack2x16unorm(s.albedo.rg),
        pack2x16unorm(vec2f(s.albedo.b, s.roughness)),
        pack2x16unorm(s.f0.rg),
        pack2x16unorm(vec2f(s.f0.b, s.f90)),
    ));
    let tint = min(s.tint, vec3f(6e4));
    textureStore(surfaces_out, pixel, 2, vec4u(
        pack_direction(s.view),
        bitcast<u32>(s.depth),
        pack2x16float(tint.rg),
        pack2x16float(vec2f(tint.b, s.diffuse_fade)),
    ));
}

fn load_surface(buffer: texture_2d_array<u32>, pixel: vec2u) -> Surface {
    let place = textureLoad(buffer, pixel, 0, 0);
    let material = textureLoad(buffer, pixel, 1, 0);
    let sight = textureLoad(buffer, pixel, 2, 0);
    let diffuse = vec4f(unpack2x16unorm(material.x), unpack2x16unorm(material.y));
    let specular = vec4f(unpack2x16unorm(material.z), unpack2x16unorm(material.w));
    let tint = vec4f(unpack2x16float(sight.z), unpack2x16float(sight.w));
    return Surface(
        bitcast<vec3f>(place.xyz), unpack_direction(place.w), unpack_direction(sight.x), bitcast<f32>(sight.y),
        diffuse.rgb, tint.a, specular.rgb, specular.a, diffuse.a, tint.rgb,
    );
}

fn position_at(buffer: texture_2d_array<u32>, pixel: vec2u) -> vec3f {
    return bitcast<vec3f>(textureLoad(buffer, pixel, 0, 0).xyz);
}

/// From 0 to 1, how alike the light on a pixel's surface is likely to be to that on `surface`, moved to `position`.
fn likeness(buffer: texture_2d_array<u32>, pixel: vec2u, surface: Surface, position: vec3f) -> f32 {
    let place = textureLoad(buffer, pixel, 0, 0);
    let offset = bitcast<vec3f>(place.xyz) - position;
    let facing = saturate((dot(unpack_direction(place.w), surface.normal) - 0.7) / 0.3);
    let slack = 2.0 * pixel_footprint(surface.depth) + 0.1 * length(offset);
    return facing * saturate(1.0 - abs(dot(offset, surface.normal)) / slack);
}
