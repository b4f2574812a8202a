import package::frame::frame;
import package::hits::Ray;
import package::math::FAR;
import package::random::{STREAM_COVERAGE, STREAM_JITTER, sobol, stream_key, unit_floats};

fn camera_ray(pixel: vec2u) -> Ray {
    let place = frame.origin + pixel;
    let within = select(vec2f(0.5), unit_floats(sobol(frame.index, stream_key(place, STREAM_JITTER))), frame.jitter != 0u);
    let at = (vec2f(place) + within) / vec2f(frame.image_size) * 2.0 - 1.0;
    let camera = frame.camera;
    let aside = camera.right * at.x - camera.up * at.y;
    let step = camera.forward + select(aside, vec3f(), camera.orthographic != 0u);
    let origin = camera.origin + select(vec3f(), aside, camera.orthographic != 0u) + step * camera.near;
    return Ray(origin, normalize(step), min((camera.far - camera.near) * length(step), FAR), false, stream_key(place, STREAM_COVERAGE));
}
