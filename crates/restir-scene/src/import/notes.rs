//! Every warning that an importer can give. Programs match the codes, so they never change.

use crate::Warning;
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    path::Path,
};

/// A warning's code and text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind(&'static str, &'static str);

pub(super) const EMPTY_SCENE: Kind = Kind("empty-scene", "it has no triangles and no lights");
pub(super) const DROPPED_TRIANGLES: Kind =
    Kind("dropped-triangles", "triangles that have no area, are not finite or lie beyond 1e18 were dropped");
pub(super) const IGNORED_PRIMITIVES: Kind = Kind("ignored-primitives", "only polygons are rendered, which leaves out");
pub(super) const MISSING_TEXTURE: Kind = Kind("missing-texture", "these textures could not be read, and were left out");

#[cfg(feature = "gltf")]
pub(super) mod gltf {
    use super::Kind;

    pub(in crate::import) const IGNORED_EXTENSIONS: Kind = Kind("ignored-extensions", "these extensions were ignored");
    pub(in crate::import) const IGNORED_ANIMATION: Kind =
        Kind("ignored-animation", "these properties are not animated");
    pub(in crate::import) const DROPPED_CAMERAS: Kind =
        Kind("dropped-cameras", "these cameras have impossible lenses, and were left out");
    pub(in crate::import) const DROPPED_CHANNELS: Kind = Kind(
        "dropped-animation-channels",
        "these animation channels were left out, as their times are missing or go backwards",
    );
    pub(in crate::import) const IGNORED_UV_SET: Kind =
        Kind("ignored-uv-set", "a material can use two UV sets, so textures on a third were left out of");
    pub(in crate::import) const OTHER_SCENES: Kind = Kind("other-scenes", "only the default scene is shown");
    pub(in crate::import) const TOON_OUTLINES: Kind =
        Kind("toon-outlines", "dark inside-out shells of these materials were taken for outlines, and cast no shadows");
    pub(in crate::import) const BLENDER_NO_LAMPS: Kind = Kind(
        crate::warning::BLENDER_NO_LAMPS_CODE,
        "this Blender export has no lamps. If the scene had some, export it again with Include > Data > Punctual \
         Lights ticked (area lamps are never exported)",
    );
    pub(in crate::import) const BLENDER_LAMP_UNITS: Kind = Kind(
        "blender-lamp-units",
        "this Blender export mixes lamps and emissive materials. By default its lamps are 683 times stronger against \
         them than they look in Blender: export with Data > Lighting > Lighting Mode: Unitless, or scale the lights \
         by 0.001464",
    );
}

#[cfg(feature = "obj")]
pub(super) mod obj {
    use super::Kind;

    pub(in crate::import) const MISSING_LIBRARY: Kind =
        Kind("missing-material-library", "these material libraries could not be read");
    pub(in crate::import) const MISSING_MATERIAL: Kind =
        Kind("missing-material", "these materials are in no library, and were made plain");
    pub(in crate::import) const BAD_MATERIAL_STATEMENTS: Kind =
        Kind("bad-material-statements", "these lines of materials could not be read, and were skipped");
    pub(in crate::import) const AMBIGUOUS_TRANSPARENCY: Kind = Kind(
        "ambiguous-transparency",
        "these materials have `Tr 1` and no `d`, and were taken to be opaque rather than invisible",
    );
    pub(in crate::import) const INVISIBLE_MATERIAL: Kind =
        Kind("invisible-material", "these materials have `d 0` and no `map_d`, so they cannot be seen");
    pub(in crate::import) const MOVED_TO_ORIGIN: Kind = Kind(
        "moved-to-origin",
        "it lies too far out for single precision, so it was moved to the origin by this offset",
    );
    pub(in crate::import) const IGNORED_STATEMENTS: Kind = Kind("ignored-statements", "these were ignored");
}

/// Gathers what went wrong into one warning of each kind.
#[derive(Default)]
pub(super) struct Notes {
    subjects: BTreeMap<Kind, BTreeSet<String>>,
}

impl Notes {
    pub fn add(&mut self, kind: Kind) {
        self.subjects.entry(kind).or_default();
    }

    pub fn add_about(&mut self, kind: Kind, subject: impl Display) {
        self.subjects.entry(kind).or_default().insert(subject.to_string());
    }

    pub fn into_warnings(self, path: &Path) -> Vec<Warning> {
        const MOST_LISTED: usize = 12;
        let warning = |(Kind(code, text), subjects): (Kind, BTreeSet<String>)| {
            let mut message = format!("{}: {text}", path.display());
            for (index, subject) in subjects.iter().take(MOST_LISTED).enumerate() {
                message += if index == 0 { ": " } else { ", " };
                message += subject;
            }
            if subjects.len() > MOST_LISTED {
                message += &format!(" and {} more", subjects.len() - MOST_LISTED);
            }
            Warning { code, message }
        };
        self.subjects.into_iter().map(warning).collect()
    }
}
