use crate::{BrdfCandidates, LightChoice, Mode, Preset, Rays, Show, ToneMap};

/// A setting whose values have names, as the command line and scene files spell them.
pub trait Named: Copy + PartialEq + Send + Sync + 'static {
    /// Every value, after its name.
    const NAMES: &[(&str, Self)];

    /// The value with this name.
    fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }

    /// Its name.
    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, value)| *value == self).map_or("unknown", |(name, _)| name)
    }
}

impl Named for Mode {
    const NAMES: &[(&str, Self)] = &[("still", Self::Still), ("realtime", Self::Realtime)];
}

impl Named for Preset {
    const NAMES: &[(&str, Self)] = &[
        ("default", Self::Default),
        ("paper", Self::Paper),
        ("ris", Self::Ris),
        ("power", Self::Power),
        ("uniform", Self::Uniform),
    ];
}

impl Named for Rays {
    const NAMES: &[(&str, Self)] = &[("auto", Self::Auto), ("software", Self::Software), ("hardware", Self::Hardware)];
}

impl Named for ToneMap {
    const NAMES: &[(&str, Self)] = &[("agx", Self::Agx), ("neutral", Self::Neutral), ("none", Self::None)];
}

impl Named for Show {
    const NAMES: &[(&str, Self)] = &[
        ("light", Self::Light),
        ("normals", Self::Normals),
        ("albedo", Self::Albedo),
        ("motion", Self::Motion),
        ("chosen-light", Self::ChosenLight),
        ("confidence", Self::Confidence),
        ("variance", Self::Variance),
    ];
}

impl Named for LightChoice {
    const NAMES: &[(&str, Self)] = &[("uniform", Self::Uniform), ("power", Self::Power), ("learned", Self::Learned)];
}

impl Named for BrdfCandidates {
    const NAMES: &[(&str, Self)] = &[("never", Self::Never), ("auto", Self::Auto), ("always", Self::Always)];
}
