//! The viewer, used through its window. They need Xvfb, xdotool and xclip.
#![cfg(target_os = "linux")]

mod desktop;
mod timing;

use desktop::{BAR_HEIGHT, Desktop, PANEL_WIDTH, RESTIR};
use image::RgbImage;
use std::process::Command;

const SIZE: [u32; 2] = [120, 90];
const PANEL_COLOR: [u8; 3] = [27, 28, 32];

/// A block on a floor. The camera faces one lamp, and a bright ball is to the right of it.
fn scene(floor: &str) -> String {
    format!(
        r##"
        render = {{ frames = 12, exposure = 0 }}
        environment = {{ map = "none" }}
        camera = [{{ at = [0, 3, 4], look_at = [0, 1.5, 0], fov = 70 }}]
        light = [
            {{ at = [0, 1.5, 0], intensity = 9, radius = 0.2 }},
            {{ at = [-2, 2, 1], intensity = 4, color = [1, 0.8, 0.6], orbit = {{ period = 4, center = [0, 2, 0] }} }},
        ]
        material = {{ floor = {{ color = "{floor}" }}, ball = {{ emission = 3 }} }}
        shape = [
            {{ type = "box", size = [30, 0.2, 30], material = "floor" }},
            {{ type = "box", size = 0.8, at = [-1, 0.5, 0.5], material = "floor" }},
            {{ type = "sphere", radius = 0.6, segments = 8, at = [2, 1.5, 0], material = "ball" }},
        ]
        "##
    )
}

/// The mean difference of the channels, out of 255.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// Whether one channel outweighs the other two together.
fn is_tinted(picture: &RgbImage, channel: usize) -> bool {
    let sum = |channel| picture.pixels().map(|pixel| u32::from(pixel[channel])).sum::<u32>();
    2 * sum(channel) > sum(0) + sum(1) + sum(2)
}

/// Runs a copied command through the shell.
fn render(desktop: &Desktop, command: &str) -> RgbImage {
    let script = format!("restir() {{ \"$0\" \"$@\"; }}; {command}");
    let output = desktop.command("sh").args(["-c", &script, RESTIR]).output().unwrap();
    assert!(output.status.success(), "{command}\n{}", String::from_utf8_lossy(&output.stderr));
    image::open(desktop.path("render-1.png")).unwrap().into_rgb8()
}

#[test]
fn a_resting_view_is_what_the_copied_command_renders() {
    let mut desktop = Desktop::new();
    let stem = "it's $HOME & `a` \"scene\"";
    desktop.save(&format!("{stem}.toml"), &scene("#b0b0b0"));
    desktop.view(&[&format!("{stem}.toml"), "--size=120x90", "--time=0.25", "--light-scale=2", "--denoise=false"]);
    desktop.wait_until_finished();
    let first = desktop.screenshot(&format!("{stem}-1.png"));

    // The card that edits a light covers so small a picture, until Escape closes it.
    let wait_for_card = |desktop: &mut Desktop, open| {
        desktop.wait_for("the card", |it| ((it.picture(SIZE)[(13, 30)].0 == PANEL_COLOR) == open).then_some(()));
    };
    desktop.input("key Escape");
    wait_for_card(&mut desktop, false);
    for (x, edit) in [(60, "--light=0=1,1,1,0"), (90, "--emission=")] {
        desktop.input(&format!("mousemove {x} {} click 1", BAR_HEIGHT + 45));
        wait_for_card(&mut desktop, true);
        desktop.input("key x");
        desktop.copy_command(edit);
        desktop.input("key Escape");
        wait_for_card(&mut desktop, false);
    }
    desktop.input("mousemove 90 50 mousedown 1 mousemove 60 55 mousemove 30 60 mouseup 1 click 5 key e key 5");
    let command = desktop.copy_command("--ortho");
    assert!(command.contains("--eye=") && !command.contains("--eye=0,"), "it did not orbit: {command}");
    desktop.wait_until_finished();
    let shown = desktop.screenshot(&format!("{stem}-1.png"));
    desktop.quit();

    // Two runs differ by their noise, and the window may differ from one of them by little more.
    let rendered = render(&desktop, &command);
    let noise = difference(&rendered, &render(&desktop, &format!("{command} --seed=1")));
    let error = difference(&shown, &rendered);
    assert!(error <= 1.5 * noise, "{error} against a noise of {noise}: {command}");
    assert!(difference(&first, &rendered) > 20.0 * noise, "the view hardly changed");
}

#[test]
fn a_broken_save_keeps_the_last_good_scene_until_it_is_mended() {
    let mut desktop = Desktop::new();
    desktop.save("room.toml", "shape = [");
    desktop.view(&["room.toml", "--size=120x90", "--preset=power", "--denoise=false"]);
    desktop.wait_for_title("(error)");
    desktop.save("room.toml", &scene("#ff0000"));
    desktop.wait_until_finished();
    let good = desktop.screenshot("room-1.png");
    assert!(is_tinted(&good, 0));

    desktop.save("room.toml", &scene("not a colour"));
    desktop.wait_for_title("(error)");
    assert!(desktop.screenshot("room-1.png") == good);
    // The fault may lie in a file that the scene names.
    desktop.save("room.toml", &scene("#00ff00"));
    desktop.wait_until_finished();
    desktop.save("room.toml", &(scene("#00ff00") + "\n[[model]]\nfile = 'late.obj'"));
    desktop.wait_for_title("(error)");
    desktop.save("late.obj", "v 0 90 0\nv 1 90 0\nv 0 91 0\nf 1 2 3\n");
    desktop.wait_until_finished();
    assert!(is_tinted(&desktop.screenshot("room-1.png"), 1));

    desktop.save("hall.toml", &scene("#0000ff"));
    desktop.input("key ctrl+o");
    desktop.wait_for("the window to dim", |desktop| {
        (desktop.screen([0, 0], [1, 1])[(0, 0)].0 != PANEL_COLOR).then_some(())
    });
    desktop.input("type hall");
    desktop.input("key Return");
    desktop.wait_for_title("hall.toml (12 frames");
    assert!(is_tinted(&desktop.screenshot("hall-1.png"), 2));
    desktop.quit();
}

#[test]
fn the_picture_fills_the_window_pixel_for_pixel_on_a_dense_screen_and_after_a_resize() {
    let mut desktop = Desktop::new();
    desktop.scale = 2;
    desktop.save("room.toml", &scene("#b0b0b0"));
    desktop.view(&["room.toml", "--size=120x90"]);
    for size in [SIZE, [171, 61]] {
        if size != SIZE {
            desktop.input(&format!("windowsize WINDOW {} {}", size[0] + 2 * PANEL_WIDTH, size[1] + 4 * BAR_HEIGHT));
        }
        desktop.copy_command(&format!("--size={}x{}", size[0], size[1]));
        desktop.wait_until_finished();
        let saved = desktop.screenshot("room-1.png");
        assert_eq!(<[u32; 2]>::from(saved.dimensions()), size);
        desktop.input("key Escape");
        desktop.wait_for("the saved picture on the screen", |desktop| (desktop.picture(size) == saved).then_some(()));
    }
    desktop.quit();
}

#[test]
fn with_no_display_it_points_to_render() {
    let output = Command::new(RESTIR).arg("view").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("no display") && message.contains("restir render"), "{message}");
}
