//! Small pictures of the example scenes, compared as `restir compare` would.

use crate::support::{gpu, gpu_with_fault, renderer_on, with};
use restir::{Gpu, Mode, Picture, Preset, Scene, Settings, compare};
use std::path::{Path, PathBuf};

const SIZE: [u32; 2] = [96, 54];
const STILL_FRAMES: u32 = 32;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn example(name: &str) -> Scene {
    Scene::open(repository().join(format!("scenes/{name}.toml"))).unwrap()
}

fn settings(scene: &Scene, mode: Mode, preset: Preset) -> Settings {
    with(Settings::new(mode, preset, SIZE), |settings| settings.exposure = scene.render_defaults.exposure)
}

fn still(gpu: &Gpu, scene: &Scene, preset: Preset) -> Picture {
    renderer_on(gpu, scene, settings(scene, Mode::Still, preset)).render(STILL_FRAMES).unwrap()
}

fn golden_path(name: &str) -> PathBuf {
    repository().join(format!("tests/goldens/{name}.png"))
}

/// Leaves the new picture and a heat map in the build directory, under `label`, and says so.
fn check(name: &str, label: &str, picture: &Picture) -> Result<(), String> {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("goldens");
    std::fs::create_dir_all(&directory).unwrap();
    let [new, heat_map] = ["png", "heat.png"].map(|ending| directory.join(format!("{label}.{ending}")));
    picture.save(&new).unwrap();
    let fault = match compare::files(&golden_path(name), &new, None) {
        Ok(comparison) if comparison.alike() => return Ok(()),
        Ok(comparison) => {
            comparison.save_heat_map(&heat_map).unwrap();
            format!("{comparison}\n  heat map: {}", heat_map.display())
        }
        Err(error) => error.to_string(),
    };
    Err(format!(
        "\n{name}: {fault}\n  new picture: {}\n  If it is right, run this test again with RESTIR_ACCEPT=1.",
        new.display()
    ))
}

#[track_caller]
fn assert_goldens(pictures: impl IntoIterator<Item = (String, Picture)>) {
    let accepts = std::env::var("RESTIR_ACCEPT").is_ok_and(|value| value == "1");
    let mut failures = String::new();
    for (name, picture) in pictures {
        if accepts {
            picture.save(golden_path(&name)).unwrap();
        }
        failures.extend(check(&name, &name, &picture).err());
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_example_scene() {
    let files = std::fs::read_dir(repository().join("scenes")).unwrap().map(|entry| entry.unwrap().path());
    let scenes = files.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
    let names: Vec<_> = scenes.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect();
    assert!(!names.is_empty());
    assert_goldens(names.into_iter().map(|name| (name.clone(), still(gpu(), &example(&name), Preset::Default))));
}

#[test]
fn every_other_preset() {
    let scene = example("demo");
    let presets = [Preset::Paper, Preset::Ris, Preset::Power, Preset::Uniform];
    assert_goldens(presets.map(|preset| (format!("demo-{preset:?}").to_lowercase(), still(gpu(), &scene, preset))));
}

/// The last of 16 frames, at 30 a second.
fn played(gpu: &Gpu, name: &str, preset: Preset, start_seconds: f64) -> Picture {
    let mut scene = example(name);
    let mut renderer = renderer_on(gpu, &scene, settings(&scene, Mode::Realtime, preset));
    let frames = (0..16).map(|frame| {
        scene.set_time(start_seconds + f64::from(frame) / 30.0);
        renderer.update(&scene).unwrap();
        renderer.render(1).unwrap()
    });
    frames.reduce(|_, later| later).unwrap()
}

#[test]
fn real_time_with_both_merges() {
    let name = |preset| format!("cornell-realtime-{preset:?}").to_lowercase();
    assert_goldens(
        [Preset::Default, Preset::Paper].map(|preset| (name(preset), played(gpu(), "cornell", preset, 0.0))),
    );
}

#[test]
fn an_animated_frame() {
    assert_goldens([("carousel-realtime".into(), played(gpu(), "carousel", Preset::Default, 2.0))]);
}

#[test]
fn a_planted_fault_fails_and_says_where_to_look() {
    let shadowless =
        gpu_with_fault("lighting", "return trace(QUERY_SHADOW", "return trace(QUERY_SHADOW, Ray()).transmittance");
    let message = check("cornell", "planted", &still(&shadowless, &example("cornell"), Preset::Default)).unwrap_err();
    assert!(message.contains("worst tile") && message.contains("planted.heat.png"), "{message}");
}
