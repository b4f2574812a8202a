// The BRDF of glTF 2.0's Appendix B, with KHR_materials_specular.

import package::math::{PI, basis_around, brightness, on_circle};
import package::surface::Surface;

/// Reflected light, or the BRDF times the cosine. The diffuse part lacks the surface's colour, so that filters can work
/// on it without blurring textures.
struct Lobes {
    diffuse: vec3f,
    specular: vec3f,
}

struct Reflection {
    /// The BRDF times the cosine, without the diffuse colour.
    diffuse: f32,
    specular: vec3f,
    /// The density over solid angle with which `sample_brdf` picks the direction.
    pdf: f32,
}

fn schlick(cosine: f32) -> f32 {
    let c = saturate(1.0 - cosine);
    return (c * c) * (c * c) * c;
}

fn ggx_alpha(roughness: f32) -> f32 {
    return max(roughness * roughness, 1e-3);
}

fn view_cosine(surface: Surface) -> f32 {
    return max(dot(surface.normal, surface.view), 1e-4);
}

/// Roughly how much light the specular lobe reflects.
fn specular_albedo(surface: Surface) -> vec3f {
    return mix(surface.f0, vec3f(surface.f90), schlick(view_cosine(surface)) * (1.0 - 0.8 * surface.roughness));
}

fn specular_probability(surface: Surface) -> f32 {
    if surface.f90 == 0.0 { return 0.0; }
    let specular = max(brightness(specular_albedo(surface)), 1e-3);
    // Light candidates serve the diffuse lobe well, so it needs fewer of these.
    return specular / (specular + 0.25 * brightness(surface.albedo));
}

fn evaluate_brdf(surface: Surface, direction: vec3f) -> Reflection {
    let nl = max(dot(surface.normal, direction), 0.0);
    var result = Reflection(nl / PI, vec3f(), nl / PI);
    if surface.f90 > 0.0 && nl > 0.0 {
        let nv = view_cosine(surface);
        let half = normalize(surface.view + direction);
        let alpha = ggx_alpha(surface.roughness);
        let alpha2 = alpha * alpha;
        let nh = dot(surface.normal, half);
        // 1 - nh² has no digits left in a narrow lobe.
        let tilt = cross(surface.normal, half);
        let spread = nh * nh * alpha2 + dot(tilt, tilt);
        let distribution = alpha2 / (PI * spread * spread);
        let masking = sqrt(nv * nv * (1.0 - alpha2) + alpha2);
        let shadowing = sqrt(nl * nl * (1.0 - alpha2) + alpha2);
        let grazing = schlick(dot(surface.view, half));
        result.diffuse *= 1.0 - surface.diffuse_fade * grazing;
        result.specular = mix(surface.f0, vec3f(surface.f90), grazing) * (distribution * nl * 0.5 / (nl * masking + nv * shadowing));
        result.pdf = mix(result.pdf, distribution * 0.5 / (nv + masking), specular_probability(surface));
    }
    return result;
}

fn reflect_light(reflection: Reflection, light: vec3f) -> Lobes {
    return Lobes(light * reflection.diffuse, light * reflection.specular);
}

fn add_lobes(a: Lobes, b: Lobes) -> Lobes {
    return Lobes(a.diffuse + b.diffuse, a.specular + b.specular);
}

fn compose(surface: Surface, lobes: Lobes) -> vec3f {
    return surface.albedo * lobes.diffuse + lobes.specular;
}

/// Picks a direction, which may point below the surface. The specular lobe samples visible normals through a spherical
/// cap (Dupuy and Benyoub 2023).
fn sample_brdf(surface: Surface, lobe: f32, point: vec2f) -> vec3f {
    let basis = basis_around(surface.normal);
    let around = on_circle(point.x);
    if lobe >= specular_probability(surface) {
        return basis * vec3f(around * sqrt(point.y), sqrt(1.0 - point.y));
    }
    let stretch = vec3f(vec2f(ggx_alpha(surface.roughness)), 1.0);
    let view = normalize((surface.view * basis) * stretch);
    let height = (1.0 - point.y) * (1.0 + view.z) - view.z;
    let on_cap = vec3f(around * sqrt(saturate(1.0 - height * height)), height);
    return reflect(-surface.view, basis * normalize((on_cap + view) * stretch));
}
