// Draws the surfaces' depth into a depth attachment, so that a host can draw more into the picture.

import package::display::{display, displayed_pixel, screen_corner};
import package::frame::frame;
import package::surface::{load_surface, surfaces};

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return screen_corner(corner);
}

@fragment
fn present_depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    let surface = load_surface(surfaces, displayed_pixel(position.xy));
    if surface.depth == 0.0 { discard; }
    // The position stands off the surface, for rays to start from. The depth is exact.
    let camera = frame.camera;
    let point = surface.position + camera.forward * (surface.depth - dot(surface.position - camera.origin, camera.forward));
    let clip = display.clip_from_world * vec4f(point, 1.0);
    return saturate(clip.z / clip.w);
}
