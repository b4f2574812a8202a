//! The scene's storage buffers, apart from the tracer's.

use super::storage::Storage;
use crate::{Gpu, layout};

pub struct Buffers {
    pub instances: Storage<layout::Instance>,
    pub faces: Storage<layout::Face>,
    pub vertices: Storage<layout::Vertex>,
    pub materials: Storage<layout::Material>,
    pub alias_slots: Storage<layout::AliasSlot>,
    pub light_nodes: Storage<layout::LightNode>,
    stamp: u32,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            instances: Storage::new(gpu, "instances", "the instances and lamps"),
            faces: Storage::new(gpu, "faces", "the triangles"),
            vertices: Storage::new(gpu, "vertices", "the vertices"),
            materials: Storage::new(gpu, "materials", "the materials"),
            alias_slots: Storage::new(gpu, "alias_slots", "the lights"),
            light_nodes: Storage::new(gpu, "light_nodes", "the lights"),
            stamp: 0,
        }
    }

    /// A number of 30 bits that is not zero, and that no recent light tree has had.
    pub fn next_stamp(&mut self) -> u32 {
        self.stamp = self.stamp % 0x3fff_ffff + 1;
        self.stamp
    }

    pub fn named(&self) -> [(&'static str, &wgpu::Buffer); 6] {
        [
            self.instances.named(),
            self.faces.named(),
            self.vertices.named(),
            self.materials.named(),
            self.alias_slots.named(),
            self.light_nodes.named(),
        ]
    }
}
