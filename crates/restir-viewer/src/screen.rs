//! The device that draws the window.

use crate::Error;
use restir::{Gpu, wgpu};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
};
use winit::window::Window;

/// Learns that a device is lost or in error, where wgpu would panic.
pub struct Alarm(Arc<OnceLock<String>>);

impl Alarm {
    pub fn new(device: &wgpu::Device) -> Self {
        let cause = Arc::new(OnceLock::new());
        let (lost, failed) = (cause.clone(), cause.clone());
        device.set_device_lost_callback(move |_, message| drop(lost.set(format!("the device was lost: {message}"))));
        device.on_uncaptured_error(Arc::new(move |error| drop(failed.set(format!("the device failed: {error}")))));
        Self(cause)
    }

    /// After an error the device must be dropped, with all that was made on it.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        // Waiting for a device that is lost panics, whatever the handlers.
        let result = catch_unwind(AssertUnwindSafe(work));
        match self.0.get() {
            Some(cause) => Err(cause.clone()),
            None => result.map_err(|_| "the device stopped answering".into()),
        }
    }
}

pub enum Painted {
    Yes,
    /// The surface was not ready: paint again soon.
    NotYet,
    /// The surface or the device is gone, and a new screen is needed.
    Lost(String),
}

pub struct Screen {
    canvas: Canvas,
    alarm: Alarm,
}

struct Canvas {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: egui_wgpu::Renderer,
}

impl Screen {
    pub fn new(window: &Arc<Window>) -> Result<Self, Error> {
        let fault = |error: &dyn std::fmt::Display| Error::Window(error.to_string());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapters = Gpu::adapters(&instance);
        adapters.first().ok_or(restir::Error::NoAdapter)?;
        let surface = instance.create_surface(window.clone()).map_err(|error| fault(&error))?;
        let usable = adapters.iter().find_map(|adapter| Some((adapter, surface.get_default_config(adapter, 1, 1)?)));
        let (adapter, mut configuration) = usable.ok_or_else(|| fault(&"no adapter can draw on this display"))?;
        // egui blends in sRGB, and pictures arrive encoded.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = surface.get_capabilities(adapter).formats.into_iter().find(|format| plain.contains(format));
        configuration.format = format.unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        configuration.desired_maximum_frame_latency = 1;

        let required_limits = wgpu::Limits::default().using_resolution(adapter.limits());
        let descriptor = wgpu::DeviceDescriptor { label: Some("window"), required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| fault(&error))?;
        let alarm = Alarm::new(&device);
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let renderer = egui_wgpu::Renderer::new(&device, configuration.format, options);
        Ok(Self { canvas: Canvas { surface, configuration, is_configured: false, device, queue, renderer }, alarm })
    }

    pub fn largest_side(&self) -> u32 {
        self.canvas.device.limits().max_texture_dimension_2d
    }

    pub fn paint(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        mut textures: egui::TexturesDelta,
        screen: &egui_wgpu::ScreenDescriptor,
    ) -> Painted {
        let canvas = &mut self.canvas;
        let painted = self.alarm.guard(|| {
            for (id, changes) in &textures.set {
                for change in changes {
                    canvas.renderer.update_texture(&canvas.device, &canvas.queue, *id, change);
                }
            }
            let painted = canvas.paint(shapes, screen);
            textures.free.iter().for_each(|id| canvas.renderer.free_texture(id));
            painted
        });
        textures.clear();
        painted.unwrap_or_else(Painted::Lost)
    }
}

impl Canvas {
    fn paint(&mut self, shapes: &[egui::ClippedPrimitive], screen: &egui_wgpu::ScreenDescriptor) -> Painted {
        use wgpu::CurrentSurfaceTexture as Current;
        if !self.is_configured || [self.configuration.width, self.configuration.height] != screen.size_in_pixels {
            [self.configuration.width, self.configuration.height] = screen.size_in_pixels;
            self.surface.configure(&self.device, &self.configuration);
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(current, Current::Suboptimal(_) | Current::Outdated);
        let target = match current {
            Current::Success(target) | Current::Suboptimal(target) => target,
            Current::Lost | Current::Validation => return Painted::Lost("its surface was lost".into()),
            Current::Outdated | Current::Timeout | Current::Occluded => {
                // Uploads pile up until something is submitted.
                self.queue.submit([]);
                return Painted::NotYet;
            }
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let uploads = self.renderer.update_buffers(&self.device, &self.queue, &mut encoder, shapes, screen);
        let color = wgpu::RenderPassColorAttachment {
            view: &target.texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(crate::ui::BACKDROP), store: wgpu::StoreOp::Store },
        };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
        self.renderer.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), shapes, screen);
        self.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.queue.present(target);
        Painted::Yes
    }
}
