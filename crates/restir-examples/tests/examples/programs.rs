//! The four programs, run as a user runs them.

use crate::engine::{GPU, colors};
use restir::{Renderer, Settings, glam::Vec3};
use restir_examples::Courtyard;
use std::{
    path::Path,
    process::{Command, Output},
};

#[track_caller]
fn run(command: &mut Command, exit_code: i32) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert_eq!(status.code(), Some(exit_code), "{text}");
    text
}

fn read_exr(path: &Path) -> Vec<Vec<Vec3>> {
    let image = exr::prelude::read_first_rgba_layer_from_file(
        path,
        |size, _| vec![vec![Vec3::ZERO; size.width()]; size.height()],
        |rows, at, (r, g, b, _): (f32, f32, f32, f32)| rows[at.y()][at.x()] = Vec3::new(r, g, b),
    );
    image.unwrap().layer_data.channel_data.pixels
}

#[test]
fn headless_renders_a_scene_file() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, output) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes/cornell.toml"), folder.path().join("a.exr"));
    run(Command::new(env!("CARGO_BIN_EXE_headless")).arg(scene).arg(&output), 0);
    let row = &read_exr(&output)[120];
    let [left, right] = [&row[..160], &row[160..]].map(|half| half.iter().sum::<Vec3>());
    assert!(left.x / left.y > 1.2 * right.x / right.y, "the red wall is on the left: {left}, {right}");
}

#[cfg(target_os = "linux")]
#[test]
fn window_draws_its_frames_and_leaves() {
    let text = run(Command::new("xvfb-run").args(["-a", env!("CARGO_BIN_EXE_window"), "3"]), 0);
    assert!(text.contains("3 frames"), "{text}");
}

#[test]
fn deferred_matches_the_renderer_in_block_means() {
    let [width, height] = [36, 32];
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("deferred.exr");
    run(Command::new(env!("CARGO_BIN_EXE_deferred")).arg(&output).arg("96"), 0);
    let found = read_exr(&output).concat();
    let mut renderer = Renderer::new(&GPU, &Courtyard::build().scene, Settings::still(144, 96)).unwrap();
    let expected = colors(&renderer.render(64).unwrap().linear);

    for (x, y) in (0..96).step_by(height).flat_map(|y| (0..144).step_by(width).map(move |x| (x, y))) {
        let sum = |picture: &[Vec3]| {
            picture.chunks(144).skip(y).take(height).flat_map(|row| &row[x..x + width]).sum::<Vec3>().element_sum()
        };
        let ratio = sum(&found) / sum(&expected);
        assert!((ratio - 1.0).abs() < 0.02, "the block at {x}, {y} has {ratio} of the renderer's light");
    }
}

#[test]
fn golden_passes_its_own_picture_and_fails_another() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("golden.png");
    let golden = |exit_code| run(Command::new(env!("CARGO_BIN_EXE_golden")).arg(&path), exit_code);
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/golden/courtyard.png"), &path).unwrap();
    assert!(golden(0).starts_with("alike"));

    let mut courtyard = Courtyard::build();
    courtyard.scene.instances.remove(courtyard.ball);
    let mut settings = Settings::still(96, 64);
    settings.exposure = Some(-3.0);
    Renderer::new(&GPU, &courtyard.scene, settings).unwrap().render(8).unwrap().save(&path).unwrap();
    assert!(golden(1).starts_with("different"));
    assert!(path.with_extension("diff.png").exists());
}
