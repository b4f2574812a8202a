//! `[[light]]`.

use super::{
    files::Files,
    placement::{Dice, Palette, Placement},
    problem::Result,
    value::{Fields, Value},
};
use crate::{
    Cone, Light, LightMotion, LightShape, Scene,
    animation::light_motion::{ColorCycle, Flicker, MovingLight, Orbit},
};
use glam::{Affine3A, Quat, Vec3};
use std::f32::consts::FRAC_PI_2;

pub(super) struct LightItem {
    pub placement: Placement,
    light: Light,
    palette: Palette<Vec3>,
    orbit: Option<Orbit>,
    flicker: Option<Flicker>,
    cycle: Option<ColorCycle>,
    /// The turns of the colour cycle that lie between the first copy and the last.
    cycle_spread: f32,
}

/// A light at rest shines down.
fn facing_down() -> Quat {
    Quat::from_rotation_x(-FRAC_PI_2)
}

impl LightItem {
    pub fn read(fields: &mut Fields, files: &mut Files) -> Result<Self> {
        let light = read_light(fields, files)?;
        let placement = Placement::read_repeated(fields, facing_down())?;
        let palette = Palette::read(fields)?;
        let orbit = fields.get("orbit", |value| value.table(|fields| read_orbit(fields, placement.at)))?;
        let flicker = fields.get("flicker", |value| value.table(read_flicker))?;
        fields.one_of(&["palette", "cycle"])?;
        let cycle = fields.get("cycle", |value| value.table(|fields| read_cycle(fields, light.color)))?;
        let (cycle, cycle_spread) = cycle.unzip();
        Ok(Self { placement, light, palette, orbit, flicker, cycle, cycle_spread: cycle_spread.unwrap_or(0.0) })
    }

    pub fn place(&self, scene: &mut Scene, world_from_parent: Affine3A, dice: Dice) {
        let phase_step = self.cycle_spread / self.placement.count() as f32;
        let mut lights = Vec::new();
        for spot in self.placement.spots(dice) {
            let motion_from_light = spot.parent_from_item * Affine3A::from_quat(facing_down());
            let color = self.light.color * self.palette.pick(&spot);
            let light = Light { world_from_light: world_from_parent * motion_from_light, color, ..self.light.clone() };
            let (id, cycle_phase) = (scene.lights.add(light), phase_step * spot.index as f32);
            lights.push(MovingLight { id, motion_from_light, color, cycle_phase, flicker_seed: spot.dice.0 });
        }
        if self.orbit.is_some() || self.flicker.is_some() || self.cycle.is_some() {
            let (orbit, flicker, cycle) = (self.orbit, self.flicker, self.cycle.clone());
            let motion =
                LightMotion { lights: lights.into(), orbit, flicker, cycle, world_from_motion: world_from_parent };
            motion.apply(0.0, &mut scene.lights);
            scene.light_motions.push(motion);
        }
    }
}

fn read_light(fields: &mut Fields, files: &mut Files) -> Result<Light> {
    let kind = fields.get("type", |value| value.one_of(&["point", "spot", "rectangle", "disc", "sun"]))?;
    let mut light = Light { name: fields.name()?, ..Light::point(Vec3::ZERO, Vec3::ONE, 1.0) };
    light.shape = match kind {
        Some("rectangle") => LightShape::Rectangle { size: fields.need("size", Value::size2)? },
        Some("disc") => LightShape::Disc { radius: fields.need("radius", Value::positive)? },
        Some("sun") => {
            let degrees = fields.get("angle", |value| value.within(0.0..=180.0))?.unwrap_or(0.53);
            LightShape::Distant { angular_diameter_radians: degrees.to_radians() }
        }
        _ => {
            light.range = fields.get("range", Value::positive)?;
            light.profile = fields.get("ies", |value| files.profile(value))?;
            LightShape::Sphere { radius: fields.get("radius", Value::non_negative)?.unwrap_or(0.0) }
        }
    };
    if kind == Some("spot") {
        let outer = fields.get("angle", |value| value.within(0.1..=180.0))?.unwrap_or(45.0);
        let inner = fields.get("inner_angle", |value| value.within(0.0..=outer))?.unwrap_or(0.75 * outer);
        light.cone = Some(Cone { inner_radians: inner.to_radians() / 2.0, outer_radians: outer.to_radians() / 2.0 });
    }
    fields.set("color", &mut light.color, Value::color)?;
    light.intensity = match light.profile {
        Some(_) => fields.get("intensity", Value::non_negative)?.unwrap_or(1.0),
        None => fields.need("intensity", Value::non_negative)?,
    };
    Ok(light)
}

fn read_orbit(fields: &mut Fields, at: Vec3) -> Result<Orbit> {
    Ok(Orbit {
        period_seconds: fields.need("period", Value::positive)?.into(),
        center: fields.get("center", Value::vector)?.unwrap_or(at),
        axis: fields.get("axis", Value::direction)?.unwrap_or(Vec3::Y),
    })
}

fn read_flicker(fields: &mut Fields) -> Result<Flicker> {
    Ok(Flicker {
        amount: fields.get("amount", Value::fraction)?.unwrap_or(0.4),
        changes_per_second: fields.get("rate", |value| value.within(0.5..=1000.0))?.unwrap_or(8.0).into(),
    })
}

fn read_cycle(fields: &mut Fields, tint: Vec3) -> Result<(ColorCycle, f32)> {
    let colors = fields.need("colors", Value::colors)?.iter().map(|color| color * tint).collect();
    let cycle = ColorCycle { colors, period_seconds: fields.need("period", Value::positive)?.into() };
    Ok((cycle, fields.get("spread", Value::number)?.unwrap_or(1.0)))
}
