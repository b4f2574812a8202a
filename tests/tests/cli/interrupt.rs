use crate::{Folder, Outcome};
use std::{
    process::{Command, Stdio},
    time::Duration,
};

/// Presses Ctrl-C as soon as the command listens for it.
fn interrupted(folder: &Folder, words: &str) -> Outcome {
    let mut child = folder.command(words).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let id = child.id();
    let listens = || {
        let threads = std::fs::read_dir(format!("/proc/{id}/task")).unwrap().flatten();
        threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("comm"))).any(|name| name == "ctrl-c\n")
    };
    while child.try_wait().unwrap().is_none() && !listens() {
        std::thread::sleep(Duration::from_millis(10));
    }
    if child.try_wait().unwrap().is_none() {
        Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap();
    }
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_still_is_written_as_far_as_it_has_got() {
    let folder = Folder::new();
    let outcome = interrupted(&folder, "render room.toml -o part.exr --seconds 60 --quiet --json");
    assert!(outcome.status == Some(130) && outcome.stderr.contains("Interrupted: wrote part.exr"), "{outcome:?}");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    folder.json(&format!("render room.toml -o whole.exr --frames {}", report["frames"]));
    assert!(folder.same("part.exr", "whole.exr"));
}

#[test]
fn a_sequence_leaves_no_unfinished_frame() {
    let folder = Folder::new();
    let outcome = interrupted(&folder, "render room.toml -o #.exr --sequence 0-1 --seconds 60");
    assert!(outcome.status == Some(130) && outcome.stderr.contains("wrote 0 files"), "{outcome:?}");
    assert!(!folder.path("0.exr").exists());
}
