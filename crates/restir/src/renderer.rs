//! From a scene to a picture, for programs that have no frame loop of their own.

use crate::{Error, FrameTimes, Gpu, GpuScene, Mode, Picture, Rays, Region, Settings, View};
use restir_scene::{Camera, Scene};
use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

/// A still of more pixels than this is rendered a piece at a time, which bounds memory and the length of a submission.
const MOST_PIXELS_AT_ONCE: u32 = 2048 * 1152;
/// So is one whose frame could take more rays than this, which is what the default preset reaches at that size.
const MOST_RAYS_AT_ONCE: u64 = 17 * MOST_PIXELS_AT_ONCE as u64;
/// A power of two, as the sides of tiles are. Costly settings halve it.
const PIECE_SIDE: u32 = 1024;

/// How long to render.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Budget {
    /// This many frames, and at least one.
    Frames(u32),
    /// Whole frames until this much time has passed.
    Time(Duration),
}

/// How far a render has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1.
    pub fraction: f64,
    /// Frames so far, of the piece in hand.
    pub frames: u32,
}

/// A [`GpuScene`], a [`View`] and a camera, with the loop that drives them.
pub struct Renderer {
    gpu: Gpu,
    scene: GpuScene,
    view: View,
    settings: Settings,
    /// The viewpoint. It starts as the scene's first camera, or else one that frames the scene.
    pub camera: Camera,
    in_flight: Option<wgpu::SubmissionIndex>,
}

impl Renderer {
    /// Uploads the scene and compiles the passes.
    pub fn new(gpu: &Gpu, scene: &Scene, settings: Settings) -> Result<Self, Error> {
        Self::with_rays(gpu, scene, settings, Rays::Auto)
    }

    /// The same, with a choice of back end.
    pub fn with_rays(gpu: &Gpu, scene: &Scene, settings: Settings, rays: Rays) -> Result<Self, Error> {
        settings.validate()?;
        let (scene, camera) = (GpuScene::new(gpu, scene, rays)?, default_camera(scene, settings.size));
        let mut view = View::new(gpu, Settings { region: pieces(&settings)[0], ..settings.clone() })?;
        view.prepare(&scene)?;
        Ok(Self { gpu: gpu.clone(), scene, view, settings, camera, in_flight: None })
    }

    /// Follows the scene's edits. It leaves the camera alone.
    pub fn update(&mut self, scene: &Scene) -> Result<(), Error> {
        self.scene.update(scene)
    }

