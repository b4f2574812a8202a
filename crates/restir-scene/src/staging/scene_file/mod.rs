//! TOML scene files, as docs/scene-files.md describes them. Every later release must open them, and show the same.

mod color;
mod files;
mod group;
mod light;
mod material;
mod placement;
mod problem;
mod settings;
mod shape;
mod stored;
mod value;

use crate::{LoadError, Scene};
use files::{Files, Library};
use problem::{Problem, Result};
use std::path::Path;
use toml::de::{DeTable, DeValue};
use value::{Fields, Value};

const VERSION: u32 = 1;
/// The most shapes, instances and lights that a file may make, with all copies counted.
const MAX_OBJECTS: u32 = 1 << 22;
/// The most levels of groups within groups, or of files within files.
const MAX_DEPTH: usize = 16;

impl Scene {
    /// A scene with thousands of lights, some of them moving, that needs no files.
    pub fn demo() -> Self {
        let text = include_str!("demo.toml");
        read(text, Path::new(""), &mut Library::default()).expect("a test reads the built-in demo")
    }
}

/// Reads a scene file.
pub(crate) fn open_scene_file(path: &Path) -> std::result::Result<Scene, LoadError> {
    let mut library = Library::default();
    read_scene_file(path, &mut library).map_err(|error| LoadError { named_files: library.named, ..error })
}

fn read_scene_file(path: &Path, library: &mut Library) -> std::result::Result<Scene, LoadError> {
    let bytes = crate::file::read(path).map_err(|cause| LoadError::new(path, cause))?;
    let text = String::from_utf8(bytes).map_err(|_| LoadError::new(path, "the file is not UTF-8 text"))?;
    if text.is_empty() {
        return Err(LoadError::new(path, "the file is empty"));
    }
    library.reading.push(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    let scene = read(&text, path.parent().unwrap_or(path), library);
    library.reading.pop();
    let mut scene = scene.map_err(|problem| LoadError::new(path, problem.show(&text)))?;
    scene.source_files.insert(0, path.to_owned());
    scene.validate().map_err(|error| LoadError::new(path, error))?;
    Ok(scene)
}

fn read(text: &str, folder: &Path, library: &mut Library) -> Result<Scene> {
    let root = DeTable::parse(text).map_err(|error| Problem::new(error.span().unwrap_or_default(), error.message()))?;
    let root = toml::Spanned::new(0..0, DeValue::Table(root.into_inner()));
    let mut files = Files { folder, library, opened: Vec::new(), stored: Default::default() };
    let mut scene = Value { key: "file", toml: &root }.table(|fields| read_root(fields, &mut files))?;
    for path in files.opened {
        if !scene.source_files.contains(&path) {
            scene.source_files.push(path);
        }
    }
    Ok(scene)
}

fn read_root(fields: &mut Fields, files: &mut Files) -> Result<Scene> {
    if let Some(version) = fields.value("version")
        && version.whole(1..=u32::MAX)? > VERSION
    {
        return Err(version.problem(format!("the file needs a later release: this one reads version {VERSION}")));
    }
    let mut scene = Scene::default();
    fields.set("render", &mut scene.render_defaults, |value| value.table(settings::read_render))?;
    if let Some(table) = fields.value("environment") {
        scene.environment = table.table(|fields| settings::read_environment(fields, files))?;
        scene.render_defaults.chose_environment = true;
    }
    for table in fields.tables("camera") {
        scene.cameras.add(table.table(settings::read_camera)?);
    }
    group::Builder::new(&mut scene, files).build(fields)?;
    Ok(scene)
}
