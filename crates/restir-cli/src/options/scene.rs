//! Flags that change the scene: its environment, its pose and its lights.

use super::values;
use crate::{
    failure::{Failure, Result},
    output::has_extension,
    terminal,
};
use restir::{
    Environment, EnvironmentMap, Scene, Table, Warning,
    glam::{Quat, Vec3},
};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Scene")]
pub struct SceneOptions {
    /// Animation time. Past its end, an animation holds its last pose
    #[arg(long, value_name = "SECONDS", value_parser = values::finite, default_value_t = 0.0, allow_hyphen_values = true)]
    pub time: f64,
    /// Play this animation. May be repeated [default: all whose targets do not clash with an earlier one's]
    #[arg(long, value_name = "NAME|INDEX")]
    animation: Vec<String>,
    /// Which scene of a glTF file that has several
    #[arg(long, value_name = "NAME|INDEX")]
    pub gltf_scene: Option<String>,
    /// An HDR or EXR environment map [default: the scene's own, or the studio if the scene is unlit]
    #[arg(long, value_name = "FILE|studio|none")]
    env: Option<PathBuf>,
    /// Multiply the environment's light
    #[arg(long, value_name = "FACTOR", value_parser = values::non_negative)]
    pub env_intensity: Option<f32>,
    /// Turn the environment about +Y, counter-clockwise seen from above
    #[arg(long, value_name = "DEGREES", value_parser = values::finite, allow_hyphen_values = true)]
    pub env_rotation: Option<f64>,
    /// Multiply the intensity of every lamp
    #[arg(long, value_name = "FACTOR", value_parser = values::non_negative)]
    light_scale: Option<f32>,
    /// Multiply the emission of every material
    #[arg(long, value_name = "FACTOR", value_parser = values::non_negative)]
    emission_scale: Option<f32>,
    /// Set one lamp's colour and intensity, as the viewer does. May be repeated
    #[arg(long, value_name = "SLOT=R,G,B,INTENSITY", value_parser = values::light_edit)]
    light: Vec<(usize, Vec3, f32)>,
    /// Set one material's emission in cd/m², as the viewer does. May be repeated
    #[arg(long, value_name = "MATERIAL_SLOT=R,G,B", value_parser = values::emission_edit)]
    emission: Vec<(usize, Vec3)>,
}

/// Whether it is the word `demo`, and no file has that name.
pub fn means_demo(path: &Path) -> bool {
    path.as_os_str() == "demo" && !path.is_file()
}

/// Reads a scene. No path means the demo.
pub fn open_scene(path: Option<&Path>, gltf_scene: Option<&str>) -> Result<Scene> {
    let is_gltf = |path| has_extension(path, "gltf") || has_extension(path, "glb");
    let mut scene = match (path.filter(|path| !means_demo(path)), gltf_scene) {
        (Some(path), Some(wanted)) if is_gltf(path) => {
            Scene::open_gltf_scene(path, wanted).map_err(Failure::unreadable)?
        }
        (Some(path), None) => Scene::open(path).map_err(Failure::unreadable)?,
        (_, Some(_)) => return Err(Failure::usage("--gltf-scene needs a glTF file")),
        (None, None) => Scene::demo(),
    };
    // A scene file may read one model several times.
    let mut seen = HashSet::new();
    scene.warnings.retain(|warning| seen.insert(warning.message.clone()));
    Ok(scene)
}

impl SceneOptions {
    /// Returns what to give `--env` for the same result, unless the environment is the scene's own.
    ///
    /// It comes before every other flag, so that whether a file gets the studio depends on the file alone.
    pub fn set_environment(&self, scene: &mut Scene) -> Result<Option<String>> {
        let choice = match &self.env {
            Some(choice) => Some(choice.as_path()),
            None if scene.needs_studio_lighting() => {
                let message = "the scene has too little light of its own, so the studio environment lights it. \
                               Choose with --env FILE, --env studio or --env none";
                scene.warnings.push(Warning { code: "studio-lighting", message: message.to_owned() });
                Some(Path::new("studio"))
            }
            None => scene.environment.is_none().then_some(Path::new("none")),
        };
        if let Some(path) = choice {
            scene.environment = match path.to_str() {
                Some("none") => None,
                Some("studio") => Some(Environment::studio()),
                _ => {
                    scene.source_files.push(path.to_owned());
                    Some(Environment::new(EnvironmentMap::open(path).map_err(Failure::unreadable)?))
                }
            };
        }
        let (intensity, degrees) = (self.env_intensity.unwrap_or(1.0), self.env_rotation.unwrap_or(0.0));
        if let Some(environment) = &mut scene.environment {
            environment.scale *= intensity;
            environment.rotation = Quat::from_rotation_y(degrees.to_radians() as f32) * environment.rotation;
        } else if (intensity, degrees) != (1.0, 0.0) {
            let message = "--env-intensity and --env-rotation do nothing, since there is no environment";
            scene.warnings.push(Warning { code: "no-environment", message: message.to_owned() });
        }
        Ok(choice.map(|path| path.to_string_lossy().into_owned()))
    }

