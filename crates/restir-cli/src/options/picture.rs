//! Flags for how the picture looks.

use super::values::{self, Parsed};
use restir::{Named, RenderDefaults, Scene, Settings, Show, ToneMap};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Picture")]
pub struct PictureOptions {
    /// In pixels. The vertical field of view is kept [default: 1280 on the longer side, in the camera's shape or 16:9]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Multiply the light by 2 to this power. An EXR is never exposed [default: auto]
    #[arg(long, value_name = "STOPS|auto", value_parser = exposure, allow_hyphen_values = true)]
    exposure: Option<Exposure>,
    /// The curve from exposed light to display colour [default: agx, but neutral in the studio]
    #[arg(long, value_name = "CURVE", value_parser = values::choice::<ToneMap>())]
    tone_map: Option<ToneMap>,
    /// Filter the noise away. This is biased, and may lose energy [default: off, but on in the viewer]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub denoise: Option<bool>,
    /// Leave the background out. The environment still gives light
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    transparent: Option<bool>,
    /// What to display
    #[arg(long, value_name = "WHAT", value_parser = values::choice::<Show>(), default_value = "light")]
    pub show: Show,
}

/// Stops, or nothing for automatic.
#[derive(Clone, Copy)]
struct Exposure(Option<f32>);

fn exposure(text: &str) -> Parsed<Exposure> {
    if text == "auto" { Ok(Exposure(None)) } else { values::finite(text).map(|stops| Exposure(Some(stops as f32))) }
}

impl PictureOptions {
    pub fn apply(&self, defaults: &RenderDefaults, settings: &mut Settings) {
        settings.exposure = self.exposure.map_or(defaults.exposure, |Exposure(stops)| stops);
        settings.tone_map = self.tone_map.or(defaults.tone_map.as_deref().and_then(ToneMap::named)).unwrap_or_default();
        settings.denoise = self.denoise.or(defaults.denoise).unwrap_or(false);
        settings.transparent = self.transparent.or(defaults.transparent).unwrap_or(false);
        settings.show = self.show;
    }
}

/// A model in the studio, or one that is wholly unlit, is there to show its colours, which a filmic curve would fade.
pub fn keep_authored_colors(scene: &mut Scene, in_studio: bool) {
    let mut parts = scene.meshes.iter().flat_map(|(_, mesh)| &mesh.parts).peekable();
    let unlit = parts.peek().is_some() && parts.all(|part| scene.materials.get(part.material).is_some_and(|m| m.unlit));
    drop(parts);
    let defaults = &mut scene.render_defaults;
    if unlit && scene.environment.is_none() {
        defaults.exposure.get_or_insert(0.0);
        defaults.tone_map.get_or_insert_with(|| ToneMap::None.name().into());
    } else if in_studio {
        defaults.tone_map.get_or_insert_with(|| ToneMap::Neutral.name().into());
    }
}
