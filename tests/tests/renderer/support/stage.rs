//! Scenes in a few lines: a matte floor at y = 0, of which the camera sees x and z from -1 to 1, straight from above.
//!
//! Tests place things at odd coordinates, so that no edge passes through a pixel's centre, where rounding would decide.

use restir::{
    Camera, Id, Image, Instance, Light, Material, Mesh, Projection, Scene, Texture, Wrap,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec3A, vec3},
};

pub const FLOOR_COLOR: Vec3 = vec3(0.8, 0.6, 0.5);
pub const WARM: Vec3 = vec3(1.0, 0.8, 0.6);
pub const COOL: Vec3 = vec3(0.6, 0.8, 1.0);
pub const DOWN: Vec3 = Vec3::NEG_Y;

pub fn stage() -> Scene {
    stage_of(Material::matte(FLOOR_COLOR))
}

pub fn stage_of(floor: Material) -> Scene {
    let mut scene = bare_stage();
    // It is small, since distant lights are drawn in proportion to the scene's size. It is exactly level.
    let level = Affine3A::from_cols(Vec3A::X, Vec3A::NEG_Z, Vec3A::Y, Vec3A::ZERO);
    scene.place(floor, level, |material| Mesh::rectangle(Vec2::splat(4.0), material));
    scene
}

/// The camera alone.
pub fn bare_stage() -> Scene {
    let mut scene = Scene::default();
    scene.cameras.add(orthographic(Vec3::Y * 8.0, Vec3::ZERO, 2.0));
    scene
}

pub fn orthographic(eye: Vec3, target: Vec3, height: f32) -> Camera {
    Camera { projection: Projection::Orthographic { height }, ..Camera::look_at(eye, target, 1.0) }
}

pub fn camera_of(scene: &Scene) -> Camera {
    scene.cameras.iter().next().expect("the scene has a camera").1.clone()
}

/// Turns +Z to `facing`. For a panel that faces down, X stays X and Y becomes Z.
pub fn facing(centre: Vec3, facing: Vec3) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Z, facing.normalize()), centre)
}

/// A repeatable sequence in [0, 1), for scattering things.
pub fn scatter(mut state: u64) -> impl FnMut() -> f32 {
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 40) as f32 / (1 << 24) as f32
    }
}

/// A unit square around the origin that faces +Z, in `cells` by `cells` pairs of triangles.
pub fn grid(cells: u32, material: Id<Material>) -> Mesh {
    let side = cells + 1;
    let position = |i: u32| (Vec2::new((i % side) as f32, (i / side) as f32) / cells as f32 - 0.5).extend(0.0);
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let triangles = corners.flat_map(|a| [[a, a + 1, a + side + 1], [a, a + side + 1, a + side]]);
    Mesh::new((0..side * side).map(position).collect(), triangles.collect(), material)
}

pub trait Staging {
    fn place(&mut self, material: Material, at: Affine3A, mesh: impl FnOnce(Id<Material>) -> Mesh) -> Id<Instance>;
    fn panel(&mut self, material: Material, centre: Vec3, front: Vec3, size: [f32; 2]) -> Id<Instance>;
    /// A panel that faces down, and that the camera does not see.
    fn canopy(&mut self, material: Material, centre: Vec3, size: [f32; 2]) -> Id<Instance>;
    /// A matte box.
    fn block(&mut self, centre: Vec3, size: Vec3) -> Id<Instance>;
    fn bulb(&mut self, position: Vec3, candela: Vec3) -> Id<Light>;
    /// With square texels.
    fn texture(&mut self, width: u32, texels: Vec<[u8; 4]>) -> Texture;
    fn instance(&mut self, id: Id<Instance>) -> &mut Instance;
    fn mesh_of(&mut self, id: Id<Instance>) -> &mut Mesh;
    fn material_of(&mut self, id: Id<Instance>) -> &mut Material;
    fn look(&mut self, camera: Camera);
}

impl Staging for Scene {
    fn place(&mut self, material: Material, at: Affine3A, mesh: impl FnOnce(Id<Material>) -> Mesh) -> Id<Instance> {
        let mesh = self.meshes.add(mesh(self.materials.add(material)));
        self.instances.add(Instance::new(mesh, at))
    }

    fn panel(&mut self, material: Material, centre: Vec3, front: Vec3, size: [f32; 2]) -> Id<Instance> {
        self.place(material, facing(centre, front), |material| Mesh::rectangle(size.into(), material))
    }

    fn canopy(&mut self, material: Material, centre: Vec3, size: [f32; 2]) -> Id<Instance> {
        let id = self.panel(material, centre, DOWN, size);
        self.instance(id).visible_to_camera = false;
        id
    }

    fn block(&mut self, centre: Vec3, size: Vec3) -> Id<Instance> {
        let at = Affine3A::from_translation(centre);
        self.place(Material::matte(Vec3::splat(0.7)), at, |material| Mesh::cuboid(size, material))
    }

    fn bulb(&mut self, position: Vec3, candela: Vec3) -> Id<Light> {
        self.lights.add(Light::point(position, candela, 1.0))
    }

    fn texture(&mut self, width: u32, texels: Vec<[u8; 4]>) -> Texture {
        let image = self.images.add(Image { width, height: texels.len() as u32 / width, texels });
        Texture { nearest: true, wrap: [Wrap::Clamp; 2], ..Texture::new(image) }
    }

    fn instance(&mut self, id: Id<Instance>) -> &mut Instance {
        self.instances.get_mut(id).unwrap()
    }

    fn mesh_of(&mut self, id: Id<Instance>) -> &mut Mesh {
        self.meshes.get_mut(self.instances.get(id).unwrap().mesh).unwrap()
    }

    fn material_of(&mut self, id: Id<Instance>) -> &mut Material {
        let mesh = self.meshes.get(self.instances.get(id).unwrap().mesh).unwrap();
        self.materials.get_mut(mesh.parts[0].material).unwrap()
    }

    fn look(&mut self, camera: Camera) {
        self.cameras = Default::default();
        self.cameras.add(camera);
    }
}