    /// Changes the settings, as [`View::set_settings`] does.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        self.view.set_settings(Settings { region: pieces(&settings)[0], ..settings.clone() })?;
        self.settings = settings;
        Ok(())
    }

    /// Forgets all earlier frames.
    pub fn reset(&mut self) {
        self.view.reset();
    }

    /// Runs one frame on a few pixels and forgets it. Some drivers finish compiling only when a pass first runs.
    pub fn warm_up(&mut self) -> Result<(), Error> {
        // Some also compile apart for textures whose sides are powers of two.
        let size = self.view.settings().area().size.map(|side| if side.is_power_of_two() { 1 } else { 3 });
        let mut view = View::new(&self.gpu, Settings { size, region: None, ..self.settings.clone() })?;
        submit_frame(&self.gpu, &mut view, &self.scene, &self.camera)?;
        view.read_picture().map(drop)
    }

    /// Starts one more frame. It returns once the frame before has finished, so the device is never idle.
    pub fn frame(&mut self) -> Result<(), Error> {
        let submission = submit_frame(&self.gpu, &mut self.view, &self.scene, &self.camera)?;
        self.in_flight.replace(submission).map_or(Ok(()), |before| self.gpu.wait(Some(before)))
    }

    /// Runs some more frames, and returns the picture.
    pub fn render(&mut self, frames: u32) -> Result<Picture, Error> {
        self.run(Budget::Frames(frames), |_| ControlFlow::Continue(()))
    }

    /// The same, within any budget. `progress` is told after each frame, and may stop the render where it is.
    ///
    /// A still of more than 2048 x 1152 pixels, or fewer with costly sampling, is rendered in pieces, and starts afresh at each call. If it is stopped,
    /// the pieces that are left get one frame each.
    pub fn run(
        &mut self,
        mut budget: Budget,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Picture, Error> {
        let pieces = pieces(&self.settings);
        if pieces.len() == 1 {
            let _ = self.run_piece(budget, &mut progress)?;
            return self.view.read_picture();
        }
        let exposure = Some(self.settings.exposure.map_or_else(|| self.preview_exposure(), Ok)?);
        let area = self.settings.area();
        let mut whole = Picture { size: area.size, ..Picture::default() };
        let mut done = 0.0;
        for region in pieces.into_iter().flatten() {
            let share =
                f64::from(region.size[0] * region.size[1]) / (f64::from(area.size[0]) * f64::from(area.size[1]));
            self.view.set_settings(Settings { region: Some(region), exposure, ..self.settings.clone() })?;
            self.view.reset();
            if let Budget::Time(time) = budget {
                budget = Budget::Time(time.mul_f64(share));
            }
            let mut report = |part: Progress| progress(Progress { fraction: done + share * part.fraction, ..part });
            // Every piece gets the frames that the first had time for, so that no seam shows.
            budget = Budget::Frames(self.run_piece(budget, &mut report)?.continue_value().unwrap_or(1));
            let corner = [0, 1].map(|axis| region.origin[axis] - area.origin[axis]);
            whole.paste(&self.view.read_picture()?, corner).map_err(|error| Error::TooLarge {
                what: "the picture",
                cause: error.to_string(),
                advice: "Lower its size, or leave out its layers",
            })?;
            done += share;
        }
        Ok(whole)
    }

    /// Returns the number of frames, unless it was stopped.
    fn run_piece(
        &mut self,
        budget: Budget,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<ControlFlow<(), u32>, Error> {
        let start = Instant::now();
        let mut frames = 0;
        loop {
            self.frame()?;
            frames += 1;
            let fraction = match budget {
                Budget::Frames(count) => f64::from(frames) / f64::from(count),
                Budget::Time(time) => {
                    // The frame in flight counts too. Near the end, wait for it rather than guess.
                    if start.elapsed().mul_f64(1.0 + 2.0 / f64::from(frames)) >= time || frames == 1 {
                        self.gpu.wait(None)?;
                    }
                    start.elapsed().div_duration_f64(time)
                }
            };
            if progress(Progress { fraction: fraction.min(1.0), frames }).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            if fraction >= 1.0 || fraction.is_nan() {
                return Ok(ControlFlow::Continue(frames));
            }
        }
    }

    /// Pieces must share one exposure, so it is measured on a small copy of the whole.
    fn preview_exposure(&self) -> Result<f32, Error> {
        let shrink = self.settings.size[0].max(self.settings.size[1]).div_ceil(512);
        let mut view = View::new(
            &self.gpu,
            Settings {
                size: self.settings.size.map(|side| side.div_ceil(shrink)),
                region: None,
                ..self.settings.clone()
            },
        )?;
        for _ in 0..4 {
            submit_frame(&self.gpu, &mut view, &self.scene, &self.camera)?;
        }
        Ok(view.read_picture()?.exposure_stops)
    }

    /// The scene on the device.
    pub fn scene(&self) -> &GpuScene {
        &self.scene
    }

    /// The device memory that the scene and the view hold.
    pub fn gpu_bytes(&self) -> u64 {
        self.scene.gpu_bytes() + self.view.gpu_bytes()
    }

    /// The device time of the frames that have finished since the last call. Each piece of a frame counts as one.
    pub fn take_times(&mut self) -> FrameTimes {
        self.view.take_times()
    }
}

fn default_camera(scene: &Scene, [width, height]: [u32; 2]) -> Camera {
    let framing = || Camera::framing(scene, width as f32 / height as f32);
    scene.cameras.iter().next().map_or_else(framing, |(_, camera)| camera.clone())
}

fn submit_frame(gpu: &Gpu, view: &mut View, scene: &GpuScene, camera: &Camera) -> Result<wgpu::SubmissionIndex, Error> {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    view.record(&mut encoder, scene, camera)?;
    Ok(gpu.queue().submit([encoder.finish()]))
}

/// The regions to render one after another. There is always at least one.
fn pieces(settings: &Settings) -> Vec<Option<Region>> {
    let area = settings.area();
    let most_pixels =
        (MOST_RAYS_AT_ONCE / u64::from(settings.sampling.most_rays())).min(MOST_PIXELS_AT_ONCE.into()) as u32;
    let side = PIECE_SIDE.min(1 << most_pixels.isqrt().ilog2());
    let fits = area.size[0] * area.size[1] <= most_pixels && area.size.iter().all(|&side| side <= 8192);
    if fits || settings.mode == Mode::Realtime {
        return vec![settings.region];
    }
    let spans = |axis: usize| {
        let (start, end) = (area.origin[axis], area.origin[axis] + area.size[axis]);
        (start / side..end.div_ceil(side)).map(move |index| ((index * side).max(start), ((index + 1) * side).min(end)))
    };
    let region =
        |(left, right), (top, bottom)| Some(Region { origin: [left, top], size: [right - left, bottom - top] });
    spans(1).flat_map(|rows| spans(0).map(move |columns| region(columns, rows))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_the_picture_and_shrink_as_sampling_gets_costly() {
        let mut settings = Settings::still(1920, 1080);
        assert_eq!(pieces(&settings), [None]);
        (settings.sampling.reservoirs, settings.sampling.spatial_passes) = (16, 4);
        let sizes: Vec<_> = pieces(&settings).iter().flatten().map(|piece| piece.size[0] * piece.size[1]).collect();
        assert_eq!((sizes.iter().sum::<u32>(), sizes.iter().max()), (1920 * 1080, Some(&(128 * 128))));
    }
}
