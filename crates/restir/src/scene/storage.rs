//! A storage buffer that hands out ranges, and grows.

use crate::{Error, Gpu};
use range_alloc::RangeAllocator;
use std::{marker::PhantomData, ops::Range};

pub const ADVICE: &str = "Use fewer triangles or lights, or instance the meshes that repeat";

pub struct Storage<T> {
    pub name: &'static str,
    /// What to call it in an error.
    what: &'static str,
    pub buffer: wgpu::Buffer,
    ranges: RangeAllocator<u32>,
    /// Ranges that last frame's scene still uses.
    retired: Vec<Range<u32>>,
    item: PhantomData<T>,
}

impl<T: bytemuck::Pod> Storage<T> {
    const STRIDE: u64 = size_of::<T>() as u64;

    pub fn new(gpu: &Gpu, name: &'static str, what: &'static str) -> Self {
        let buffer = Self::create(gpu, name, 1);
        Self { name, what, buffer, ranges: RangeAllocator::new(0..1), retired: Vec::new(), item: PhantomData }
    }

    fn create(gpu: &Gpu, name: &str, capacity: u64) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        gpu.buffer(name, capacity * Self::STRIDE, Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC)
    }

    /// Fails if `count` items could never fit. It is cheap, so ask before building them.
    pub fn check_fits(&self, gpu: &Gpu, count: usize) -> Result<u64, Error> {
        let limits = gpu.device().limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into());
        if count as u64 * Self::STRIDE > bytes {
            let cause = format!(
                "they need {} MiB, and a buffer holds {} MiB",
                (count as u64 * Self::STRIDE).div_ceil(1 << 20),
                bytes >> 20
            );
            return Err(Error::TooLarge { what: self.what, cause, advice: ADVICE });
        }
        Ok(bytes / Self::STRIDE)
    }

    /// Makes room for `count` more items in one step.
    pub fn reserve(&mut self, gpu: &Gpu, count: usize) -> Result<(), Error> {
        match self.ranges.total_available() as usize {
            available if available < count => self.grow(gpu, count - available),
            _ => Ok(()),
        }
    }

    fn grow(&mut self, gpu: &Gpu, extra: usize) -> Result<(), Error> {
        let old = self.ranges.initial_range().end as usize;
        let most = self.check_fits(gpu, old + extra)?;
        let capacity = ((old + extra.max(old / 4)) as u64).min(most);
        let buffer = gpu.allocate(self.what, ADVICE, || Self::create(gpu, self.name, capacity))?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &buffer, 0, None);
        gpu.queue().submit([encoder.finish()]);
        self.buffer = buffer;
        self.ranges.grow_to(capacity as u32);
        Ok(())
    }

    pub fn allocate(&mut self, gpu: &Gpu, count: usize) -> Result<Range<u32>, Error> {
        self.check_fits(gpu, count)?;
        if count == 0 {
            return Ok(0..0);
        }
        loop {
            match self.ranges.allocate_range(count as u32) {
                Ok(range) => return Ok(range),
                Err(_) => self.grow(gpu, count)?,
            }
        }
    }

    pub fn write(&self, gpu: &Gpu, first: u32, items: &[T]) {
        gpu.queue().write_buffer(&self.buffer, u64::from(first) * Self::STRIDE, bytemuck::cast_slice(items));
    }

    pub fn add(&mut self, gpu: &Gpu, items: &[T]) -> Result<Range<u32>, Error> {
        let range = self.allocate(gpu, items.len())?;
        self.write(gpu, range.start, items);
        Ok(range)
    }

    /// Writes each part at its first item. Neighbours share one transfer, which costs as much as building a small mesh.
    pub fn write_all(&self, gpu: &Gpu, parts: &[(u32, &[T])]) {
        let parts: Vec<_> = parts.iter().filter(|(_, items)| !items.is_empty()).collect();
        for run in parts.chunk_by(|(first, items), (next, _)| first + items.len() as u32 == *next) {
            let size = wgpu::BufferSize::new(run.iter().map(|(_, items)| size_of_val(*items) as u64).sum());
            let offset = u64::from(run[0].0) * Self::STRIDE;
            let Some(mut staging) = size.and_then(|size| gpu.queue().write_buffer_with(&self.buffer, offset, size))
            else {
                continue;
            };
            for (first, items) in run {
                let start = (first - run[0].0) as usize * size_of::<T>();
                staging.slice(start..start + size_of_val(*items)).copy_from_slice(bytemuck::cast_slice(items));
            }
        }
    }

    /// Gives each part a range of its own.
    pub fn add_all<'a>(&mut self, gpu: &Gpu, parts: impl Iterator<Item = &'a [T]>) -> Result<Vec<Range<u32>>, Error> {
        let parts: Vec<_> = parts.collect();
        self.reserve(gpu, parts.iter().map(|items| items.len()).sum())?;
        let ranges = parts.iter().map(|items| self.allocate(gpu, items.len())).collect::<Result<Vec<_>, _>>()?;
        self.write_all(gpu, &ranges.iter().map(|range| range.start).zip(parts).collect::<Vec<_>>());
        Ok(ranges)
    }

    /// Makes `items` the whole content, for a buffer that hands out no ranges.
    pub fn replace_all(&mut self, gpu: &Gpu, items: &[T]) -> Result<(), Error> {
        self.reserve(gpu, items.len())?;
        self.write(gpu, 0, items);
        Ok(())
    }

    pub fn free(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.ranges.free_range(range);
        }
    }

    /// Frees a range at the next [`Self::release_retired`].
    pub fn retire(&mut self, range: Range<u32>) {
        self.retired.push(range);
    }

    pub fn release_retired(&mut self) {
        for range in std::mem::take(&mut self.retired) {
            self.free(range);
        }
    }

    pub fn named(&self) -> (&'static str, &wgpu::Buffer) {
        (self.name, &self.buffer)
    }
}
