/// Something that the user should know, but that does not stop a render.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// A stable, kebab-case name for the kind of warning, for programs to match.
    pub code: &'static str,
    /// What happened, for people.
    pub message: String,
}

/// The code of a warning that the glTF importer gives, and that a scene file around the model may withdraw.
#[cfg(any(feature = "gltf", feature = "scene-files"))]
pub(crate) const BLENDER_NO_LAMPS_CODE: &str = "blender-no-lamps";
