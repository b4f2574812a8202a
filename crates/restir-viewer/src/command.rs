//! The `restir render` command for a view.

use crate::{controls::changed_flags, edits::Emitter, messages::Request};
use restir::{Camera, Mode, Named, Projection, Show, glam::DVec3};
use std::{fmt::Display, path::Path};

const RENDER_FPS: f64 = 30.0;
/// Enough to fill any usual history.
const HISTORY_FRAMES: f64 = 32.0;

#[derive(Default)]
struct Words(Vec<String>);

impl Words {
    /// Joined by `=`, so that a negative number is not taken for a flag.
    fn flag(&mut self, name: &str, value: impl Display) {
        self.0.push(format!("{name}={value}"));
    }
}

/// One line for the user's shell, which renders what `request` comes to at rest: the left side, if it is split.
pub fn render_command(request: &Request, camera: &Camera, output: &Path) -> Result<String, String> {
    let text = |path: &Path| {
        path.to_str().map(str::to_owned).ok_or_else(|| format!("{} cannot be written as text", path.display()))
    };
    // In full, a file's name cannot be taken for a flag or for the demo.
    let in_full = |path: &Path| text(&std::path::absolute(path).map_err(|error| error.to_string())?);
    let scene = request.stage.path.as_deref().map_or(Ok("demo".into()), in_full)?;
    let mut words = Words(vec!["restir".into(), "render".into(), scene, "-o".into(), text(output)?]);
    words.0.extend_from_slice(&request.stage.staged.scene_flags);
    words.flag("--size", format_args!("{}x{}", request.size[0], request.size[1]));
    add_frames(&mut words, request);
    add_camera(&mut words, camera);
    add_settings(&mut words, request);
    for (emitter, glow) in &request.edits {
        let list = |color: restir::glam::Vec3| format!("{},{},{}", color.x, color.y, color.z);
        match emitter {
            Emitter::Lamp(slot) => words.flag("--light", format!("{slot}={},{}", list(glow.color), glow.intensity())),
            Emitter::Material(slot) => {
                words.flag("--emission", format!("{slot}={}", list(glow.color * glow.intensity())))
            }
        }
    }
    Ok(words.0.into_iter().map(|word| shell_escape::escape(word.into())).collect::<Vec<_>>().join(" "))
}

fn add_frames(words: &mut Words, request: &Request) {
    let (controls, duration) = (&request.controls, request.stage.duration);
    let (mut frames, mut time) = (f64::from(controls.frames), request.clock.now(duration));
    if controls.mode_at_rest() == Mode::Realtime {
        words.flag("--mode", "realtime");
        // There, time runs on: it must start early to end at this moment.
        if duration > 0.0 {
            words.flag("--fps", RENDER_FPS);
            frames = (time * RENDER_FPS + 1.0).floor().clamp(1.0, HISTORY_FRAMES);
            time -= (frames - 1.0) / RENDER_FPS;
        }
    }
    words.flag("--frames", frames);
    if duration > 0.0 {
        words.flag("--time", time);
    }
}

fn add_camera(words: &mut Words, camera: &Camera) {
    let place = camera.world_from_camera;
    let (eye, back, up) = (place.translation.as_dvec3(), place.z_axis.as_dvec3(), place.y_axis.as_dvec3());
    // Far from the origin, a target that was near would be rounded onto the eye.
    let target = eye - back * eye.length().max(1.0);
    let list = |point: DVec3| point.as_vec3().to_array().map(|value| (value + 0.0).to_string()).join(",");
    words.flag("--eye", list(eye));
    words.flag("--look-at", list(target));
    if back.cross(up).y.abs() > 1e-5 || up.y < 0.1 {
        words.flag("--up", list(up));
    }
    match camera.projection {
        Projection::Perspective { vertical_fov_radians } => words.flag("--fov", vertical_fov_radians.to_degrees()),
        Projection::Orthographic { height } => words.flag("--ortho", height),
    }
    if (camera.near, camera.far) != (0.0, f32::INFINITY) {
        words.flag("--clip", format_args!("{},{}", camera.near, camera.far));
    }
}

/// A flag is left out only if it is the default and the scene's file says nothing of it.
fn add_settings(words: &mut Words, request: &Request) {
    let (controls, file) = (&request.controls, &request.stage.staged.scene.render_defaults);
    let settings = controls.settings(controls.mode_at_rest(), request.size);
    let exposure = settings.exposure.map_or("auto".into(), |stops| stops.to_string());
    let optional = [
        ("--preset", controls.preset.name().into(), file.preset.is_some() || controls.preset != Default::default()),
        ("--seed", settings.seed.to_string(), file.seed.is_some() || settings.seed != 0),
        ("--denoise", settings.denoise.to_string(), file.denoise.is_some() || settings.denoise),
        ("--exposure", exposure, file.exposure.is_some() || settings.exposure.is_some()),
        (
            "--tone-map",
            settings.tone_map.name().into(),
            file.tone_map.is_some() || settings.tone_map != Default::default(),
        ),
        ("--transparent", settings.transparent.to_string(), file.transparent.is_some() || settings.transparent),
        ("--show", settings.show.name().into(), settings.show != Show::Light),
    ];
    let needed = optional.into_iter().filter_map(|(name, value, needed)| needed.then_some((name, value)));
    for (name, value) in needed.chain(changed_flags(&settings.sampling, &controls.preset.sampling(settings.mode))) {
        words.flag(name, value);
    }
}
