//! What each choice is called in the panels.

use restir::{BrdfCandidates, LightChoice, Preset, Show, ToneMap};

pub trait Labelled: Copy + PartialEq + 'static {
    /// Each value, its label, and what it does.
    const ALL: &[(Self, &str, &str)];

    fn label(self) -> &'static str {
        Self::ALL.iter().find(|(value, ..)| *value == self).map_or("", |(_, label, _)| label)
    }

    fn next(self) -> Self {
        let mut values = Self::ALL.iter().map(|(value, ..)| *value);
        values.find(|value| *value == self);
        values.next().unwrap_or(Self::ALL[0].0)
    }
}

impl Labelled for Preset {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Default, "Default", "Learns which lights each part of the picture sees. The least error for the time."),
        (Self::Paper, "Paper", "Unbiased ReSTIR as in Bitterli et al. 2020."),
        (Self::Ris, "RIS", "The paper's 32 candidates, without reuse."),
        (Self::Power, "Power", "One light sample, in proportion to power."),
        (Self::Uniform, "Uniform", "One light sample, with every light as likely."),
    ];
}

impl Labelled for Show {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Light, "Light", "The picture itself."),
        (Self::Normals, "Normals", "Shading normals, in world space."),
        (Self::Albedo, "Albedo", "Diffuse plus specular colour."),
        (Self::Motion, "Motion", "How far each surface moved since the last frame. Grey is still."),
        (Self::ChosenLight, "Chosen light", "A colour for each light, where it was chosen."),
        (Self::Confidence, "Confidence", "How much history each pixel has, from black through red to white."),
        (Self::Variance, "Variance", "How noisy one frame is, from black through red to white."),
    ];
}

impl Labelled for ToneMap {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Agx, "AgX", "Filmic: bright colours fade to white."),
        (Self::Neutral, "Neutral", "Keeps base colours as they were authored."),
        (Self::None, "None", "Clips at 1."),
    ];
}

impl Labelled for LightChoice {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Learned, "Learned", "By the light that each tile has learned to expect."),
        (Self::Power, "Power", "In proportion to power."),
        (Self::Uniform, "Uniform", "Every light is as likely."),
    ];
}

impl Labelled for BrdfCandidates {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Auto, "Auto", "Where a surface is glossy or a light is large."),
        (Self::Always, "Always", "Everywhere, which costs a ray."),
        (Self::Never, "Never", "Nowhere."),
    ];
}
