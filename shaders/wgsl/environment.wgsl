// The environment's latitude-longitude map.

import package::math::{PI, on_circle, turns_of};
import package::scene::instances;

@group(0) @binding(16) var environment_map: texture_2d<f32>;

fn environment_direction(instance: u32, uv: vec2f) -> vec3f {
    let around = on_circle(fract(uv.x + 0.5));
    let down = on_circle(0.5 * uv.y);
    return vec4f(around.x * down.y, down.x, around.y * down.y, 0.0) * instances[instance].world_from_object;
}

fn environment_uv(instance: u32, direction: vec3f) -> vec2f {
    let local = (instances[instance].world_from_object * direction).xyz;
    return vec2f(fract(turns_of(local.xz) + 0.5), atan2(length(local.xz), local.y) / PI);
}

/// Filters by hand, since not every device can filter 32-bit floats.
fn environment_radiance(instance: u32, uv: vec2f) -> vec3f {
    let size = vec2i(textureDimensions(environment_map));
    let at = uv * vec2f(size) - 0.5;
    let corner = vec2i(floor(at));
    let left = select(corner.x, size.x - 1, corner.x < 0);
    let right = select(corner.x + 1, 0, corner.x + 1 >= size.x);
    let rows = clamp(vec2i(corner.y, corner.y + 1), vec2i(), vec2i(size.y - 1));
    let t = fract(at);
    let top = mix(textureLoad(environment_map, vec2i(left, rows.x), 0), textureLoad(environment_map, vec2i(right, rows.x), 0), t.x);
    let bottom = mix(textureLoad(environment_map, vec2i(left, rows.y), 0), textureLoad(environment_map, vec2i(right, rows.y), 0), t.x);
    return mix(top, bottom, t.y).rgb * instances[instance].emission;
}
