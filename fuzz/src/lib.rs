//! What the fuzz targets share. The readers take paths, so each input passes through a scratch folder.

use restir_scene::Scene;
use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

/// Writes a file to the scratch folder.
pub fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    // Some file systems flush to disk when a file is truncated and rewritten, but not when it is new.
    _ = std::fs::remove_file(&path);
    std::fs::write(&path, bytes).expect("a scratch file");
    path
}

/// A file must either be refused, or give a scene that is valid at every time.
pub fn check_scene(path: &Path) {
    let Ok(mut scene) = Scene::open(path) else { return };
    scene.validate().expect("a valid scene");
    for seconds in [0.4, 1e9] {
        scene.set_time(seconds);
        scene.validate().expect("a valid pose");
    }
}
