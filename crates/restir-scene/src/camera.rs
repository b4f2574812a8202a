use glam::{Affine3A, Vec3};

/// A viewpoint. It looks along its own -Z, with +Y up.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The name that the file gave it, or nothing.
    pub name: String,
    /// Its place. Scale is ignored.
    pub world_from_camera: Affine3A,
    /// Its lens.
    pub projection: Projection,
    /// The width over the height of the picture that it was set up for.
    pub aspect_ratio: Option<f32>,
    /// It sees nothing nearer than this, along its axis.
    pub near: f32,
    /// It sees nothing farther than this, along its axis. May be infinite.
    pub far: f32,
}

/// How a camera maps the scene onto the picture. The width follows from the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays spread from one point.
    Perspective {
        /// The angle between the top and bottom edges.
        vertical_fov_radians: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The distance between the top and bottom edges.
        height: f32,
    },
}

impl Camera {
    /// An upright perspective camera at `eye`, without clip planes.
    pub fn look_at(eye: Vec3, target: Vec3, vertical_fov_radians: f32) -> Self {
        Self {
            name: String::new(),
            world_from_camera: crate::light::aim(eye, target),
            projection: Projection::Perspective { vertical_fov_radians },
            aspect_ratio: None,
            near: 0.0,
            far: f32::INFINITY,
        }
    }
}
