use super::{Result, ensure};
use crate::file;
use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

/// Reads a model's files, and remembers which.
#[derive(Default)]
pub(super) struct Files {
    read: Mutex<Vec<PathBuf>>,
}

impl Files {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        // A file that is refused counts too, since mending it would change the scene.
        if path.is_file() {
            self.read.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
        }
        file::read(path)
    }

    /// The model first, then the rest in an order that does not depend on threads.
    pub fn into_paths(self) -> Vec<PathBuf> {
        let mut paths = self.read.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(rest) = paths.get_mut(1..) {
            rest.sort();
        }
        paths.dedup();
        paths
    }
}

pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Finds a file that `referrer` names, as it may have been written on another machine: with backslashes, in the wrong
/// letter case, or below folders that did not come along.
pub(super) fn locate(referrer: &Path, name: &str) -> Result<PathBuf> {
    let name = name.replace('\\', "/");
    ensure!(
        file::url_scheme(&name).is_none_or(|scheme| scheme.eq_ignore_ascii_case("file")),
        "network addresses are never opened: download the file and refer to the copy"
    );
    let folder = referrer.parent().unwrap_or(Path::new(""));
    if !file::is_network_path(&name) && folder.join(&name).is_file() {
        return Ok(folder.join(&name));
    }
    const DEEPEST: usize = 16;
    let steps: Vec<_> = name.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    (steps.len().saturating_sub(DEEPEST)..steps.len())
        .filter_map(|first| steps[first..].iter().try_fold(folder.to_owned(), |folder, step| entry(&folder, step)))
        .find(|path| path.is_file())
        .ok_or_else(|| "no such file".to_owned())
}

/// The entry of a folder with this name, in this letter case or failing that in any.
fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let lower = name.to_lowercase();
    let names = fs::read_dir(Path::new(".").join(folder)).ok()?.filter_map(|entry| Some(entry.ok()?.file_name()));
    names.filter(|found| found.to_string_lossy().to_lowercase() == lower).min().map(|found| folder.join(found))
}
