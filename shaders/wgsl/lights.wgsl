// Every kind of light, seen through one interface.
//
// A sample is a primitive and a point of the unit square, and all densities are over that square. Its meaning therefore
// depends neither on the receiver nor on the frame, and reuse needs no Jacobians.

import package::environment::{environment_direction, environment_radiance};
import package::materials::{MATERIAL_DOUBLE_SIDED, emitted_radiance, has_flag, material_at};
import package::math::{FAR, PI, TAU, max3, on_circle, turns_of};
import package::scene::{
    ENVIRONMENT, KIND_DISC, KIND_DISTANT, KIND_ENVIRONMENT, KIND_MESH, KIND_SPHERE, LAMPS, facet_at, instance_at,
    instances, mesh_point,
};
import package::textures::texel_bits;

struct LightSample {
    instance: u32,
    primitive: u32,
    /// Sixteen bits for each coordinate.
    uv: u32,
}

const POINT_TWO_SIDED = 1u;
/// It shines equally in all directions, rather than by the cosine.
const POINT_BARE = 2u;
/// `position` is the direction toward it.
const POINT_DISTANT = 4u;
/// A cone, a profile or a range scales it.
const POINT_SHAPED = 8u;

/// A sample, placed in the world.
struct LightPoint {
    position: vec3f,
    flags: u32,
    normal: vec3f,
    /// How far short of the light a shadow ray must stop.
    margin: f32,
    /// Radiance times the area (or solid angle) that the unit square maps to.
    intensity: vec3f,
    /// That area, or zero if BRDF rays cannot find this light.
    hittable_area: f32,
}

fn pack_uv(uv: vec2f) -> u32 {
    let cell = vec2u(clamp(uv * 65536.0, vec2f(), vec2f(65535.0)));
    return cell.x | (cell.y << 16u);
}

fn unpack_uv(bits: u32) -> vec2f {
    return (vec2f(vec2u(bits & 0xffffu, bits >> 16u)) + 0.5) / 65536.0;
}

fn barycentrics_from_uv(uv: vec2f) -> vec2f {
    return sqrt(uv.x) * vec2f(1.0 - uv.y, uv.y);
}

fn uv_from_barycentrics(barycentrics: vec2f) -> vec2f {
    let sum = max(barycentrics.x + barycentrics.y, 1e-20);
    return vec2f(sum * sum, barycentrics.y / sum);
}

fn triangle_point(instance: u32, primitive: u32, uv: vec2f, past: bool) -> LightPoint {
    var point = mesh_point(instance, primitive, barycentrics_from_uv(uv));
    point.material = material_at(point.material, past);
    let facet = facet_at(point);
    let flags = select(0u, POINT_TWO_SIDED, has_flag(point.material, MATERIAL_DOUBLE_SIDED));
    return LightPoint(facet.position, flags, facet.normal, facet.margin, emitted_radiance(point) * facet.area, facet.area);
}

fn environment_point(instance: u32, cell: u32, uv: vec2f) -> LightPoint {
    let cells = instances[instance].size;
    let map_uv = (vec2f(vec2u(cell % u32(cells.x), cell / u32(cells.x))) + uv) / cells;
    let solid_angle = TAU * PI * sin(PI * map_uv.y) / (cells.x * cells.y);
    let intensity = environment_radiance(instance, map_uv) * solid_angle;
    return LightPoint(environment_direction(instance, map_uv), POINT_DISTANT, vec3f(), 0.0, intensity, solid_angle);
}

/// A direction within `depth` of +z, measured along z.
fn on_cap(uv: vec2f, depth: f32) -> vec3f {
    let drop = uv.x * depth;
    return vec3f(on_circle(uv.y) * sqrt(max(drop * (2.0 - drop), 0.0)), 1.0 - drop);
}

