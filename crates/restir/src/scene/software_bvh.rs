//! Builds the two levels of compressed wide BVHs that the software tracer walks.

use super::{instances::Placement, light_tree::transform_bounds, materials::triangle_flags, meshes, storage::Storage};
use crate::{Error, Gpu, layout};
use obvhs::{
    BvhBuildParams,
    aabb::Aabb,
    bvh2::reinsertion::ReinsertionOptimizer,
    cwbvh::{CwBvh, builder::build_cwbvh, bvh2_to_cwbvh::bvh2_to_cwbvh},
    ploc::PlocBuilder,
    splits::split_aabbs_preset,
    triangle::Triangle,
};
use rayon::prelude::*;
use restir_scene::{Mesh, Scene, ties::loosened};
use std::{ops::Range, time::Duration};

#[derive(Default)]
struct MeshBvh {
    nodes: Range<u32>,
    triangles: Range<u32>,
    bounds: Aabb,
}

pub struct SoftwareBvh {
    nodes: Storage<layout::BvhNode>,
    triangles: Storage<layout::BvhTriangle>,
    meshes: Vec<MeshBvh>,
    top: Range<u32>,
    past_root: u32,
}

impl SoftwareBvh {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            nodes: Storage::new(gpu, "bvh_nodes", "the triangles and instances"),
            triangles: Storage::new(gpu, "bvh_triangles", "the triangles"),
            meshes: Vec::new(),
            top: 0..0,
            past_root: 0,
        }
    }

    /// What was current becomes the past, and what was past is freed.
    pub fn begin_update(&mut self) {
        self.nodes.release_retired();
        self.triangles.release_retired();
        self.past_root = self.top.start;
    }

    pub fn update_meshes(&mut self, gpu: &Gpu, scene: &Scene, slots: &[usize]) -> Result<(), Error> {
        self.meshes.resize_with(self.meshes.len().max(scene.meshes.slot_count()), Default::default);
        let work: Vec<_> = slots.iter().filter_map(|&slot| Some((slot, scene.meshes.at(slot)?.1))).collect();
        let total = work.iter().map(|(_, mesh)| mesh.triangle_count()).sum();
        self.triangles.check_fits(gpu, total)?;
        let build = |&(slot, mesh): &(usize, &Mesh)| {
            let deforms = !self.meshes[slot].nodes.is_empty();
            (slot, build_mesh(mesh, scene, effort(total, deforms)))
        };
        let mut built: Vec<_> = work.par_iter().with_max_len(1).map(build).collect();

        for &slot in slots {
            let old = std::mem::take(&mut self.meshes[slot]);
            self.nodes.retire(old.nodes);
            self.triangles.retire(old.triangles);
        }
        built.retain(|(_, (_, triangles))| !triangles.is_empty());
        self.nodes.reserve(gpu, built.iter().map(|(_, (bvh, _))| bvh.nodes.len()).sum())?;
        let ranges = self.triangles.add_all(gpu, built.iter().map(|(_, (_, triangles))| &triangles[..]))?;
        let mut trees = Vec::new();
        for ((slot, (bvh, _)), triangles) in built.into_iter().zip(ranges) {
            let nodes = self.nodes.allocate(gpu, bvh.nodes.len())?;
            trees.push((nodes.start, rebased(&bvh, nodes.start, triangles.start)));
            self.meshes[slot] = MeshBvh { nodes, triangles, bounds: bvh.total_aabb };
        }
        self.nodes.write_all(gpu, &trees.iter().map(|(first, nodes)| (*first, &nodes[..])).collect::<Vec<_>>());
        Ok(())
    }

    pub fn update_top(&mut self, gpu: &Gpu, placements: &[Placement]) -> Result<(), Error> {
        let placements: Vec<_> =
            placements.iter().filter(|p| p.mask != 0 && !self.meshes[p.mesh].nodes.is_empty()).collect();
        let bounds =
            loosened(placements.iter().map(|p| transform_bounds(self.meshes[p.mesh].bounds, p.world_from_mesh)));
        // Entering an instance costs more than testing a box, so each gets a box of its own.
        let params = BvhBuildParams { max_prims_per_leaf: 1, ..effort(100 * bounds.len(), !self.top.is_empty()) };
        let mut bvh = CwBvh { nodes: vec![Default::default()], ..Default::default() };
        if !bounds.is_empty() {
            bvh = build_cwbvh(&bounds, params, &mut Duration::default());
        }

        self.nodes.retire(std::mem::take(&mut self.top));
        self.top = self.nodes.allocate(gpu, bvh.nodes.len() + bvh.primitive_indices.len())?;
        let mut nodes = rebased(&bvh, self.top.start, self.top.start + bvh.nodes.len() as u32);
        nodes.extend(bvh.primitive_indices.iter().map(|&index| {
            let placement = placements[index as usize];
            let inverse = placement.world_from_mesh.as_daffine3().inverse().as_affine3a();
            let [x, y, z] = layout::rows(inverse).map(bytemuck::cast);
            let header = [self.meshes[placement.mesh].nodes.start, placement.record, placement.mask, 0];
            layout::BvhNode { words: [x, y, z, header, [0; 4]] }
        }));
        self.nodes.write(gpu, self.top.start, &nodes);
        Ok(())
    }

    /// The top-level roots: now, and before the last update.
    pub fn roots(&self) -> [u32; 2] {
        [self.top.start, self.past_root]
    }

    pub fn named(&self) -> [(&'static str, &wgpu::Buffer); 2] {
        [self.nodes.named(), self.triangles.named()]
    }
}

