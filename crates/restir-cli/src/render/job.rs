//! Drives the renderer through time, and keeps account of what it cost.

use super::Arguments;
use crate::{
    failure::{Failure, INTERRUPTED, Result},
    options::Stage,
};
use restir::{Budget, Gpu, Picture, Renderer, Scene};
use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

const DEFAULT_FRAMES: u32 = 32;

static STOP: AtomicBool = AtomicBool::new(false);

/// From now on one Ctrl-C asks the render to stop, and a second ends the program.
pub fn catch_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    })?)
}

pub fn interrupted() -> bool {
    STOP.load(Ordering::Relaxed)
}

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub stage: Stage,
    pub renderer: Renderer,
    pub budget: Budget,
    pub account: Account,
    gpu: Gpu,
}

#[derive(Default)]
pub struct Account {
    pub load_time: Duration,
    pub render_time: Duration,
    pub frames: u64,
    /// Device milliseconds for each pass, summed over the frames.
    pub passes: std::collections::BTreeMap<&'static str, f64>,
    pub written: Vec<PathBuf>,
    pub skipped: u64,
    /// That of the last picture written.
    pub exposure_stops: Option<f32>,
}

impl<'a> Job<'a> {
    pub fn new(arguments: &'a Arguments, gpu: Gpu, stage: Stage, launched: Instant) -> Result<Self> {
        let mut renderer = upload(arguments, &gpu, &stage)?;
        renderer.warm_up()?;
        let frames = arguments.frames.or(stage.scene.render_defaults.frames).unwrap_or(DEFAULT_FRAMES);
        let budget = arguments.seconds.map_or(Budget::Frames(frames), Budget::Time);
        let account = Account { load_time: launched.elapsed(), ..Account::default() };
        Ok(Self { arguments, stage, renderer, budget, account, gpu })
    }

    /// The animation time of a frame.
    pub fn time_of(&self, frame: u32) -> f64 {
        self.arguments.options.scene.time + f64::from(frame) / self.arguments.fps
    }

    fn set_time(&mut self, seconds: f64) -> Result<()> {
        self.stage.scene.set_time(seconds);
        self.arguments.options.scene.edit(&mut self.stage.scene)
    }

    /// Moves to another time, keeping history.
    fn advance_to(&mut self, seconds: f64) -> Result<()> {
        self.set_time(seconds)?;
        self.renderer.camera = self.stage.shot.camera(&self.stage.scene);
        Ok(self.renderer.update(&self.stage.scene)?)
    }

    /// Moves to another time, so that the frames that follow do not depend on any that came before.
    pub fn restart_at(&mut self, seconds: f64) -> Result<()> {
        let (start, before) = (Instant::now(), self.stage.scene.clone());
        self.set_time(seconds)?;
        if differs(&self.stage.scene, &before) {
            // An update refits the trees that it has, and so leaves other noise than a new build does.
            self.renderer = upload(self.arguments, &self.gpu, &self.stage)?;
        } else {
            self.renderer.camera = self.stage.shot.camera(&self.stage.scene);
            self.renderer.set_settings(self.stage.settings.clone())?;
            self.renderer.reset();
        }
        self.account.load_time += start.elapsed();
        Ok(())
    }

    /// Averages the budget's frames, or as many as come before Ctrl-C.
    pub fn still(&mut self, progress: impl Fn(f64)) -> Result<Picture> {
        self.timed(|job| {
            let mut frames = 0;
            let picture = job.renderer.run(job.budget, |so_far| {
                frames = frames.max(so_far.frames);
                progress(so_far.fraction);
                if interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            job.account.frames += u64::from(frames);
            Ok(picture)
        })
    }

    /// Plays from frame 0 until the budget is spent, and returns the last frame.
    pub fn realtime(&mut self, progress: impl Fn(f64)) -> Result<Picture> {
        let start = Instant::now();
        let mut frame = 0;
        loop {
            // How much of the budget will be spent once this frame is done.
            let fraction = match self.budget {
                Budget::Frames(count) => f64::from(frame + 1) / f64::from(count),
                Budget::Time(time) => start.elapsed().div_duration_f64(time) * (1.0 + 1.0 / f64::from(frame.max(1))),
            };
            if fraction >= 1.0 || interrupted() {
                return self.play_and_read(frame);
            }
            self.play(frame)?;
            progress(fraction);
            frame += 1;
        }
    }

    /// Runs a real-time frame that only later frames will see.
    pub fn play(&mut self, frame: u32) -> Result<()> {
        self.play_with(frame, Renderer::frame)
    }

    pub fn play_and_read(&mut self, frame: u32) -> Result<Picture> {
        self.play_with(frame, |renderer| renderer.render(1))
    }

    fn play_with<T>(
        &mut self,
        frame: u32,
        run: fn(&mut Renderer) -> std::result::Result<T, restir::Error>,
    ) -> Result<T> {
        self.account.frames += 1;
        self.timed(|job| {
            job.advance_to(job.time_of(frame))?;
            Ok(run(&mut job.renderer)?)
        })
    }

    fn timed<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = work(self).map_err(|failure| failure.about(&self.arguments.scene));
        self.account.render_time += start.elapsed();
        for (pass, milliseconds) in self.renderer.take_times().passes {
            *self.account.passes.entry(pass).or_default() += milliseconds;
        }
        result
    }

    pub fn save(&mut self, picture: &Picture, path: &Path) -> Result<()> {
        picture.save(path)?;
        self.account.written.push(path.to_owned());
        self.account.exposure_stops = Some(picture.exposure_stops);
        Ok(())
    }
}

fn upload(arguments: &Arguments, gpu: &Gpu, stage: &Stage) -> Result<Renderer> {
    let renderer = Renderer::with_rays(gpu, &stage.scene, stage.settings.clone(), arguments.options.rays);
    let mut renderer = renderer.map_err(|error| Failure::from(error).about(&arguments.scene))?;
    renderer.camera = stage.shot.camera(&stage.scene);
    Ok(renderer)
}

/// Whether animation has changed anything but a camera.
fn differs(scene: &Scene, before: &Scene) -> bool {
    let changes = [
        scene.meshes.changed_since(&before.meshes),
        scene.instances.changed_since(&before.instances),
        scene.materials.changed_since(&before.materials),
        scene.lights.changed_since(&before.lights),
    ];
    changes.iter().any(|slots| !slots.is_empty())
}
