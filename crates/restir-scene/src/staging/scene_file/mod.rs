//! TOML scene files.

use crate::{LoadError, Scene};
use std::path::Path;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    version: Option<u32>,
}

/// Reads a scene file.
pub(crate) fn open_scene_file(path: &Path) -> Result<Scene, LoadError> {
    let text = std::fs::read_to_string(path).map_err(|error| LoadError::new(path, error))?;
    let file: SceneFile = toml::from_str(&text).map_err(|error| LoadError::new(path, error))?;
    match file.version {
        None | Some(1) => Ok(Scene::default()),
        Some(version) => Err(LoadError::new(path, format!("version {version} needs a later release"))),
    }
}
