//! What the window knows, and how news changes it.

mod actions;
mod clipboard;

pub use actions::Action;

use crate::{
    Options,
    clock::Clock,
    controls::Controls,
    edits::{Edits, Emitter},
    file_names::scene_name,
    loader,
    messages::{Frame, News, Order, Request, Stage, Tell, Trouble},
    navigator::Navigator,
    ui::Layout,
};
use clipboard::Clipboard;
use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

/// How many frames' times the graph shows.
pub const TIMES_KEPT: usize = 64;

pub struct App {
    pub session: Option<Session>,
    pub layout: Layout,
    pub adapter: String,
    /// What is being waited for, and since when.
    pub busy: Option<(String, Instant)>,
    pub notice: Option<(String, Instant)>,
    pub troubles: BTreeMap<Trouble, String>,
    pub clipboard: Clipboard,
    pub quitting: bool,
    /// What was last asked of the loader.
    wanted: Option<PathBuf>,
    first_time: f64,
    /// Shown with the first picture.
    welcome: Option<&'static str>,
    engine: Sender<Order>,
    loader: Sender<Option<PathBuf>>,
}

/// A scene, and what the user has done with it.
pub struct Session {
    pub stage: Arc<Stage>,
    pub navigator: Navigator,
    pub controls: Controls,
    pub clock: Clock,
    pub edits: Edits,
    pub selected: Option<Emitter>,
    /// The latest, which after a reload may still be of the scene before.
    pub frame: Option<Box<Frame>>,
    pub times: VecDeque<Times>,
    pub opened_at: Instant,
    sent: Option<Arc<Request>>,
}

pub struct Times {
    pub frame_ms: f32,
    pub pass_ms: Vec<(&'static str, f32)>,
}

impl App {
    pub fn new(options: &Options, adapter: String, engine: Sender<Order>, tell: Tell) -> Self {
        let mut this = Self {
            session: None,
            layout: Layout::default(),
            adapter,
            busy: None,
            notice: None,
            troubles: BTreeMap::new(),
            clipboard: Clipboard::default(),
            quitting: false,
            wanted: None,
            first_time: options.time,
            welcome: Some("Drag to orbit · scroll to zoom · W A S D to fly · click a light to edit it · H for help"),
            loader: loader::spawn(options.load.clone(), engine.clone(), tell),
            engine,
        };
        this.open(options.path.clone());
        this
    }

    pub fn open(&mut self, path: Option<PathBuf>) {
        self.wanted = path.clone();
        self.troubles.remove(&Trouble::Scene);
        // The other threads outlive the window, so sending cannot fail.
        let _ = self.loader.send(path);
    }

    pub fn order(&self, order: Order) {
        let _ = self.engine.send(order);
    }

    /// The file of the scene that is shown, or else of the one that is awaited.
    pub fn path(&self) -> Option<PathBuf> {
        self.session.as_ref().map_or(&self.wanted, |session| &session.stage.path).clone()
    }

