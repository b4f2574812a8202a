//! What frames report back, some time after they ran: the time of each pass, and whether a ray gave up.

use crate::Gpu;
use std::sync::{Arc, Mutex, PoisonError};

const MOST_TIMED_PASSES: u32 = 64;
/// The fault flag comes first, padded as a texture's row must be.
const TIMES_OFFSET: u64 = 256;
const TIMES_BYTES: u64 = 16 * MOST_TIMED_PASSES as u64;

/// Device time, summed over some frames.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    /// How many frames.
    pub frames: u32,
    /// Milliseconds for each pass, in the order they ran. It is empty if the device has no timestamps.
    pub passes: Vec<(&'static str, f64)>,
}

impl FrameTimes {
    pub(crate) fn add(&mut self, name: &'static str, milliseconds: f64) {
        match self.passes.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum += milliseconds,
            None => self.passes.push((name, milliseconds)),
        }
    }
}

#[derive(Default)]
pub struct Reports {
    pub times: FrameTimes,
    pub traversal_exhausted: bool,
}

pub struct Feedback {
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    names: Vec<&'static str>,
    reports: Arc<Mutex<Reports>>,
}

impl Feedback {
    pub fn new(gpu: &Gpu) -> Self {
        let queries = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MOST_TIMED_PASSES };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (gpu.device().create_query_set(&descriptor), gpu.buffer("times", TIMES_BYTES, usage))
        });
        Self { queries, names: Vec::new(), reports: Arc::default() }
    }

    pub fn time(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let index = 2 * self.names.len() as u32;
        let (query_set, _) = self.queries.as_ref().filter(|_| index < 2 * MOST_TIMED_PASSES)?;
        self.names.push(name);
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: Some(index + 1),
        })
    }

    /// Sends the frame's report on its way. It arrives when the device is next polled after the frame is done.
    pub fn end_frame(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, faults: &wgpu::Texture) {
        let names = std::mem::take(&mut self.names);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.buffer("report", TIMES_OFFSET + TIMES_BYTES, usage);
        let flag = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
        encoder.copy_texture_to_buffer(faults.as_image_copy(), flag, faults.size());
        if let Some((queries, resolved)) = &self.queries {
            encoder.resolve_query_set(queries, 0..2 * names.len() as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &buffer, TIMES_OFFSET, TIMES_BYTES);
        }
        let (reports, mapped, tick_ns) = (self.reports.clone(), buffer.clone(), gpu.queue().get_timestamp_period());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            let Some(bytes) = result.ok().and_then(|()| mapped.get_mapped_range(..).ok()) else { return };
            let words: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
            let mut reports = reports.lock().unwrap_or_else(PoisonError::into_inner);
            reports.traversal_exhausted |= words[0] as u32 != 0;
            reports.times.frames += 1;
            for (name, ticks) in names.into_iter().zip(words[TIMES_OFFSET as usize / 8..].chunks(2)) {
                reports.times.add(name, ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(tick_ns) * 1e-6);
            }
        });
    }

    pub fn reports(&self) -> std::sync::MutexGuard<'_, Reports> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
