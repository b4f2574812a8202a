//! Morph targets and linear blend skinning.

use super::{
    playback::{Pose, Selection},
    rig::{Property, Rig, Target},
};
use crate::{Id, Mesh, Table};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;
use std::{collections::HashMap, sync::Arc};

/// How the vertices of a mesh respond to morph weights and joints.
#[derive(Debug, Default)]
pub(crate) struct Rigging {
    pub targets: Vec<MorphTarget>,
    /// Sets of four joints, each with an entry for every vertex.
    pub influences: Vec<Vec<Influences>>,
}

/// Offsets at full weight, for the vertices that have any.
#[derive(Clone, Debug, Default)]
pub(crate) struct MorphTarget {
    pub positions: Vec<(u32, Vec3)>,
    pub normals: Vec<(u32, Vec3)>,
    pub tangents: Vec<(u32, Vec3)>,
}

/// Joints that pull a vertex. One with a weight of zero need not exist.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Influences {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

#[derive(Debug)]
pub(crate) struct Skin {
    /// Each joint's node, and its inverse bind matrix.
    pub joints: Vec<(usize, Affine3A)>,
}

/// Makes one node's mesh from a pose. A skinned mesh comes out in the rig's root frame.
#[derive(Debug)]
pub(crate) struct Deformer {
    pub node: usize,
    pub rest: Arc<Mesh>,
    pub rigging: Arc<Rigging>,
    pub rest_weights: Vec<f32>,
    pub skin: Option<Arc<Skin>>,
}

/// The attributes that deform.
struct Shape {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec3>,
}

impl Deformer {
    /// Joints that mirror would turn triangles inside out, since no instance's transform shows it. This undoes that.
    pub fn turn_mirrored_parts_outward(&mut self, rig: &Rig) {
        let Some(skin) = &self.skin else { return };
        let joints: Vec<_> = skin.joints.iter().map(|&(node, bind)| rig.root_from_node_at_rest[node] * bind).collect();
        let mirrors = |transform: &Affine3A| transform.matrix3.determinant() < 0.0;
        if !joints.iter().any(mirrors) {
            return;
        }
        let mirrored = |vertex: usize| mirrors(&self.rigging.blend(&joints, vertex));
        let mesh = Arc::make_mut(&mut self.rest);
        let triangles = mesh.parts.iter_mut().flat_map(|part| &mut part.triangles);
        triangles.filter(|triangle| mirrored(triangle[0] as usize)).for_each(|triangle| triangle.swap(1, 2));
        let tangents = mesh.tangents.iter_mut().enumerate();
        tangents.filter(|(vertex, _)| mirrored(*vertex)).for_each(|(_, tangent)| tangent[3] = -tangent[3]);
    }

    /// The same deformation of another resting mesh, given the old vertex that each of its vertices came from.
    pub(super) fn rebuilt(&self, rest: Mesh, origins: &[u32]) -> Self {
        let follow = |offsets: &[(u32, Vec3)]| {
            let by_origin: HashMap<_, _> = offsets.iter().copied().collect();
            (0..).zip(origins).filter_map(|(vertex, origin)| Some((vertex, *by_origin.get(origin)?))).collect()
        };
        let targets = self.rigging.targets.iter().map(|target| MorphTarget {
            positions: follow(&target.positions),
            normals: follow(&target.normals),
            tangents: follow(&target.tangents),
        });
        let influences =
            self.rigging.influences.iter().map(|set| origins.iter().map(|&origin| set[origin as usize]).collect());
        let rigging = Arc::new(Rigging { targets: targets.collect(), influences: influences.collect() });
        Self {
            node: self.node,
            rest: Arc::new(rest),
            rigging,
            rest_weights: self.rest_weights.clone(),
            skin: self.skin.clone(),
        }
    }

    pub(super) fn depends_on(&self, selection: &Selection) -> bool {
        selection.drives(Target(Property::MorphWeights, self.node))
            || self.skin.iter().flat_map(|skin| &skin.joints).any(|&(node, _)| selection.moves(node))
    }

