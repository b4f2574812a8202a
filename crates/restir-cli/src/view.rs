//! `restir view`.

use crate::{
    failure::{Failure, Result},
    options::{Options, Stage, means_demo},
    terminal,
};
use restir::{Mode, Settings};
use restir_viewer::{LoadFailure, Staged};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

const EXAMPLES: &str = "\
Examples:
  restir view
  restir view street.glb --camera 1 --size 1600x900
  restir view chair.obj --env sky.hdr --denoise=false";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true, args_override_self = true)]
pub struct Arguments {
    /// A glTF, GLB, OBJ or TOML file [default: the built-in demo]
    scene: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(Arguments { scene, options }: Arguments) -> Result<ExitCode> {
    options.check(Mode::Still)?;
    let path = scene.filter(|path| !means_demo(path));
    if let Some(path) = &path {
        // A file that is there but broken opens the window, which waits for it to be mended.
        path.metadata().map_err(|error| Failure::new(error).about(path))?;
    }
    let first = path.clone();
    restir_viewer::run(restir_viewer::Options {
        path,
        window_size: options.picture.size,
        adapter: options.adapter.clone(),
        rays: options.rays,
        time: options.scene.time,
        load: Arc::new(move |path| {
            stage(options.clone(), path, path == first.as_deref()).map_err(|failure| {
                terminal::error(&failure.message);
                LoadFailure { message: failure.message, files: failure.files }
            })
        }),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn stage(mut options: Options, path: Option<&Path>, is_first: bool) -> Result<Staged> {
    if !is_first {
        options.camera = Default::default();
        options.scene.forget_file();
    }
    let Stage { scene, mut settings, shot, .. } = options.stage(path, Mode::Still)?;
    terminal::warn(&scene.warnings);
    settings.denoise = options.picture.denoise.or(scene.render_defaults.denoise).unwrap_or(true);
    let preset = options.sampling.preset(&scene.render_defaults);
    let mut moving = Settings::new(Mode::Realtime, preset, settings.size);
    options.sampling.apply(&scene.render_defaults, &mut moving);
    Ok(Staged {
        camera: shot.camera(&scene),
        camera_id: shot.unchanged_camera(),
        scene,
        settings,
        moving: moving.sampling,
        preset,
        scene_flags: options.scene.flags(),
    })
}
