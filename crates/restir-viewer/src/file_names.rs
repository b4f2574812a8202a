//! Names for scenes, and for the pictures that are saved from them.

use std::path::{Path, PathBuf};

/// What a scene is called.
pub fn scene_name(path: Option<&Path>) -> String {
    path.map_or("demo".into(), |path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned())
}

/// The first numbered name that is free in the working folder.
pub fn unused_path(stem: &str, extension: &str) -> PathBuf {
    let mut names = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}
