//! Reading models. Each format has a module, and the rest is what they share.

mod files;
mod geometry;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
mod images;
mod notes;
#[cfg(feature = "obj")]
pub(crate) mod obj;
pub(crate) mod tangents;

use crate::{LoadError, Scene, error::contained};
use files::Files;
use notes::Notes;
use std::{fmt::Display, path::Path};

/// A failure is the place in the file followed by the cause. The file's name is added once, at the end.
type Result<T> = std::result::Result<T, String>;

trait At<T> {
    /// Puts a place before the cause of a failure.
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> At<T> for std::result::Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| format!("{place}: {cause}"))
    }
}

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)*));
        }
    };
}
use ensure;

fn within_limit(what: &str, count: u64, limit: u64) -> Result<()> {
    ensure!(count <= limit, "{count} {what} are more than the limit of {limit}");
    Ok(())
}

/// Reads a model file with an importer, and does what every format needs afterwards.
fn open_with(
    path: &Path,
    import: impl FnOnce(&[u8], &Files, &mut Notes) -> Result<Scene>,
) -> std::result::Result<Scene, LoadError> {
    let (files, mut notes) = (Files::default(), Notes::default());
    let imported = files.read(path).and_then(|bytes| {
        ensure!(!bytes.is_empty(), "the file is empty");
        import(&bytes, &files, &mut notes)
    });
    let mut scene = imported.map_err(|cause| LoadError::new(path, cause))?;
    if scene.triangle_count() == 0 && scene.lights.is_empty() {
        notes.add(notes::EMPTY_SCENE);
    }
    scene.warnings = notes.into_warnings(path);
    scene.source_files = files.into_paths();
    Ok(scene)
}
