//! Decides which meshes a scene needs, reads them in parallel, and rigs those that deform.

use super::{
    accessor::Accessor,
    document::{Int, get},
    material::Materials,
    mesh::{self, ImportedMesh},
    primitive::{Extent, Topology},
    source::Source,
};
use crate::{
    Id, Mesh, Scene,
    animation::{Binding, Deformer, Property, Rig, Rigging, Skin},
    import::{
        At, Result, ensure,
        notes::{self, Notes},
        within_limit,
    },
    limits,
};
use glam::{Affine3A, Mat4};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

/// How a node shapes its mesh. Nodes that agree share one of our meshes.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Shaping {
    skin: Option<Int>,
    /// The node, if its morph weights are animated.
    animated_node: Option<usize>,
    /// Empty if all are zero.
    weight_bits: Vec<u32>,
}

/// One of our meshes, as a node uses it.
#[derive(Clone, Copy)]
pub struct Shape {
    pub mesh: Id<Mesh>,
    /// Whether joints place it, rather than its node.
    pub skinned: bool,
    pub dropped_triangles: u64,
}

/// The nodes that show each mesh, by how they shape it.
pub struct Plan(BTreeMap<Int, BTreeMap<Shaping, Vec<usize>>>);

impl Plan {
    pub fn new(source: &Source, rig: &Rig, nodes: impl Iterator<Item = usize>) -> Result<Self> {
        let document = source.document;
        let targets = rig.clips.iter().flat_map(|clip| &clip.channels).map(|channel| channel.target);
        let morphing: HashSet<_> = targets.filter(|t| t.0 == Property::MorphWeights).map(|target| target.1).collect();
        let mut meshes = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for index in nodes {
            let node = &document.nodes[index];
            let Some(mesh_index) = node.mesh else { continue };
            let mesh = get(&document.meshes, "meshes", mesh_index).at(format_args!("nodes[{index}]"))?;
            let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
            let morphed = weights.iter().any(|&weight| weight != 0.0);
            let has_joints = || mesh.primitives.iter().any(|primitive| primitive.attributes.contains_key("JOINTS_0"));
            let shaping = Shaping {
                skin: node.skin.filter(|_| has_joints()),
                animated_node: morphing.get(&index).copied(),
                weight_bits: weights.iter().filter(|_| morphed).map(|weight| weight.to_bits()).collect(),
            };
            meshes.entry(mesh_index).or_default().entry(shaping).or_default().push(index);
        }
        Ok(Self(meshes))
    }

    /// Holds the declared sizes to the limits, and finds the materials in use.
    pub fn survey(&self, source: &Source, notes: &mut Notes) -> Result<BTreeSet<Option<Int>>> {
        let (mut triangles, mut deformations, mut materials) = (0u64, 0u64, BTreeSet::new());
        for (mesh, shapings) in &self.0 {
            for (index, primitive) in source.document.meshes[mesh.0].primitives.iter().enumerate() {
                let place = format_args!("meshes[{mesh}]: primitives[{index}]");
                let extent = Extent::of(source, primitive).at(place)?;
                match extent.topology {
                    Topology::Points => notes.add_about(notes::IGNORED_PRIMITIVES, "points"),
                    Topology::Lines => notes.add_about(notes::IGNORED_PRIMITIVES, "lines"),
                    _ => {}
                }
                if extent.triangles > 0 {
                    primitive
                        .material
                        .map(|at| get(&source.document.materials, "materials", at))
                        .transpose()
                        .at(place)?;
                    materials.insert(primitive.material);
                }
                triangles = triangles.saturating_add(extent.triangles.saturating_mul(shapings.len() as u64));
                if deforms(shapings) {
                    let joint_sets = primitive.attributes.keys().filter(|name| name.starts_with("JOINTS_")).count();
                    let vertices = extent.vertices.min(extent.triangles.saturating_mul(3));
                    let layers = (primitive.targets.len() + joint_sets) as u64;
                    deformations = deformations.saturating_add(vertices.saturating_mul(layers));
                }
            }
        }
        within_limit("triangles", triangles, limits::TRIANGLES)?;
        within_limit("morphed or skinned vertices", deformations, limits::DEFORMATIONS)?;
        Ok(materials)
    }

