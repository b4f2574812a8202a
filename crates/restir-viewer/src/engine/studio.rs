//! One scene on the device, and the choice of what to render of it next.

use super::{Hardware, pace::Pace, pick, side::Side};
use crate::{
    controls::Controls,
    edits::{self, Emitter},
    messages::{Frame, Request, Stage, Viewpoint},
};
use restir::{
    Camera, Error, Gpu, GpuScene, Mode, Picture, Scene, Settings,
    glam::{Vec2, Vec3},
};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// How long everything must hold still to count as at rest: the longer, the slower a full frame is, since that cannot
/// be interrupted. The notches of a wheel come closer together than the least.
const SETTLING_SECONDS: [f32; 2] = [0.25, 1.0];
/// What a frame may take while the camera moves, and while only the scene does.
const STEERING_SECONDS: f32 = 1.0 / 25.0;
const WATCHING_SECONDS: f32 = 1.0 / 8.0;

pub struct Studio {
    gpu: Gpu,
    stage: Arc<Stage>,
    /// Posed and edited, as `resident` holds it.
    scene: Scene,
    resident: GpuScene,
    camera: Camera,
    sides: Vec<Side>,
    pace: Pace,
    refresh: Duration,
    /// What the last step worked on, and when it began.
    last: Option<(Arc<Request>, Instant)>,
    moved_at: Instant,
    steered_at: Instant,
    /// What the last picture that was handed over showed, and when.
    shown: Option<Arc<Request>>,
    shown_at: Instant,
    /// Frames since everything came to rest, and the time that they took.
    rest: Option<(u32, Duration)>,
    /// The same, since a picture was last handed over.
    unshown: (u32, Duration),
}

impl Studio {
    pub fn new(gpu: &Gpu, stage: &Arc<Stage>, hardware: &Hardware, slow_adapter: bool) -> Result<Self, Error> {
        let now = Instant::now();
        Ok(Self {
            gpu: gpu.clone(),
            stage: stage.clone(),
            scene: stage.staged.scene.clone(),
            resident: GpuScene::new(gpu, &stage.staged.scene, hardware.rays)?,
            camera: stage.staged.camera.clone(),
            sides: Vec::new(),
            pace: Pace::new(slow_adapter),
            refresh: hardware.refresh,
            last: None,
            moved_at: now,
            steered_at: now,
            shown: None,
            shown_at: now,
            rest: None,
            unshown: Default::default(),
        })
    }

    /// Renders a few pixels in each mode, since some drivers finish compiling only when a pass first runs. Lavapipe
    /// has other code for sides that are powers of two, as 1 is.
    pub fn warm_up(&self) -> Result<(), Error> {
        let controls = Controls::new(&self.stage.staged);
        [Mode::Realtime, Mode::Still].into_iter().try_for_each(|mode| {
            let mut side = Side::new(&self.gpu, controls.settings(mode, [3, 3]))?;
            side.render(&self.resident, &self.camera)?;
            side.read()?;
            pick::surface(&side.view, &self.resident, Vec2::ZERO).map(drop)
        })
    }

    /// Drops the views, which may be in any state after an error.
    pub fn forget(&mut self) {
        (self.sides, self.last, self.rest) = (Vec::new(), None, None);
    }

    /// How long until the next step, if there is to be one.
    pub fn wait(&self, request: &Arc<Request>) -> Option<Duration> {
        let Some((_, began)) = &self.last else { return Some(Duration::ZERO) };
        match self.rest {
            Some((frames, _)) if frames >= request.controls.frames && self.shown.as_ref() == Some(request) => None,
            Some(_) if request.controls.mode_at_rest() == Mode::Still => Some(Duration::ZERO),
            _ => Some(self.refresh.saturating_sub(began.elapsed())),
        }
    }

