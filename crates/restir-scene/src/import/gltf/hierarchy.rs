//! The node graph: checking that it is a forest, and finding what a scene shows.

use super::document::{self, Document, Int, get};
use crate::{
    animation::{Clip, Node, Rig, find_by_name_or_index, numbered},
    import::{
        At, Result, ensure,
        notes::{Notes, gltf::OTHER_SCENES},
        within_limit,
    },
    limits,
};
use glam::{Affine3A, Mat4, Vec3};

/// A node of the chosen scene.
#[derive(Clone, Copy)]
pub struct SceneNode {
    pub index: usize,
    /// Whether its mesh and light count.
    pub visible: bool,
}

pub fn rig(document: &Document, clips: Vec<Clip>) -> Result<Rig> {
    let parents = parents(document)?;
    let mut depths = vec![0; parents.len()];
    let mut order = Vec::with_capacity(parents.len());
    depth_first(document, (0..parents.len()).filter(|&node| parents[node].is_none()), |node| {
        depths[node] = 1 + parents[node].map_or(0, |parent| depths[parent]);
        order.push(node);
        true
    });
    if let Some(stranded) = depths.iter().position(|&depth| depth == 0) {
        // No root leads to it, so going up from it ends in a cycle.
        let node = (0..parents.len()).fold(stranded, |node, _| parents[node].unwrap_or(node));
        return Err(format!("nodes[{node}] is its own ancestor: the node graph has a cycle"));
    }
    within_limit("levels of nodes", depths.into_iter().max().unwrap_or(0), limits::NODE_DEPTH)?;
    let nodes = document.nodes.iter().zip(parents).map(|(json, parent)| frame(json, parent)).collect();
    Ok(Rig::new(nodes, order, clips))
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in document.nodes.iter().enumerate() {
        for &child in &node.children {
            get(&document.nodes, "nodes", child).at(format_args!("nodes[{parent}].children"))?;
            if let Some(other) = parents[child.0].replace(parent) {
                return Err(format!(
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{parent}]: the node graph must have no \
                     cycle and no shared node"
                ));
            }
        }
    }
    Ok(parents)
}

/// Visits each node before its children, unless `enter` declines them.
fn depth_first(
    document: &Document,
    roots: impl DoubleEndedIterator<Item = usize>,
    mut enter: impl FnMut(usize) -> bool,
) {
    let mut pending: Vec<_> = roots.rev().collect();
    while let Some(node) = pending.pop() {
        if enter(node) {
            pending.extend(document.nodes[node].children.iter().rev().map(|child| child.0));
        }
    }
}

fn frame(json: &document::Node, parent: Option<usize>) -> Node {
    // Some exporters write an identity matrix beside the parts.
    let matrix = json.matrix.map(|columns| Affine3A::from_mat4(Mat4::from_cols_array(&columns)));
    let matrix = matrix.filter(|&matrix| matrix != Affine3A::IDENTITY);
    let (scale, rotation, translation) = match matrix.filter(|matrix| matrix.matrix3.determinant().is_normal()) {
        Some(matrix) => {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            (scale, rotation.into(), translation)
        }
        None => {
            let rotation = json.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
            (json.scale.map_or(Vec3::ONE, Vec3::from), rotation, json.translation.into())
        }
    };
    Node { parent, translation, rotation, scale, matrix }
}

/// The nodes of the `wanted` scene or the default one, depth first. A file without scenes shows all its nodes.
pub fn scene_nodes(document: &Document, rig: &Rig, wanted: Option<&str>, notes: &mut Notes) -> Result<Vec<SceneNode>> {
    let names: Vec<_> = document.scenes.iter().map(|scene| scene.name.as_str()).collect();
    let chosen = match wanted {
        Some(wanted) => {
            let found = find_by_name_or_index(&names, wanted);
            ensure!(!found.is_empty(), "there is no scene {wanted:?}: the file has {}", numbered(&names));
            Int(found[0])
        }
        None => document.scene.unwrap_or_default(),
    };
    if wanted.is_none() && names.len() > 1 {
        notes.add_about(OTHER_SCENES, format_args!("scene {chosen} of {}", numbered(&names)));
    }
    let roots: Vec<_> = if names.is_empty() {
        (0..rig.nodes.len()).filter(|&node| rig.nodes[node].parent.is_none()).collect()
    } else {
        let roots = get(&document.scenes, "scenes", chosen).at("scene")?.nodes.iter();
        let checked = roots.map(|&root| get(&document.nodes, "nodes", root).map(|_| root.0));
        checked.collect::<Result<_>>().at(format_args!("scenes[{chosen}]"))?
    };

    let mut visible = vec![true; rig.nodes.len()];
    for &node in &rig.order {
        visible[node] = document.nodes[node].extensions.visibility.visible != Some(false)
            && rig.nodes[node].parent.is_none_or(|parent| visible[parent]);
    }
    // Some exporters list children among the roots. They are still shown once.
    let (mut seen, mut nodes) = (vec![false; rig.nodes.len()], Vec::new());
    depth_first(document, roots.into_iter(), |index| {
        let new = !std::mem::replace(&mut seen[index], true);
        nodes.extend(new.then_some(SceneNode { index, visible: visible[index] }));
        new
    });
    Ok(nodes)
}