    pub fn name(&self) -> String {
        scene_name(self.path().as_deref())
    }

    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), Instant::now()));
    }

    /// It says how things stand, for a window that is left to render behind others.
    pub fn title(&self) -> String {
        let session = self.session.as_ref().filter(|_| self.busy.is_none());
        let state = match session.map(Session::finished) {
            _ if !self.troubles.is_empty() => "error".into(),
            None => "loading".into(),
            Some(None) => "rendering".into(),
            Some(Some((frames, spent))) => format!("{frames} frames in {:.2} s", spent.as_secs_f32()),
        };
        format!("{} ({state}) - restir", self.name())
    }

    pub fn hear(&mut self, news: News) {
        match (news, &mut self.session) {
            (News::Busy(doing), _) => self.busy = doing.map(|doing| (doing, Instant::now())),
            (News::Opened(stage), _) => self.begin(stage),
            (News::Notice(text), _) => self.notify(text),
            (News::Trouble(trouble, message), _) => drop(self.troubles.insert(trouble, message)),
            (News::Mended(trouble), _) => drop(self.troubles.remove(&trouble)),
            (_, None) => {}
            (News::Frame(frame), Some(session)) => {
                self.troubles.remove(&Trouble::Rendering);
                session.see(frame);
                if let Some(welcome) = self.welcome.take() {
                    self.notify(welcome);
                }
            }
            (News::Light(emitter), Some(session)) => session.selected = emitter,
            (News::Surface(point), Some(session)) => session.navigator.focus(point),
            (News::Framed(camera), Some(session)) => session.navigator = Navigator::new(&session.stage, &camera, None),
        }
    }

    fn begin(&mut self, stage: Arc<Stage>) {
        self.troubles.remove(&Trouble::Scene);
        let time = std::mem::take(&mut self.first_time);
        // The demo is there to be seen moving. A file is more often there to be looked at.
        let clock = if stage.path.is_none() && time == 0.0 { Clock::playing(time) } else { Clock::paused(time) };
        let mut session = Session::new(stage, clock);
        if let Some(before) = self.session.take().filter(|before| before.stage.path == session.stage.path) {
            session.carry_on(before);
            self.notify(format!("Reloaded {}", scene_name(session.stage.path.as_deref())));
        }
        self.session = Some(session);
    }

    /// Tells the engine what to show, if that has changed.
    pub fn send_request(&mut self) {
        let Some(session) = &mut self.session else { return };
        let request = Arc::new(session.request(&self.layout));
        if session.sent.as_ref() != Some(&request) {
            session.sent = Some(request.clone());
            self.order(Order::Show(request));
        }
    }
}

impl Session {
    fn new(stage: Arc<Stage>, clock: Clock) -> Self {
        Self {
            navigator: Navigator::new(&stage, &stage.staged.camera, stage.staged.camera_id),
            controls: Controls::new(&stage.staged),
            clock,
            edits: Edits::new(),
            selected: None,
            frame: None,
            times: VecDeque::new(),
            opened_at: Instant::now(),
            sent: None,
            stage,
        }
    }

    /// After a reload the user's choices stand, except where the file has changed its mind. Edits to lights go, since
    /// their slots may now hold others.
    fn carry_on(&mut self, before: Self) {
        let (old, new) = (&before.stage.staged, &self.stage.staged);
        if Controls::new(old) == self.controls {
            self.controls = before.controls;
        }
        let still_there = |id| new.scene.cameras.get(id).map(|camera| (id, camera));
        match before.navigator.following.map(still_there) {
            Some(Some((id, camera))) => self.navigator = Navigator::new(&self.stage, camera, Some(id)),
            None if before.navigator.moved || old.camera == new.camera => self.navigator = before.navigator,
            _ => {}
        }
        if self.stage.duration > 0.0 {
            self.clock = before.clock;
        }
        (self.frame, self.times) = (before.frame, before.times);
    }

    fn see(&mut self, frame: Box<Frame>) {
        self.navigator.see(&frame);
        if frame.frame_ms > 0.0 {
            self.times.push_back(Times { frame_ms: frame.frame_ms, pass_ms: frame.pass_ms.clone() });
            self.times.drain(..self.times.len().saturating_sub(TIMES_KEPT));
        }
        self.frame = Some(frame);
    }

    fn request(&self, layout: &Layout) -> Request {
        Request {
            stage: self.stage.clone(),
            viewpoint: self.navigator.viewpoint(),
            clock: self.clock,
            edits: self.edits.clone(),
            controls: self.controls.clone(),
            size: layout.picture_size,
            steering: layout.steering.is_active(),
            wants_centre: !self.navigator.moved,
        }
    }

    pub fn time(&self) -> f64 {
        self.clock.now(self.stage.duration)
    }

    /// The frames and the time that the picture took, once nothing is left to render.
    pub fn finished(&self) -> Option<(u32, Duration)> {
        self.frame.as_ref().filter(|frame| frame.is_finished() && Some(&frame.request) == self.sent.as_ref())?.rest
    }
}