    /// Renders a frame, and returns it if it is worth showing.
    pub fn step(&mut self, request: &Arc<Request>) -> Result<Option<Frame>, Error> {
        let began = Instant::now();
        let is_new = self.shown.as_ref() != Some(request);
        let controls = &request.controls;
        if self.follow(request)? {
            let steering = self.steered_at.elapsed().as_secs_f32() < 2.0 * SETTLING_SECONDS[1];
            let budget = if steering { STEERING_SECONDS } else { WATCHING_SECONDS };
            let size = if controls.lower_resolution { self.pace.size(request.size, budget) } else { request.size };
            self.rest = None;
            self.arrange(controls.sides(Mode::Realtime, size))?;
            let seconds = self.render()?.as_secs_f32();
            self.pace.record(size, seconds);
            return self.show(request).map(Some);
        }

        self.arrange(controls.sides(controls.mode_at_rest(), request.size))?;
        let (mut frames, spent) = self.rest.unwrap_or_default();
        // A new exposure or tone curve needs no new frame, and should not wait for one.
        if frames > 0 && is_new {
            return self.show(request).map(Some);
        }
        self.render()?;
        frames += 1;
        self.rest = Some((frames, spent + began.elapsed()));
        // Each frame changes a mean less than the one before, so it is shown ever less often.
        let interval = (spent / 8).clamp(self.refresh, Duration::from_secs(1).max(self.refresh));
        let due = frames == 1 || frames >= controls.frames || self.shown_at.elapsed() >= interval;
        if !due && controls.mode_at_rest() == Mode::Still {
            return Ok(None);
        }
        let mut frame = self.show(request)?;
        self.rest = Some((frames, spent + began.elapsed()));
        frame.rest = self.rest;
        Ok(Some(frame))
    }

    /// Poses the scene and the camera as asked, and says whether they count as moving.
    fn follow(&mut self, request: &Arc<Request>) -> Result<bool, Error> {
        let now = Instant::now();
        let last = self.last.replace((request.clone(), now)).map(|(last, _)| last);
        let time = request.clock.now(self.stage.duration);
        let edited = last.as_ref().is_none_or(|last| last.edits != request.edits);
        let changed = edited || time != self.scene.time();
        if edited {
            self.scene = self.stage.staged.scene.clone();
        }
        if changed {
            if time != self.scene.time() {
                self.scene.set_time(time);
            }
            edits::apply(&request.edits, &mut self.scene);
            self.resident.update(&self.scene)?;
        }
        let camera = match &request.viewpoint {
            Viewpoint::Free(camera) => camera,
            Viewpoint::Following(id) => self.scene.cameras.get(*id).unwrap_or(&self.stage.staged.camera),
        };
        let steered = request.steering || *camera != self.camera || last.is_none_or(|last| last.size != request.size);
        self.camera = camera.clone();
        if steered {
            self.steered_at = now;
        }
        if steered || changed {
            self.moved_at = now;
        }
        let settling = self.pace.seconds(request.size).clamp(SETTLING_SECONDS[0], SETTLING_SECONDS[1]);
        Ok((now - self.moved_at).as_secs_f32() < settling)
    }

    /// Gives each side its settings. If one must start again then all do, so that the split is fair.
    fn arrange(&mut self, settings: Vec<Settings>) -> Result<(), Error> {
        self.sides.truncate(settings.len());
        for (index, settings) in settings.into_iter().enumerate() {
            match self.sides.get_mut(index) {
                Some(side) => side.view.set_settings(settings)?,
                None => self.sides.push(Side::new(&self.gpu, settings)?),
            }
        }
        if self.sides.iter().any(|side| side.view.frames() == 0) {
            self.rest = None;
            self.sides.iter_mut().filter(|side| side.view.frames() > 0).for_each(|side| side.view.reset());
        }
        Ok(())
    }

    fn render(&mut self) -> Result<Duration, Error> {
        let began = Instant::now();
        self.sides.iter_mut().try_for_each(|side| side.render(&self.resident, &self.camera))?;
        self.unshown = (self.unshown.0 + 1, self.unshown.1 + began.elapsed());
        Ok(began.elapsed())
    }

