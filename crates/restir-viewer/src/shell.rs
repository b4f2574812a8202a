//! The window and its events, and when to paint it.

use crate::{
    Error, Options,
    app::App,
    engine::{Engine, Hardware},
    messages::{News, Order, Tell},
    screen::{Painted, Screen},
    ui,
};
use restir::wgpu;
use std::{
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

/// A screen that is lost this often with no painting in between is given up on.
const MOST_RECOVERIES: u32 = 5;
const RETRY: Duration = Duration::from_millis(100);
/// Where the processor both paints and renders, the pointer's every move must not be painted.
const SLOW_REFRESH: Duration = Duration::from_millis(50);

pub fn run(options: Options) -> Result<(), Error> {
    let events = EventLoop::<News>::with_user_event().build().map_err(|error| match error {
        winit::error::EventLoopError::RecreationAttempt => Error::Window(error.to_string()),
        _ => Error::NoDisplay,
    })?;
    let proxy = events.create_proxy();
    let tell = Arc::new(move |news| drop(proxy.send_event(news)));
    let mut shell = Shell { options, tell, open: None, outcome: Ok(()) };
    let ran = events.run_app(&mut shell);
    shell.outcome.and(ran.map_err(|error| Error::Window(error.to_string())))
}

struct Shell {
    options: Options,
    tell: Tell,
    open: Option<Open>,
    outcome: Result<(), Error>,
}

impl ApplicationHandler<News> for Shell {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = Open::new(events, &self.options, &self.tell).map(|open| self.open = Some(open));
            self.check(events, opened);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, news: News) {
        if let Some(open) = &mut self.open {
            open.app.hear(news);
            open.paint_within(Duration::ZERO);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        let handled = open.handle(&event);
        if open.app.quitting {
            events.exit();
        }
        self.check(events, handled);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let next = self.open.as_mut().and_then(Open::schedule);
        events.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The window goes at once. The engine is then waited for: it may be saving, and drivers crash if the process ends
    /// in the middle of their work.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(Open { window, front, app, engine, .. }) = self.open.take() {
            window.set_visible(false);
            app.order(Order::Stop);
            drop((front, window));
            let _ = engine.join();
        }
    }
}

impl Shell {
    fn check(&mut self, events: &ActiveEventLoop, result: Result<(), Error>) {
        if result.is_err() {
            self.outcome = result;
            events.exit();
        }
    }
}

/// All that is made afresh when the screen is lost: egui sends its textures only once.
struct Front {
    screen: Screen,
    input: egui_winit::State,
}

impl Front {
    fn new(window: &Arc<Window>) -> Result<Self, Error> {
        let (screen, context) = (Screen::new(window)?, egui::Context::default());
        ui::apply_theme(&context);
        let (scale, side) = (window.scale_factor() as f32, screen.largest_side() as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
        Ok(Self { screen, input })
    }
}

struct Open {
    front: Option<Front>,
    window: Arc<Window>,
    app: App,
    engine: JoinHandle<()>,
    title: String,
    occluded: bool,
    visible: bool,
    command_held: bool,
    least_interval: Duration,
    painted_at: Instant,
    paint_at: Option<Instant>,
    recoveries: u32,
}

impl Open {
    fn new(events: &ActiveEventLoop, options: &Options, tell: &Tell) -> Result<Self, Error> {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let millihertz = monitor.as_ref().and_then(|monitor| monitor.refresh_rate_millihertz());
        let refresh = Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000);
        let hardware = Hardware { adapter: options.adapter.clone(), rays: options.rays, refresh };
        let engine = Engine::new(hardware, tell.clone())?;
        let adapter = engine.adapter().clone();
        let is_slow = adapter.device_type == wgpu::DeviceType::Cpu;

