// Every kind of light, seen through one interface.
//
// A sample is a primitive and a point of the unit square, and all densities are over that square. Areas and solid
// angles are part of the integrand, so reuse between receivers and frames needs no Jacobians.

import package::environment::{environment_direction, environment_radiance};
import package::materials::{MATERIAL_DOUBLE_SIDED, emitted_radiance, has_flag, material_at};
import package::math::{FAR, PI, TAU, basis_around, max3, on_circle, turns_of};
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
/// It is a sphere of radius `margin`, perhaps zero. Each receiver maps the sample onto the cap that it sees: `normal`
/// holds the way round the cap, and how far out.
const POINT_BALL = 2u;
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

/// A direction whose z is `drop` short of 1.
fn on_cap(around: vec2f, drop: f32) -> vec3f {
    return vec3f(around * sqrt(max(drop * (2.0 - drop), 0.0)), 1.0 - drop);
}

/// One less the cosine of an angle, from the square of its sine.
fn cap_depth(sine2: f32) -> f32 {
    return sine2 / (1.0 + sqrt(max(1.0 - sine2, 0.0)));
}

fn lamp_point(instance: u32, uv: vec2f) -> LightPoint {
    let lamp = instances[instance];
    var local = vec3f((uv * 2.0 - 1.0) * lamp.size, 0.0);
    var area = 4.0 * lamp.size.x * lamp.size.y;
    if lamp.kind == KIND_DISTANT {
        let direction = vec4f(on_cap(on_circle(uv.y), uv.x * lamp.size.x), 0.0) * lamp.world_from_object;
        // A disc of even radiance gives a surface that faces it the mean of its cosines.
        let intensity = lamp.emission / (1.0 - 0.5 * lamp.size.x);
        return LightPoint(direction, POINT_DISTANT, vec3f(), 0.0, intensity, TAU * lamp.size.x);
    } else if lamp.kind == KIND_SPHERE {
        let shaped = lamp.cone.x != 0.0 || lamp.tables.y != 0u || lamp.range_falloff != 0.0;
        let centre = vec4f(0.0, 0.0, 0.0, 1.0) * lamp.world_from_object;
        return LightPoint(centre, POINT_BALL | select(0u, POINT_SHAPED, shaped), vec3f(on_circle(uv.y), uv.x), lamp.size.x, lamp.emission, area);
    } else if lamp.kind == KIND_DISC {
        local = vec3f(on_circle(uv.y) * sqrt(uv.x) * lamp.size.x, 0.0);
        area *= 0.25 * PI;
    }
    let position = vec4f(local, 1.0) * lamp.world_from_object;
    let margin = 1e-6 * (max3(abs(position)) + lamp.size.x + lamp.size.y);
    return LightPoint(position, 0u, vec4f(0.0, 0.0, -1.0, 0.0) * lamp.world_from_object, margin, lamp.emission * area, area);
}

/// Places a sample in this frame's world or the last one's. A light that is not there has no intensity.
fn light_point(sample: LightSample, past: bool) -> LightPoint {
    return exact_light_point(sample, unpack_uv(sample.uv), past);
}

/// The same, at coordinates that have not been rounded.
fn exact_light_point(sample: LightSample, uv: vec2f, past: bool) -> LightPoint {
    let instance = instance_at(sample.instance, past);
    let kind = instances[instance].kind;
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

fn ball_incidence(point: LightPoint, instance: u32, axis: vec3f, distance: f32) -> Incidence {
    let sine2 = point.margin * point.margin / (distance * distance);
    let depth = cap_depth(sine2);
    let local = on_cap(point.normal.xy, point.normal.z * depth);
    let direction = basis_around(axis) * local;
    let reach = distance * (local.z - sqrt(max(sine2 - dot(local.xy, local.xy), 0.0)));
    // Its radiance times its solid angle, in a form that holds for a point too. It sends nothing inward.
    var light = point.intensity * select(0.0, 2.0 / ((2.0 - depth) * distance * distance), sine2 < 1.0);
    if (point.flags & POINT_SHAPED) != 0u { light *= lamp_shaping(instance, -direction * max(reach, 1e-12)); }
    let clearance = reach - 1e-6 * (distance + max3(abs(point.position)));
    return Incidence(direction, clearance, light, select(0.0, TAU * depth, point.hittable_area > 0.0));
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
    let distance = distance2 * reciprocal;
    if LAMPS && (point.flags & POINT_BALL) != 0u { return ball_incidence(point, instance, direction, distance); }
    let facing = -dot(point.normal, direction);
    let cosine = max(facing, select(0.0, -facing, (point.flags & POINT_TWO_SIDED) != 0u));
    let geometry = cosine * reciprocal * reciprocal;
    let clearance = distance - (point.margin + 5e-7 * distance) / max(cosine, 1e-3);
    return Incidence(direction, clearance, point.intensity * geometry, point.hittable_area * geometry);
}
