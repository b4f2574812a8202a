use crate::{Id, Material};
use glam::{Affine3A, Vec2, Vec3};

/// Triangles over shared vertices. Every attribute is either empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Where the vertices are.
    pub positions: Vec<Vec3>,
    /// Unit normals. Triangles are flat if there are none, or where they are zero.
    pub normals: Vec<Vec3>,
    /// Unit tangents, each followed by the sign of its bitangent.
    pub tangents: Vec<[f32; 4]>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, which multiplies the base colour.
    pub colors: Vec<[f32; 4]>,
    /// The triangles, by material.
    pub parts: Vec<MeshPart>,
}

/// The triangles of a mesh that share a material.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshPart {
    /// What they are made of.
    pub material: Id<Material>,
    /// Vertex indices, counter-clockwise seen from the front.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A flat-shaded mesh of one material.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>, material: Id<Material>) -> Self {
        Self { positions, parts: vec![MeshPart { material, triangles }], ..Self::default() }
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }
}

/// A mesh, placed in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// The name that the file gave it, or nothing.
    pub name: String,
    /// Its shape.
    pub mesh: Id<Mesh>,
    /// Its place. A mirroring transform leaves the front of each triangle on the same side of the object.
    pub world_from_mesh: Affine3A,
    /// Whether cameras see it. It emits either way.
    pub visible_to_camera: bool,
    /// Whether it blocks light.
    pub casts_shadows: bool,
}

impl Instance {
    /// An instance that is seen and casts shadows.
    pub fn new(mesh: Id<Mesh>, world_from_mesh: Affine3A) -> Self {
        Self { name: String::new(), mesh, world_from_mesh, visible_to_camera: true, casts_shadows: true }
    }
}
