//! The table of instance records: the environment, then mesh instances, then lamps, each at an index that follows from
//! its slot in the scene. After them come last frame's versions of those that changed.

use super::{environment::ResidentEnvironment, lamps, light_tree::Emitter, meshes::Meshes, texels::Texels};
use crate::layout::{self, MAX_HITTABLE_LAMPS};
use glam::{Affine3A, Vec3A};
use rayon::prelude::*;
use restir_scene::{Instance, Scene};

/// A mesh instance, as a tracer needs it.
pub struct Placement {
    pub record: u32,
    pub mesh: usize,
    pub world_from_mesh: Affine3A,
    pub mask: u32,
}

#[derive(Default)]
pub struct Instances {
    /// Only grows, and in large steps, since that renames every lamp.
    first_lamp: usize,
    pub records: Vec<layout::Instance>,
    /// What each record emits.
    pub emitters: Vec<Emitter>,
    pub hittable_lamps: Vec<u32>,
    past: Vec<layout::Instance>,
}

/// An invertible transform that places a mesh the same, if there is one. A flat mesh is often scaled by zero across.
fn invertible(mut transform: Affine3A) -> Option<Affine3A> {
    for axis in 0..3 {
        if transform.matrix3.col(axis) == Vec3A::ZERO {
            let across = transform.matrix3.col((axis + 1) % 3).cross(transform.matrix3.col((axis + 2) % 3));
            *transform.matrix3.col_mut(axis) = across.normalize_or_zero() * across.length().sqrt() * 1e-5;
        }
    }
    (transform.is_finite() && transform.matrix3.determinant().is_normal()).then_some(transform)
}

fn placement(scene: &Scene, slot: usize, instance: &Instance) -> Option<Placement> {
    scene.meshes.get(instance.mesh)?;
    Some(Placement {
        record: slot as u32 + 1,
        mesh: instance.mesh.index(),
        world_from_mesh: invertible(instance.world_from_mesh)?,
        mask: u32::from(instance.visible_to_camera) * layout::SEEN_BY_CAMERA
            + u32::from(instance.casts_shadows) * layout::CASTS_SHADOWS,
    })
}

pub fn placements(scene: &Scene) -> Vec<Placement> {
    scene.instances.iter().filter_map(|(id, instance)| placement(scene, id.index(), instance)).collect()
}

fn mesh_record(placement: &Placement, meshes: &Meshes) -> (layout::Instance, Emitter) {
    let mesh = &meshes.slots[placement.mesh];
    let record = layout::Instance {
        world_from_object: layout::rows(placement.world_from_mesh),
        kind: layout::KIND_MESH,
        first_face: mesh.faces.start,
        primitive_count: mesh.faces.len() as u32,
        first_vertex: mesh.vertices.start,
        // BRDF rays see what shadow rays see.
        hittable: u32::from(placement.mask & layout::CASTS_SHADOWS != 0),
        tables: mesh.lights.tables(),
        light_count: mesh.lights.light_count(),
        ..Default::default()
    };
    (record, Emitter { flags: mesh.lights.stamp << 2, ..mesh.lights.total.transformed(placement.world_from_mesh) })
}

impl Instances {
    /// How many records the scene needs, before any changes.
    pub fn count(&self, scene: &Scene) -> usize {
        self.first_lamp(scene) + scene.lights.slot_count()
    }

    fn first_lamp(&self, scene: &Scene) -> usize {
        let needed = scene.instances.slot_count() + 1;
        if needed <= self.first_lamp { self.first_lamp } else { needed + 64 + self.first_lamp / 2 }
    }

    /// Makes the records afresh, without their odds.
    pub fn rebuild(&mut self, scene: &Scene, meshes: &Meshes, environment: &ResidentEnvironment, texels: &Texels) {
        self.first_lamp = self.first_lamp(scene);
        let entry = |index: usize| match index {
            0 => scene.environment.as_ref().map(|source| environment.record(source)),
            _ if index < self.first_lamp => {
                Some(mesh_record(&placement(scene, index - 1, scene.instances.at(index - 1)?.1)?, meshes))
            }
            _ => lamps::record(scene.lights.at(index - self.first_lamp)?.1, texels),
        };
        // Reservoirs may name any record of last frame, so the table never shrinks.
        let count = self.count(scene).max(self.records.len());
        let earlier = std::mem::take(&mut self.records);
        let entries = (0..count).into_par_iter().with_min_len(4096).map(|index| entry(index).unwrap_or_default());
        entries.unzip_into_vecs(&mut self.records, &mut self.emitters);

        self.past.clear();
        for (index, record) in self.records.iter_mut().enumerate() {
            let before = earlier.get(index).copied().unwrap_or_default();
            let unchanged = layout::Instance { odds: before.odds, past: before.past, ..*record };
            let unchanged = layout::Instance { hittable: before.hittable, ..unchanged } == before;
            record.past = index as u32;
            if !unchanged && !earlier.is_empty() {
                record.past = (count + self.past.len()) as u32;
                self.past.push(before);
            }
        }
        self.choose_hittable_lamps();
    }

    /// Each BRDF ray is tested against these one by one, so they are few: suns, then the largest.
    fn choose_hittable_lamps(&mut self) {
        let emitters = &self.emitters;
        let has_area = |&index: &usize| emitters[index].power > 0.0 && emitters[index].area > 0.0;
        let mut lamps: Vec<_> = (self.first_lamp..emitters.len()).filter(has_area).collect();
        if lamps.len() > MAX_HITTABLE_LAMPS {
            let rank =
                |index: usize| std::cmp::Reverse((emitters[index].is_distant(), emitters[index].area.to_bits(), index));
            lamps.select_nth_unstable_by_key(MAX_HITTABLE_LAMPS, |&index| rank(index));
            lamps.truncate(MAX_HITTABLE_LAMPS);
        }
        lamps.iter().for_each(|&index| self.records[index].hittable = 1);
        self.hittable_lamps = lamps.into_iter().map(|index| index as u32).collect();
    }

    /// What goes in the buffer: the records, and then the past ones.
    pub fn tables(&self) -> [&[layout::Instance]; 2] {
        [&self.records, &self.past]
    }
}
