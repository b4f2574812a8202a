import package::frame::frame;
import package::hits::Ray;
import package::math::FAR;
import package::random::{STREAM_COVERAGE, STREAM_JITTER, sobol, stream_key, unit_floats};

/// Where in its pixel a ray starts.
fn jitter(place: vec2u) -> vec2f {
    if frame.jitter == 0u { return vec2f(0.5); }
    if frame.averaged != 0u { return unit_floats(sobol(frame.index, stream_key(place, STREAM_JITTER))); }
    // Motion leaves only a few frames to average, so neighbours must make up for each other. Irrational steps in space
    // and time do that: the R2 sequence, the golden ratio and the root of 2.
    let steps = frame.index * vec2u(0xc13fa9a9u, 0x91e10da5u) + place.yx * 0x9e3779b9u + place * 0x6a09e667u;
    return unit_floats(steps + sobol(0u, stream_key(vec2u(), STREAM_JITTER)));
}

fn camera_ray(pixel: vec2u) -> Ray {
    let place = frame.origin + pixel;
    let within = jitter(place);
    let at = (vec2f(place) + within) / vec2f(frame.image_size) * 2.0 - 1.0;
    let camera = frame.camera;
    let aside = camera.right * at.x - camera.up * at.y;
    let step = camera.forward + select(aside, vec3f(), camera.orthographic != 0u);
    let origin = camera.origin + select(vec3f(), aside, camera.orthographic != 0u) + step * camera.near;
    return Ray(origin, normalize(step), min((camera.far - camera.near) * length(step), FAR), false, stream_key(place, STREAM_COVERAGE));
}
