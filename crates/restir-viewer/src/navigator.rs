//! Moving the camera. It orbits a pivot that lies straight ahead, and flying carries the pivot along.

use crate::messages::{Frame, Stage, Viewpoint};
use restir::{
    Camera, Id, Projection,
    glam::{Affine3A, Mat3, Quat, Vec2, Vec3},
};
use std::f32::consts::FRAC_PI_2;

const ORDINARY_FOV_RADIANS: f32 = 0.7;

pub struct Navigator {
    /// It has no scale.
    pub camera: Camera,
    pub following: Option<Id<Camera>>,
    /// Whether the user has moved it since it was placed.
    pub moved: bool,
    /// How far ahead the pivot is.
    pub distance: f32,
    /// Metres a second, in flight.
    pub speed: f32,
    bounds: (Vec3, Vec3),
}

impl Navigator {
    pub fn new(stage: &Stage, camera: &Camera, following: Option<Id<Camera>>) -> Self {
        let bounds = stage.bounds.unwrap_or((-Vec3::ONE, Vec3::ONE));
        let mut this = Self { camera: camera.clone(), following, moved: false, distance: 1.0, speed: 1.0, bounds };
        this.place(camera, None);
        this
    }

    pub fn viewpoint(&self) -> Viewpoint {
        self.following.map_or_else(|| Viewpoint::Free(self.camera.clone()), Viewpoint::Following)
    }

    /// Until the user takes over, it keeps up with the animation and with what the camera is looking at.
    pub fn see(&mut self, frame: &Frame) {
        if !self.moved && frame.request.viewpoint == self.viewpoint() {
            // A free camera is left exactly as it is, or rounding would count as a move.
            let camera = self.camera.clone();
            self.place(&frame.camera, frame.centre);
            if self.following.is_none() {
                self.camera = camera;
            }
        }
    }

    /// Someone outside a model wants to circle its middle, and someone inside it whatever is ahead.
    fn place(&mut self, camera: &Camera, ahead: Option<Vec3>) {
        self.camera = Camera { world_from_camera: without_scale(camera.world_from_camera), ..camera.clone() };
        let (low, high) = self.bounds;
        let depth = |point: Vec3| (point - self.eye()).dot(self.forward());
        let (middle, outside) = (low.midpoint(high), self.eye().clamp(low, high) != self.eye());
        let faces_middle = outside && depth(middle) > 0.95 * middle.distance(self.eye());
        let distance = depth(ahead.filter(|_| !faces_middle).unwrap_or(middle));
        self.distance = if distance > 1e-4 * self.extent() { distance } else { 0.1 * self.extent() };
        self.speed = 0.5 * self.distance;
    }

    fn extent(&self) -> f32 {
        self.bounds.0.distance(self.bounds.1).max(1e-6)
    }

    pub fn eye(&self) -> Vec3 {
        self.camera.world_from_camera.translation.into()
    }

    pub fn forward(&self) -> Vec3 {
        -Vec3::from(self.camera.world_from_camera.z_axis)
    }

    pub fn pivot(&self) -> Vec3 {
        self.eye() + self.forward() * self.distance
    }

    fn rotation(&self) -> Quat {
        Quat::from_mat3a(&self.camera.world_from_camera.matrix3)
    }

    /// A file's clip planes suit only the place that it put the camera in.
    fn take_over(&mut self) {
        (self.following, self.moved) = (None, true);
        (self.camera.near, self.camera.far) = (0.0, f32::INFINITY);
    }

    fn set(&mut self, rotation: Quat, eye: Vec3) {
        self.take_over();
        self.camera.world_from_camera = Affine3A::from_rotation_translation(rotation.normalize(), eye);
    }

    fn set_about(&mut self, rotation: Quat, pivot: Vec3) {
        self.set(rotation, pivot + rotation * Vec3::Z * self.distance);
    }

    /// Turned to the right and downward by these angles, but never past the vertical.
    fn turned(&self, radians: Vec2) -> Quat {
        let pitch = self.forward().y.atan2(self.forward().with_y(0.0).length());
        let rise = (pitch - radians.y).clamp(-FRAC_PI_2, FRAC_PI_2) - pitch;
        Quat::from_rotation_y(-radians.x) * self.rotation() * Quat::from_rotation_x(rise)
    }

    pub fn orbit(&mut self, radians: Vec2) {
        self.set_about(self.turned(radians), self.pivot());
    }

    pub fn look(&mut self, radians: Vec2) {
        self.set(self.turned(radians), self.eye());
    }

    /// Drags what is at the pivot's depth right and down, by shares of the picture's height.
    pub fn pan(&mut self, shares: Vec2) {
        let step = Vec3::new(-shares.x, shares.y, 0.0) * height_at(&self.camera, self.distance);
        self.set(self.rotation(), self.eye() + self.rotation() * step);
    }

    /// Makes what is at the pivot look this many times larger.
    pub fn zoom(&mut self, factor: f32) {
        let (pivot, least, most) = (self.pivot(), 1e-5 * self.extent(), 1e3 * self.extent());
        match &mut self.camera.projection {
            Projection::Perspective { .. } => self.distance = (self.distance / factor).clamp(least, most),
            Projection::Orthographic { height } => *height = (*height / factor).clamp(least, most),
        }
        self.set_about(self.rotation(), pivot);
    }

