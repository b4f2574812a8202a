//! Lights without a mesh, as instance records.

use super::{
    light_tree::{Emitter, keep_positive},
    materials::radiance,
    texels::Texels,
};
use crate::layout;
use glam::{Affine3A, Mat3, Vec2, Vec3};
use restir_scene::{Light, LightShape};
use std::f32::consts::PI;

/// A transform without its scale and shear, if anything is left of it.
pub fn rigid(transform: Affine3A) -> Option<Affine3A> {
    let back = Vec3::from(transform.z_axis).try_normalize()?;
    let right =
        Vec3::from(transform.y_axis).cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
    let rigid =
        Affine3A::from_mat3_translation(Mat3::from_cols(right, back.cross(right), back), transform.translation.into());
    rigid.is_finite().then_some(rigid)
}

pub fn record(light: &Light, texels: &Texels) -> Option<(layout::Instance, Emitter)> {
    let transform = rigid(light.world_from_light)?;
    let (position, back) = (Vec3::from(transform.translation), Vec3::from(transform.z_axis));
    let length = |value: f32| if value > 0.0 { value.min(1e15) } else { 0.0 };
    let mut record = layout::Instance {
        world_from_object: layout::rows(transform),
        emission: radiance(light.color * light.intensity),
        primitive_count: 1,
        light_count: 1,
        cone: Vec2::Y,
        ..Default::default()
    };
    let panel = |half: Vec2, area| Emitter {
        facing: -back,
        power: area,
        area,
        ..Emitter::around(position, half.max_element())
    };
    let mut emitter;
    (record.kind, record.size, emitter) = match light.shape {
        LightShape::Sphere { radius } => {
            let radius = length(radius);
            let ball = Emitter { power: 4.0, area: 4.0 * PI * radius * radius, ..Emitter::around(position, radius) };
            (layout::KIND_SPHERE, Vec2::splat(radius), ball)
        }
        LightShape::Rectangle { size } => {
            let half = 0.5 * size.map(length);
            (layout::KIND_RECTANGLE, half, panel(half, 4.0 * half.x * half.y))
        }
        LightShape::Disc { radius } => {
            let half = Vec2::splat(length(radius));
            (layout::KIND_DISC, half, panel(half, PI * half.x * half.y))
        }
        LightShape::Distant { angular_diameter_radians } => {
            let sine = (0.25 * length(angular_diameter_radians).min(PI)).sin();
            let depth = 2.0 * sine * sine;
            let sun = Emitter {
                power: 1.0,
                area: 2.0 * PI * depth,
                flags: layout::NODE_DISTANT,
                ..Emitter::around(back, sine)
            };
            (layout::KIND_DISTANT, Vec2::splat(depth), sun)
        }
    };
    if record.kind == layout::KIND_SPHERE {
        if let Some(cone) = light.cone {
            let [inner, outer] = [cone.inner_radians, cone.outer_radians].map(|angle| length(angle).min(PI).cos());
            let scale = 1.0 / (inner - outer).max(0.001);
            record.cone = Vec2::new(scale, -outer * scale);
            emitter.power *= (0.5 - (2.0 * inner.max(outer) + outer) / 6.0).max(1e-7);
            emitter.facing = -back * outer.clamp(0.0, 0.9);
        }
        if let Some(profile) = &light.profile {
            let stored = texels.profile(profile)?;
            record.tables = [stored.range.start, profile.columns | profile.rows << 16];
            emitter.power *= stored.mean;
        }
        record.range_falloff = light.range.filter(|&range| range > 0.0).map_or(0.0, |range| range.powi(-2).min(1e30));
    }
    let gives_light = emitter.power > 0.0 && record.emission != Vec3::ZERO;
    emitter.power = keep_positive(emitter.power * record.emission.element_sum() / 3.0, gives_light);
    Some((record, emitter))
}
