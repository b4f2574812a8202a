//! What to render, and how to sample it.

use crate::Error;

/// The longest side of a picture, in pixels.
pub const MAX_SIDE: u32 = 16_384;

/// How a [`View`](crate::View) renders. Start from [`Settings::still`] or [`Settings::realtime`], and change fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The width and height of the whole picture, in pixels.
    pub size: [u32; 2],
    /// The part of the picture to render, if not all of it.
    pub region: Option<Region>,
    /// Whether frames are averaged.
    pub mode: Mode,
    /// How lights are sampled.
    pub sampling: Sampling,
    /// Chooses the random sequence.
    pub seed: u32,
    /// Filters the noise away, which gives up unbiasedness.
    pub denoise: bool,
    /// Multiplies the displayed picture by 2 to this power. It is measured from the picture if absent.
    pub exposure: Option<f32>,
    /// The curve from exposed light to display colour.
    pub tone_map: ToneMap,
    /// Leaves the background out, with alpha 0. The environment still gives light.
    pub transparent: bool,
    /// Also keeps albedo, normal, depth, and diffuse and specular light, for [`Picture::layers`](crate::Picture).
    pub layers: bool,
    /// What is displayed.
    pub show: Show,
}

impl Settings {
    /// A still with the default preset.
    pub fn still(width: u32, height: u32) -> Self {
        Self::new(Mode::Still, Preset::Default, [width, height])
    }

    /// Real-time frames with the default preset.
    pub fn realtime(width: u32, height: u32) -> Self {
        Self::new(Mode::Realtime, Preset::Default, [width, height])
    }

    /// Any mode and preset.
    pub fn new(mode: Mode, preset: Preset, size: [u32; 2]) -> Self {
        Self {
            size,
            region: None,
            mode,
            sampling: preset.sampling(mode),
            seed: 0,
            denoise: false,
            exposure: None,
            tone_map: ToneMap::default(),
            transparent: false,
            layers: false,
            show: Show::default(),
        }
    }

    /// Checks that every value is in its range. Rendering does so too; this needs no GPU.
    pub fn validate(&self) -> Result<(), Error> {
        let within = |name: &str, value: f64, low: i32, high: u32| {
            let fault = || Error::Settings(format!("{name} is {value}, but must be from {low} to {high}"));
            (f64::from(low)..=f64::from(high)).contains(&value).then_some(()).ok_or_else(fault)
        };
        let (region, sampling) = (self.area(), &self.sampling);
        for (axis, name) in ["width", "height"].into_iter().enumerate() {
            within(&format!("the picture's {name}"), self.size[axis].into(), 1, MAX_SIDE)?;
            let room = self.size[axis].saturating_sub(region.origin[axis]);
            within(&format!("the region's {name}"), region.size[axis].into(), 1, room)?;
        }
        within("the number of candidates", sampling.candidates.into(), 1, 256)?;
        within("the number of reservoirs", sampling.reservoirs.into(), 1, 16)?;
        within("the history cap", sampling.history_cap.into(), 0, 200)?;
        within("the number of neighbours", sampling.neighbours.into(), 0, 8)?;
        within("the number of spatial passes", sampling.spatial_passes.into(), 0, 4)?;
        within("the spatial radius", sampling.spatial_radius_pixels.into(), 1, 256)?;
        within("the exposure", self.exposure.unwrap_or(0.0).into(), -100, 100)
    }

    pub(crate) fn area(&self) -> Region {
        self.region.unwrap_or(Region { origin: [0, 0], size: self.size })
    }
}

/// A rectangle of a picture, in pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its top left corner.
    pub origin: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
}

/// What becomes of successive frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// They are averaged over each pixel's area, until the scene, the camera or the settings change.
    Still,
    /// Each stands alone, sampled at pixel centres.
    Realtime,
}

/// A curve from exposed light to display colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMap {
    /// Filmic: bright colours fade to white.
    #[default]
    Agx,
    /// Khronos PBR Neutral, which keeps base colours as they were authored.
    Neutral,
    /// Clips at 1.
    None,
}

/// What the displayed picture shows. The linear picture always holds light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    /// The exposed and tone-mapped light.
    #[default]
    Light,
    /// Shading normals, in world space.
    Normals,
    /// Diffuse plus specular colour.
    Albedo,
    /// How far each surface moved across the picture since the last frame.
    Motion,
    /// A colour for each light, where it was chosen.
    ChosenLight,
    /// How many frames' worth of samples each reservoir stands for.
    Confidence,
    /// The variance of one frame, relative to the pixel's brightness.
    Variance,
}

