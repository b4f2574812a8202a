//! A preset, and a flag for each of its settings.

use super::values;
use clap::builder::BoolishValueParser;
use restir::{BrdfCandidates, LightChoice, Named, Preset, RenderDefaults, Settings};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Sampling (every combination is unbiased)")]
pub struct SamplingOptions {
    /// Sets all that follows. `paper` is Bitterli et al. 2020, `ris` its candidates without reuse, and `power` and
    /// `uniform` take one light sample [default: default]
    #[arg(long, value_parser = values::choice::<Preset>())]
    preset: Option<Preset>,
    /// Where light candidates come from
    #[arg(long, value_name = "HOW", value_parser = values::choice::<LightChoice>())]
    light_choice: Option<LightChoice>,
    /// Light candidates for each reservoir, from 1 to 256
    #[arg(long, value_name = "N")]
    candidates: Option<u32>,
    /// Where a reservoir also gets a candidate from the BRDF, which costs a ray
    #[arg(long, value_name = "WHEN", value_parser = values::choice::<BrdfCandidates>())]
    brdf_candidates: Option<BrdfCandidates>,
    /// Reservoirs for each pixel, from 1 to 16. Each has its own rays
    #[arg(long, value_name = "N")]
    reservoirs: Option<u32>,
    /// Give the noisy parts of a still more reservoirs, and the quiet parts fewer
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    adaptive: Option<bool>,
    /// The most that last frame's reservoir may weigh, up to 200. 0 turns temporal reuse off
    #[arg(long, value_name = "N")]
    history_cap: Option<u32>,
    /// Rounds of spatial reuse, up to 4
    #[arg(long, value_name = "N")]
    spatial_passes: Option<u32>,
    /// Neighbours merged in each round, up to 8. Each costs two rays
    #[arg(long, value_name = "N")]
    neighbours: Option<u32>,
    /// How far away a neighbour may be, from 1 to 256
    #[arg(long, value_name = "PIXELS")]
    spatial_radius: Option<f32>,
    /// Merge neighbours at every pixel, not only where history is missing
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    spatial_everywhere: Option<bool>,
    /// Chooses the random sequence [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

impl SamplingOptions {
    pub fn preset(&self, defaults: &RenderDefaults) -> Preset {
        self.preset.or(defaults.preset.as_deref().and_then(Preset::named)).unwrap_or_default()
    }

    pub fn apply(&self, defaults: &RenderDefaults, settings: &mut Settings) {
        settings.seed = self.seed.or(defaults.seed).unwrap_or(settings.seed);
        let sampling = &mut settings.sampling;
        sampling.light_choice = self.light_choice.unwrap_or(sampling.light_choice);
        sampling.candidates = self.candidates.unwrap_or(sampling.candidates);
        sampling.brdf_candidates = self.brdf_candidates.unwrap_or(sampling.brdf_candidates);
        sampling.reservoirs = self.reservoirs.unwrap_or(sampling.reservoirs);
        sampling.adaptive = self.adaptive.unwrap_or(sampling.adaptive);
        sampling.history_cap = self.history_cap.unwrap_or(sampling.history_cap);
        sampling.spatial_passes = self.spatial_passes.unwrap_or(sampling.spatial_passes);
        sampling.neighbours = self.neighbours.unwrap_or(sampling.neighbours);
        sampling.spatial_radius_pixels = self.spatial_radius.unwrap_or(sampling.spatial_radius_pixels);
        sampling.spatial_everywhere = self.spatial_everywhere.unwrap_or(sampling.spatial_everywhere);
    }
}
