//! Whether a model lights itself.
//!
//! Having an emitter is not enough: many models that were made for a studio have a glowing dial or sign. So we light
//! some points of the surface with some points of the emitters, and see how many stay black. Shadows are left out:
//! the question is whether the emitters are strong enough, and many a well-lit scene is mostly hidden surfaces.

use super::patches::{self, Patch, SurfaceSampler};
use crate::Scene;
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

const SURFACE_POINTS: u32 = 256;
const EMITTER_POINTS: u32 = 1024;
/// In cd/m²: a thousandth of what the studio gives.
const BLACK_RADIANCE: f32 = 1e-3;
/// Less than half, since a well-lit scene has unlit sides that nobody sees.
const LEAST_LIT_SHARE: f32 = 1.0 / 3.0;
/// A metal that sends light over less than this share of its hemisphere is black with a few highlights.
const LEAST_METAL_SPREAD: f32 = 0.1;
/// Emission up to this, in cd/m², is as likely to be a label's or a screen's colour as a lamp.
const DISPLAY_WHITE: f32 = 1.0;
/// Beside such an emitter, a surface with less than this share of its radiance looks black.
const FAINT: f32 = 0.05;
/// A model that reflects with less of its surface than this is there to glow.
const LEAST_REFLECTING_SHARE: f32 = 0.25;

impl Scene {
    /// Whether the scene has no lamp or environment, and its own emitters leave most of it black.
    ///
    /// The answer does not depend on any camera. It is no if a scene file chose to have no environment.
    pub fn needs_studio_lighting(&self) -> bool {
        let has_lamp = self.lights.iter().any(|(_, light)| light.intensity * light.color.max_element() > 0.0);
        if has_lamp || self.environment.is_some() || self.render_defaults.chose_environment {
            return false;
        }
        if self.materials.iter().all(|(_, material)| material.emission == Vec3::ZERO && !material.unlit) {
            return true;
        }
        let sampler = SurfaceSampler::new(self);
        let emitters = sampler.sample(EMITTER_POINTS, |material| material.emission.max_element());
        let brightest = emitters.iter().map(|emitter| emitter.emission).fold(0.0, f32::max);
        // A file whose emitters are all dim only needs more exposure.
        let black = BLACK_RADIANCE * brightest.min(1.0);
        let patches = sampler.sample(SURFACE_POINTS, |_| 1.0);
        if lit_share(&patches, &emitters, black) <= LEAST_LIT_SHARE {
            return true;
        }
        // A room is exposed for its walls, however dim they are. An object is seen beside its glowing parts.
        if brightest > DISPLAY_WHITE || patches::is_building(&patches) {
            return false;
        }
        let faint = FAINT * brightest;
        let reflects = |patch: &Patch| patch.emission + patch.unlit_radiance <= faint && patch.albedo() > FAINT;
        let reflecting: Vec<_> = patches.into_iter().filter(reflects).collect();
        reflecting.len() as f32 > LEAST_REFLECTING_SHARE * SURFACE_POINTS as f32
            && lit_share(&reflecting, &emitters, faint) <= LEAST_LIT_SHARE
    }
}

/// The share of the area that is brighter than `black`.
fn lit_share(patches: &[Patch], emitters: &[Patch], black: f32) -> f32 {
    let area: f32 = patches.iter().map(|patch| patch.area).sum();
    let lit = patches.iter().filter(|patch| patch.radiance(emitters) > black);
    if area > 0.0 { lit.map(|patch| patch.area).sum::<f32>() / area } else { 0.0 }
}

impl Patch {
    /// Its radiance if nothing casts a shadow. The brighter side counts, as the outside of a wall is not a fault.
    fn radiance(&self, emitters: &[Patch]) -> f32 {
        let (mut irradiance_by_side, mut net_flow, mut total_flow) = (Vec2::ZERO, Vec3::ZERO, 0.0);
        for emitter in emitters {
            let offset = emitter.position - self.position;
            let direction = offset.normalize_or_zero();
            let leaving = -emitter.normal.dot(direction);
            let leaving = if emitter.double_sided { leaving.abs() } else { leaving.max(0.0) };
            // As from a disc, so that a near emitter gives no more than its radiance.
            let flow = emitter.emission * leaving * emitter.area / (offset.length_squared() + emitter.area / PI);
            irradiance_by_side += flow * (Vec2::new(1.0, -1.0) * self.normal.dot(direction)).max(Vec2::ZERO);
            net_flow += flow * direction;
            total_flow += flow;
        }
        // A metal spreads light widely if it is rough, or if the light comes from many directions.
        let spread = self.roughness.powi(4) + 1.0 - net_flow.length() / total_flow.max(f32::MIN_POSITIVE);
        let albedo = self.diffuse_albedo + if spread > LEAST_METAL_SPREAD { self.metal_albedo } else { 0.0 };
        self.emission + self.unlit_radiance + albedo * irradiance_by_side.max_element() / PI
    }
}
