//! The lower level of the light list: the triangles of one mesh, or the cells of the environment.

use super::{
    buffers::Buffers,
    light_tree::{Emitter, LightTree},
};
use crate::{
    Error, Gpu,
    layout::{AliasSlot, Face, LightOdds},
};
use restir_sampling::AliasTable;
use std::ops::Range;

/// An alias table over `items`, and the probability of each as the table is stored.
pub fn alias_slots(items: &[u32], weight: impl Fn(u32) -> f64) -> (Vec<AliasSlot>, Vec<f32>) {
    let Ok(table) = AliasTable::new(items.iter().map(|&item| weight(item))) else { return Default::default() };
    let slots = table.entries().iter().zip(items);
    let slots =
        slots.map(|(entry, &own)| AliasSlot { threshold: entry.threshold, own, other: items[entry.alias as usize] });
    (slots.collect(), (0..items.len()).map(|index| table.pmf(index) as f32).collect())
}

#[derive(Default)]
pub struct LightSet {
    tree: LightTree,
    /// All its lights as one.
    pub total: Emitter,
    /// Names the shape of the tree. Zero until it is uploaded, and while there is no tree.
    pub stamp: u32,
    /// Built, but not yet uploaded.
    slots: Vec<AliasSlot>,
    node_range: Range<u32>,
    slot_range: Range<u32>,
}

impl LightSet {
    /// Takes the lights, in order of primitive, and writes their odds into their faces.
    pub fn rebuild(&mut self, lights: &[(u32, Emitter)], faces: &mut [Face]) {
        let mut by_primitive = vec![None; if lights.is_empty() { 0 } else { faces.len() }];
        for (primitive, emitter) in lights {
            by_primitive[*primitive as usize] = Some(emitter);
        }
        let light = |primitive: u32| by_primitive.get(primitive as usize).copied().flatten();
        if self.tree.leaves().filter(|(_, leaf)| light(leaf.item).is_some()).count() < lights.len() {
            (self.tree, self.stamp) = (LightTree::group(lights), 0);
        }
        let emitter = |primitive| light(primitive).copied().unwrap_or_default();
        self.total = self.tree.refit(emitter);
        for (leaf, node) in self.tree.leaves().filter(|(_, node)| node.power > 0.0) {
            faces[node.item as usize].odds = LightOdds { leaf: leaf as u32, tree_pmf: node.pmf, alias_pmf: 0.0 };
        }
        let primitives: Vec<_> = lights.iter().map(|&(primitive, _)| primitive).collect();
        let (slots, pmfs) = alias_slots(&primitives, |primitive| emitter(primitive).power.into());
        for (primitive, pmf) in primitives.into_iter().zip(pmfs) {
            faces[primitive as usize].odds.alias_pmf = pmf;
        }
        self.slots = slots;
    }

    pub fn upload_all(gpu: &Gpu, buffers: &mut Buffers, sets: Vec<&mut Self>) -> Result<(), Error> {
        let nodes = buffers.light_nodes.add_all(gpu, sets.iter().map(|set| &set.tree.nodes[..]))?;
        let slots = buffers.alias_slots.add_all(gpu, sets.iter().map(|set| &set.slots[..]))?;
        for (set, ranges) in sets.into_iter().zip(nodes.into_iter().zip(slots)) {
            (set.node_range, set.slot_range) = ranges;
            set.slots = Vec::new();
            if set.stamp == 0 && !set.tree.nodes.is_empty() {
                set.stamp = buffers.next_stamp();
            }
        }
        Ok(())
    }

    /// Last frame's lights are evaluated but never drawn, so their tables can go at once.
    pub fn free(&mut self, buffers: &mut Buffers) {
        buffers.light_nodes.free(std::mem::take(&mut self.node_range));
        buffers.alias_slots.free(std::mem::take(&mut self.slot_range));
    }

    pub fn tables(&self) -> [u32; 2] {
        [self.node_range.start, self.slot_range.start]
    }

    pub fn light_count(&self) -> u32 {
        self.slot_range.len() as u32
    }
}
