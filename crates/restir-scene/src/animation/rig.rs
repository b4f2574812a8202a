use super::track::{Track, unit_rotation};
use glam::{Affine3A, Vec3};

/// The node hierarchy of a file, and its animations.
#[derive(Debug)]
pub(crate) struct Rig {
    pub nodes: Vec<Node>,
    /// Every node's index, parents before their children.
    pub order: Vec<usize>,
    /// Where each node is while nothing plays.
    pub root_from_node_at_rest: Vec<Affine3A>,
    pub clips: Vec<Clip>,
}

impl Rig {
    pub fn new(nodes: Vec<Node>, order: Vec<usize>, clips: Vec<Clip>) -> Self {
        let mut root_from_node_at_rest = vec![Affine3A::IDENTITY; nodes.len()];
        for &index in &order {
            let node = &nodes[index];
            let root_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| root_from_node_at_rest[parent]);
            root_from_node_at_rest[index] = root_from_parent * node.parent_from_node([None; 3], 0.0);
        }
        Self { nodes, order, root_from_node_at_rest, clips }
    }
}

/// A frame within its parent, at rest.
#[derive(Debug)]
pub(crate) struct Node {
    pub parent: Option<usize>,
    pub translation: Vec3,
    pub rotation: [f32; 4],
    pub scale: Vec3,
    /// Stands in for the three above while the node is not animated, since it may shear.
    pub matrix: Option<Affine3A>,
}

impl Node {
    /// The node's transform under tracks of translation, rotation and scale.
    pub fn parent_from_node(&self, tracks: [Option<&Track>; 3], seconds: f64) -> Affine3A {
        if let (Some(matrix), [None, None, None]) = (self.matrix, tracks) {
            return matrix;
        }
        let [translation, rotation, scale] = tracks;
        Affine3A::from_scale_rotation_translation(
            scale.map_or(self.scale, |track| track.sample_array(seconds).into()),
            rotation.map_or_else(|| unit_rotation(self.rotation), |track| track.sample_rotation(seconds)),
            translation.map_or(self.translation, |track| track.sample_array(seconds).into()),
        )
    }
}

/// One named animation.
#[derive(Debug)]
pub(crate) struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
}

#[derive(Debug)]
pub(crate) struct Channel {
    pub target: Target,
    pub track: Track,
}

/// A property of the file's node, light, material or camera with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target(pub Property, pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    LightColor,
    LightIntensity,
    LightRange,
    InnerCone,
    OuterCone,
    EmissiveFactor,
    EmissiveStrength,
    BaseColor,
    Metallic,
    Roughness,
    FieldOfView,
}
