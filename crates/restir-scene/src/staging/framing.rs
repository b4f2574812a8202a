//! Finding a model's extent, and a camera that shows it.

use super::{
    ground,
    open_side::open_side,
    room::{self, View},
    studio::direction_at,
    surface::{self, Bounds, bounds_of},
};
use crate::{Camera, Mesh, Scene, light::aim};
use glam::{Mat3, Vec2, Vec3};

const VERTICAL_FOV_RADIANS: f32 = 32.0 * std::f32::consts::PI / 180.0;
/// The share of the picture's width or height that a framed model takes up.
const FILL: f32 = 0.9;
/// With more placed vertices than this, the corners of each mesh's box stand in for its vertices.
const MAX_OUTLINE_POINTS: usize = 4_000_000;

impl Scene {
    /// The lowest and highest corners of a box round all the triangles, if there are any.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        bounds_of(Outline::new(self).points())
    }
}

impl Camera {
    /// A camera that fills a picture of this width over height with the scene.
    ///
    /// It takes a three-quarter view, but looks straight at the front of a flat or open-fronted model. A wide ground is
    /// cropped to what stands on it. If walls hide a room's contents, it goes round them, or else inside.
    pub fn framing(scene: &Scene, aspect_ratio: f32) -> Self {
        let outline = Outline::new(scene);
        let Some((low, high)) = bounds_of(outline.points()) else {
            return Self::look_at(Vec3::Z, Vec3::ZERO, VERTICAL_FOV_RADIANS);
        };
        if let Some(subject) = ground::subject_on_ground(scene, || outline.points(), (low, high))
            && let Some((low, high)) = bounds_of(subject.iter().copied())
        {
            let direction = view_direction(Vec3::Y, high - low);
            return fitted(subject.into_iter(), (low, high), direction, aspect_ratio);
        }
        let from = |direction| fitted(outline.points(), (low, high), direction, aspect_ratio);
        let usual = view_direction(open_side(scene, low, high).unwrap_or_else(|| surface::facing(scene)), high - low);
        match room::better_view(scene, (low, high), usual, aspect_ratio) {
            Some(View::From(direction)) => from(direction),
            Some(View::Inside(camera)) => camera,
            None => from(usual),
        }
    }
}

/// The camera in `direction` from some points, whose picture they fill.
fn fitted(points: impl Iterator<Item = Vec3>, (low, high): Bounds, direction: Vec3, aspect_ratio: f32) -> Camera {
    let center = low.midpoint(high);
    let mut world_from_camera = aim(direction, Vec3::ZERO);
    let camera_from_world = Mat3::from(world_from_camera.matrix3).transpose();

    // Push each side of the view's pyramid up against the model. Opposite sides meet where the eye may be.
    let slope = Vec2::new(aspect_ratio, 1.0) * (VERTICAL_FOV_RADIANS / 2.0).tan() * FILL;
    let (mut ahead, mut behind, mut nearest) = (Vec2::MIN, Vec2::MIN, f32::MIN);
    for point in points.map(|point| camera_from_world * (point - center)) {
        ahead = ahead.max(point.z * slope + point.truncate());
        behind = behind.max(point.z * slope - point.truncate());
        nearest = nearest.max(point.z);
    }
    let distance = ((ahead + behind) / (2.0 * slope)).max_element().max(nearest + 0.01 * low.distance(high));
    let eye = ((ahead - behind) / 2.0).extend(distance);
    world_from_camera.translation = (center + world_from_camera.transform_vector3(eye)).into();
    Camera { world_from_camera, ..Camera::look_at(Vec3::Z, Vec3::ZERO, VERTICAL_FOV_RADIANS) }
}

/// The direction from a model to its camera. `facing` is its mean normal, which is zero if it is closed.
fn view_direction(facing: Vec3, size: Vec3) -> Vec3 {
    let sideways = facing.with_y(0.0).length();
    // A room with one side missing has a mean normal of 1/5 toward the opening, less what its furniture takes.
    if sideways > 0.08 && sideways > 0.7 * facing.y.abs() {
        let azimuth_degrees = facing.x.atan2(facing.z).to_degrees();
        let square_on = (azimuth_degrees / 90.0).round() * 90.0;
        let azimuth_degrees = if (azimuth_degrees - square_on).abs() < 15.0 { square_on } else { azimuth_degrees };
        // One without a ceiling, or a leaning panel, is better seen from above.
        return direction_at(azimuth_degrees, if facing.y > 0.5 * sideways { 25.0 } else { 0.0 });
    }
    if size.y < 0.02 * size.max_element() {
        return direction_at(0.0, if facing.y < -0.5 { -60.0 } else { 60.0 });
    }
    let azimuth_degrees = if size.x < 0.5 * size.z { 55.0 } else { 30.0 };
    // From low down, a floor plan is only its outer wall.
    if size.y < 0.35 * size.x.min(size.z) {
        return direction_at(azimuth_degrees, 45.0);
    }
    direction_at(azimuth_degrees, if facing.y > 0.1 { 30.0 } else { 18.0 })
}

/// Points whose convex hull holds the scene.
struct Outline<'a> {
    scene: &'a Scene,
    points_by_mesh: Vec<Vec<Vec3>>,
}

impl<'a> Outline<'a> {
    fn new(scene: &'a Scene) -> Self {
        let mut points_by_mesh = vec![Vec::new(); scene.meshes.slot_count()];
        for (id, mesh) in scene.meshes.iter() {
            points_by_mesh[id.index()] = used_positions(mesh);
        }
        let placed: usize =
            surface::placed_meshes(scene).map(|(instance, _)| points_by_mesh[instance.mesh.index()].len()).sum();
        if placed > MAX_OUTLINE_POINTS {
            for points in &mut points_by_mesh {
                let Some((low, high)) = bounds_of(points.drain(..)) else { continue };
                let corner = |bits: u8| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), low, high);
                points.extend((0..8).map(corner));
            }
        }
        Self { scene, points_by_mesh }
    }

    fn points(&self) -> impl Iterator<Item = Vec3> {
        let points = surface::placed_meshes(self.scene).flat_map(|(instance, _)| {
            let points = &self.points_by_mesh[instance.mesh.index()];
            points.iter().map(|&point| instance.world_from_mesh.transform_point3(point))
        });
        points.filter(|point| point.is_finite())
    }
}

/// Leaves out vertices that no triangle uses, as when several meshes share one buffer.
fn used_positions(mesh: &Mesh) -> Vec<Vec3> {
    let mut used = vec![false; mesh.positions.len()];
    for &index in mesh.parts.iter().flat_map(|part| part.triangles.as_flattened()) {
        if let Some(used) = used.get_mut(index as usize) {
            *used = true;
        }
    }
    mesh.positions.iter().zip(used).filter_map(|(&position, used)| used.then_some(position)).collect()
}
