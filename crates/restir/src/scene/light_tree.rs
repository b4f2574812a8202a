//! A binary tree over lights, for choosing clusters of them (after Conty Estevez and Kulla 2018).
//!
//! Its shape depends on places alone, and is kept apart from its sums. Lights can then move, dim or vanish while the
//! names of its nodes, which is what tiles have learned, stay valid.

use crate::layout::{LightNode, NODE_DISTANT, NODE_MIXED, NONE};
use glam::{Affine3A, Vec3, Vec3A};
use obvhs::{
    aabb::Aabb,
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
};
use restir_scene::ties::nudged;

/// However dim one side of a node is, it is chosen at least this often.
const LEAST_PROBABILITY: f32 = 1.0 / 4096.0;

/// A light, or a group of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emitter {
    /// Around it; or around its directions, if it is distant.
    pub bounds: Aabb,
    pub centre: Vec3,
    pub facing: Vec3,
    /// Radiance times area or solid angle.
    pub power: f32,
    pub area: f32,
    pub flags: u32,
}

impl Emitter {
    pub fn around(centre: Vec3, radius: f32) -> Self {
        Self { bounds: Aabb::new((centre - radius).into(), (centre + radius).into()), centre, ..Self::default() }
    }

    pub fn is_distant(&self) -> bool {
        self.flags & NODE_DISTANT != 0
    }

    pub fn transformed(&self, transform: Affine3A) -> Self {
        if self.power == 0.0 {
            return *self;
        }
        let scale = transform.matrix3.determinant().abs().cbrt().powi(2);
        let facing = transform.matrix3.inverse().transpose().mul_vec3(self.facing).normalize_or_zero();
        Self {
            bounds: transform_bounds(self.bounds, transform),
            centre: transform.transform_point3(self.centre),
            facing: facing * self.facing.length(),
            power: keep_positive(self.power * scale, true),
            area: self.area * scale,
            flags: self.flags,
        }
    }

    fn join(&self, other: &Self) -> Self {
        if self.power == 0.0 || other.power == 0.0 {
            let lit = if self.power == 0.0 { other } else { self };
            return Self { flags: lit.flags & (NODE_MIXED | NODE_DISTANT), ..*lit };
        }
        let power = self.power + other.power;
        let share = other.power / power;
        let mixed = u32::from(self.is_distant() != other.is_distant()) * NODE_MIXED;
        Self {
            bounds: self.bounds.union(&other.bounds),
            centre: self.centre.lerp(other.centre, share),
            facing: self.facing.lerp(other.facing, share),
            power,
            area: self.area + other.area,
            flags: (self.flags | other.flags) & (NODE_MIXED | NODE_DISTANT) | mixed,
        }
    }
}

/// Keeps a light's power within what sums of f32 can hold, and above zero if it gives any light.
pub fn keep_positive(power: f32, gives_light: bool) -> f32 {
    // Unlike `clamp`, this turns NaN into a number.
    let least = power.max(1e-30);
    if gives_light { least.min(1e30) } else { 0.0 }
}

pub fn transform_bounds(bounds: Aabb, transform: Affine3A) -> Aabb {
    let centre = transform.transform_point3a(bounds.center());
    let reach = transform.matrix3.abs() * (0.5 * bounds.diagonal());
    // Rounding must not leave a corner outside.
    let reach = reach + (reach + centre.abs()) * 4e-7;
    Aabb::new(centre - reach, centre + reach)
}

/// Nodes in depth-first order.
#[derive(Clone, Default)]
pub struct LightTree {
    pub nodes: Vec<LightNode>,
}

impl LightTree {
    /// Groups items that lie near each other. Call [`Self::refit`] before use.
    pub fn group(items: &[(u32, Emitter)]) -> Self {
        if items.is_empty() {
            return Self::default();
        }
        let bounds: Vec<_> = items.iter().map(|(item, emitter)| nudged(emitter.bounds, *item)).collect();
        let order = (0..items.len() as u32).collect();
        let bvh = PlocBuilder::with_capacity(items.len()).build(
            PlocSearchDistance::Low,
            &bounds,
            order,
            SortPrecision::U64,
            0,
        );
        let mut nodes: Vec<LightNode> = Vec::with_capacity(bvh.nodes.len());
        // Each entry has the node whose right child it is, if any.
        let mut pending = vec![(0, None)];
        while let Some((index, parent)) = pending.pop() {
            let (source, here) = (&bvh.nodes[index], nodes.len());
            if let Some(parent) = parent {
                let node: &mut LightNode = &mut nodes[parent];
                node.right = (here - parent) as u32;
            }
            let first = source.first_index as usize;
            let item = if source.is_leaf() { items[bvh.primitive_indices[first] as usize].0 } else { NONE };
            nodes.push(LightNode { item, ..Default::default() });
            if !source.is_leaf() {
                pending.extend([(first + 1, Some(here)), (first, None)]);
            }
        }
        Self { nodes }
    }

