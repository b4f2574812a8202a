//! Lamps that orbit, flicker and change colour.
//!
//! A motion never writes a light's intensity: flicker dims its colour instead. Whoever scales a light, or switches it
//! off, therefore keeps that edit at every later time, and the motion needs no memory of what it last wrote.
#![cfg_attr(not(feature = "scene-files"), allow(dead_code))]

use crate::{Id, Light, Table, noise};
use glam::{Affine3A, Vec3};
use std::{f32::consts::TAU, sync::Arc};

/// An endless, looping animation of some lights.
#[derive(Clone, Debug)]
pub struct LightMotion {
    pub(crate) lights: Arc<[MovingLight]>,
    pub(crate) orbit: Option<Orbit>,
    pub(crate) flicker: Option<Flicker>,
    pub(crate) cycle: Option<ColorCycle>,
    /// Takes the space of the orbit, and of the lights at rest, to the world.
    pub(crate) world_from_motion: Affine3A,
}

/// A light, as it was before it moved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingLight {
    pub id: Id<Light>,
    pub motion_from_light: Affine3A,
    pub color: Vec3,
    /// How far ahead it is in the colour cycle, in turns.
    pub cycle_phase: f32,
    /// Gives it a flicker of its own.
    pub flicker_seed: u32,
}

/// A steady turn, counter-clockwise seen from the tip of the axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orbit {
    pub center: Vec3,
    /// Of unit length.
    pub axis: Vec3,
    pub period_seconds: f64,
}

/// Smooth random dimming.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flicker {
    /// The largest share of the light that is lost.
    pub amount: f32,
    pub changes_per_second: f64,
}

/// A fade through some colours and back to the first.
#[derive(Clone, Debug)]
pub(crate) struct ColorCycle {
    /// At least one.
    pub colors: Arc<[Vec3]>,
    pub period_seconds: f64,
}

impl LightMotion {
    /// Sets the lights as they are at a time.
    ///
    /// An orbit changes only places, and a colour cycle only colours. Flicker keeps a hue that the user chose. None
    /// changes an intensity, and lights that were removed are skipped.
    pub fn apply(&self, seconds: f64, lights: &mut Table<Light>) {
        let world_from_rest = self.orbit.map(|orbit| self.world_from_motion * orbit.turn(seconds));
        for moving in self.lights.iter() {
            let Some(light) = lights.get(moving.id) else { continue };
            let place = world_from_rest.map_or(light.world_from_light, |turned| turned * moving.motion_from_light);
            let color = self.color(moving, light.color, seconds);
            // Asking to edit a light marks it as changed, which costs the renderer an upload.
            if (place, color) != (light.world_from_light, light.color)
                && let Some(light) = lights.get_mut(moving.id)
            {
                (light.world_from_light, light.color) = (place, color);
            }
        }
    }

    /// The seconds that its slowest part takes to come round.
    pub fn period(&self) -> f64 {
        let orbit = self.orbit.map(|orbit| orbit.period_seconds);
        let cycle = self.cycle.as_ref().map(|cycle| cycle.period_seconds);
        let flicker = self.flicker.map(|_| Flicker::PERIOD_SECONDS);
        [orbit, cycle, flicker].into_iter().flatten().fold(0.0, f64::max)
    }

    /// The same motion for copies of its lights that were moved by `placement`.
    pub(crate) fn copied(&self, placement: Affine3A, copy_of: impl Fn(Id<Light>) -> Option<Id<Light>>) -> Self {
        let lights = self.lights.iter().filter_map(|light| Some(MovingLight { id: copy_of(light.id)?, ..*light }));
        Self { lights: lights.collect(), world_from_motion: placement * self.world_from_motion, ..self.clone() }
    }

    fn color(&self, light: &MovingLight, current: Vec3, seconds: f64) -> Vec3 {
        let cycled = self.cycle.as_ref().map(|cycle| cycle.color(seconds, light.cycle_phase));
        match self.flicker {
            Some(flicker) => {
                cycled.unwrap_or_else(|| undimmed(current, light.color)) * flicker.factor(seconds, light.flicker_seed)
            }
            None => cycled.unwrap_or(current),
        }
    }
}

/// The hue of `current` at the strength of `original`.
///
/// It is exactly `original` unless the hue was edited, so that rounding cannot carry over from one time to the next.
fn undimmed(current: Vec3, original: Vec3) -> Vec3 {
    let strength = original.max_element();
    let restored = current * (strength / current.max_element().max(f32::MIN_POSITIVE.sqrt()));
    if restored.abs_diff_eq(original, 1e-4 * strength) { original } else { restored }
}

/// How far through its period a time is, from 0 to 1.
fn turns(seconds: f64, period_seconds: f64) -> f32 {
    (seconds / period_seconds).rem_euclid(1.0) as f32
}

impl Orbit {
    fn turn(self, seconds: f64) -> Affine3A {
        let rotation = Affine3A::from_axis_angle(self.axis, TAU * turns(seconds, self.period_seconds));
        Affine3A::from_translation(self.center) * rotation * Affine3A::from_translation(-self.center)
    }
}

impl Flicker {
    const PERIOD_SECONDS: f64 = 4.0;
    /// A light that went quite black would forget its hue.
    const DIMMEST: f32 = 1e-4;

    fn factor(self, seconds: f64, seed: u32) -> f32 {
        let knots = (self.changes_per_second * Self::PERIOD_SECONDS).round().max(2.0) as u32;
        // Each light's knots fall at times of their own, or all would pause together.
        let position = (turns(seconds, Self::PERIOD_SECONDS) + noise::unit(seed, u32::MAX)) * knots as f32;
        let [from, to] = [0, 1].map(|step| noise::unit(seed, (position as u32 + step) % knots));
        let blend = position.fract();
        let dimming = from + (to - from) * blend * blend * (3.0 - 2.0 * blend);
        (1.0 - self.amount * dimming).max(Self::DIMMEST)
    }
}

impl ColorCycle {
    fn color(&self, seconds: f64, phase: f32) -> Vec3 {
        let position = (turns(seconds, self.period_seconds) + phase).rem_euclid(1.0) * self.colors.len() as f32;
        let [from, to] = [0, 1].map(|step| self.colors[(position as usize + step) % self.colors.len()]);
        from.lerp(to, position.fract())
    }
}
