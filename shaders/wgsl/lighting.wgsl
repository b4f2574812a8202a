// All that resampling knows of the scene: what a sample gives a surface, and whether it arrives.

import package::brdf::{Lobes, compose, evaluate_brdf, reflect_light};
import package::hits::{QUERY_SHADOW, Ray};
import package::lights::{Incidence, LightSample, incidence, light_point};
import package::math::brightness;
import package::scene::instance_at;
import package::surface::Surface;
@if(!hardware_rays) import package::software_rays::trace;
@if(hardware_rays) import package::hardware_rays::trace;

/// Diffuse light without the surface's colour, then specular light.
@group(0) @binding(55) var lobes: texture_2d_array<f32>;
@group(0) @binding(56) var lobes_out: texture_storage_2d_array<rgba32float, write>;

fn store_lobes(pixel: vec2u, light: Lobes) {
    textureStore(lobes_out, pixel, 0, vec4f(light.diffuse, 0.0));
    textureStore(lobes_out, pixel, 1, vec4f(light.specular, 0.0));
}

fn load_lobes(pixel: vec2u) -> Lobes {
    return Lobes(textureLoad(lobes, pixel, 0, 0).rgb, textureLoad(lobes, pixel, 1, 0).rgb);
}

fn sample_incidence(surface: Surface, sample: LightSample, past: bool) -> Incidence {
    return incidence(light_point(sample, past), instance_at(sample.instance, past), surface.position);
}

/// The reflected light, times `factor`.
fn shade_incidence(surface: Surface, arrival: Incidence, factor: vec3f) -> Lobes {
    return reflect_light(evaluate_brdf(surface, arrival.direction), arrival.light * factor);
}

/// What resampling aims for, shadows apart.
fn unshadowed_target(surface: Surface, arrival: Incidence) -> f32 {
    return brightness(compose(surface, shade_incidence(surface, arrival, vec3f(1.0))));
}

fn transmittance(surface: Surface, arrival: Incidence, past: bool) -> vec3f {
    return trace(QUERY_SHADOW, Ray(surface.position, arrival.direction, max(arrival.clearance, 0.0), past, 0u)).transmittance;
}
