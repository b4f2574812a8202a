use crate::{Camera, Environment, Image, Instance, Light, Material, Mesh, Table, Warning};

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
}
