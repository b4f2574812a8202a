//! The user's changes to lights. They are kept apart from the scene, so that they outlast its animation, can be undone,
//! and can be written as flags.

use restir::{LightShape, Scene, glam::Vec3};
use std::collections::BTreeMap;

/// Something that gives light, by its slot in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emitter {
    Lamp(usize),
    Material(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Glow {
    /// Linear RGB, up to 1.
    pub color: Vec3,
    pub power: f32,
    pub on: bool,
}

pub type Edits = BTreeMap<Emitter, Glow>;

impl Glow {
    pub fn intensity(&self) -> f32 {
        if self.on { self.power } else { 0.0 }
    }
}

impl Emitter {
    pub fn all(scene: &Scene) -> Vec<Self> {
        let glowing = scene.materials.iter().filter(|(_, material)| material.gives_light());
        let lamps = scene.lights.iter().map(|(id, _)| Self::Lamp(id.index()));
        glowing.map(|(id, _)| Self::Material(id.index())).chain(lamps).collect()
    }

    pub fn glow(self, scene: &Scene) -> Option<Glow> {
        let (color, power) = match self {
            Self::Lamp(slot) => scene.lights.at(slot).map(|(_, lamp)| (lamp.color, lamp.intensity))?,
            Self::Material(slot) => (scene.materials.at(slot)?.1.emission, 1.0),
        };
        let peak = color.max_element();
        Some(Glow { color: if peak > 0.0 { color / peak } else { Vec3::ONE }, power: power * peak, on: true })
    }

    pub fn name(self, scene: &Scene) -> String {
        let (kind, slot, name) = match self {
            Self::Lamp(slot) => ("Lamp", slot, scene.lights.at(slot).map(|(_, lamp)| &lamp.name)),
            Self::Material(slot) => ("Material", slot, scene.materials.at(slot).map(|(_, material)| &material.name)),
        };
        match name.filter(|name| !name.is_empty()) {
            Some(name) => format!("{kind} {slot}: {name}"),
            None => format!("{kind} {slot}"),
        }
    }

    /// The unit of its power.
    pub fn unit(self, scene: &Scene) -> &'static str {
        let Self::Lamp(slot) = self else { return "cd/m²" };
        match scene.lights.at(slot).map(|(_, lamp)| lamp.shape) {
            Some(LightShape::Sphere { .. }) => "cd",
            Some(LightShape::Distant { .. }) => "lux",
            _ => "cd/m²",
        }
    }
}

pub fn apply(edits: &Edits, scene: &mut Scene) {
    for (&emitter, glow) in edits {
        match emitter {
            Emitter::Lamp(slot) => {
                let wanted = (glow.color, glow.intensity());
                let stale = scene.lights.at(slot).filter(|(_, lamp)| (lamp.color, lamp.intensity) != wanted);
                if let Some(lamp) = stale.map(|(id, _)| id).and_then(|id| scene.lights.get_mut(id)) {
                    (lamp.color, lamp.intensity) = wanted;
                }
            }
            Emitter::Material(slot) => {
                let wanted = glow.color * glow.intensity();
                let stale = scene.materials.at(slot).filter(|(_, material)| material.emission != wanted);
                if let Some(material) = stale.map(|(id, _)| id).and_then(|id| scene.materials.get_mut(id)) {
                    material.emission = wanted;
                }
            }
        }
    }
}
