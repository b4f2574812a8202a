//! The window in which a scene is explored.
//!
//! Three threads share the work, so that none waits for another. The window's runs the panels, and says what it wants
//! to see. The engine renders that, on a device of its own, and hands back finished pictures. The loader reads files
//! and watches them. One device would save a copy, but its queue runs in order: on a slow adapter every click would
//! wait behind a frame.

mod app;
mod clock;
mod command;
mod controls;
mod edits;
mod engine;
mod file_names;
mod labels;
mod loader;
mod messages;
mod navigator;
mod screen;
mod shell;
mod ui;

use restir::{Camera, Id, Preset, Rays, Sampling, Scene, Settings};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Opens a scene file, or the built-in demo if given none. It is called on a worker thread.
pub type Load = Arc<dyn Fn(Option<&Path>) -> Result<Staged, LoadFailure> + Send + Sync>;

/// Why a scene could not be opened.
pub struct LoadFailure {
    /// What to tell the user.
    pub message: String,
    /// Files whose mending may help, beside the scene's own.
    pub files: Vec<PathBuf>,
}

/// What to show, and where.
pub struct Options {
    /// The first scene, or the demo if absent.
    pub path: Option<PathBuf>,
    /// Opens the first scene, every later one, and each again when its files change.
    pub load: Load,
    /// The size of the picture in the window, in pixels. The panels are added to it.
    pub window_size: Option<[u32; 2]>,
    /// The adapter to render on, as [`restir::Gpu::choose_adapter`] takes it.
    pub adapter: Option<String>,
    /// What traces rays.
    pub rays: Rays,
    /// The animation time to start at, in seconds.
    pub time: f64,
}

/// A scene that is ready to be rendered.
pub struct Staged {
    /// The scene, with its lighting.
    pub scene: Scene,
    /// How to render it at rest. The window decides the size.
    pub settings: Settings,
    /// How to sample it in motion.
    pub moving: Sampling,
    /// The preset that both samplings started from.
    pub preset: Preset,
    /// Words of the command line that shaped the scene, which the copied `restir render` command repeats.
    pub scene_flags: Vec<String>,
    /// The first viewpoint.
    pub camera: Camera,
    /// The scene's camera that `camera` is, if any. The view follows it through the animation.
    pub camera_id: Option<Id<Camera>>,
}

/// Why the viewer could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no screen.
    #[error("there is no display to open a window on. `restir render SCENE -o picture.png` needs none")]
    NoDisplay,
    /// The window could not be opened or drawn.
    #[error("cannot show the window: {0}")]
    Window(String),
    /// There is no adapter to render on.
    #[error(transparent)]
    Render(#[from] restir::Error),
}

/// Shows the window until the user closes it. Call it once, on the main thread.
///
/// A scene that cannot be read is not an error: the window says what is wrong, and waits for a new save.
pub fn run(options: Options) -> Result<(), Error> {
    shell::run(options)
}