        let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
        let room = monitor.map(|monitor| monitor.size()).filter(|size| size.width > 0 && size.height > 0);
        let attributes = Window::default_attributes()
            .with_title("restir")
            .with_theme(Some(winit::window::Theme::Dark))
            .with_min_inner_size(LogicalSize::new(ui::CHROME[0] + 16.0, ui::CHROME[1] + 16.0))
            .with_inner_size(first_size(options.window_size, is_slow, scale, room));
        let window = Arc::new(events.create_window(attributes).map_err(|error| Error::Window(error.to_string()))?);
        let front = Some(Front::new(&window)?);
        let (orders, engine) = engine.spawn();
        Ok(Self {
            front,
            window,
            app: App::new(options, adapter.name, orders, tell.clone()),
            engine,
            title: String::new(),
            occluded: false,
            visible: true,
            command_held: false,
            least_interval: if is_slow { SLOW_REFRESH } else { Duration::ZERO },
            painted_at: Instant::now(),
            paint_at: Some(Instant::now()),
            recoveries: 0,
        })
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::RedrawRequested => return self.paint(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.app.quitting = true,
            WindowEvent::Occluded(occluded) => self.occluded = *occluded,
            WindowEvent::ModifiersChanged(held) => {
                self.command_held = held.state().control_key() || held.state().super_key()
            }
            _ => {}
        }
        let Some(front) = &mut self.front else { return Ok(()) };
        // egui-winit's own link to the system's clipboard would bring Wayland and image codecs with it.
        if let WindowEvent::KeyboardInput { event: key, .. } = event
            && (self.command_held && key.state.is_pressed() && key.logical_key.to_text() == Some("v"))
            && let Some(text) = self.app.clipboard.text()
        {
            front.input.set_clipboard_text(text);
        }
        if !self.app.quitting && front.input.on_window_event(&self.window, event).repaint {
            self.paint_within(Duration::ZERO);
        }
        Ok(())
    }

    fn paint_within(&mut self, delay: Duration) {
        let wanted = Instant::now().checked_add(delay).map(|at| at.max(self.painted_at + self.least_interval));
        self.paint_at = self.paint_at.into_iter().chain(wanted).min();
    }

    /// Asks for a painting if one is due, or else says when one will be.
    fn schedule(&mut self) -> Option<Instant> {
        if self.paint_at.take_if(|at| *at <= Instant::now()).is_some() && self.check_visible() {
            self.window.request_redraw();
        }
        self.paint_at
    }

    fn check_visible(&mut self) -> bool {
        // The window may be gone already, and winit panics if asked about it.
        if self.app.quitting {
            return false;
        }
        let size = self.window.inner_size();
        let visible = !self.occluded && size.width > 0 && size.height > 0 && self.window.is_minimized() != Some(true);
        if std::mem::replace(&mut self.visible, visible) != visible {
            self.app.order(Order::Visible(visible));
        }
        visible
    }

    fn paint(&mut self) -> Result<(), Error> {
        if !self.check_visible() {
            return Ok(());
        }
        (self.painted_at, self.paint_at) = (Instant::now(), None);
        let painted = match self.front.take().map_or_else(|| Front::new(&self.window), Ok) {
            Ok(front) => self.paint_on(front),
            Err(error) => Painted::Lost(error.to_string()),
        };
        match painted {
            Painted::Yes => self.recoveries = 0,
            Painted::NotYet => self.paint_within(RETRY),
            Painted::Lost(cause) if self.recoveries == MOST_RECOVERIES => return Err(Error::Window(cause)),
            Painted::Lost(_) => {
                (self.front, self.recoveries) = (None, self.recoveries + 1);
                self.paint_within(RETRY * self.recoveries.pow(2));
            }
        }
        Ok(())
    }

    fn paint_on(&mut self, front: Front) -> Painted {
        let Front { screen, input } = self.front.insert(front);
        let (context, size) = (input.egui_ctx().clone(), self.window.inner_size());
        let mut output = context.run_ui(input.take_egui_input(&self.window), |root| ui::show(root, &mut self.app));
        self.app.send_request();
        let title = self.app.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        for command in std::mem::take(&mut output.platform_output.commands) {
            if let egui::OutputCommand::CopyText(text) = command {
                let _ = self.app.clipboard.set_text(&text);
            }
        }
        input.handle_platform_output(&self.window, output.platform_output);

        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let size_in_pixels = [size.width, size.height].map(|side| side.clamp(1, screen.largest_side()));
        let descriptor = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        let painted = screen.paint(&shapes, output.textures_delta, &descriptor);
        if let Some(viewport) = output.viewport_output.get(&egui::ViewportId::ROOT) {
            self.paint_within(viewport.repaint_delay);
        }
        painted
    }
}

/// The picture, with the panels round it. One that the user did not choose is kept within the screen.
fn first_size(
    wanted: Option<[u32; 2]>,
    is_slow: bool,
    scale: f64,
    room: Option<PhysicalSize<u32>>,
) -> PhysicalSize<u32> {
    let chrome = ui::CHROME.map(|points| (f64::from(points) * scale).round() as u32);
    let usual = if is_slow { [960.0, 540.0] } else { [1280.0, 720.0] }.map(|points: f64| (points * scale) as u32);
    let most =
        room.filter(|_| wanted.is_none()).map_or([u16::MAX.into(); 2], |room| [room.width, room.height * 9 / 10]);
    [0, 1].map(|axis| wanted.unwrap_or(usual)[axis].saturating_add(chrome[axis]).min(most[axis])).into()
}
