//! Finding what was clicked. Places are in shares of the picture's width and height.

use crate::{edits::Emitter, messages::Stage, navigator::projector};
use restir::{Camera, Error, GpuScene, LightShape, Picked, Scene, View, glam::Vec2};

/// Each costs a wait for the device.
const MOST_LAMPS_TESTED: usize = 12;

pub struct SeenLamp {
    slot: usize,
    at: Vec2,
    depth: f32,
}

pub fn surface(view: &View, scene: &GpuScene, at: Vec2) -> Result<Option<Picked>, Error> {
    let size = view.settings().size;
    view.pick(scene, [0, 1].map(|axis| ((at[axis] * size[axis] as f32) as u32).min(size[axis] - 1)))
}

/// The lamps within `reach` of a place, the closest to it first.
pub fn lamps_near(scene: &Scene, camera: &Camera, size: [u32; 2], at: Vec2, reach: Vec2) -> Vec<SeenLamp> {
    let project = projector(camera, size);
    let placed = scene.lights.iter().filter(|(_, lamp)| !matches!(lamp.shape, LightShape::Distant { .. }));
    let seen = placed.filter_map(|(id, lamp)| {
        project(lamp.world_from_light.translation.into()).map(|(at, depth)| SeenLamp { slot: id.index(), at, depth })
    });
    let offset = |lamp: &SeenLamp| ((lamp.at - at) / reach).length();
    let mut near: Vec<_> = seen.filter(|lamp| offset(lamp) <= 1.0).collect();
    near.sort_by(|a, b| offset(a).total_cmp(&offset(b)));
    near.truncate(MOST_LAMPS_TESTED);
    near
}

/// A lamp in plain sight comes first, then a glowing surface, then a lamp that is hidden, as by its shade.
pub fn light(
    view: &View,
    scene: &GpuScene,
    stage: &Stage,
    camera: &Camera,
    lamps: &[SeenLamp],
    at: Vec2,
) -> Result<Option<Emitter>, Error> {
    let project = projector(camera, view.settings().size);
    for lamp in lamps {
        let blocker = surface(view, scene, lamp.at)?.and_then(|picked| project(picked.position));
        if blocker.is_none_or(|(_, depth)| depth > 0.97 * lamp.depth) {
            return Ok(Some(Emitter::Lamp(lamp.slot)));
        }
    }
    let material = surface(view, scene, at)?.map(|picked| Emitter::Material(picked.material.index()));
    let glowing = material.filter(|material| stage.emitters.contains(material));
    Ok(glowing.or(lamps.first().map(|lamp| Emitter::Lamp(lamp.slot))))
}
