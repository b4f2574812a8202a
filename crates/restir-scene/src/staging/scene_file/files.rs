//! The files that a scene file names.

use super::{MAX_DEPTH, problem::Result, read_scene_file, stored::Stored, value::Value};
use crate::{LightProfile, Scene, file};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

/// What a scene file shares with those that it includes, so that each file is read once.
#[derive(Default)]
pub(super) struct Library {
    models: HashMap<PathBuf, Scene>,
    profiles: HashMap<PathBuf, Arc<LightProfile>>,
    /// The scene files that are being read, outermost first.
    pub reading: Vec<PathBuf>,
    /// Every file that was asked for, whether or not it is there.
    pub named: Vec<PathBuf>,
}

/// Opens files on behalf of one scene file.
pub(super) struct Files<'a> {
    pub folder: &'a Path,
    pub library: &'a mut Library,
    pub opened: Vec<PathBuf>,
    pub stored: Stored,
}

impl Files<'_> {
    /// The file that a value names, relative to the scene file.
    pub fn resolve(&mut self, value: Value) -> Result<PathBuf> {
        let name = value.text()?.replace('\\', "/");
        if file::is_network_path(&name) {
            return Err(value.must_be("a local file, not a network address"));
        }
        if name.contains(char::is_control) {
            return Err(value.must_be("a file name").hint(r"in double quotes \ starts an escape: write / instead"));
        }
        let path = self.folder.join(name);
        self.library.named.push(path.clone());
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => {}
            Ok(_) => return Err(value.problem(format!("{} is not a file", path.display()))),
            Err(error) => {
                let problem = value.problem(format!("{}: {error}", path.display()));
                return Err(problem.hint("paths are relative to the scene file"));
            }
        }
        self.opened.push(path.clone());
        Ok(path)
    }

    pub fn profile(&mut self, value: Value) -> Result<Arc<LightProfile>> {
        let path = self.resolve(value)?;
        if let Some(profile) = self.library.profiles.get(&path) {
            return Ok(profile.clone());
        }
        let profile = Arc::new(LightProfile::open(&path).map_err(|error| value.problem(error))?);
        self.library.profiles.insert(path, profile.clone());
        Ok(profile)
    }

    /// A model, after a path that is the same however the file was named.
    pub fn model(&mut self, value: Value) -> Result<(PathBuf, Scene)> {
        let path = self.resolve(value)?;
        let identity = path.canonicalize().map_err(|error| value.problem(error))?;
        if let Some(model) = self.library.models.get(&identity) {
            return Ok((identity, model.clone()));
        }
        if self.library.reading.contains(&identity) {
            return Err(value.problem(format!("{} includes itself", path.display())));
        }
        let model = if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Scene::open(&path)
        } else if self.library.reading.len() < MAX_DEPTH {
            read_scene_file(&path, self.library)
        } else {
            return Err(value.problem(format!("scene files are nested more than {MAX_DEPTH} deep")));
        };
        let model = model.map_err(|error| value.problem(error))?;
        self.library.models.insert(identity.clone(), model.clone());
        Ok((identity, model))
    }
}
