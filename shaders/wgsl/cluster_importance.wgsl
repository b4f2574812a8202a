// A quick guess at the light that a cluster gives a surface, shadows apart. It only steers sampling, so it may be
// rough, but it must not be far too low.

import package::brdf::{ggx_alpha, specular_albedo, view_cosine};
import package::frame::NONE;
import package::light_tree::{LightNode, NODE_DISTANT, NODE_MIXED, inner_root, light_nodes, top_node};
import package::lights::lamp_shaping;
import package::math::{PI, brightness, max3, normalize_or};
import package::scene::{KIND_SPHERE, LAMPS, instances, transform_normal};
import package::surface::Surface;

/// As much of a surface as the guess needs.
struct Probe {
    position: vec3f,
    diffuse: f32,
    normal: vec3f,
    specular: f32,
    view: vec3f,
    alpha: f32,
}

fn probe_of(surface: Surface) -> Probe {
    let specular = brightness(specular_albedo(surface));
    return Probe(surface.position, brightness(surface.albedo), surface.normal, specular, surface.view, ggx_alpha(surface.roughness));
}

/// A cluster in the world.
struct ClusterBounds {
    node: LightNode,
    facing: vec3f,
    /// The lamp whose beam shapes it, if it is that lamp alone.
    lamp: u32,
}

fn cluster_bounds(name: vec2u) -> ClusterBounds {
    let top = light_nodes[top_node(name)];
    if name.y == 0u {
        let is_lamp = LAMPS && top.item != NONE && instances[top.item].kind == KIND_SPHERE;
        return ClusterBounds(top, unpack4x8snorm(top.facing).xyz, select(NONE, top.item, is_lamp));
    }
    let root = inner_root(name);
    var node = light_nodes[root + name.y];
    let transform = instances[top.item].world_from_object;
    let facing = unpack4x8snorm(node.facing).xyz;
    node.centre = vec4f(node.centre, f32((node.flags & NODE_DISTANT) == 0u)) * transform;
    node.radius *= max3(vec3f(length(transform[0].xyz), length(transform[1].xyz), length(transform[2].xyz)));
    node.power *= top.power / light_nodes[root].power;
    node.area *= top.area / max(light_nodes[root].area, 1e-30);
    node.pmf *= top.pmf;
    return ClusterBounds(node, normalize_or(transform_normal(transform, facing), vec3f()) * length(facing), NONE);
}

/// The sine of a cluster's angular radius.
fn spread_of(cluster: ClusterBounds, position: vec3f) -> f32 {
    let distance = select(distance(cluster.node.centre, position), 1.0, (cluster.node.flags & NODE_DISTANT) != 0u);
    return select(min(cluster.node.radius / max(distance, 1e-12), 1.0), 1.0, (cluster.node.flags & NODE_MIXED) != 0u);
}

struct Guess {
    light: f32,
    /// The sine of the cluster's angular radius.
    spread: f32,
    /// The chance that a BRDF ray meets one of its lights.
    hit_chance: f32,
}

fn guess_light(cluster: ClusterBounds, probe: Probe) -> Guess {
    let node = cluster.node;
    let distant = (node.flags & NODE_DISTANT) != 0u;
    let offset = select(node.centre - probe.position, node.centre, distant);
    let distance2 = max(dot(offset, offset), 1e-24);
    let direction = offset * inverseSqrt(distance2);
    let spread = min(node.radius * inverseSqrt(distance2), 1.0);

    var geometry = 1.0;
    if !distant {
        // Lights that face every way show a quarter of their area.
        let agreement = min(length(cluster.facing), 1.0);
        let shown = 0.25 * (1.0 - agreement) + soft_cosine(-dot(cluster.facing, direction), spread * agreement);
        geometry = (shown + 0.004) / max(distance2, 0.25 * node.radius * node.radius);
    }
    var power = node.power;
    if LAMPS && cluster.lamp != NONE {
        let lamp = 4.0 * brightness(instances[cluster.lamp].emission) * lamp_shaping(cluster.lamp, -offset);
        power = mix(power, lamp, 0.97);
    }

    let cosine = soft_cosine(dot(probe.normal, direction), spread) + 1e-3;
    var reflected = probe.diffuse * cosine / PI;
    var pdf = cosine / PI;
    if probe.specular > 0.0 {
        // GGX, widened to cover the cluster. Half vectors spread more at grazing angles.
        let sum = probe.view + direction;
        let length2 = max(dot(sum, sum), 1e-4);
        let height = max(dot(sum, probe.normal), 0.0);
        let alpha2 = min(probe.alpha * probe.alpha + 0.4 * spread * spread / length2, 1.0);
        let width = 1.0 + (alpha2 - 1.0) * min(height * height / length2, 1.0);
        let lobe = alpha2 / (PI * width * width + 1e-20) * cosine / (cosine + 0.5 * probe.alpha)
            / (4.0 * (max(dot(probe.normal, probe.view), 0.0) + 0.5 * probe.alpha));
        reflected += probe.specular * lobe;
        pdf = max(pdf, lobe);
    }
    return Guess(power * geometry * reflected, spread, pdf * node.area * geometry);
}

/// The mean of a clamped cosine over directions that lie within `spread` of one with this cosine.
fn soft_cosine(cosine: f32, spread: f32) -> f32 {
    let rise = clamp(cosine + spread, 0.0, 2.0 * spread);
    return max(cosine, rise * rise / (4.0 * spread + 1e-20));
}
