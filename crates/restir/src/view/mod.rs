//! One camera's frames, and all that they remember.

mod camera;
mod feedback;
mod gbuffer;
mod pick;
mod plan;
mod present;
mod readback;
mod targets;

pub use feedback::FrameTimes;
pub use gbuffer::GBuffer;
pub use pick::Picked;
pub use present::Output;

use crate::{
    Error, Gpu, GpuScene, Mode, Settings, Show, layout,
    pipelines::{Pipeline, Resources},
    scene::{Change, Version},
};
use feedback::Feedback;
use plan::Plan;
use restir_scene::Camera;
use std::sync::Arc;
use targets::{Shape, Targets, cells_touched};

/// A cut grows by one level a round, so a new one takes this many before the first frame.
const FIRST_LEARNING_ROUNDS: u32 = 12;
/// A still's frames gain weight until this one.
const WARM_UP_FRAMES: f64 = 8.0;

/// What a frame is a picture of.
struct Source<'a> {
    scene: &'a GpuScene,
    camera: layout::CameraRays,
    /// The caller's surfaces, if any.
    gbuffer: Resources<'a>,
}

/// Renders one camera's picture of a [`GpuScene`], frame after frame, into the caller's encoder.
pub struct View {
    gpu: Gpu,
    settings: Settings,
    targets: Targets,
    exposure: wgpu::Buffer,
    feedback: Feedback,
    compiled: Option<(Plan, Vec<Arc<Pipeline>>)>,
    /// What the last frame was told.
    frame: layout::Frame,
    seen: Version,
    next_index: u32,
    /// Frames in the picture, and the sum of their weights.
    averaged: (u32, f64),
    has_history: bool,
    has_learned: bool,
    has_exposure: bool,
}

