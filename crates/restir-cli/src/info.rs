//! `restir info`. It needs no GPU.

use crate::{
    failure::Result,
    options::{Viewpoint, open_scene},
    terminal,
};
use indicatif::HumanCount;
use restir::{Camera, Material, Mesh, Scene};
use serde_json::{Value, json};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  restir info street.glb --json | jq .triangles")]
pub struct Arguments {
    /// A glTF, GLB, OBJ or TOML file, or `demo`
    scene: PathBuf,
    /// Which scene of a glTF file that has several
    #[arg(long, value_name = "NAME|INDEX")]
    gltf_scene: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let scene = open_scene(Some(&arguments.scene), arguments.gltf_scene.as_deref())?;
    terminal::warn(&scene.warnings);
    if arguments.json { terminal::print_json(&as_json(&scene)) } else { terminal::print_lines(as_text(&scene)) }?;
    Ok(ExitCode::SUCCESS)
}

fn counts(scene: &Scene) -> [(&'static str, u64); 8] {
    let (emissive, lamps) = (emissive_triangles(scene), scene.lights.len() as u64);
    [
        ("triangles", scene.triangle_count()),
        ("meshes", scene.meshes.len() as u64),
        ("instances", scene.instances.len() as u64),
        ("materials", scene.materials.len() as u64),
        ("images", scene.images.len() as u64),
        ("lights", emissive + lamps + u64::from(scene.environment.is_some())),
        ("emissive_triangles", emissive),
        ("lamps", lamps),
    ]
}

fn emissive_triangles(scene: &Scene) -> u64 {
    let emits = |id| scene.materials.get(id).is_some_and(Material::gives_light);
    let in_mesh = |mesh: &Mesh| -> u64 {
        mesh.parts.iter().filter(|part| emits(part.material)).map(|part| part.triangles.len() as u64).sum()
    };
    scene.instances.iter().filter_map(|(_, instance)| scene.meshes.get(instance.mesh)).map(in_mesh).sum()
}

fn as_json(scene: &Scene) -> Value {
    let camera = |(index, (_, camera)): (usize, (_, &Camera))| {
        let mut entry = Viewpoint::of(camera).json();
        entry["index"] = index.into();
        entry["name"] = camera.name.as_str().into();
        entry["aspect_ratio"] = camera.aspect_ratio.into();
        entry
    };
    let mut info = json!({
        "bounds": scene.bounds().map(|(low, high)| json!({ "min": low.to_array(), "max": high.to_array() })),
        "cameras": scene.cameras.iter().enumerate().map(camera).collect::<Value>(),
        "animations": scene.animation_names(),
        "duration_seconds": scene.duration(),
        "has_environment": scene.environment.is_some(),
        "needs_studio_lighting": scene.needs_studio_lighting(),
        "files": scene.source_files.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
        "warnings": terminal::warnings_json(&scene.warnings),
    });
    for (name, number) in counts(scene) {
        info[name] = number.into();
    }
    info
}

fn as_text(scene: &Scene) -> Vec<String> {
    let mut lines = Vec::new();
    let mut row = |label: &str, value: String| lines.push(format!("{:20}{value}", label.replace('_', " ")));
    for (name, number) in counts(scene) {
        row(name, HumanCount(number).to_string());
    }
    let environment = match &scene.environment {
        Some(environment) => format!("{}x{}", environment.map.width, environment.map.height),
        None if scene.needs_studio_lighting() => "none, so the studio lights it".to_owned(),
        None => "none".to_owned(),
    };
    row("environment", environment);
    if let Some((low, high)) = scene.bounds() {
        row("bounds", format!("{low:.3} to {high:.3}"));
    }
    if scene.cameras.is_empty() {
        row("camera", "none, so the scene is framed".to_owned());
    }
    for (index, (_, camera)) in scene.cameras.iter().enumerate() {
        row(&format!("camera {index}"), format!("{:?} at {:.3}", camera.name, camera.world_from_camera.translation));
    }
    for (index, name) in scene.animation_names().iter().enumerate() {
        row(&format!("animation {index}"), format!("{name:?}"));
    }
    if scene.duration() > 0.0 {
        row("duration", format!("{:.3} s", scene.duration()));
    }
    lines
}