    pub(super) fn apply(&self, pose: &Pose, meshes: &mut Table<Mesh>, id: Id<Mesh>) {
        // A mesh that was given other vertices is no longer the one that was rigged.
        let Some(old) = meshes.get(id).filter(|mesh| mesh.positions.len() == self.rest.positions.len()) else { return };
        let mut shape = self.morphed(pose);
        if let Some(skin) = &self.skin {
            let joints: Vec<_> = skin.joints.iter().map(|&(node, bind)| pose.root_from_node(node) * bind).collect();
            self.skin_shape(&joints, &mut shape);
        }
        let Shape { positions, mut normals, tangents } = shape;
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        let tangents: Vec<[f32; 4]> = (tangents.into_iter().zip(&self.rest.tangents))
            .map(|(tangent, rest)| tangent.normalize_or(Vec3::X).extend(rest[3]).into())
            .collect();

        let changed = (&positions, &normals, &tangents) != (&old.positions, &old.normals, &old.tangents);
        if changed
            && positions.iter().all(|position| position.is_finite())
            && let Some(mesh) = meshes.get_mut(id)
        {
            (mesh.positions, mesh.normals, mesh.tangents) = (positions, normals, tangents);
        }
    }

    fn morphed(&self, pose: &Pose) -> Shape {
        let mut shape = Shape {
            positions: self.rest.positions.clone(),
            normals: self.rest.normals.clone(),
            tangents: self.rest.tangents.iter().map(|tangent| Vec3::from_slice(tangent)).collect(),
        };
        let mut weights = self.rest_weights.clone();
        pose.read(Target(Property::MorphWeights, self.node), &mut weights);
        for (target, weight) in self.rigging.targets.iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
            let displace = |values: &mut [Vec3], offsets: &[(u32, Vec3)]| {
                offsets.iter().for_each(|&(vertex, offset)| values[vertex as usize] += weight * offset);
            };
            displace(&mut shape.positions, &target.positions);
            displace(&mut shape.normals, &target.normals);
            displace(&mut shape.tangents, &target.tangents);
        }
        shape
    }

    fn skin_shape(&self, joints: &[Affine3A], shape: &mut Shape) {
        const VERTICES_PER_TASK: usize = 4096;
        let vertices = (0..shape.positions.len()).into_par_iter().with_min_len(VERTICES_PER_TASK);
        let blends: Vec<_> = vertices.map(|vertex| self.rigging.blend(joints, vertex)).collect();
        for (position, blend) in shape.positions.iter_mut().zip(&blends) {
            *position = blend.transform_point3(*position);
        }
        for (normal, blend) in shape.normals.iter_mut().zip(&blends) {
            // The inverse transpose, up to a positive factor, and defined for flattened joints too.
            let [x, y, z] = [0, 1, 2].map(|column| blend.matrix3.col(column));
            let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
            *normal = cofactors * *normal * blend.matrix3.determinant().signum();
        }
        for (tangent, blend) in shape.tangents.iter_mut().zip(&blends) {
            *tangent = blend.transform_vector3(*tangent);
        }
    }
}

impl Rigging {
    /// The weighted mean of the joints that pull a vertex. A vertex that none pulls stays where it is.
    fn blend(&self, joints: &[Affine3A], vertex: usize) -> Affine3A {
        let (mut matrix3, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
        for influences in self.influences.iter().map(|set| &set[vertex]) {
            for (&joint, &weight) in influences.joints.iter().zip(&influences.weights).filter(|pair| *pair.1 > 0.0) {
                matrix3 += joints[usize::from(joint)].matrix3 * weight;
                translation += joints[usize::from(joint)].translation * weight;
                total += weight;
            }
        }
        if total > 0.0 {
            Affine3A { matrix3: matrix3 / total, translation: translation / total }
        } else {
            Affine3A::IDENTITY
        }
    }
}
