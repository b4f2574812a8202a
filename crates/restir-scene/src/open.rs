use crate::{LoadError, Scene};
use std::path::Path;

type Importer = fn(&Path) -> Result<Scene, LoadError>;

/// The formats of this build, by file extension.
const IMPORTERS: &[(&str, Importer)] = &[
    #[cfg(feature = "gltf")]
    ("gltf", |path| crate::import::gltf::open(path, None)),
    #[cfg(feature = "gltf")]
    ("glb", |path| crate::import::gltf::open(path, None)),
    #[cfg(feature = "obj")]
    ("obj", crate::import::obj::open),
    #[cfg(feature = "scene-files")]
    ("toml", open_scene_file),
];

#[cfg(feature = "scene-files")]
fn open_scene_file(path: &Path) -> Result<Scene, LoadError> {
    let mut scene = crate::staging::open_scene_file(path)?;
    // Whoever lights a model from a scene file has no use for advice on exporting its lamps.
    if !scene.lights.is_empty() || scene.render_defaults.chose_environment {
        scene.warnings.retain(|warning| warning.code != crate::warning::BLENDER_NO_LAMPS_CODE);
    }
    Ok(scene)
}

impl Scene {
    /// Reads a glTF, GLB, OBJ or TOML scene file, as its extension says, and poses it at time 0.
    ///
    /// Whatever was ignored or repaired is listed in [`Scene::warnings`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default();
        if let Some((_, import)) = IMPORTERS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) {
            return import(path);
        }
        if path.metadata().map_err(|error| LoadError::new(path, error))?.is_dir() {
            return Err(LoadError::new(path, "this is a folder: name a scene file in it"));
        }
        let known: Vec<_> = IMPORTERS.iter().map(|(extension, _)| format!(".{extension}")).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Err(LoadError::new(path, format!("unknown scene format (this build reads: {known})")))
    }

    /// Reads one of the scenes of a glTF file, by name or index, where [`Scene::open`] reads the default one.
    #[cfg(feature = "gltf")]
    pub fn open_gltf_scene(path: impl AsRef<Path>, scene: &str) -> Result<Self, LoadError> {
        crate::import::gltf::open(path.as_ref(), Some(scene))
    }
}
