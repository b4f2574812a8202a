//! Shapes, photometry, environments, framing and scene files, through the public API.
#![cfg(feature = "scene-files")]

mod defaults;
mod environments;
#[cfg(feature = "gltf")]
mod examples;
mod ies;
mod mistakes;
mod motion;
mod scene_files;
mod shapes;

use proptest::test_runner::{Config, RngSeed};
use restir_scene::{LoadError, Scene, glam::Vec3};
use tempfile::TempDir;

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Writes the files, and opens the first.
fn open_first(files: &[(&str, &str)]) -> Result<Scene, LoadError> {
    let folder = folder_with(&files.iter().map(|(name, text)| (*name, text.as_bytes())).collect::<Vec<_>>());
    Scene::open(folder.path().join(files[0].0))
}

fn scene(text: &str) -> Scene {
    open_first(&[("scene.toml", text)]).unwrap_or_else(|error| panic!("{error}"))
}

fn light_positions(scene: &Scene) -> Vec<Vec3> {
    scene.lights.iter().map(|(_, light)| light.world_from_light.translation.into()).collect()
}

#[track_caller]
fn assert_near(actual: &[Vec3], expected: &[[f32; 3]]) {
    let alike = actual.iter().zip(expected).all(|(a, &b)| a.abs_diff_eq(b.into(), 1e-4));
    assert!(alike && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