fn lamp_point(instance: u32, uv: vec2f) -> LightPoint {
    let lamp = instances[instance];
    var local = vec3f((uv * 2.0 - 1.0) * lamp.size, 0.0);
    var normal = vec3f(0.0, 0.0, -1.0);
    var area = 4.0 * lamp.size.x * lamp.size.y;
    var scale = area;
    var flags = 0u;
    if lamp.kind == KIND_DISTANT {
        let direction = vec4f(on_cap(uv, lamp.size.x), 0.0) * lamp.world_from_object;
        // A disc of even radiance gives a surface that faces it the mean of its cosines.
        let intensity = lamp.emission / (1.0 - 0.5 * lamp.size.x);
        return LightPoint(direction, POINT_DISTANT, vec3f(), 0.0, intensity, TAU * lamp.size.x);
    } else if lamp.kind == KIND_SPHERE {
        normal = on_cap(uv, 2.0);
        local = normal * lamp.size.x;
        area *= PI;
        scale = select(4.0, 1.0, area == 0.0);
        let shaped = lamp.cone.x != 0.0 || lamp.tables.y != 0u || lamp.range_falloff != 0.0;
        flags = select(0u, POINT_BARE, area == 0.0) | select(0u, POINT_SHAPED, shaped);
    } else if lamp.kind == KIND_DISC {
        local = vec3f(on_circle(uv.y) * sqrt(uv.x) * lamp.size.x, 0.0);
        area *= 0.25 * PI;
        scale = area;
    }
    let position = vec4f(local, 1.0) * lamp.world_from_object;
    let margin = 1e-6 * (max3(abs(position)) + lamp.size.x + lamp.size.y);
    return LightPoint(position, flags, vec4f(normal, 0.0) * lamp.world_from_object, margin, lamp.emission * scale, area);
}

/// Places a sample in this frame's world or the last one's. A light that is not there has no intensity.
fn light_point(sample: LightSample, past: bool) -> LightPoint {
    let instance = instance_at(sample.instance, past);
    let kind = instances[instance].kind;
    let uv = unpack_uv(sample.uv);
    var point = LightPoint();
    if sample.primitive >= instances[instance].primitive_count {
        return point;
    } else if kind == KIND_MESH {
        point = triangle_point(instance, sample.primitive, uv, past);
    } else if ENVIRONMENT && kind == KIND_ENVIRONMENT {
        point = environment_point(instance, sample.primitive, uv);
    } else if LAMPS {
        point = lamp_point(instance, uv);
    }
    point.hittable_area *= f32(instances[instance].hittable);
    return point;
}

fn profile_factor(table: vec2u, direction: vec3f) -> f32 {
    let columns = table.y & 0xffffu;
    let rows = table.y >> 16u;
    let at = vec2f(turns_of(direction.xy) * f32(columns), atan2(length(direction.xy), -direction.z) / PI * f32(rows - 1u));
    var sum = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let place = vec2u(at) + vec2u(corner & 1u, corner >> 1u);
        let weights = 1.0 - abs(at - vec2f(place));
        sum += weights.x * weights.y * bitcast<f32>(texel_bits(table.x + min(place.y, rows - 1u) * columns + place.x % columns));
    }
    return sum;
}

/// The factor that a lamp's cone, profile and range put on the light that it sends by `offset`.
fn lamp_shaping(instance: u32, offset: vec3f) -> f32 {
    let direction = normalize((instances[instance].world_from_object * offset).xyz);
    let beam = saturate(-direction.z * instances[instance].cone.x + instances[instance].cone.y);
    let reach = dot(offset, offset) * instances[instance].range_falloff;
    var factor = beam * beam * saturate(1.0 - reach * reach);
    if instances[instance].tables.y != 0u { factor *= profile_factor(instances[instance].tables, direction); }
    return factor;
}

/// What a light point sends to a receiver, if nothing is in the way.
struct Incidence {
    direction: vec3f,
    /// The length of the shadow ray.
    clearance: f32,
    /// Illuminance on a surface that faces the light.
    light: vec3f,
    /// Turns a density over solid angle into one over the unit square. Zero if BRDF rays cannot find the light.
    hittable_solid_angle: f32,
}

/// `instance` is the record that the point was made from.
fn incidence(point: LightPoint, instance: u32, receiver: vec3f) -> Incidence {
    if (LAMPS || ENVIRONMENT) && (point.flags & POINT_DISTANT) != 0u {
        return Incidence(point.position, FAR, point.intensity, point.hittable_area);
    }
    let offset = point.position - receiver;
    let distance2 = max(dot(offset, offset), 1e-24);
    let reciprocal = inverseSqrt(distance2);
    let direction = offset * reciprocal;
    let facing = -dot(point.normal, direction);
    var cosine = max(facing, select(0.0, -facing, (point.flags & POINT_TWO_SIDED) != 0u));
    if LAMPS && (point.flags & POINT_BARE) != 0u { cosine = 1.0; }
    let geometry = cosine * reciprocal * reciprocal;
    var light = point.intensity * geometry;
    if LAMPS && (point.flags & POINT_SHAPED) != 0u { light *= lamp_shaping(instance, -offset); }
    let distance = distance2 * reciprocal;
    let clearance = distance - (point.margin + 5e-7 * distance) / max(cosine, 1e-3);
    return Incidence(direction, clearance, light, point.hittable_area * geometry);
}