    pub fn pose_and_edit(&self, scene: &mut Scene) -> Result<()> {
        if !self.animation.is_empty() {
            scene.select_animations(&self.animation.iter().map(String::as_str).collect::<Vec<_>>())?;
        }
        scene.set_time(self.time);
        if let Some(factor) = self.light_scale {
            scene.scale_lights(factor);
        }
        if let Some(factor) = self.emission_scale {
            scene.scale_emission(factor);
        }
        if self.light_scale.or(self.emission_scale).is_some() {
            scene.warnings.retain(|warning| warning.code != "blender-lamp-units");
        }
        self.edit(scene)
    }

    /// Animation undoes these, so they follow every change of time. What is already right is not touched.
    pub fn edit(&self, scene: &mut Scene) -> Result<()> {
        for &(slot, color, intensity) in &self.light {
            change(&mut scene.lights, slot, "lamp", |light| (light.color, light.intensity) = (color, intensity))?;
        }
        for &(slot, emission) in &self.emission {
            change(&mut scene.materials, slot, "material", |material| material.emission = emission)?;
        }
        Ok(())
    }

    /// Drops the flags that name parts of one file.
    pub fn forget_file(&mut self) {
        (self.animation, self.gltf_scene, self.light, self.emission) = Default::default();
    }

    /// The flags as they were given, but for `--time`.
    pub fn flags(&self) -> Vec<String> {
        let color = |Vec3 { x, y, z }| format!("{x},{y},{z}");
        // The command may be run from another folder.
        let in_full = |env: &PathBuf| match env.to_str() {
            Some("studio" | "none") => env.clone(),
            _ => std::path::absolute(env).unwrap_or_else(|_| env.clone()),
        };
        let mut flags =
            self.environment_flags(self.env.as_ref().map(in_full).as_deref().map(Path::to_string_lossy).as_deref());
        flags.extend(self.gltf_scene.iter().map(|scene| format!("--gltf-scene={scene}")));
        flags.extend(self.animation.iter().map(|animation| format!("--animation={animation}")));
        flags.extend(self.light_scale.map(|factor| format!("--light-scale={factor}")));
        flags.extend(self.emission_scale.map(|factor| format!("--emission-scale={factor}")));
        flags.extend(
            self.light.iter().map(|&(slot, rgb, intensity)| format!("--light={slot}={},{intensity}", color(rgb))),
        );
        flags.extend(self.emission.iter().map(|&(slot, rgb)| format!("--emission={slot}={}", color(rgb))));
        flags
    }

    /// `--env` with this value, and the flags that adjust the environment.
    pub fn environment_flags(&self, env: Option<&str>) -> Vec<String> {
        let flags = [
            env.map(|env| format!("--env={env}")),
            self.env_intensity.map(|factor| format!("--env-intensity={factor}")),
            self.env_rotation.map(|degrees| format!("--env-rotation={degrees}")),
        ];
        flags.into_iter().flatten().collect()
    }
}

fn change<T: Clone + PartialEq>(table: &mut Table<T>, slot: usize, noun: &str, edit: impl Fn(&mut T)) -> Result<()> {
    let count = terminal::count(table.len() as u64, noun);
    let missing = || Failure::new(format!("there is no {noun} in slot {slot}: the scene has {count}, counted from 0"));
    let (id, old) = table.at(slot).ok_or_else(missing)?;
    let mut new = old.clone();
    edit(&mut new);
    if new != *old {
        table.get_mut(id).into_iter().for_each(&edit);
    }
    Ok(())
}
