import package::frame::frame;
import package::math::max3;
import package::scene::{MeshPoint, TEXTURED, TRANSLUCENT, point_color, point_uvs};
import package::textures::{Texture, sample_texture};

const MATERIAL_DOUBLE_SIDED = 1u;
const MATERIAL_MASK = 2u;
const MATERIAL_BLEND = 4u;
const MATERIAL_UNLIT = 8u;

// Those that shadow rays need come first.
const MAP_BASE_COLOR = 0u;
const MAP_TRANSMISSION = 1u;
const MAP_METALLIC_ROUGHNESS = 2u;
const MAP_EMISSION = 3u;
const MAP_NORMAL = 4u;
const MAP_SPECULAR = 5u;
const MAP_SPECULAR_COLOR = 6u;
const MAP_COUNT = 7u;

struct Material {
    base_color: vec4f,
    emission: vec3f,
    flags: u32,
    /// A dielectric's reflectance head on, before `specular` scales it.
    reflectance: vec3f,
    specular: f32,
    metallic: f32,
    roughness: f32,
    transmission: f32,
    alpha_cutoff: f32,
    normal_scale: f32,
    maps: array<Texture, MAP_COUNT>,
}

@group(0) @binding(13) var<storage> materials: array<Material>;

fn material_at(index: u32, past: bool) -> u32 {
    return index + select(0u, frame.scene.past_materials, past);
}

fn has_flag(material: u32, flag: u32) -> bool {
    return (materials[material].flags & flag) != 0u;
}

/// A map at its finest level, which is what lights and shadows see.
fn sample_map(point: MeshPoint, map: u32) -> vec4f {
    if !TEXTURED || materials[point.material].maps[map].size == 0u { return vec4f(1.0); }
    return sample_texture(materials[point.material].maps[map], point_uvs(point), vec2f());
}

fn coverage_of(material: u32, alpha: f32) -> f32 {
    // Interpolation can leave an alpha that is exactly the cutoff just below it.
    if has_flag(material, MATERIAL_MASK) { return f32(alpha * 1.000002 >= materials[material].alpha_cutoff); }
    return select(1.0, alpha, has_flag(material, MATERIAL_BLEND));
}

/// The radiance of a point on an emitter, thinned by its coverage.
fn emitted_radiance(point: MeshPoint) -> vec3f {
    var radiance = materials[point.material].emission * sample_map(point, MAP_EMISSION).rgb;
    if TRANSLUCENT && has_flag(point.material, MATERIAL_MASK | MATERIAL_BLEND) {
        let alpha = materials[point.material].base_color.a * point_color(point).a * sample_map(point, MAP_BASE_COLOR).a;
        radiance *= coverage_of(point.material, alpha);
    }
    return radiance;
}

/// What a surface does to a ray that meets it.
struct Passage {
    coverage: f32,
    /// The share of light that goes straight on.
    transmittance: vec3f,
    glows: bool,
}

/// `cosine` is between the ray and the surface's normal.
fn passage_through(point: MeshPoint, cosine: f32) -> Passage {
    let m = point.material;
    var maps = array(vec4f(1.0), vec4f(1.0), vec4f(1.0));
    if TEXTURED {
        let needed = select(1u, 3u, materials[m].transmission > 0.0);
        for (var map = 0u; map < needed; map++) { maps[map] = sample_map(point, map); }
    }
    let color = materials[m].base_color * point_color(point) * maps[MAP_BASE_COLOR];
    let coverage = coverage_of(m, color.a);
    let dielectric = 1.0 - materials[m].metallic * maps[MAP_METALLIC_ROUGHNESS].b;
    let fresnel = mix(min(max3(materials[m].reflectance), 1.0), 1.0, package::brdf::schlick(cosine));
    let clear = materials[m].transmission * maps[MAP_TRANSMISSION].r * dielectric * (1.0 - materials[m].specular * fresnel);
    return Passage(coverage, 1.0 - coverage + coverage * clear * color.rgb, max3(materials[m].emission) > 0.0);
}
