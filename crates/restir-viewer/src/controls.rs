//! The settings that the panels edit.

use crate::Staged;
use restir::{Mode, Named, Preset, Sampling, Settings, Show};

const DEFAULT_FRAMES: u32 = 256;

#[derive(Clone, PartialEq)]
pub struct Controls {
    /// Everything but the size, the mode and the sampling.
    pub common: Settings,
    /// Where `moving` and `still` started from.
    pub preset: Preset,
    pub moving: Sampling,
    pub still: Sampling,
    /// The preset on the right of the split.
    pub rival: Option<Preset>,
    /// A view at rest is finished after this many.
    pub frames: u32,
    pub accumulate: bool,
    pub lower_resolution: bool,
}

impl Controls {
    pub fn new(staged: &Staged) -> Self {
        let common = staged.settings.clone();
        Self {
            preset: staged.preset,
            moving: staged.moving,
            still: common.sampling,
            rival: None,
            frames: staged.scene.render_defaults.frames.unwrap_or(DEFAULT_FRAMES).max(1),
            accumulate: common.mode == Mode::Still,
            lower_resolution: true,
            common,
        }
    }

    pub fn choose(&mut self, preset: Preset) {
        self.preset = preset;
        (self.moving, self.still) = (preset.sampling(Mode::Realtime), preset.sampling(Mode::Still));
    }

    pub fn is_custom(&self) -> bool {
        (self.moving, self.still) != (self.preset.sampling(Mode::Realtime), self.preset.sampling(Mode::Still))
    }

    /// A still has no motion and no history, so the views of those stay in real time.
    pub fn mode_at_rest(&self) -> Mode {
        let of_history = matches!(self.common.show, Show::Motion | Show::Confidence);
        if self.accumulate && !of_history { Mode::Still } else { Mode::Realtime }
    }

    /// For the whole picture, or the left of the split.
    pub fn settings(&self, mode: Mode, size: [u32; 2]) -> Settings {
        let mut settings = self.common.clone();
        (settings.mode, settings.size, settings.region) = (mode, size, None);
        settings.sampling = if mode == Mode::Still { self.still } else { self.moving };
        settings
    }

    /// For each side of the split.
    pub fn sides(&self, mode: Mode, size: [u32; 2]) -> Vec<Settings> {
        let mut sides = vec![self.settings(mode, size)];
        if let Some(rival) = self.rival {
            sides.push(sides[0].clone());
            sides[1].sampling = rival.sampling(mode);
        }
        sides
    }
}

/// Lists the fields of [`Sampling`] once, each with its flag and the way to write its value.
macro_rules! sampling_fields {
    ($($field:ident $flag:literal $write:ident,)*) => {
        /// The flags that turn `base` into `sampling`.
        pub fn changed_flags(sampling: &Sampling, base: &Sampling) -> Vec<(&'static str, String)> {
            let flags = [$((sampling.$field != base.$field).then(|| ($flag, sampling.$field.$write().into()))),*];
            flags.into_iter().flatten().collect()
        }
    };
}

sampling_fields! {
    light_choice "--light-choice" name,
    candidates "--candidates" to_string,
    brdf_candidates "--brdf-candidates" name,
    reservoirs "--reservoirs" to_string,
    adaptive "--adaptive" to_string,
    history_cap "--history-cap" to_string,
    spatial_passes "--spatial-passes" to_string,
    neighbours "--neighbours" to_string,
    spatial_radius_pixels "--spatial-radius" to_string,
    spatial_everywhere "--spatial-everywhere" to_string,
}
