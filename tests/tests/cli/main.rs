//! Runs the `restir` binary as a user would, each test in a folder of its own.

mod bad_input;
mod compare;
#[cfg(target_os = "linux")]
mod interrupt;
mod listing;
mod render;
mod sequence;

use serde_json::Value;
use std::{path::PathBuf, process::Command};

/// Two lamps over a floor and a box. One lamp orbits, so that every frame of the animation is different.
const ROOM: &str = r#"
[render]
size = [32, 24]
frames = 2

[[camera]]
name = "front"
at = [0, 2, 4]
look_at = [0, 0, 0]

[[camera]]
name = "side"
at = [4, 2, 0]
look_at = [0, 0, 0]

[[shape]]
type = "rectangle"
size = 6
rotate = [-90, 0, 0]

[[shape]]
type = "box"
size = 1

[[light]]
at = [1, 2, 1]
intensity = 10
orbit = { period = 2, center = [0, 2, 0] }

[[light]]
at = [-2, 1, 0]
intensity = 3
"#;

/// A model as people download them: no camera and no light.
const BARE_MODEL: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// A working folder that holds `room.toml` and `bare.obj`.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("room.toml", ROOM);
        folder.write("bare.obj", BARE_MODEL);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn same(&self, first: &str, second: &str) -> bool {
        self.read(first) == self.read(second)
    }

    /// The colour and alpha of an EXR.
    fn light(&self, name: &str) -> Vec<[f32; 4]> {
        let image = exr::prelude::read_first_rgba_layer_from_file(
            self.path(name),
            |size, _| (size.width(), vec![[0.0; 4]; size.area()]),
            |(width, pixels), at, pixel: (f32, f32, f32, f32)| pixels[at.y() * *width + at.x()] = pixel.into(),
        );
        image.unwrap().layer_data.channel_data.pixels.1
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_restir-under-test"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, words: &str) -> Outcome {
        Outcome::from(self.command(words).output().unwrap())
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    fn json(&self, words: &str) -> Value {
        let outcome = self.run(&format!("{words} --json"));
        assert_eq!(outcome.status, Some(0), "{words}: {outcome:?}");
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    #[track_caller]
    fn fails(&self, words: &str, status: i32, mentions: &[&str]) {
        let outcome = self.run(words);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(status), ""), "{words}: {outcome:?}");
        assert!(mentions.iter().all(|text| outcome.stderr.contains(text)), "{words}: {outcome:?}");
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}
