//! Seeing the contents of a room, when its walls are in the way.
//!
//! Contents are where the triangles are: furniture has many, and walls have few. So views are scored by how many of an
//! even choice of triangles they show.

use super::{
    patches::{Patch, SurfaceSampler, is_building},
    probe::{Face, Probe},
    studio::direction_at,
    surface::{Bounds, is_on_rim},
};
use crate::{Camera, Scene};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

const TARGETS: usize = 384;
/// In metres. Anything lower is an object, whatever is in it.
const LOWEST_ROOM: f32 = 2.0;
/// How many times as much another view must show, to replace the usual one.
const CLEARLY_BETTER: f32 = 2.0;
const INSIDE_FOV_RADIANS: f32 = 60.0 * std::f32::consts::PI / 180.0;

pub(super) enum View {
    /// From outside, in this direction from the model.
    From(Vec3),
    Inside(Camera),
}

/// A view of a building's contents, if it shows far more of them than the one from the `usual` direction.
pub(super) fn better_view(scene: &Scene, (low, high): Bounds, usual: Vec3, aspect_ratio: f32) -> Option<View> {
    if high.y - low.y < LOWEST_ROOM {
        return None;
    }
    let patches = SurfaceSampler::new(scene).sample(TARGETS as u32, |_| 1.0);
    if !is_building(&patches) || !has_outer_walls(&patches, (low, high)) {
        return None;
    }
    let room = Room { probe: Probe::new(scene, (low, high))?, diagonal: low.distance(high) };
    let faces = &room.probe.faces;
    let contents: Vec<Face> = (0..TARGETS).map(|index| faces[index * faces.len() / TARGETS]).collect();
    let shows = |direction: Vec3, face: &Face| room.sees(low.midpoint(high) + 2.0 * room.diagonal * direction, face);
    let shown = |direction| contents.iter().filter(|face| shows(direction, face)).count() as f32;

    let around = |elevation| (0..8).map(move |step| direction_at(45.0 * step as f32, elevation));
    let (best, best_shown) = most(around(25.0).chain(around(55.0)).map(|direction| (direction, shown(direction))))?;
    // The outside of a hollow object shows from one side or another, and that is no reason to go in.
    let everywhere = || [-40.0, 10.0, 55.0].into_iter().flat_map(around);
    let hidden = contents.iter().filter(|face| !everywhere().any(|direction| shows(direction, face))).count();
    if 2 * hidden > TARGETS
        && let Some(camera) = room.inside_view(&patches, &contents, scene.needs_studio_lighting(), aspect_ratio)
    {
        let eye = camera.world_from_camera.translation.into();
        if contents.iter().filter(|face| room.sees(eye, face)).count() as f32 > CLEARLY_BETTER * best_shown {
            return Some(View::Inside(camera));
        }
    }
    (best_shown > CLEARLY_BETTER * shown(usual)).then_some(View::From(best))
}

/// Whether there is half a wall's worth of upright surface at the sides of the box. Machines are square-built too.
fn has_outer_walls(patches: &[Patch], (low, high): Bounds) -> bool {
    let size = high - low;
    let outer = patches.iter().filter(|patch| patch.is_upright() && is_on_rim(patch.position, (low, high)));
    outer.map(|patch| patch.area).sum::<f32>() > 0.5 * size.y * size.x.min(size.z)
}

/// The first item with the highest score.
fn most<T>(scored: impl Iterator<Item = (T, f32)>) -> Option<(T, f32)> {
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

struct Room {
    probe: Probe,
    diagonal: f32,
}

impl Room {
    fn sees(&self, eye: Vec3, face: &Face) -> bool {
        let (direction, distance) = (face.center - eye).normalize_and_length();
        let reach = distance - 1e-4 * self.diagonal;
        face.shows(direction) && self.probe.hit(eye, direction, reach, |nearer| nearer.shows(direction)).is_none()
    }

    /// The level camera, between some floor and its ceiling, that shows the most contents and surface.
    fn inside_view(&self, patches: &[Patch], contents: &[Face], lit_from_outside: bool, aspect: f32) -> Option<Camera> {
        let surface = patches.iter().map(|patch| Face {
            center: patch.position,
            normal: patch.normal,
            double_sided: patch.double_sided,
        });
        let worth = |face: &Face, side: f32| if lit_from_outside { self.daylight(face, side) } else { 1.0 };
        let targets: Vec<_> = (contents.iter().copied().chain(surface))
            .map(|face| (face, [1.0, -1.0].map(|side| worth(&face, side))))
            .collect();
        let half_view = Vec2::new(aspect, 1.0) * (INSIDE_FOV_RADIANS / 2.0).tan();
        let best_from = |eye: Vec3| {
            let seen: Vec<_> = targets.iter().filter(|(face, _)| self.sees(eye, face)).collect();
            most((0..24).map(|step| {
                let ahead = direction_at(15.0 * step as f32, 0.0);
                let in_picture = |(face, worth): &&(Face, [f32; 2])| {
                    let offset = face.center - eye;
                    let across = Vec2::new(offset.dot(ahead.cross(Vec3::Y)), offset.y) / offset.dot(ahead) / half_view;
                    // The middle counts most, which centres the picture.
                    let centrality = (1.0 - across * across).max(Vec2::ZERO).element_product();
                    (offset.dot(ahead) > 0.0).then(|| centrality * worth[usize::from(face.normal.dot(offset) > 0.0)])
                };
                ((eye, ahead), seen.iter().filter_map(in_picture).sum())
            }))
        };
        let views: Vec<_> = patches.par_iter().filter_map(|patch| best_from(self.eye_above(patch)?)).collect();
        let ((eye, ahead), _) = most(views.into_iter())?;
        Some(Camera::look_at(eye, eye + self.diagonal * ahead, INSIDE_FOV_RADIANS))
    }

    /// Half-way from a floor to its ceiling, if there is headroom and elbow room, and walls on most sides.
    fn eye_above(&self, floor: &Patch) -> Option<Vec3> {
        if !floor.is_level() || floor.normal.y < 0.0 && !floor.double_sided {
            return None;
        }
        let distance = |from, direction| Some(self.probe.hit(from, direction, self.diagonal, |_| true)?.1);
        let headroom = distance(floor.position + 1e-4 * self.diagonal * Vec3::Y, Vec3::Y)?;
        let eye = floor.position + headroom / 2.0 * Vec3::Y;
        let walls: Vec<_> = (0..12).filter_map(|step| distance(eye, direction_at(30.0 * step as f32, 0.0))).collect();
        let roomy = headroom > 0.9 * LOWEST_ROOM && walls.iter().all(|&wall| wall > 0.05 * headroom);
        (roomy && walls.len() >= 9).then_some(eye)
    }

    /// How much one side of a face is worth in a picture lit by the sky: 1 if any reaches it, and little otherwise.
    fn daylight(&self, face: &Face, side: f32) -> f32 {
        const RAYS: u32 = 64;
        const GOLDEN_ANGLE_DEGREES: f32 = 137.507_77;
        let start = face.center + 1e-4 * self.diagonal * side * face.normal;
        let sky = (0..RAYS).map(|index| {
            let height = (2 * index + 1) as f32 / RAYS as f32 - 1.0;
            direction_at(GOLDEN_ANGLE_DEGREES * index as f32, height.asin().to_degrees())
        });
        let mut ahead = sky.filter(|direction| side * direction.dot(face.normal) > 0.0);
        if ahead.any(|direction| self.probe.hit(start, direction, self.diagonal, |_| true).is_none()) {
            1.0
        } else {
            0.03
        }
    }
}