impl View {
    /// Allocates what the settings need.
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self, Error> {
        use wgpu::BufferUsages as Usage;
        settings.validate()?;
        Ok(Self {
            gpu: gpu.clone(),
            targets: Targets::new(gpu, Shape::new(&settings))?,
            settings,
            exposure: gpu.buffer("exposure", 16, Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC),
            feedback: Feedback::new(gpu),
            compiled: None,
            frame: layout::Frame::default(),
            seen: Version::default(),
            next_index: 0,
            averaged: (0, 0.0),
            has_history: false,
            has_learned: false,
            has_exposure: false,
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the settings, and forgets only what the change makes invalid.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        let (old, shape) = (&self.settings, Shape::new(&settings));
        let same_place = (settings.size, settings.region) == (old.size, old.region);
        if shape != self.targets.shape {
            let earlier = std::mem::replace(&mut self.targets, Targets::new(&self.gpu, shape)?);
            let [latest, _] = earlier.tiles;
            self.targets.inherited_tiles = earlier.inherited_tiles.or(Some(latest));
            self.has_learned &= shape.learns;
            (self.has_history, self.averaged) = (false, (0, 0.0));
        }
        let looks = Settings { exposure: old.exposure, tone_map: old.tone_map, show: old.show, ..settings.clone() };
        if looks != *old {
            self.averaged = (0, 0.0);
        }
        self.has_history &= same_place && settings.mode == old.mode;
        // Tiles can be carried over to another grid, but not to another part of the picture.
        let is_whole = settings.region.is_none() && old.region.is_none();
        self.has_learned &= is_whole || (same_place && settings.mode == old.mode);
        self.settings = settings;
        Ok(())
    }

    /// Forgets everything, as after a camera cut. The next frames are those of a new view.
    pub fn reset(&mut self) {
        (self.next_index, self.averaged) = (0, (0, 0.0));
        (self.has_history, self.has_learned, self.has_exposure) = (false, false, false);
    }

    /// How many frames the picture is the mean of.
    pub fn frames(&self) -> u32 {
        self.averaged.0
    }

    /// The device memory that it holds.
    pub fn gpu_bytes(&self) -> u64 {
        self.targets.gpu_bytes()
    }

    /// The device time of the frames that have finished since the last call.
    pub fn take_times(&mut self) -> FrameTimes {
        std::mem::take(&mut self.feedback.reports().times)
    }

    /// Compiles the passes for a scene now, rather than in the first frame.
    pub fn prepare(&mut self, scene: &GpuScene) -> Result<(), Error> {
        self.compiled(scene, false).map(drop)
    }

    fn compiled(&mut self, scene: &GpuScene, imports: bool) -> Result<(Plan, Vec<Arc<Pipeline>>), Error> {
        let plan = Plan::new(&self.settings, self.targets.shape, scene, imports);
        let compiled = match self.compiled.take() {
            Some(compiled) if compiled.0 == plan => compiled,
            _ => (plan.clone(), plan.compile(&self.gpu)?),
        };
        Ok(self.compiled.insert(compiled).clone())
    }

    /// Records one frame. It never waits for the device. Follow it with [`View::present`] to see the result.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &GpuScene,
        camera: &Camera,
    ) -> Result<(), Error> {
        let camera = camera::camera_rays(camera, self.settings.size)?;
        self.record_frame(encoder, &Source { scene, camera, gbuffer: Vec::new() })
    }

    fn record_frame(&mut self, encoder: &mut wgpu::CommandEncoder, source: &Source) -> Result<(), Error> {
        self.check_rays()?;
        let scene = source.scene;
        if scene.gpu().device() != self.gpu.device() {
            return Err(Error::Device("the scene is on another device than the view".into()));
        }
        let (plan, pipelines) = self.compiled(scene, !source.gbuffer.is_empty())?;
        self.begin_frame(source, &plan);
        self.has_learned = false;
        for pipeline in &pipelines {
            self.run(encoder, source, pipeline);
        }
        self.feedback.end_frame(&self.gpu, encoder, self.targets.faults.texture());
        self.has_history = true;
        self.seen = scene.version().clone();
        self.next_index = self.next_index.wrapping_add(1);
        Ok(())
    }

    /// A ray that gave up has spoiled the history, so the view starts again.
    fn check_rays(&mut self) -> Result<(), Error> {
        if !self.feedback.reports().traversal_exhausted {
            return Ok(());
        }
        *self = Self::new(&self.gpu, self.settings.clone())?;
        Err(Error::TraversalExhausted)
    }

    /// Decides what can be kept from the last frame, and fills in what the passes are told.
    fn begin_frame(&mut self, source: &Source, plan: &Plan) {
        let (scene, camera, imports) = (source.scene, source.camera, !source.gbuffer.is_empty());
        let (settings, shape) = (&self.settings, self.targets.shape);
        let sampling = &settings.sampling;
        let change = scene.version().change_since(&self.seen);
        // Anything may have moved in a G-buffer.
        let moved =
            change != Change::Nothing || camera != self.frame.camera || (imports && settings.mode == Mode::Realtime);
        self.targets.antialiased = shape.denoises && !imports;
        if moved || settings.mode == Mode::Realtime {
            self.averaged = (0, 0.0);
        }
        let count = self.averaged.0.saturating_add(1);
        // The first frames are noisy while tiles learn.
        let weight = if shape.learns { (f64::from(count) / WARM_UP_FRAMES).min(1.0) } else { 1.0 };
        self.averaged = (count, self.averaged.1 + weight);

        // History lengthens slowly for the same reason: it would keep the first frames' noise for dozens more.
        let history_cap = sampling.history_cap.min(if shape.learns { 1 + self.next_index / 2 } else { u32::MAX });

        let (last, pixels) = (self.frame, |size| glam::UVec2::from(size).as_vec2());
        self.frame = layout::Frame {
            camera,
            previous_camera: if self.next_index == 0 { camera } else { self.frame.camera },
            scene: scene.layout(change == Change::OneUpdate),
            image_size: settings.size,
            origin: settings.area().origin,
            size: shape.size,
            tile_counts: shape.tiles.counts,
            previous_tile_counts: last.tile_counts,
            previous_tiles_per_pixel: pixels(last.image_size) / pixels(settings.size) / last.tile_size.max(1) as f32,
            tile_size: shape.tiles.size,
            seed: settings.seed,
            index: self.next_index,
            round: 0,
            has_history: (self.has_history && shape.keeps_history && change != Change::More).into(),
            has_filtered: (self.has_history && change != Change::More && (settings.mode == Mode::Realtime || !moved))
                .into(),
            has_learned: (self.has_learned && scene.version().has_light_tree_of(&self.seen)).into(),
            moved: moved.into(),
            averaged: if settings.mode == Mode::Still { count } else { 0 },
            blend: (weight / self.averaged.1) as f32,
            jitter: (settings.mode == Mode::Still || (settings.denoise && settings.show == Show::Light)).into(),
            transparent: settings.transparent.into(),
            candidates: plan.candidates,
            reservoirs: sampling.reservoirs,
            adaptive: (sampling.adaptive && plan.adapts && settings.mode == Mode::Still && !sampling.reuses()).into(),
            history_cap,
            neighbours: sampling.neighbours,
            spatial_radius: sampling.spatial_radius_pixels,
            spatial_below: if sampling.spatial_everywhere { u32::MAX } else { (history_cap + 1).clamp(2, 4) },
            brdf_candidates: sampling.brdf_candidates as u32,
        };
        if shape.keeps_history || shape.denoises {
            self.targets.surfaces.swap(0, 1);
        }
        if shape.keeps_history {
            self.targets.reservoirs.swap(0, 2);
        }
    }

    /// Dispatches a pass as often as it repeats, and passes its results on.
    fn run(&mut self, encoder: &mut wgpu::CommandEncoder, source: &Source, pipeline: &Pipeline) {
        let mut frame = self.frame;
        let [columns, rows] = frame.size.map(|side| side.div_ceil(8));
        let [tile_columns, tile_rows] = frame.tile_counts;
        match pipeline.name {
            "learn" => {
                for round in 0..if frame.has_learned == 0 { FIRST_LEARNING_ROUNDS } else { 1 } {
                    self.targets.tiles.swap(0, 1);
                    self.dispatch(
                        encoder,
                        source,
                        pipeline,
                        &layout::Frame { round, ..frame },
                        [tile_columns, tile_rows, 1],
                    );
                    self.targets.inherited_tiles = None;
                    frame.has_learned = 1;
                }
                self.has_learned = true;
            }
            "presample" => self.dispatch(encoder, source, pipeline, &frame, [tile_columns, tile_rows, 1]),
            "candidates" => {
                let [across, down] = cells_touched(&self.settings, 16);
                self.dispatch(encoder, source, pipeline, &frame, [across * layout::HANDS, down, 1]);
                self.targets.reservoirs.swap(0, 1);
            }
            "temporal" | "spatial" => {
                for round in 0..if pipeline.name == "spatial" { self.settings.sampling.spatial_rounds() } else { 1 } {
                    self.dispatch(
                        encoder,
                        source,
                        pipeline,
                        &layout::Frame { round, ..frame },
                        [columns, rows, frame.reservoirs],
                    );
                    self.targets.reservoirs.swap(0, 1);
                }
            }
            "denoise_filter" => {
                for round in 0..layout::FILTER_ROUNDS {
                    self.targets.signal.swap(0, 1);
                    self.dispatch(encoder, source, pipeline, &layout::Frame { round, ..frame }, [columns, rows, 1]);
                }
            }
            name => {
                self.dispatch(encoder, source, pipeline, &frame, [columns, rows, 1]);
                match name {
                    "accumulate" => self.targets.picture.swap(0, 1),
                    "denoise_history" => self.targets.light_history.swap(0, 1),
                    "antialias" => self.targets.finished.swap(0, 1),
                    _ => {}
                }
            }
        }
    }

    fn dispatch(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: &Source,
        pipeline: &Pipeline,
        frame: &layout::Frame,
        workgroups: [u32; 3],
    ) {
        let uniform = self.gpu.uniform(frame);
        let resources = [
            source.scene.resources(),
            source.gbuffer.clone(),
            self.targets.resources(),
            vec![("frame", uniform.as_entire_binding())],
        ]
        .concat();
        pipeline.dispatch(&self.gpu, encoder, &resources, workgroups, self.feedback.time(pipeline.name));
    }
}
