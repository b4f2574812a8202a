use std::path::{Path, PathBuf};

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct LoadError {
    /// The file at fault.
    pub path: PathBuf,
    /// The place in it, and what is wrong there.
    pub cause: String,
    /// The files that a scene file had named by then. The fault may be in one of them.
    pub named_files: Vec<PathBuf>,
}

impl LoadError {
    pub(crate) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string(), named_files: Vec::new() }
    }
}

/// Runs a codec on untrusted data, so that a bug in it is an error like any other.
#[cfg(any(feature = "gltf", feature = "obj", feature = "scene-files"))]
pub(crate) fn contained<T>(codec: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(codec)).unwrap_or_else(|_| Err("the data is corrupt".into()))
}
