//! One long row of texels, folded into an array texture, that hands out ranges and grows.

use crate::{Error, Gpu};
use range_alloc::RangeAllocator;
use std::ops::Range;

const WIDTH: u32 = 4096;
const LAYER_ROWS: u32 = 1024;
const WHAT: &str = "the textures";
const ADVICE: &str = "Use fewer or smaller textures";

pub struct TexelStream {
    pub view: wgpu::TextureView,
    ranges: RangeAllocator<u32>,
    /// Ranges that last frame's scene still uses.
    retired: Vec<Range<u32>>,
}

impl TexelStream {
    pub fn new(gpu: &Gpu) -> Self {
        Self { view: create(gpu, 1), ranges: RangeAllocator::new(0..WIDTH), retired: Vec::new() }
    }

    /// Makes room for `count` more texels in one step.
    pub fn reserve(&mut self, gpu: &Gpu, count: usize) -> Result<(), Error> {
        match count.saturating_sub(self.ranges.total_available() as usize) {
            0 => Ok(()),
            lacking => self.grow(gpu, lacking),
        }
    }

    fn grow(&mut self, gpu: &Gpu, extra: usize) -> Result<(), Error> {
        // Every texel must have a 32-bit index.
        let most = (gpu.device().limits().max_texture_array_layers.min(1023) * LAYER_ROWS * WIDTH) as usize;
        let old = self.ranges.initial_range().end as usize;
        if old + extra > most {
            let cause = format!("they have more than {} million texels", most / 4_000_000 * 3);
            return Err(Error::TooLarge { what: WHAT, cause, advice: ADVICE });
        }
        let rows = ((old + extra.max(old / 4)).min(most) as u32).div_ceil(WIDTH);
        let view = gpu.allocate(WHAT, ADVICE, || create(gpu, rows))?;
        let (from, to) = (self.view.texture(), view.texture());
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
        gpu.queue().submit([encoder.finish()]);
        self.ranges.grow_to(WIDTH * to.height() * to.depth_or_array_layers());
        self.view = view;
        Ok(())
    }

    pub fn add(&mut self, gpu: &Gpu, texels: &[[u8; 4]]) -> Result<Range<u32>, Error> {
        let range = loop {
            match self.ranges.allocate_range(texels.len() as u32) {
                Ok(range) => break range,
                Err(_) => self.grow(gpu, texels.len())?,
            }
        };
        self.write(gpu, range.start, texels);
        Ok(range)
    }

    /// Writes the rest of a row, then whole rows a layer at a time, then the start of a row.
    fn write(&self, gpu: &Gpu, mut first: u32, mut texels: &[[u8; 4]]) {
        while !texels.is_empty() {
            let (row, left) = (first / WIDTH, texels.len() as u32);
            let origin = wgpu::Origin3d { x: first % WIDTH, y: row % LAYER_ROWS, z: row / LAYER_ROWS };
            let width = left.min(WIDTH - origin.x);
            let height = if width == WIDTH { (left / WIDTH).min(LAYER_ROWS - origin.y) } else { 1 };
            let part;
            (part, texels) = texels.split_at((width * height) as usize);
            gpu.queue().write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
                part.as_flattened(),
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            // Large transfers are sent at once, so that they can share their memory.
            if height >= LAYER_ROWS / 8 {
                gpu.queue().submit([]);
            }
            first += width * height;
        }
    }

    /// Frees a range at the next [`Self::release_retired`].
    pub fn retire(&mut self, range: Range<u32>) {
        self.retired.push(range);
    }

    pub fn release_retired(&mut self) {
        self.retired.drain(..).for_each(|range| self.ranges.free_range(range));
    }
}

fn create(gpu: &Gpu, rows: u32) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let (size, layers) = ([WIDTH, rows.min(LAYER_ROWS)], rows.div_ceil(LAYER_ROWS));
    let usage = Usage::TEXTURE_BINDING | Usage::COPY_DST | Usage::COPY_SRC;
    gpu.texture("texels", size, Some(layers), wgpu::TextureFormat::R32Uint, usage)
}