    /// Adds the meshes to the scene, and returns the shape of each node. A mesh without triangles gives none.
    pub fn import(
        &self,
        source: &Source,
        rig: &Rig,
        materials: &Materials,
        scene: &mut Scene,
        bindings: &mut Vec<Binding>,
    ) -> Result<NodeShapes> {
        let read = |(index, shapings): (&Int, _)| {
            mesh::import(source, &source.document.meshes[index.0], materials, deforms(shapings))
                .at(format_args!("meshes[{index}]"))
        };
        // Failures are gathered too, so that the one reported does not depend on threads.
        let imported: Vec<_> = self.0.iter().collect::<Vec<_>>().into_par_iter().with_max_len(8).map(read).collect();

        let mut shapes = NodeShapes { by_node: vec![None; rig.nodes.len()], wholly_dropped_triangles: 0 };
        let mut skins = HashMap::new();
        for ((index, shapings), imported) in self.0.iter().zip(imported) {
            let ImportedMesh { mut mesh, rigging, dropped_triangles } = imported?;
            if mesh.positions.is_empty() {
                shapes.wholly_dropped_triangles += dropped_triangles * shapings.values().flatten().count() as u64;
                continue;
            }
            let rigged = deforms(shapings).then(|| (Arc::new(std::mem::take(&mut mesh)), Arc::new(rigging)));
            for (shaping, nodes) in shapings {
                let mut skinned = false;
                let id = match &rigged {
                    None => scene.meshes.add(std::mem::take(&mut mesh)),
                    Some((rest, rigging)) => {
                        let skin = shaping.skin.filter(|_| !rigging.influences.is_empty());
                        let skin = skin.map(|skin| skin_for(source, skin, rigging, &mut skins)).transpose();
                        let skin = skin.at(format_args!("nodes[{}] with meshes[{index}]", nodes[0]))?;
                        skinned = skin.is_some();
                        let deformer = deformer(rig, nodes[0], shaping, rest, rigging, skin);
                        let id = scene.meshes.add(Mesh::clone(&deformer.rest));
                        if *shaping != Shaping::default() {
                            bindings.push(Binding::Deformed { mesh: id, deformer: Arc::new(deformer) });
                        }
                        id
                    }
                };
                nodes
                    .iter()
                    .for_each(|&node| shapes.by_node[node] = Some(Shape { mesh: id, skinned, dropped_triangles }));
            }
        }
        Ok(shapes)
    }
}

pub struct NodeShapes {
    pub by_node: Vec<Option<Shape>>,
    /// The triangles of meshes that had none left.
    pub wholly_dropped_triangles: u64,
}

fn deforms(shapings: &BTreeMap<Shaping, Vec<usize>>) -> bool {
    shapings.keys().any(|shaping| *shaping != Shaping::default())
}

fn deformer(
    rig: &Rig,
    node: usize,
    shaping: &Shaping,
    rest: &Arc<Mesh>,
    rigging: &Arc<Rigging>,
    skin: Option<Arc<Skin>>,
) -> Deformer {
    let mut rest_weights: Vec<_> = shaping.weight_bits.iter().copied().map(f32::from_bits).collect();
    rest_weights.resize(rigging.targets.len(), 0.0);
    let mut deformer = Deformer { node, rest: rest.clone(), rigging: rigging.clone(), rest_weights, skin };
    deformer.turn_mirrored_parts_outward(rig);
    deformer
}

/// A skin, which must have every joint that the mesh uses.
fn skin_for(source: &Source, index: Int, rigging: &Rigging, read: &mut HashMap<Int, Arc<Skin>>) -> Result<Arc<Skin>> {
    let skin = match read.get(&index) {
        Some(skin) => skin.clone(),
        None => Arc::new(read_skin(source, index)?),
    };
    read.insert(index, skin.clone());
    let pulls = rigging.influences.iter().flatten().flat_map(|set| set.joints.into_iter().zip(set.weights));
    if let Some(joint) = pulls.filter(|&(_, weight)| weight > 0.0).map(|(joint, _)| usize::from(joint)).max() {
        let count = skin.joints.len();
        ensure!(joint < count, "joint {joint} is out of range: skins[{index}] has {count}");
    }
    Ok(skin)
}

fn read_skin(source: &Source, index: Int) -> Result<Skin> {
    let json = get(&source.document.skins, "skins", index)?;
    let place = format_args!("skins[{index}]");
    let mut binds = vec![Affine3A::IDENTITY; json.joints.len()];
    if let Some(matrices) = json.inverse_bind_matrices {
        let values = Accessor::open(source, matrices, 16..=16).and_then(|accessor| accessor.floats()).at(place)?;
        binds =
            values.as_chunks().0.iter().map(|columns| Affine3A::from_mat4(Mat4::from_cols_array(columns))).collect();
        let (found, needed) = (binds.len(), json.joints.len());
        ensure!(found >= needed, "{place}: it has {needed} joints but {found} inverse bind matrices");
    }
    let joint = |(&node, bind): (&Int, _)| get(&source.document.nodes, "nodes", node).map(|_| (node.0, bind));
    Ok(Skin { joints: json.joints.iter().zip(binds).map(joint).collect::<Result<_>>().at(place)? })
}