/// A named [`Sampling`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// The least error for the time.
    #[default]
    Default,
    /// Unbiased ReSTIR as in Bitterli et al. 2020.
    Paper,
    /// The paper's candidates, without reuse.
    Ris,
    /// One light sample, in proportion to power.
    Power,
    /// One light sample, with every light as likely.
    Uniform,
}

impl Preset {
    /// Its settings.
    pub fn sampling(self, mode: Mode) -> Sampling {
        let power = Sampling {
            light_choice: LightChoice::Power,
            candidates: 1,
            brdf_candidates: BrdfCandidates::Never,
            reservoirs: 1,
            adaptive: false,
            history_cap: 0,
            spatial_passes: 0,
            neighbours: 3,
            spatial_radius_pixels: 30.0,
            spatial_everywhere: true,
        };
        let learned = Sampling { light_choice: LightChoice::Learned, brdf_candidates: BrdfCandidates::Auto, ..power };
        match (self, mode) {
            (Self::Uniform, _) => Sampling { light_choice: LightChoice::Uniform, ..power },
            (Self::Power, _) => power,
            (Self::Ris, _) => Sampling { candidates: 32, ..power },
            (Self::Paper, _) => Sampling { candidates: 32, history_cap: 20, spatial_passes: 1, ..power },
            (Self::Default, Mode::Still) => Sampling { candidates: 16, reservoirs: 4, adaptive: true, ..learned },
            (Self::Default, Mode::Realtime) => Sampling {
                candidates: 16,
                history_cap: 6,
                spatial_passes: 1,
                neighbours: 1,
                spatial_radius_pixels: 8.0,
                spatial_everywhere: false,
                ..learned
            },
        }
    }
}

/// How light is sampled. Every combination is unbiased.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// Where light candidates come from.
    pub light_choice: LightChoice,
    /// Light candidates for each reservoir, from 1 to 256. Each costs about a hundredth of a ray.
    pub candidates: u32,
    /// Whether each reservoir also gets a candidate from the BRDF, which costs a ray.
    pub brdf_candidates: BrdfCandidates,
    /// Reservoirs for each pixel, from 1 to 16. Each has its own rays and gives one light sample.
    pub reservoirs: u32,
    /// Gives noisy parts of a still more reservoirs, and quiet parts fewer. It needs learning, and no reuse.
    pub adaptive: bool,
    /// The most that last frame's reservoir may weigh, in fresh ones, up to 200. The temporal merge costs two rays;
    /// 0 turns it off.
    pub history_cap: u32,
    /// Rounds of spatial merging, up to 4.
    pub spatial_passes: u32,
    /// Neighbours merged in each round, up to 8. Each costs two rays.
    pub neighbours: u32,
    /// How far away a neighbour may be.
    pub spatial_radius_pixels: f32,
    /// Merges neighbours at every pixel, rather than only where history is missing.
    pub spatial_everywhere: bool,
}

impl Sampling {
    pub(crate) fn spatial_rounds(&self) -> u32 {
        if self.neighbours == 0 { 0 } else { self.spatial_passes }
    }

    /// The most rays that a pixel can take in a frame.
    pub(crate) fn most_rays(&self) -> u32 {
        let merges = u32::from(self.history_cap > 0) + self.spatial_rounds() * self.neighbours;
        let each = 1 + u32::from(self.brdf_candidates != BrdfCandidates::Never) + 2 * merges;
        1 + each * self.reservoirs * if self.adaptive { 2 } else { 1 }
    }

    pub(crate) fn reuses(&self) -> bool {
        self.history_cap > 0 || self.spatial_rounds() > 0
    }
}

/// The distribution of light candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightChoice {
    /// Every light is as likely.
    Uniform,
    /// In proportion to power.
    Power,
    /// In proportion to the light that each tile of the picture has learned to expect, mixed with power.
    Learned,
}

/// When to trace a ray along the BRDF in search of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrdfCandidates {
    /// Nowhere.
    Never,
    /// Where a surface is glossy or a light is large.
    Auto,
    /// Everywhere.
    Always,
}

/// What traces rays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rays {
    /// Hardware if a real GPU offers it through Vulkan, and software otherwise.
    #[default]
    Auto,
    /// Compute shaders, which run anywhere.
    Software,
    /// Ray queries.
    Hardware,
}

impl Rays {
    /// Ray queries that a CPU emulates are slower than our own tracer. Only Vulkan's have been run.
    pub(crate) fn wants_hardware(self, adapter: &wgpu::AdapterInfo) -> bool {
        let suits = adapter.device_type != wgpu::DeviceType::Cpu && adapter.backend == wgpu::Backend::Vulkan;
        self == Self::Hardware || (self == Self::Auto && suits)
    }
}