/// The best tree that leaves loading quick, or a quick one for what will be built again next frame.
fn effort(primitives: usize, repeats: bool) -> BvhBuildParams {
    match primitives {
        ..20_000 if repeats => BvhBuildParams::fast_build(),
        _ if repeats => BvhBuildParams::fastest_build(),
        ..150_000 => BvhBuildParams::slow_build(),
        150_000..500_000 => BvhBuildParams { pre_split: true, ..BvhBuildParams::fast_build() },
        _ => BvhBuildParams::fastest_build(),
    }
}

fn build_mesh(mesh: &Mesh, scene: &Scene, mut params: BvhBuildParams) -> (CwBvh, Vec<layout::BvhTriangle>) {
    let (corners, labels): (Vec<_>, Vec<_>) = meshes::triangles(mesh, scene, |_| true)
        .map(|triangle| (triangle.corners, (triangle.primitive, triangle_flags(triangle.material))))
        .unzip();
    if corners.is_empty() {
        return Default::default();
    }
    // A triangle that is split lies in several leaves, and would thin a ray once for each.
    params.pre_split &= labels.iter().all(|(_, flags)| flags & layout::TRIANGLE_TRANSLUCENT == 0);
    let bvh = build_over_triangles(&corners, params);
    let triangle = |&index: &u32| {
        let (t, (primitive, flags)) = (corners[index as usize], labels[index as usize]);
        layout::BvhTriangle { a: t.v0.into(), b: t.v1.into(), c: t.v2.into(), primitive, flags, _padding: 0 }
    };
    let triangles = bvh.primitive_indices.iter().map(triangle).collect();
    (bvh, triangles)
}

fn build_over_triangles(triangles: &[Triangle], params: BvhBuildParams) -> CwBvh {
    let mut boxes: Vec<_> = triangles.iter().map(Triangle::aabb).collect();
    let mut owners: Vec<_> = (0..triangles.len() as u32).collect();
    if params.pre_split {
        let areas = || boxes.iter().map(Aabb::half_area);
        let (mean, largest) = (areas().sum::<f32>() / boxes.len() as f32, areas().fold(0.0, f32::max));
        split_aabbs_preset(&mut boxes, &mut owners, triangles, mean, largest);
    }
    let BvhBuildParams { ploc_search_distance: reach, sort_precision, search_depth_threshold, .. } = params;
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut binary = builder.build(reach, &loosened(boxes), owners, sort_precision, search_depth_threshold);
    binary.uses_spatial_splits = params.pre_split;
    ReinsertionOptimizer::default().run(&mut binary, params.reinsertion_batch_ratio, None);
    bvh2_to_cwbvh(&binary, params.max_prims_per_leaf.clamp(1, 3), true, false)
}

/// The nodes, pointing to where they and their leaves will lie.
fn rebased(bvh: &CwBvh, first_node: u32, first_leaf: u32) -> Vec<layout::BvhNode> {
    let moved = bvh.nodes.iter().map(|&(mut node)| {
        node.child_base_idx += first_node;
        node.primitive_base_idx += first_leaf;
        bytemuck::cast::<_, layout::BvhNode>(node)
    });
    moved.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3A;

    fn depth(bvh: &CwBvh, index: u32) -> u32 {
        let node = &bvh.nodes[index as usize];
        1 + (0..node.imask.count_ones()).map(|child| depth(bvh, node.child_base_idx + child)).max().unwrap_or(0)
    }

    #[test]
    fn a_regular_strip_or_a_heap_makes_a_shallow_tree() {
        // A chain would have thousands of levels. The strip must also fit in the tracer's stack.
        for (step, repeats, most) in [(1.0, false, 32), (1.0, true, 32), (0.0, false, 100), (0.0, true, 100)] {
            let triangle = |index| {
                let v0 = Vec3A::X * step * index as f32;
                Triangle { v0, v1: v0 + Vec3A::X, v2: v0 + Vec3A::Z }
            };
            let triangles: Vec<_> = (0..30_000).map(triangle).collect();
            let depth = depth(&build_over_triangles(&triangles, effort(triangles.len(), repeats)), 0);
            assert!(depth < most, "{depth} levels at a step of {step}");
        }
    }
}