    /// A balanced tree of vacant leaves.
    pub fn vacant(leaves: usize) -> Self {
        match leaves {
            0 => Self::default(),
            1 => Self { nodes: vec![LightNode { item: NONE, ..Default::default() }] },
            _ => Self::vacant(leaves / 2).beside(Self::vacant(leaves - leaves / 2)),
        }
    }

    /// Both trees under a new root.
    pub fn beside(self, other: Self) -> Self {
        if self.nodes.is_empty() || other.nodes.is_empty() {
            return if self.nodes.is_empty() { other } else { self };
        }
        let root = LightNode { item: NONE, right: self.nodes.len() as u32 + 1, ..Default::default() };
        Self { nodes: [vec![root], self.nodes, other.nodes].concat() }
    }

    /// Each leaf with its index.
    pub fn leaves(&self) -> impl Iterator<Item = (usize, &LightNode)> {
        self.nodes.iter().enumerate().filter(|(_, node)| node.right == 0)
    }

    /// Sums the items up the tree and hands probabilities down it. Returns the sum of them all.
    pub fn refit(&mut self, emitter: impl Fn(u32) -> Emitter) -> Emitter {
        // Backwards, a node's two subtrees are the last two that were finished.
        let mut finished: Vec<Emitter> = Vec::new();
        for node in self.nodes.iter_mut().rev() {
            let sum = if node.right == 0 {
                if node.item == NONE { Emitter::default() } else { emitter(node.item) }
            } else {
                let [left, right] = [(); 2].map(|()| finished.pop().unwrap_or_default());
                node.left_probability = left_probability(left.power, right.power);
                left.join(&right)
            };
            let centre = Vec3A::from(sum.centre);
            let radius = (sum.bounds.max - centre).max(centre - sum.bounds.min).length();
            let facing = (sum.facing.extend(0.0) * 127.0).round().to_array().map(|value| value as i8);
            *node = LightNode {
                centre: sum.centre,
                radius,
                facing,
                power: sum.power,
                area: sum.area,
                flags: sum.flags,
                ..*node
            };
            finished.push(sum);
        }
        let total = finished.pop().unwrap_or_default();
        if let Some(root) = self.nodes.first_mut() {
            root.pmf = f32::from(total.power > 0.0);
        }
        for index in 0..self.nodes.len() {
            let node = self.nodes[index];
            if node.right != 0 {
                self.nodes[index + 1].pmf = node.pmf * node.left_probability;
                self.nodes[index + node.right as usize].pmf = node.pmf * (1.0 - node.left_probability);
            }
        }
        total
    }
}

fn left_probability(left: f32, right: f32) -> f32 {
    if left == 0.0 || right == 0.0 {
        return f32::from(left > 0.0);
    }
    (left / (left + right)).clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(emitters: &[Emitter]) -> LightTree {
        let items: Vec<_> = (0..).zip(emitters.iter().copied()).collect();
        let mut tree = LightTree::group(&items).beside(LightTree::vacant(3));
        tree.refit(|item| emitters[item as usize]);
        tree
    }

    #[test]
    fn every_light_with_power_can_be_reached_and_no_other() {
        let power = |i: usize| [1e9, 1.0, 0.0][i % 3];
        let emitters: Vec<_> =
            (0..3000).map(|i| Emitter { power: power(i), ..Emitter::around(Vec3::X * i as f32, 0.1) }).collect();
        let tree = fitted(&emitters);
        assert_eq!(tree.leaves().count(), 3003);
        for (_, leaf) in tree.leaves() {
            assert_eq!(leaf.pmf > 0.0, leaf.item != NONE && power(leaf.item as usize) > 0.0);
        }
        assert!((tree.leaves().map(|(_, leaf)| f64::from(leaf.pmf)).sum::<f64>() - 1.0).abs() < 1e-5);
    }

    #[test]
    fn lights_in_one_place_make_a_shallow_tree() {
        let tree = fitted(&vec![Emitter { power: 1.0, ..Emitter::around(Vec3::ONE, 0.0) }; 20_000]);
        let mut depths = vec![0; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.right != 0) {
            (depths[index + 1], depths[index + node.right as usize]) = (depths[index] + 1, depths[index] + 1);
        }
        assert!(depths.iter().all(|&depth| depth < 40));
    }
}
