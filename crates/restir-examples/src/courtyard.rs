use restir::{
    Camera, Id, Instance, Light, LightShape, Material, Mesh, Scene,
    glam::{Affine3A, Vec2, Vec3, vec3},
};
use std::f32::consts::{FRAC_PI_2, TAU};

const LAMP_COUNT: usize = 12;

/// A few objects under a ring of coloured lamps, with handles to what moves.
pub struct Courtyard {
    /// All of it.
    pub scene: Scene,
    /// A plastic ball.
    pub ball: Id<Instance>,
    lamps: Vec<Id<Light>>,
}

impl Courtyard {
    /// Where the scene's camera is.
    pub const EYE: Vec3 = vec3(0.0, 3.5, 5.0);
    /// What it looks at.
    pub const TARGET: Vec3 = vec3(0.0, 0.2, 0.0);
    /// The angle between its top and bottom edges.
    pub const FOV_RADIANS: f32 = 0.7;

    /// Builds the scene, as it is at time 0.
    pub fn build() -> Self {
        let mut scene = Scene::default();
        let stone = scene.materials.add(Material::matte(Vec3::splat(0.6)));
        let brass = scene.materials.add(Material::metal(vec3(0.9, 0.7, 0.3), 0.5));
        let plastic = Material { metallic: 0.0, ..Material::metal(vec3(0.7, 0.15, 0.1), 0.4) };
        let plastic = scene.materials.add(plastic);

        let mut place = |mesh, place| scene.instances.add(Instance::new(scene.meshes.add(mesh), place));
        place(Mesh::rectangle(Vec2::splat(12.0), stone), Affine3A::from_rotation_x(-FRAC_PI_2));
        place(Mesh::cuboid(vec3(0.6, 1.4, 0.6), stone), Affine3A::from_translation(vec3(-1.5, 0.7, -0.6)));
        place(Mesh::torus(0.6, 0.25, 48, brass), Affine3A::from_translation(vec3(1.5, 0.25, -0.4)));
        let ball = place(Mesh::sphere(0.6, 48, plastic), Affine3A::IDENTITY);

        let lamps = (0..LAMP_COUNT).map(|index| {
            let hue = TAU * index as f32 / LAMP_COUNT as f32;
            let color = vec3(0.0, 1.0, 2.0).map(|third| 0.6 + 0.4 * (hue + third * TAU / 3.0).cos());
            let shape = LightShape::Sphere { radius: 0.05 };
            scene.lights.add(Light { shape, ..Light::point(Vec3::ZERO, color, 20.0) })
        });
        let lamps = lamps.collect();
        scene.cameras.add(Camera::look_at(Self::EYE, Self::TARGET, Self::FOV_RADIANS));

        let mut courtyard = Self { scene, ball, lamps };
        courtyard.pose(0.0);
        courtyard
    }

    /// Moves the lamps and the ball to where they are at some time.
    pub fn pose(&mut self, seconds: f32) {
        for (index, &id) in self.lamps.iter().enumerate() {
            let angle = TAU * index as f32 / LAMP_COUNT as f32 + 0.5 * seconds;
            let position = vec3(3.0 * angle.cos(), 2.0 + 0.5 * (3.0 * angle).sin(), 3.0 * angle.sin());
            if let Some(lamp) = self.scene.lights.get_mut(id) {
                lamp.world_from_light = Affine3A::from_translation(position);
            }
        }
        if let Some(ball) = self.scene.instances.get_mut(self.ball) {
            ball.world_from_mesh = Affine3A::from_translation(vec3(seconds.sin(), 0.6, 1.0));
        }
    }
}
