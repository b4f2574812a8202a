//! The flags that `render` and `view` share, and staging a scene as they say.

mod camera;
mod picture;
mod sampling;
mod scene;
pub mod values;

pub use camera::{Shot, Viewpoint};
pub use scene::{means_demo, open_scene};

use crate::failure::{Failure, Result};
use restir::{Mode, Rays, RenderDefaults, Scene, Settings};
use std::path::Path;

/// The longer side of a picture whose size is not given.
const DEFAULT_SIDE: f32 = 1280.0;
const DEFAULT_ASPECT_RATIO: f32 = 16.0 / 9.0;

#[derive(clap::Args, Clone)]
pub struct Options {
    #[command(flatten)]
    pub picture: picture::PictureOptions,
    #[command(flatten)]
    pub camera: camera::CameraOptions,
    #[command(flatten)]
    pub scene: scene::SceneOptions,
    #[command(flatten)]
    pub sampling: sampling::SamplingOptions,
    /// The adapter, as `restir adapters` lists them [default: the first]
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Device")]
    pub adapter: Option<String>,
    /// What traces rays. `auto` takes ray queries on a real GPU that offers them
    #[arg(long, value_parser = values::choice::<Rays>(), default_value = "auto", help_heading = "Device")]
    pub rays: Rays,
}

/// A scene that is ready to render.
pub struct Stage {
    pub scene: Scene,
    pub settings: Settings,
    pub shot: Shot,
    /// What to give `--env` for the same environment, unless it is the scene's own.
    pub env: Option<String>,
}

impl Options {
    /// Finds the mistakes that no file could put right.
    pub fn check(&self, mode: Mode) -> Result<()> {
        self.settings(mode, &RenderDefaults::default(), None).validate().map_err(Failure::usage)
    }

    /// Reads a scene, or the demo, and applies the flags to it.
    pub fn stage(&self, path: Option<&Path>, mode: Mode) -> Result<Stage> {
        let about_scene = |failure: Failure| failure.about(path.unwrap_or(Path::new("demo")));
        let mut scene = open_scene(path, self.scene.gltf_scene.as_deref())?;
        let env = self.scene.set_environment(&mut scene)?;
        picture::keep_authored_colors(&mut scene, env.as_deref() == Some("studio"));
        self.scene.pose_and_edit(&mut scene).map_err(about_scene)?;

        let camera = self.camera.find(&scene).map_err(about_scene)?;
        let aspect_ratio = camera.and_then(|id| scene.cameras.get(id)?.aspect_ratio);
        let settings = self.settings(mode, &scene.render_defaults, aspect_ratio);
        settings.validate().map_err(|error| about_scene(error.into()))?;
        let shot = self.camera.shot(&scene, camera, settings.size)?;
        Ok(Stage { scene, settings, shot, env })
    }

    fn settings(&self, mode: Mode, defaults: &RenderDefaults, aspect_ratio: Option<f32>) -> Settings {
        let aspect_ratio = aspect_ratio.unwrap_or(DEFAULT_ASPECT_RATIO);
        let fitted = [aspect_ratio, aspect_ratio.recip()].map(|share| (DEFAULT_SIDE * share.min(1.0)).round().max(1.0));
        let size = self.picture.size.or(defaults.size).unwrap_or(fitted.map(|side| side as u32));
        let mut settings = Settings::new(mode, self.sampling.preset(defaults), size);
        self.picture.apply(defaults, &mut settings);
        self.sampling.apply(defaults, &mut settings);
        settings
    }
}