    /// Flies for a time: along the camera's own X and Z, and the world's Y.
    pub fn fly(&mut self, direction: Vec3, seconds: f32) {
        let heading = self.rotation() * direction.with_y(0.0) + Vec3::Y * direction.y;
        self.set(self.rotation(), self.eye() + heading.normalize_or_zero() * self.speed * seconds);
    }

    /// Faces a point, and orbits it from now on.
    pub fn focus(&mut self, point: Vec3) {
        if let Projection::Perspective { .. } = self.camera.projection {
            self.distance = point.distance(self.eye()).max(1e-5 * self.extent());
            self.set_about(facing(point - self.eye()), point);
        } else {
            self.set_about(self.rotation(), point);
        }
    }

    pub fn look_along(&mut self, direction: Vec3) {
        self.set_about(facing(direction), self.pivot());
    }

    pub fn set_projection(&mut self, projection: Projection) {
        self.take_over();
        self.camera.projection = projection;
    }

    /// What is at the pivot keeps its size.
    pub fn switch_projection(&mut self) {
        let (pivot, height) = (self.pivot(), height_at(&self.camera, self.distance));
        if let Projection::Perspective { .. } = self.camera.projection {
            self.camera.projection = Projection::Orthographic { height };
        } else {
            self.camera.projection = Projection::Perspective { vertical_fov_radians: ORDINARY_FOV_RADIANS };
            self.distance = height / height_at(&self.camera, 1.0);
        }
        self.set_about(self.rotation(), pivot);
    }
}

fn facing(direction: Vec3) -> Quat {
    Quat::from_mat3a(&Camera::look_at(Vec3::ZERO, direction, ORDINARY_FOV_RADIANS).world_from_camera.matrix3)
}

fn without_scale(frame: Affine3A) -> Affine3A {
    let back = Vec3::from(frame.z_axis).normalize_or(Vec3::Z);
    let right = Vec3::from(frame.y_axis).cross(back).normalize_or(back.any_orthonormal_vector());
    Affine3A::from_mat3_translation(Mat3::from_cols(right, back.cross(right), back), frame.translation.into())
}

/// How much of the scene the picture's height spans, at a depth.
fn height_at(camera: &Camera, depth: f32) -> f32 {
    match camera.projection {
        Projection::Perspective { vertical_fov_radians } => 2.0 * depth * (0.5 * vertical_fov_radians).tan(),
        Projection::Orthographic { height } => height,
    }
}

/// Maps a point ahead of the camera to its place, in shares of the picture from the top left, and its depth.
pub fn projector(camera: &Camera, [width, height]: [u32; 2]) -> impl Fn(Vec3) -> Option<(Vec2, f32)> {
    let camera_from_world = without_scale(camera.world_from_camera).inverse();
    move |point| {
        let point = camera_from_world.transform_point3(point);
        let span = Vec2::new(width as f32 / height as f32, -1.0) * height_at(camera, -point.z);
        (point.z < 0.0).then(|| (point.truncate() / span + 0.5, -point.z))
    }
}

/// The point at a depth that a camera sees at a place: the reverse of [`projector`].
pub fn unproject(camera: &Camera, [width, height]: [u32; 2], at: Vec2, depth: f32) -> Vec3 {
    let span = Vec2::new(width as f32 / height as f32, -1.0) * height_at(camera, depth);
    without_scale(camera.world_from_camera).transform_point3(((at - 0.5) * span).extend(-depth))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn navigator() -> Navigator {
        let camera = Camera::look_at(Vec3::new(3.0, 2.0, 6.0), Vec3::ZERO, 0.9);
        Navigator { camera, following: None, moved: false, distance: 7.0, speed: 1.0, bounds: (-Vec3::ONE, Vec3::ONE) }
    }

    fn place_of(navigator: &Navigator, point: Vec3) -> Vec2 {
        projector(&navigator.camera, [200, 100])(point).unwrap().0
    }

    #[test]
    fn orbiting_keeps_the_pivot_and_stops_overhead() {
        let mut navigator = navigator();
        for _ in 0..100 {
            navigator.orbit(Vec2::new(0.3, 0.1));
        }
        assert!(navigator.eye().abs_diff_eq(7.0 * Vec3::Y, 1e-3), "{}", navigator.eye());
        assert!(navigator.pivot().abs_diff_eq(Vec3::ZERO, 1e-3));
    }

    #[test]
    fn unprojecting_undoes_projecting() {
        let (camera, point) = (navigator().camera, Vec3::new(1.0, -0.5, 0.25));
        let (at, depth) = projector(&camera, [200, 100])(point).unwrap();
        assert!(unproject(&camera, [200, 100], at, depth).abs_diff_eq(point, 1e-5));
    }

    #[test]
    fn panning_keeps_the_pivot_under_the_pointer() {
        let mut navigator = navigator();
        navigator.pan(Vec2::new(0.4, 0.1));
        assert!(place_of(&navigator, Vec3::ZERO).abs_diff_eq(Vec2::new(0.7, 0.6), 1e-5));
    }

    #[test]
    fn what_is_at_the_pivot_keeps_its_size_in_either_projection() {
        let mut navigator = navigator();
        let beside = navigator.rotation() * Vec3::ONE.with_z(0.0);
        let before = place_of(&navigator, beside);
        for _ in 0..2 {
            navigator.switch_projection();
            assert!(place_of(&navigator, beside).abs_diff_eq(before, 1e-5));
        }
    }
}
