use crate::{Camera, Id, Instance, Light, Material, Mesh, Scene, Table, light::without_scale};
use glam::Affine3A;
use std::collections::HashMap;

/// The handles that items of one scene got in another.
pub(crate) type Renamed<T> = HashMap<Id<T>, Id<T>>;

/// What became of an appended scene's items.
#[derive(Default)]
pub(crate) struct Copies {
    pub meshes: Renamed<Mesh>,
    pub materials: Renamed<Material>,
    pub placed: Vec<PlacedCopies>,
}

/// What became of an appended scene's items at one placement.
#[derive(Default)]
pub(crate) struct PlacedCopies {
    pub placement: Affine3A,
    pub instances: Renamed<Instance>,
    pub lights: Renamed<Light>,
    pub cameras: Renamed<Camera>,
}

/// Copies each item that `adapt` accepts.
fn copy<T: Clone>(from: &Table<T>, to: &mut Table<T>, adapt: impl Fn(T) -> Option<T>) -> Renamed<T> {
    from.iter().filter_map(|(id, item)| Some((id, to.add(adapt(item.clone())?)))).collect()
}

impl Scene {
    /// Adds the contents of `other`, once at each placement. Its animations play on, at this scene's time.
    ///
    /// Meshes and materials are copied once, and cameras at the first placement only. Images are shared, with earlier
    /// appends of the same scene too. Its warnings and source files come along, but not its environment.
    pub fn append(&mut self, other: &Scene, placements: &[Affine3A]) {
        self.append_copies(other, placements);
    }

    /// The same, and says what became of each item.
    pub(crate) fn append_copies(&mut self, other: &Scene, placements: &[Affine3A]) -> Copies {
        let images = self.images.share_all(&other.images);
        let materials = copy(&other.materials, &mut self.materials, |mut material| {
            for slot in material.textures.slots_mut() {
                *slot =
                    slot.and_then(|texture| Some(crate::Texture { image: *images.get(&texture.image)?, ..texture }));
            }
            Some(material)
        });
        let meshes = copy(&other.meshes, &mut self.meshes, |mut mesh| {
            mesh.parts.retain_mut(|part| materials.get(&part.material).map(|&id| part.material = id).is_some());
            Some(mesh)
        });
        let placed = placements.iter().enumerate().map(|(index, &placement)| PlacedCopies {
            placement,
            instances: copy(&other.instances, &mut self.instances, |instance| {
                let mesh = *meshes.get(&instance.mesh)?;
                Some(Instance { mesh, world_from_mesh: placement * instance.world_from_mesh, ..instance })
            }),
            lights: copy(&other.lights, &mut self.lights, |light| {
                Some(Light { world_from_light: without_scale(placement * light.world_from_light), ..light })
            }),
            cameras: copy(&other.cameras, &mut self.cameras, |camera| {
                let world_from_camera = without_scale(placement * camera.world_from_camera);
                (index == 0).then_some(Camera { world_from_camera, ..camera })
            }),
        });
        let copies = Copies { placed: placed.collect(), meshes, materials };

        for playback in &other.playbacks {
            let playback = playback.copied(&copies);
            playback.pose(self.time, self);
            self.playbacks.push(playback);
        }
        for (motion, placed) in other.light_motions.iter().flat_map(|m| copies.placed.iter().map(move |p| (m, p))) {
            let motion = motion.copied(placed.placement, |light| placed.lights.get(&light).copied());
            motion.apply(self.time, &mut self.lights);
            self.light_motions.push(motion);
        }
        extend_with_new(&mut self.warnings, &other.warnings);
        extend_with_new(&mut self.source_files, &other.source_files);
        copies
    }
}

fn extend_with_new<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
