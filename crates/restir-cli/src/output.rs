//! Checks on where a picture is to go, made before the work rather than after it.

use crate::failure::{Failure, Result};
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn check_writable(path: &Path) -> Result<()> {
    let cannot = |cause: String| Failure::new(format!("cannot write {}: {cause}", path.display()));
    if path.exists() && !path.is_file() {
        return Err(cannot("it is not a regular file".to_owned()));
    }
    let resolved = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = resolved.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(cannot(format!("there is no folder {}", folder.display())));
    }
    tempfile::tempfile_in(folder)
        .map(drop)
        .map_err(|error| cannot(format!("its folder takes no new files ({})", error.kind())))
}

pub fn check_not_an_input(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(resolved) = path.canonicalize() else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == resolved)) {
        return Err(Failure::new(format!("will not overwrite {}: it is one of the inputs", path.display())));
    }
    Ok(())
}
