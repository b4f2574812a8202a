//! Reading the files that people name.

use std::path::Path;

/// The whole of a file, or why there is none. The cause does not name the file.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    // A pipe or a device would never end.
    if !path.metadata().map_err(|error| error.to_string())?.is_file() {
        return Err("this is not an ordinary file".into());
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the file itself: run `git lfs pull`".into());
    }
    Ok(bytes)
}

/// Whether opening a name, written with forward slashes, could reach the network.
#[cfg(any(feature = "gltf", feature = "obj", feature = "scene-files"))]
pub(crate) fn is_network_path(name: &str) -> bool {
    // Windows does for a path that starts with two slashes, or with `/??/`.
    url_scheme(name).is_some() || name.starts_with("//") || name.starts_with("/?")
}

/// What comes before `://`, unless that is a drive letter.
#[cfg(any(feature = "gltf", feature = "obj", feature = "scene-files"))]
pub(crate) fn url_scheme(name: &str) -> Option<&str> {
    name.split_once("://").map(|(scheme, _)| scheme).filter(|scheme| scheme.len() > 1)
}
