//! Your own window, device and frame loop, with moving lights: `window [FRAMES]`.

use restir::{Camera, Gpu, GpuScene, Output, Rays, Settings, View, wgpu};
use restir_examples::Courtyard;
use std::{sync::Arc, time::Instant};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    gpu: Gpu,
    courtyard: Courtyard,
    scene: GpuScene,
    view: View,
    last_frame: Instant,
    seconds: f32,
}

impl Game {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("restir").with_inner_size(LogicalSize::new(480, 320));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let configuration = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw here")?;

        // The device is ours. restir only says what it could use, and we may add to that.
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Gpu::device_descriptor(&adapter, Rays::Auto)))?;
        let gpu = Gpu::new(&device, &queue);
        let courtyard = Courtyard::build();
        let scene = GpuScene::new(&gpu, &courtyard.scene, Rays::Auto)?;
        let mut settings = Settings::realtime(1, 1);
        settings.denoise = true;
        let view = View::new(&gpu, settings)?;
        let (last_frame, seconds) = (Instant::now(), 0.0);
        Ok(Self {
            window,
            surface,
            configuration,
            is_configured: false,
            gpu,
            courtyard,
            scene,
            view,
            last_frame,
            seconds,
        })
    }

    /// The texture to draw in, unless the window has none just now.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture as Current;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1));
        if !self.is_configured || size != self.view.settings().size {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(self.gpu.device(), &self.configuration);
            let mut settings = self.view.settings().clone();
            settings.size = size;
            self.view.set_settings(settings)?;
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(current, Current::Suboptimal(_) | Current::Outdated);
        match current {
            Current::Success(target) | Current::Suboptimal(target) => Ok(Some(target)),
            Current::Outdated | Current::Timeout | Current::Occluded => Ok(None),
            Current::Lost | Current::Validation => Err("the window's surface was lost".into()),
        }
    }

    fn draw(&mut self, target: wgpu::SurfaceTexture) -> Result<()> {
        // On a slow adapter the game slows down, rather than jumping.
        self.seconds += self.last_frame.elapsed().as_secs_f32().min(1.0 / 30.0);
        self.last_frame = Instant::now();
        // Edit the scene, then update once: the view keeps its history across one update.
        self.courtyard.pose(self.seconds);
        self.scene.update(&self.courtyard.scene)?;

        let camera = Camera::look_at(Courtyard::EYE, Courtyard::TARGET, Courtyard::FOV_RADIANS);
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.view.record(&mut encoder, &self.scene, &camera)?;
        self.view.present(&mut encoder, &target.texture.create_view(&Default::default()), Output::Display)?;
        self.gpu.queue().submit([encoder.finish()]);
        self.gpu.queue().present(target);
        Ok(())
    }
}

struct App {
    game: Option<Game>,
    frames: u64,
    frame_limit: u64,
    outcome: Result<()>,
}

impl App {
    fn redraw(&mut self) -> Result<()> {
        let Some(game) = &mut self.game else { return Ok(()) };
        if let Some(target) = game.acquire()? {
            game.draw(target)?;
            self.frames += 1;
        }
        game.window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.outcome = Game::new(event_loop).map(|game| self.game = Some(game));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested if self.frames < self.frame_limit => self.outcome = self.redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.outcome.is_err() || self.frames >= self.frame_limit {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.game = None;
    }
}

fn main() -> Result<()> {
    let limit = std::env::args().nth(1).map(|frames| frames.parse().map_err(|_| "usage: window [FRAMES]"));
    let mut app = App { game: None, frames: 0, frame_limit: limit.unwrap_or(Ok(u64::MAX))?, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome.map(|()| println!("{} frames", app.frames))
}
