use super::{
    binding::Binding,
    rig::{Property, Rig, Target},
    track::Track,
};
use crate::{Id, Mesh, Scene, append::Copies};
use glam::Affine3A;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// One file's animations, tied to the items of a scene.
#[derive(Clone, Debug)]
pub(crate) struct Playback {
    rig: Arc<Rig>,
    /// Those that any of the rig's clips could change.
    bindings: Arc<Vec<Binding>>,
    selection: Arc<Selection>,
    /// The bindings that the selection changes.
    active: Arc<[usize]>,
}

/// What some clips drive.
#[derive(Debug)]
pub(super) struct Selection {
    tracks: HashMap<Target, Track>,
    /// The nodes that are animated or hang from one that is, parents first.
    moving: Vec<(usize, [Option<Track>; 3])>,
    /// Each node's place in `moving`.
    slots: Vec<Option<usize>>,
}

impl Selection {
    fn new(rig: &Rig, clips: impl IntoIterator<Item = usize>) -> Self {
        let mut tracks = HashMap::new();
        for channel in clips.into_iter().flat_map(|clip| &rig.clips[clip].channels) {
            tracks.entry(channel.target).or_insert_with(|| channel.track.clone());
        }
        let (mut moving, mut slots) = (Vec::new(), vec![None; rig.nodes.len()]);
        for &node in &rig.order {
            let own = [Property::Translation, Property::Rotation, Property::Scale]
                .map(|property| tracks.get(&Target(property, node)).cloned());
            if own.iter().any(Option::is_some) || rig.nodes[node].parent.is_some_and(|parent| slots[parent].is_some()) {
                slots[node] = Some(moving.len());
                moving.push((node, own));
            }
        }
        Self { tracks, moving, slots }
    }

    pub fn moves(&self, node: usize) -> bool {
        self.slots[node].is_some()
    }

    pub fn drives(&self, target: Target) -> bool {
        self.tracks.contains_key(&target)
    }
}

/// A rig at one moment.
pub(super) struct Pose<'a> {
    rig: &'a Rig,
    selection: &'a Selection,
    seconds: f64,
    root_from_moving: Vec<Affine3A>,
}

impl<'a> Pose<'a> {
    fn new(rig: &'a Rig, selection: &'a Selection, seconds: f64) -> Self {
        let mut pose = Self { rig, selection, seconds, root_from_moving: Vec::with_capacity(selection.moving.len()) };
        for (node, tracks) in &selection.moving {
            let node = &rig.nodes[*node];
            let root_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| pose.root_from_node(parent));
            let parent_from_node = node.parent_from_node(tracks.each_ref().map(Option::as_ref), seconds);
            pose.root_from_moving.push(root_from_parent * parent_from_node);
        }
        pose
    }

    pub fn root_from_node(&self, node: usize) -> Affine3A {
        self.selection.slots[node].map_or(self.rig.root_from_node_at_rest[node], |slot| self.root_from_moving[slot])
    }

    /// Overwrites the resting `value` of a target, if it is driven.
    pub fn read(&self, target: Target, value: &mut [f32]) {
        if let Some(track) = self.selection.tracks.get(&target) {
            value.iter_mut().zip(track.sample(self.seconds)).for_each(|(component, sample)| *component = sample);
        }
    }
}

impl Playback {
    /// Shapes the deformed meshes of a newly read scene, and starts the default animations, if there are any.
    pub fn start(rig: Rig, mut bindings: Vec<Binding>, scene: &mut Scene) {
        let (none, all) = (Selection::new(&rig, []), Selection::new(&rig, 0..rig.clips.len()));
        let rest = Pose::new(&rig, &none, 0.0);
        for binding in bindings.iter().filter(|binding| matches!(binding, Binding::Deformed { .. })) {
            binding.apply(&rest, scene);
        }
        if !rig.clips.is_empty() {
            bindings.retain(|binding| binding.depends_on(&all));
            bindings.shrink_to_fit();
            let selection = Selection::new(&rig, clips_without_clashes(&rig));
            let playback = Self::new(rig.into(), bindings.into(), selection.into());
            playback.pose(0.0, scene);
            scene.playbacks.push(playback);
        }
    }

