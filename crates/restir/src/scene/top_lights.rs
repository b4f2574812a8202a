//! The upper level of the light list: a tree and two alias tables over the instances that emit.

use super::{
    buffers::Buffers,
    instances::Instances,
    light_set::alias_slots,
    light_tree::{Emitter, LightTree},
};
use crate::{
    Error, Gpu,
    layout::{LightOdds, NONE},
};
use std::ops::Range;

#[derive(Default)]
pub struct TopLights {
    tree: LightTree,
    /// Counts the shapes that the tree has had. What tiles have learned holds for one shape only.
    pub shape: u64,
    /// Leaves before this node are for distant lights.
    first_near_node: usize,
    /// How loose the tree was when it was grouped.
    first_looseness: f32,
    pub nodes: Range<u32>,
    pub slots: Range<u32>,
    pub light_count: u64,
}

impl TopLights {
    /// Follows the emitters, and writes their odds into their records.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        instances: &mut Instances,
        scene_radius: f32,
    ) -> Result<(), Error> {
        let emitters = &instances.emitters;
        let lit: Vec<_> = (0..emitters.len() as u32).filter(|&index| emitters[index as usize].power > 0.0).collect();
        buffers.light_nodes.check_fits(gpu, 2 * lit.len())?;
        let seated = self.seat_newcomers(emitters, &lit);
        if seated {
            self.tree.refit(|item| emitters[item as usize]);
        }
        if !seated || self.looseness() > 2.0 * self.first_looseness {
            self.regroup(emitters, &lit);
        }

        // A distant light's power is what falls on the scene.
        let reach = f64::from(scene_radius.max(1e-6)).powi(2);
        let power = |item: u32| emitters[item as usize];
        let (mut slots, pmfs) =
            alias_slots(&lit, |item| f64::from(power(item).power) * if power(item).is_distant() { reach } else { 1.0 });
        let records = &mut instances.records;
        slots.extend(alias_slots(&lit, |item| records[item as usize].light_count.into()).0);
        self.light_count = lit.iter().map(|&item| u64::from(records[item as usize].light_count)).sum();
        for (leaf, node) in self.tree.leaves().filter(|(_, node)| node.item != NONE) {
            records[node.item as usize].odds = LightOdds { leaf: leaf as u32, tree_pmf: node.pmf, alias_pmf: 0.0 };
        }
        for (&item, pmf) in lit.iter().zip(pmfs) {
            records[item as usize].odds.alias_pmf = pmf;
        }

        buffers.light_nodes.free(std::mem::take(&mut self.nodes));
        buffers.alias_slots.free(std::mem::take(&mut self.slots));
        self.nodes = buffers.light_nodes.add(gpu, &self.tree.nodes)?;
        self.slots = buffers.alias_slots.add(gpu, &slots)?;
        Ok(())
    }

    /// Gives each emitter that has no leaf one that is not in use. Says whether there were enough.
    fn seat_newcomers(&mut self, emitters: &[Emitter], lit: &[u32]) -> bool {
        let mut seated = vec![false; emitters.len()];
        let (mut vacant, mut dark) = (Vec::new(), Vec::new());
        for (index, leaf) in self.tree.leaves() {
            let near = index >= self.first_near_node;
            match emitters.get(leaf.item as usize) {
                None => vacant.push(index),
                Some(emitter) if emitter.power == 0.0 => dark.extend(near.then_some(index)),
                Some(emitter) if emitter.is_distant() == near => return false,
                Some(_) => seated[leaf.item as usize] = true,
            }
        }
        // A light that is off may come back, so its leaf goes last.
        let mut free = vacant.into_iter().chain(dark);
        lit.iter().filter(|&&item| !seated[item as usize]).all(|&item| {
            let leaf = free.next().filter(|_| !emitters[item as usize].is_distant());
            leaf.map(|leaf| self.tree.nodes[leaf].item = item).is_some()
        })
    }

    fn regroup(&mut self, emitters: &[Emitter], lit: &[u32]) {
        let (distant, near): (Vec<_>, Vec<_>) =
            lit.iter().map(|&item| (item, emitters[item as usize])).partition(|(_, emitter)| emitter.is_distant());
        // A scene that has changed once is likely to change again.
        let spare = if self.shape == 0 { 0 } else { 16 + near.len() / 4 };
        let near = LightTree::group(&near).beside(LightTree::vacant(spare));
        let near_nodes = near.nodes.len();
        self.tree = LightTree::group(&distant).beside(near);
        self.first_near_node = self.tree.nodes.len() - near_nodes;
        self.tree.refit(|item| emitters[item as usize]);
        self.first_looseness = self.looseness();
        self.shape += 1;
    }

    /// Grows as lights that were grouped drift apart.
    fn looseness(&self) -> f32 {
        self.tree.nodes[self.first_near_node..].iter().map(|node| node.radius).sum()
    }
}
