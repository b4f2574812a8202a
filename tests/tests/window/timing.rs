//! Measures what the window adds to a frame, and how soon the panels answer. It wants a quiet machine:
//!
//! ```sh
//! RESTIR_SCENES=a.glb:b.glb cargo test --release -p restir-tests --test window -- --ignored --nocapture
//! ```

use crate::desktop::{BAR_HEIGHT, Desktop, RESTIR};
use std::{
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

const SIZE: &str = "--size=640x360";
const FRAMES: u32 = 12;
const CLICKS: u32 = 10;

#[test]
#[ignore = "a measurement"]
fn frame_cost_and_panel_delay() {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes/demo.toml");
    println!("\n| Scene | Still: headless, window | Real time: headless, window | Panels: median, worst |");
    println!("|---|---|---|---|");
    for scene in std::env::split_paths(&std::env::var_os("RESTIR_SCENES").unwrap_or(demo.into())) {
        measure(&scene.canonicalize().expect("give each scene's full path"));
    }
}

fn measure(scene: &Path) {
    let mut desktop = Desktop::new();
    let file = serde_json::to_string(scene).unwrap();
    desktop.save("scene.toml", &format!("render.frames = {FRAMES}\nmodel = [{{ file = {file} }}]"));
    let headless = ["still", "realtime"].map(|mode| headless_ms(&desktop, mode));

    desktop.view(&["scene.toml", SIZE, "--denoise=false"]);
    let still = window_ms(&mut desktop);
    desktop.input("key r");
    desktop.wait_for_title("(rendering)");
    let realtime = window_ms(&mut desktop);

    // The split doubles the work, and outlasts the clicks.
    desktop.input("key r key b");
    desktop.wait_for_title("(rendering)");
    let mut delays: Vec<_> = (0..CLICKS).map(|_| click_delay(&desktop)).collect();
    assert!(desktop.title().contains("(rendering)"), "the picture was finished before the clicks were");
    delays.sort();
    desktop.quit();

    let pair =
        |alone: f64, shown: f64| format!("{alone:.0} ms, {shown:.0} ms ({:+.0}%)", 100.0 * (shown / alone - 1.0));
    let (name, median, worst) =
        (scene.file_stem().unwrap().display(), delays[delays.len() / 2], delays[delays.len() - 1]);
    let (still, realtime) = (pair(headless[0], still), pair(headless[1], realtime));
    println!("| {name} | {still} | {realtime} | {} ms, {} ms |", median.as_millis(), worst.as_millis());
}

fn headless_ms(desktop: &Desktop, mode: &str) -> f64 {
    let arguments = ["render", "scene.toml", "-o", "headless.png", SIZE, "--json", "--fps=1e9", "--mode", mode];
    let output = desktop.command(RESTIR).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["frame_ms"].as_f64().unwrap()
}

/// From the title, which gives the wall time of the whole rest.
fn window_ms(desktop: &mut Desktop) -> f64 {
    let title = desktop.wait_until_finished();
    let seconds: f64 = title.split(" frames in ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    1e3 * seconds / f64::from(FRAMES)
}

/// From starting xdotool until the first section of the panel has folded or unfolded on the screen.
fn click_delay(desktop: &Desktop) -> Duration {
    let first_row = || desktop.screen([650, BAR_HEIGHT + 24], [90, 20]);
    let (before, start) = (first_row(), Instant::now());
    desktop.input(&format!("mousemove 690 {} mousedown 1 mouseup 1", BAR_HEIGHT + 10));
    while first_row() == before {
        assert!(start.elapsed() < Duration::from_secs(20), "the panel never answered");
        sleep(Duration::from_millis(3));
    }
    let delay = start.elapsed();
    sleep(Duration::from_millis(70));
    delay
}