    /// Reads each side, and the exposure. The second side takes the first's, or they could not be compared.
    fn read<T>(&mut self, read: impl Fn(&mut Side) -> Result<T, Error>) -> Result<(Vec<T>, f32), Error> {
        let (mut pictures, mut exposure) = (Vec::new(), None);
        for side in &mut self.sides {
            let mut settings = side.view.settings().clone();
            let fixed = exposure.or(settings.exposure);
            settings.exposure = fixed;
            side.view.set_settings(settings)?;
            pictures.push(read(side)?);
            exposure = Some(fixed.map_or_else(|| side.view.read_exposure(), Ok)?);
        }
        Ok((pictures, exposure.unwrap_or_default()))
    }

    fn show(&mut self, request: &Arc<Request>) -> Result<Frame, Error> {
        let (pictures, exposure_stops) = self.read(|side| side.read().map(Arc::new))?;
        let centre = if request.wants_centre { self.find_surface(Vec2::splat(0.5))? } else { None };
        let times: Vec<_> = self.sides.iter_mut().map(|side| side.view.take_times()).collect();
        let mean = |milliseconds: f64| milliseconds as f32 / times[0].frames.max(1) as f32;
        let (frames, spent) = std::mem::take(&mut self.unshown);
        (self.shown, self.shown_at) = (Some(request.clone()), Instant::now());
        Ok(Frame {
            request: request.clone(),
            pictures,
            scene: self.scene.clone(),
            camera: self.camera.clone(),
            centre,
            exposure_stops,
            rest: self.rest,
            frame_ms: 1e3 * spent.as_secs_f32() / frames.max(1) as f32,
            pass_ms: times[0].passes.iter().map(|&(name, milliseconds)| (name, mean(milliseconds))).collect(),
            gpu_bytes: self.resident.gpu_bytes() + self.sides.iter().map(|side| side.view.gpu_bytes()).sum::<u64>(),
            lights: self.resident.light_count(),
            made_at: self.shown_at,
        })
    }

    /// The picture at its full size, with the second side to the right of `split`.
    pub fn picture(&mut self, request: &Arc<Request>, split: f32) -> Result<Picture, Error> {
        let (moving, controls) = (self.follow(request)?, &request.controls);
        self.rest.take_if(|_| moving);
        self.arrange(controls.sides(if moving { Mode::Realtime } else { controls.mode_at_rest() }, request.size))?;
        if self.rest.is_none() {
            self.render()?;
            self.rest = (!moving).then_some((1, Duration::ZERO));
        }
        let mut pictures = self.read(|side| side.view.read_picture())?.0.into_iter();
        let mut whole = pictures.next().unwrap_or_default();
        if let Some(right) = pictures.next() {
            let width = whole.size[0] as usize;
            for index in (0..whole.display.len()).filter(|index| (index % width) as f32 + 0.5 > split * width as f32) {
                (whole.display[index], whole.linear[index]) = (right.display[index], right.linear[index]);
            }
        }
        Ok(whole)
    }

    pub fn framing(&self) -> Option<Camera> {
        let [width, height] = self.last.as_ref()?.0.size;
        Some(Camera::framing(&self.scene, width as f32 / height as f32))
    }

    pub fn find_surface(&self, at: Vec2) -> Result<Option<Vec3>, Error> {
        let Some(side) = self.sides.first() else { return Ok(None) };
        Ok(pick::surface(&side.view, &self.resident, at)?.map(|picked| picked.position))
    }

    pub fn find_light(&self, at: Vec2, reach: Vec2) -> Result<Option<Emitter>, Error> {
        let Some(side) = self.sides.first() else { return Ok(None) };
        let size = side.view.settings().size;
        let lamps = pick::lamps_near(&self.scene, &self.camera, size, at, reach);
        pick::light(&side.view, &self.resident, &self.stage, &self.camera, &lamps, at)
    }
}
