//! Posing a scene.
//!
//! A scene's tables are flat and in world space. The hierarchy that an animated file came with is kept aside as a
//! [`Rig`], and [`Binding`]s say which items follow which of its values. A [`Playback`] works out once, when animations
//! are chosen, which nodes and bindings can change, so that a frame costs nothing for the rest.

mod binding;
mod deform;
pub(crate) mod light_motion;
mod playback;
mod rig;
mod track;

pub use light_motion::LightMotion;
pub(crate) use playback::Playback;
#[cfg(feature = "gltf")]
pub(crate) use {
    binding::{Binding, Follower},
    deform::{Deformer, Influences, MorphTarget, Rigging, Skin},
    rig::{Channel, Clip, Node, Property, Rig, Target},
    track::{Interpolation, Track, unit_rotation},
};

use crate::{Id, Mesh, Scene};

/// An animation was asked for that the scene does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no animation {wanted:?}: the scene has {}", numbered(available))]
#[non_exhaustive]
pub struct UnknownAnimation {
    /// The name or index that was asked for.
    pub wanted: String,
    /// The names that there are.
    pub available: Vec<String>,
}

/// Lists things that can be chosen by name or index.
pub(crate) fn numbered(names: &[impl AsRef<str>]) -> String {
    let entries: Vec<_> =
        names.iter().enumerate().map(|(index, name)| format!("{index} {:?}", name.as_ref())).collect();
    if entries.is_empty() { "none".to_owned() } else { entries.join(", ") }
}

/// The indices of the entries named `wanted`, or else the index that it spells.
pub(crate) fn find_by_name_or_index(names: &[&str], wanted: &str) -> Vec<usize> {
    let named: Vec<_> = (0..names.len()).filter(|&index| names[index] == wanted).collect();
    if named.is_empty() { wanted.parse().into_iter().filter(|&index| index < names.len()).collect() } else { named }
}

impl Scene {
    /// Poses the scene. Before its start an animation holds its first pose, and past its end its last.
    ///
    /// Only items whose value changes are edited, and removed items are skipped. An edit of yours to an animated value
    /// is overwritten.
    pub fn set_time(&mut self, seconds: f64) {
        self.time = seconds;
        for playback in self.playbacks.clone() {
            playback.pose(seconds, self);
        }
        for motion in &self.light_motions {
            motion.apply(seconds, &mut self.lights);
        }
    }

    /// The time at which the scene is posed, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// When the last playing animation ends, or the slowest looping light comes round, in seconds.
    /// Zero if nothing moves.
    pub fn duration(&self) -> f64 {
        let periods = self.light_motions.iter().map(LightMotion::period);
        self.playbacks.iter().map(Playback::duration).chain(periods).fold(0.0, f64::max)
    }

    /// The name of each animation, playing or not, in the file's order. A name may be empty.
    pub fn animation_names(&self) -> Vec<&str> {
        self.playbacks.iter().flat_map(Playback::names).collect()
    }

    /// Plays these animations, given by name or by index in [`Scene::animation_names`], and stops the others.
    ///
    /// Where two drive the same value, the one listed first wins. Until this is called, every animation plays whose
    /// targets do not clash with an earlier one's.
    pub fn select_animations(&mut self, wanted: &[&str]) -> Result<(), UnknownAnimation> {
        let names = self.animation_names();
        let mut chosen = Vec::new();
        for &wanted in wanted {
            let found = find_by_name_or_index(&names, wanted);
            if found.is_empty() {
                let available = names.into_iter().map(str::to_owned).collect();
                return Err(UnknownAnimation { wanted: wanted.to_owned(), available });
            }
            chosen.extend(found);
        }
        let mut first = 0;
        for playback in std::mem::take(&mut self.playbacks) {
            let own = first..first + playback.names().count();
            let clips: Vec<_> = chosen.iter().filter(|index| own.contains(index)).map(|index| index - first).collect();
            let playback = playback.switched_to(&clips, self);
            self.playbacks.push(playback);
            first = own.end;
        }
        Ok(())
    }

    /// Gives a mesh other vertices, and keeps it deforming. `rebuild` returns the new mesh, and the old vertex that
    /// each of its vertices came from.
    #[cfg_attr(not(feature = "scene-files"), allow(dead_code))]
    pub(crate) fn rebuild_mesh(&mut self, id: Id<Mesh>, rebuild: impl Fn(&Mesh) -> (Mesh, Vec<u32>)) {
        let mut playbacks = std::mem::take(&mut self.playbacks);
        let deforms = playbacks.iter_mut().any(|playback| playback.rebuild_mesh(id, &rebuild, self));
        self.playbacks = playbacks;
        if !deforms && let Some(mesh) = self.meshes.get_mut(id) {
            *mesh = rebuild(mesh).0;
        }
    }

    /// Multiplies the intensity of every lamp, animated ones included.
    pub fn scale_lights(&mut self, factor: f32) {
        for id in self.lights.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            binding::update(&mut self.lights, id, |light| light.intensity *= factor);
        }
        self.playbacks.iter_mut().for_each(|playback| playback.scale(factor, 1.0));
    }

    /// Multiplies the emission of every material, animated ones included.
    pub fn scale_emission(&mut self, factor: f32) {
        for id in self.materials.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            binding::update(&mut self.materials, id, |material| material.emission *= factor);
        }
        self.playbacks.iter_mut().for_each(|playback| playback.scale(1.0, factor));
    }
}
