//! Closed forms in f64, from the glTF specification and from radiometry. Nothing here comes from the shaders.

use restir::{
    Light, LightProfile, Material,
    glam::{DVec2, DVec3, dvec2},
};
use std::f64::consts::{PI, TAU};

/// A dielectric's Fresnel term under `KHR_materials_specular` and `KHR_materials_ior`.
pub fn dielectric_fresnel(material: &Material, cosine: f64) -> DVec3 {
    let ior = f64::from(material.ior);
    let head_on = (((ior - 1.0) / (ior + 1.0)).powi(2) * material.specular_color.as_dvec3()).min(DVec3::ONE);
    f64::from(material.specular) * schlick(head_on, cosine)
}

fn schlick(head_on: DVec3, cosine: f64) -> DVec3 {
    head_on + (1.0 - head_on) * (1.0 - cosine.abs()).powi(5)
}

fn alpha_squared(material: &Material) -> f64 {
    f64::from(material.roughness).powi(2).max(0.001).powi(2)
}

fn ggx(alpha2: f64, cosine: f64) -> f64 {
    alpha2 / (PI * (cosine * cosine * (alpha2 - 1.0) + 1.0).powi(2))
}

/// The diffuse and the specular part of glTF's BRDF (Appendix B), times the cosine.
pub fn reflection(material: &Material, normal: DVec3, view: DVec3, light: DVec3) -> [DVec3; 2] {
    let (nl, nv, half) = (normal.dot(light), normal.dot(view), (view + light).normalize());
    if nl <= 0.0 {
        return [DVec3::ZERO; 2];
    }
    let alpha2 = alpha_squared(material);
    let smith = |a: f64, b: f64| a * (alpha2 + (1.0 - alpha2) * b * b).sqrt();
    let microfacets = ggx(alpha2, normal.dot(half)) * 0.5 / (smith(nv, nl) + smith(nl, nv));
    let (color, metallic) = (material.base_color.truncate().as_dvec3(), f64::from(material.metallic));
    let fresnel = dielectric_fresnel(material, view.dot(half));
    let diffuse = color / PI * (1.0 - fresnel.max_element()) * (1.0 - f64::from(material.transmission));
    [diffuse * (1.0 - metallic) * nl, fresnel.lerp(schlick(color, view.dot(half)), metallic) * microfacets * nl]
}

/// What a surface that faces +Y reflects of an even sky. The specular part is integrated over half vectors, spaced by
/// GGX, so that a mirror needs no more points than a rough surface.
pub fn directional_albedo(material: &Material, view: DVec3) -> DVec3 {
    const POINTS: u32 = 46_368;
    let alpha2 = alpha_squared(material);
    let at = |cosine2: f64, turns: f64| {
        let (sine, (z, x)) = ((1.0 - cosine2).sqrt(), (TAU * turns).sin_cos());
        DVec3::new(x * sine, cosine2.sqrt(), z * sine)
    };
    let term = |point: DVec2| {
        let half = at((1.0 - point.x) / (1.0 + (alpha2 - 1.0) * point.x), point.y);
        let density = ggx(alpha2, half.y) * half.y / (4.0 * view.dot(half).abs());
        let specular = reflection(material, DVec3::Y, view, (-view).reflect(half))[1] / density;
        let light = at(point.x, point.y);
        specular + reflection(material, DVec3::Y, view, light)[0] * PI / light.y
    };
    lattice(POINTS, DVec2::splat(0.5)).map(term).sum::<DVec3>() / f64::from(POINTS)
}

/// Even points in the unit square. `count` should be a Fibonacci number.
pub fn lattice(count: u32, shift: DVec2) -> impl Iterator<Item = DVec2> {
    let count = f64::from(count);
    let step = (count * 0.618_033_988_749_895).round();
    (0..count as u32).map(f64::from).map(move |i| (dvec2(i, i * step % count) + shift) / count)
}

/// The part of a polygon on the side of a plane that `normal` points to.
pub fn clip(corners: &[DVec3], on_plane: DVec3, normal: DVec3) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (a, b) in edges(corners) {
        let [from, to] = [a, b].map(|corner| (corner - on_plane).dot(normal));
        kept.extend((from >= 0.0).then_some(a));
        kept.extend((from * to < 0.0).then(|| a.lerp(b, from / (from - to))));
    }
    kept
}

fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Lambert's formula: the illuminance from a polygon of unit radiance. It is negative if the polygon faces away.
pub fn polygon_illuminance(corners: &[DVec3], point: DVec3, normal: DVec3) -> f64 {
    let edge = |(a, b): (DVec3, DVec3)| {
        let (a, b) = (a - point, b - point);
        let across = b.cross(a);
        across.length().atan2(a.dot(b)) * across.normalize_or_zero().dot(normal)
    };
    0.5 * edges(&clip(corners, point, normal)).map(edge).sum::<f64>()
}

/// The corners of a level rectangle that faces down.
pub fn rectangle([left, right]: [f64; 2], height: f64, [back, front]: [f64; 2]) -> [DVec3; 4] {
    [(left, back), (right, back), (right, front), (left, front)].map(|(x, z)| DVec3::new(x, height, z))
}

/// The factor of a lamp's cone, range and profile, at `offset` from it in its own frame.
pub fn beam(light: &Light, offset: DVec3) -> f64 {
    let direction = offset.normalize();
    let cone = light.cone.map_or(1.0, |cone| {
        let [inner, outer] = [cone.inner_radians, cone.outer_radians].map(|angle| f64::from(angle).cos());
        ((-direction.z - outer) / (inner - outer).max(0.001)).clamp(0.0, 1.0).powi(2)
    });
    let range = light.range.map_or(1.0, |range| (1.0 - (offset.length() / f64::from(range)).powi(4)).max(0.0));
    cone * range * light.profile.as_ref().map_or(1.0, |profile| profile_value(profile, direction))
}

fn profile_value(profile: &LightProfile, direction: DVec3) -> f64 {
    let column = direction.y.atan2(direction.x).rem_euclid(TAU) / TAU * f64::from(profile.columns);
    let row = (-direction.z).acos() / PI * f64::from(profile.rows - 1);
    let value = |right: u32, down: u32| {
        let (column, row) = ((column as u32 + right) % profile.columns, (row as u32 + down).min(profile.rows - 1));
        f64::from(profile.values[(row * profile.columns + column) as usize])
    };
    let along = |down| value(0, down) + (value(1, down) - value(0, down)) * column.fract();
    along(0) + (along(1) - along(0)) * row.fract()
}

pub fn linear_from_srgb(byte: u8) -> f64 {
    match f64::from(byte) / 255.0 {
        encoded if encoded <= 0.04045 => encoded / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    }
}
