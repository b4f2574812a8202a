//! Toon outlines.
//!
//! A rasteriser draws an outline from a dark, slightly larger copy of the model, turned inside out so that only its far
//! rim shows. Here that shell would keep all light off the model, so it moves to an instance that casts no shadows.
//! Dark rooms, boxes and light blockers keep theirs: they do not face inward, or nothing fills them.

use super::{
    patches::{Patch, PlacedPart, SurfaceSampler},
    probe::Probe,
    surface::{self, bounds_of},
};
use crate::{
    Id, Instance, Material, Mesh, MeshPart, Scene,
    append::{Copies, PlacedCopies},
};
use glam::Vec3;
use std::collections::HashSet;

const POINTS: u32 = 128;
/// The most that an outline reflects or emits.
const DARK: f32 = 0.15;
/// The widest gap between an outline and its model, as a share of the outline's diagonal.
const WIDEST_GAP: f32 = 0.05;
/// Less than all, since outlines of neighbouring pieces run through each other.
const LEAST_HUGGING_SHARE: f32 = 0.6;
/// The longest mean normal of a shell. A hemisphere's is 0.5, and a sheet's is 1.
const MOST_OPEN: f32 = 0.55;

/// Stops the scene's outlines casting shadows, and returns the names of their materials.
pub(crate) fn let_light_through_outlines(scene: &mut Scene) -> Vec<String> {
    let outlines = find(scene);
    if outlines.is_empty() {
        return Vec::new();
    }
    separate(scene, &outlines);
    outlines.iter().filter_map(|&(_, material)| Some(scene.materials.get(material)?.name.clone())).collect()
}

type Parts = HashSet<(Id<Mesh>, Id<Material>)>;

fn find(scene: &Scene) -> Parts {
    let single_sided = |part: &MeshPart| scene.materials.get(part.material).is_some_and(|found| !found.double_sided);
    let mut shells = Parts::new();
    for (id, mesh) in scene.meshes.iter() {
        let inward = mesh.parts.iter().filter(|part| single_sided(part) && is_inward_shell(mesh, part));
        shells.extend(inward.map(|part| (id, part.material)));
    }
    if shells.is_empty() {
        return shells;
    }
    let sampler = SurfaceSampler::new(scene);
    let key = |part: &PlacedPart| (part.instance.mesh, part.part.material);
    // The first instance of a mesh stands for the others.
    let dark: Vec<_> = (sampler.distinct_parts().filter(|part| shells.remove(&key(part))))
        .map(|part| (key(&part), sampler.sample_part(&part, POINTS)))
        .filter(|(_, patches)| is_dark(patches))
        .collect();
    if dark.is_empty() {
        return Parts::new();
    }
    // Shells must not stand in for the model that they wrap.
    let mut others = scene.clone();
    for &((mesh, material), _) in &dark {
        others.meshes.get_mut(mesh).into_iter().for_each(|mesh| mesh.parts.retain(|part| part.material != material));
    }
    let Some(probe) = others.bounds().and_then(|bounds| Probe::new(&others, bounds)) else { return Parts::new() };
    dark.into_iter().filter(|(_, patches)| hugs(patches, &probe)).map(|(key, _)| key).collect()
}

/// Whether it is mostly closed, around a volume that is negative.
fn is_inward_shell(mesh: &Mesh, part: &MeshPart) -> bool {
    let (mut area, mut area_sum, mut moment, mut flux) = (0.0, glam::DVec3::ZERO, glam::DVec3::ZERO, 0.0);
    for &triangle in &part.triangles {
        let vector = surface::area_vector(mesh, triangle).as_dvec3();
        let center = triangle.map(|index| mesh.positions[index as usize]).iter().sum::<Vec3>().as_dvec3() / 3.0;
        area += vector.length();
        area_sum += vector;
        moment += center * vector.length();
        flux += center.dot(vector);
    }
    // Three times the volume, with any opening closed at the centre of area.
    let volume = flux - area_sum.dot(moment / area);
    area_sum.length() < f64::from(MOST_OPEN) * area && volume < 0.0
}

fn is_dark(patches: &[Patch]) -> bool {
    let shade = |patch: &Patch| patch.albedo() + patch.emission + patch.unlit_radiance;
    patches.iter().map(shade).sum::<f32>() < DARK * patches.len() as f32
}

/// Whether most of a shell has the front of another surface just before it.
fn hugs(patches: &[Patch], probe: &Probe) -> bool {
    let Some((low, high)) = bounds_of(patches.iter().map(|patch| patch.position)) else { return false };
    let reach = WIDEST_GAP * low.distance(high);
    let is_lined = |patch: &&Patch| {
        let hit = probe.hit(patch.position, patch.normal, reach, |_| true);
        hit.is_some_and(|(face, _)| face.normal.dot(patch.normal) < -0.5)
    };
    patches.iter().filter(is_lined).count() as f32 > LEAST_HUGGING_SHARE * patches.len() as f32
}

/// A mesh that has other parts too is split in two. Both halves keep every vertex, so that they deform alike.
fn separate(scene: &mut Scene, outlines: &Parts) {
    let (mut copies, mut placed, mut wholly_outline) = (Copies::default(), PlacedCopies::default(), HashSet::new());
    for (id, mesh) in scene.meshes.clone().iter() {
        let is_outline = |part: &MeshPart| outlines.contains(&(id, part.material));
        if mesh.parts.iter().all(is_outline) {
            wholly_outline.insert(id);
        } else if mesh.parts.iter().any(is_outline)
            && let Some(rest) = scene.meshes.get_mut(id)
        {
            let parts = rest.parts.extract_if(.., |part| is_outline(part)).collect();
            copies.meshes.insert(id, scene.meshes.add(Mesh { parts, ..mesh.clone() }));
        }
    }
    for (id, instance) in scene.instances.clone().iter() {
        if let Some(&mesh) = copies.meshes.get(&instance.mesh) {
            let outline = Instance { mesh, casts_shadows: false, ..instance.clone() };
            placed.instances.insert(id, scene.instances.add(outline));
        } else if wholly_outline.contains(&instance.mesh) {
            scene.instances.get_mut(id).into_iter().for_each(|instance| instance.casts_shadows = false);
        }
    }
    copies.placed.push(placed);
    scene.playbacks.iter_mut().for_each(|playback| *playback = playback.extended(&copies));
}
