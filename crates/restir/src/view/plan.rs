//! Which passes a frame runs, given the settings and the scene.

use super::targets::Shape;
use crate::{
    BrdfCandidates, Error, Gpu, GpuScene, LightChoice, Mode, Rays, Settings, Show,
    layout::SceneLayout,
    pipelines::{Pipeline, PipelineKey},
};
use rayon::prelude::*;
use restir_shaders::Variant;
use std::sync::Arc;

/// With this many lights or fewer, each pixel takes stratified candidates from all of them, and tiles only advise.
const FEW_LIGHTS: u32 = 4;

#[derive(Clone, PartialEq)]
pub struct Plan {
    passes: Vec<&'static str>,
    variant: Variant,
    switches: Vec<(&'static str, bool)>,
    pub candidates: u32,
    /// Whether tiles may choose their number of reservoirs.
    pub adapts: bool,
}

impl Plan {
    pub fn new(settings: &Settings, shape: Shape, scene: &GpuScene, imports: bool) -> Self {
        let sampling = &settings.sampling;
        let layout = scene.layout(false);
        let lights = layout.light_count;
        let few = shape.learns && lights <= FEW_LIGHTS;
        let pooled = shape.pools && !few && lights > 0;
        let wants_raw = settings.mode == Mode::Still || settings.layers || settings.show != Show::Light || imports;
        let denoised_only = shape.denoises && !wants_raw;
        let passes = [
            ("primary", !imports),
            ("import_gbuffer", imports),
            ("learn", shape.learns && lights > 0),
            ("presample", pooled),
            ("candidates", true),
            ("temporal", sampling.history_cap > 0),
            ("spatial", sampling.spatial_rounds() > 0),
            ("shade", sampling.reuses()),
            ("accumulate", !denoised_only),
            ("denoise_history", shape.denoises),
            ("denoise_filter", shape.denoises),
            ("antialias", shape.denoises && !imports),
        ];
        let switches = [
            ("LEARNED", shape.learns),
            ("UNIFORM_CHOICE", sampling.light_choice == LightChoice::Uniform || few),
            ("BRDF_CANDIDATES", sampling.brdf_candidates != BrdfCandidates::Never),
            ("REUSED", sampling.reuses()),
            ("KEEPS_RESERVOIRS", shape.reservoir_layers > 0),
        ];
        Self {
            passes: passes.into_iter().filter_map(|(pass, runs)| runs.then_some(pass)).collect(),
            variant: Variant { pooled, hardware_rays: scene.rays() == Rays::Hardware },
            adapts: shape.learns && pooled,
            switches: [&switches[..], &scene.switches()].concat(),
            candidates: sampling.candidates.min(if few { few_candidates(settings, &layout) } else { u32::MAX }),
        }
    }

    pub fn compile(&self, gpu: &Gpu) -> Result<Vec<Arc<Pipeline>>, Error> {
        let compile = |&pass: &&'static str| {
            let variant = Variant { pooled: self.variant.pooled && pass == "candidates", ..self.variant };
            gpu.pipelines.get(gpu, PipelineKey { pass, variant, switches: self.switches.clone(), target: None })
        };
        self.passes.par_iter().with_max_len(1).map(compile).collect()
    }
}

/// Resampling spoils the stratification of a still, so it gets just enough candidates to weigh each emitter.
fn few_candidates(settings: &Settings, layout: &SceneLayout) -> u32 {
    let each = if layout.emitter_count > 1 { layout.light_count.next_power_of_two() } else { 1 };
    if settings.mode == Mode::Still { each } else { 8 }
}