    fn new(rig: Arc<Rig>, bindings: Arc<Vec<Binding>>, selection: Arc<Selection>) -> Self {
        let active = (0..bindings.len()).filter(|&index| bindings[index].depends_on(&selection)).collect();
        Self { rig, bindings, selection, active }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rig.clips.iter().map(|clip| clip.name.as_str())
    }

    pub fn duration(&self) -> f64 {
        if self.active.is_empty() { 0.0 } else { self.selection.tracks.values().map(Track::end).fold(0.0, f64::max) }
    }

    pub fn pose(&self, seconds: f64, scene: &mut Scene) {
        self.apply(&self.active, seconds, scene);
    }

    fn apply(&self, bindings: &[usize], seconds: f64, scene: &mut Scene) {
        let pose = Pose::new(&self.rig, &self.selection, seconds);
        bindings.iter().for_each(|&index| self.bindings[index].apply(&pose, scene));
    }

    /// Plays other clips. What only the old ones drove goes back to rest.
    pub fn switched_to(self, clips: &[usize], scene: &mut Scene) -> Self {
        let selection = Selection::new(&self.rig, clips.iter().copied());
        let switched = Self::new(self.rig, self.bindings, selection.into());
        switched.apply(&[self.active, switched.active.clone()].concat(), scene.time, scene);
        switched
    }

    /// The same animations, tied to the copies that [`Scene::append`] made.
    pub fn copied(&self, copies: &Copies) -> Self {
        let bindings = self.bindings.iter().flat_map(|binding| binding.copied(copies)).collect();
        Self::new(self.rig.clone(), Arc::new(bindings), self.selection.clone())
    }

    /// The same animations, tied both to their own items and to copies of some of them in the same scene.
    pub fn extended(&self, copies: &Copies) -> Self {
        let more = self.bindings.iter().flat_map(|binding| binding.copied(copies));
        let bindings = self.bindings.iter().cloned().chain(more).collect();
        Self::new(self.rig.clone(), Arc::new(bindings), self.selection.clone())
    }

    /// Does [`Scene::rebuild_mesh`] if it is this that deforms the mesh, and says whether it is.
    pub(super) fn rebuild_mesh(
        &mut self,
        id: Id<Mesh>,
        rebuild: impl Fn(&Mesh) -> (Mesh, Vec<u32>),
        scene: &mut Scene,
    ) -> bool {
        let found = self.bindings.iter().enumerate().find_map(|(index, binding)| match binding {
            Binding::Deformed { mesh, deformer } if *mesh == id => Some((index, deformer.clone())),
            _ => None,
        });
        let (Some((index, deformer)), Some(mesh)) = (found, scene.meshes.get_mut(id)) else { return false };
        // The resting mesh of an appended model names the materials that it had before.
        let (rest, origins) = rebuild(&Mesh { parts: mesh.parts.clone(), ..Mesh::clone(&deformer.rest) });
        *mesh = rest.clone();
        let deformer = Arc::new(deformer.rebuilt(rest, &origins));
        Arc::make_mut(&mut self.bindings)[index] = Binding::Deformed { mesh: id, deformer };
        self.apply(&[index], scene.time, scene);
        true
    }

    /// Multiplies the animated intensities of lamps, and the animated emission of materials.
    pub fn scale(&mut self, lights: f32, emission: f32) {
        for binding in Arc::make_mut(&mut self.bindings) {
            match binding {
                Binding::Light { target: Target(Property::LightIntensity, _), gain, .. } => *gain *= lights,
                Binding::Emission { gain, .. } => *gain *= emission,
                _ => {}
            }
        }
    }
}

/// Each clip that drives nothing that an earlier playing one does. Files hold both alternatives, such as a walk and a
/// run, and parts of one whole, a clip to each object.
fn clips_without_clashes(rig: &Rig) -> Vec<usize> {
    let mut taken = HashSet::new();
    let plays = |&clip: &usize| {
        let targets = || rig.clips[clip].channels.iter().map(|channel| channel.target);
        let free = targets().all(|target| !taken.contains(&target));
        if free {
            taken.extend(targets());
        }
        free
    };
    (0..rig.clips.len()).filter(plays).collect()
}
