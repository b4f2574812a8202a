//! The device, and what we ask of it.

use crate::{Error, Rays, pipelines::Pipelines};
use restir_shaders::Shaders;
use std::sync::Arc;

/// A device and its queue, with the pipelines compiled for them so far. Clones share all three.
#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(crate) pipelines: Arc<Pipelines>,
}

impl Gpu {
    /// Works on the caller's device. WebGPU's default limits will do; [`Gpu::device_descriptor`] asks for more.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), pipelines: Arc::default() }
    }

    /// Opens the fastest adapter.
    pub fn headless() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        Self::open(&Self::choose_adapter(&instance, None)?, Rays::Auto)
    }

    /// Opens a device on an adapter, with everything that `rays` and large scenes can use.
    pub fn open(adapter: &wgpu::Adapter, rays: Rays) -> Result<Self, Error> {
        let (device, queue) = pollster::block_on(adapter.request_device(&Self::device_descriptor(adapter, rays)))
            .map_err(|error| Error::Device(format!("cannot open {}: {error}", adapter.get_info().name)))?;
        Ok(Self::new(&device, &queue))
    }

    /// The adapters that can run compute shaders, the likely fastest first.
    pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
        use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            DiscreteGpu => 0,
            IntegratedGpu => 1,
            VirtualGpu | Other => 2,
            Cpu => 3,
        });
        adapters
    }

    /// The adapter with this index in [`Gpu::adapters`] or this in its name, or else the first.
    pub fn choose_adapter(instance: &wgpu::Instance, wanted: Option<&str>) -> Result<wgpu::Adapter, Error> {
        let adapters = Self::adapters(instance);
        let first = adapters.first().ok_or(Error::NoAdapter)?;
        let Some(wanted) = wanted else { return Ok(first.clone()) };
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let by_index = wanted.parse().ok().filter(|&index| index < adapters.len());
        let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
        let unknown = || Error::Device(format!("no adapter matches {wanted:?}; there are: {}", names.join(", ")));
        Ok(adapters[by_index.or_else(by_name).ok_or_else(unknown)?].clone())
    }

    /// The optional features and higher limits that restir can use on an adapter. Merge them into your own request.
    pub fn device_descriptor(adapter: &wgpu::Adapter, rays: Rays) -> wgpu::DeviceDescriptor<'static> {
        let offered = adapter.limits();
        let mut descriptor = wgpu::DeviceDescriptor {
            label: Some("restir"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits {
                max_buffer_size: offered.max_buffer_size,
                max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
                ..wgpu::Limits::default().using_resolution(offered.clone())
            },
            ..Default::default()
        };
        if rays.wants_hardware(&adapter.get_info())
            && adapter.features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY)
        {
            descriptor.required_features |= wgpu::Features::EXPERIMENTAL_RAY_QUERY;
            descriptor.required_limits = descriptor.required_limits.using_acceleration_structure_values(offered);
            // SAFETY: this only acknowledges that wgpu's ray queries are experimental.
            #[allow(unsafe_code)]
            let acknowledged = unsafe { wgpu::ExperimentalFeatures::enabled() };
            descriptor.experimental_features = acknowledged;
        }
        descriptor
    }

    /// The same device with other shaders, which are compiled when first used.
    pub fn with_shaders(&self, shaders: Shaders) -> Self {
        Self { pipelines: Arc::new(Pipelines::new(shaders)), ..self.clone() }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Waits for a submission, or for all of them.
    pub(crate) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        let poll = || self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        // wgpu panics if it finds here that the driver has reset the device.
        let lost =
            |_| Error::Device("the device was lost. If a frame took too long, lower the size or the reservoirs".into());
        let waited = std::panic::catch_unwind(std::panic::AssertUnwindSafe(poll)).map_err(lost)?;
        waited.map(drop).map_err(|error| Error::Device(format!("the device failed: {error}")))
    }

    /// Catches what wgpu would otherwise panic over.
    pub(crate) fn catch<T>(&self, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let value = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or(Ok(value), Err)
    }

    /// Runs `work`, which creates resources, and explains it if they do not fit.
    pub(crate) fn allocate<T>(
        &self,
        what: &'static str,
        advice: &'static str,
        work: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        self.catch(work).map_err(|error| {
            let cause = match error {
                wgpu::Error::OutOfMemory { .. } => "it ran out of memory".to_owned(),
                other => cause_of(&other),
            };
            Error::TooLarge { what, cause, advice }
        })
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A buffer of its own for each use, so that several frames can share an encoder.
    pub(crate) fn uniform(&self, value: &impl bytemuck::Pod) -> wgpu::Buffer {
        let bytes = bytemuck::bytes_of(value);
        let buffer =
            self.buffer("uniform", bytes.len() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// A 2D texture, which is viewed as an array if it is given `layers`.
    pub(crate) fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        layers: Option<u32>,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers.unwrap_or(1) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
        texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }

    /// A texture for shaders to read, filled with `bytes`.
    pub(crate) fn upload_texture(
        &self,
        label: &str,
        size: [u32; 2],
        layers: Option<u32>,
        format: wgpu::TextureFormat,
        bytes: &[u8],
    ) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let view = self.texture(label, size, layers, format, usage);
        let bytes_per_row = format.block_copy_size(None).map(|texel| texel * size[0]);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(size[1]) };
        self.queue.write_texture(view.texture().as_image_copy(), bytes, layout, view.texture().size());
        view
    }
}

/// The memory that a texture takes.
pub(crate) fn texture_bytes(view: &wgpu::TextureView) -> u64 {
    view.texture().format().theoretical_memory_footprint(view.texture().size())
}

/// The innermost of the causes that wgpu lists.
pub(crate) fn cause_of(error: &wgpu::Error) -> String {
    error.to_string().trim_end().lines().last().unwrap_or_default().trim().to_owned()
}
