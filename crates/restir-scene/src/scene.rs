use crate::{
    Camera, Environment, Image, Instance, Light, LightMotion, Material, Mesh, RenderDefaults, Table, Warning,
    animation::Playback,
};
use std::path::PathBuf;

/// Everything that can be seen or gives light, as it stands at one moment, in world space.
///
/// Cloning is cheap: items are shared until one side edits them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Shapes. A mesh shows only where an instance places it.
    pub meshes: Table<Mesh>,
    /// Placed meshes.
    pub instances: Table<Instance>,
    /// What the meshes are made of. A material with emission turns its triangles into lights.
    pub materials: Table<Material>,
    /// The pictures that materials use as textures.
    pub images: Table<Image>,
    /// Lamps that have no mesh.
    pub lights: Table<Light>,
    /// Viewpoints. The first is the default.
    pub cameras: Table<Camera>,
    /// Light from far away in every direction, and the background.
    pub environment: Option<Environment>,
    /// What was ignored or repaired while the scene was read.
    pub warnings: Vec<Warning>,
    /// Every file that was read to make it.
    pub source_files: Vec<PathBuf>,
    /// How its scene file asks for it to be rendered.
    pub render_defaults: RenderDefaults,
    /// Lamps that orbit, flicker or change colour.
    pub(crate) light_motions: Vec<LightMotion>,
    /// The animations of each model in it.
    pub(crate) playbacks: Vec<Playback>,
    /// When it is posed, in seconds.
    pub(crate) time: f64,
}

impl Scene {
    /// How many triangles it shows, with instances multiplied out.
    pub fn triangle_count(&self) -> u64 {
        let meshes = self.instances.iter().filter_map(|(_, instance)| self.meshes.get(instance.mesh));
        meshes.map(|mesh| mesh.triangle_count() as u64).sum()
    }
}
