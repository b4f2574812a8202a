//! The thread that reads scenes and shaders, and reads them again when they change.
//!
//! It compares each file's time and length a few times a second. Unlike the system's notifications, that sees a file
//! being replaced by a rename, behind a link, or on a network drive.

use crate::{
    Load, LoadFailure,
    file_names::scene_name,
    messages::{News, Order, Stage, Tell, Trouble},
};
use restir::shaders::{SOURCE_DIRECTORY, Shaders};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    time::{Duration, SystemTime},
};

const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// Returns where to send the scenes to open.
pub fn spawn(load: Load, engine: Sender<Order>, tell: Tell) -> Sender<Option<PathBuf>> {
    let (sender, wanted) = mpsc::channel();
    std::thread::spawn(move || {
        let modules = Shaders::default().modules.into_keys();
        let mut shaders = Watch::new(modules.map(|name| Path::new(SOURCE_DIRECTORY).join(format!("{name}.wgsl"))));
        let mut loader = Loader { load, engine, tell, path: None, files: Watch::default(), has_scene: false };
        loop {
            match wanted.recv_timeout(WATCH_INTERVAL) {
                Ok(path) => loader.open(wanted.try_iter().last().unwrap_or(path)),
                Err(RecvTimeoutError::Timeout) if loader.files.changed() => loader.open(loader.path.clone()),
                Err(RecvTimeoutError::Timeout) if shaders.changed() => loader.read_shaders(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    sender
}

struct Loader {
    load: Load,
    engine: Sender<Order>,
    tell: Tell,
    /// The scene that `files` belong to.
    path: Option<PathBuf>,
    files: Watch,
    has_scene: bool,
}

impl Loader {
    fn open(&mut self, path: Option<PathBuf>) {
        (self.tell)(News::Busy(Some(format!("Reading {}", scene_name(path.as_deref())))));
        // Files are stamped before they are read, so that a save in the meantime is not missed.
        let known = self.files.read.keys().filter(|_| path == self.path);
        let mut before = Watch::new(known.chain(&path).cloned());
        let stage = (self.load)(path.as_deref()).map(|staged| Arc::new(Stage::new(path.clone(), staged)));
        let report = |LoadFailure { message, files }| {
            for (file, stamp) in Watch::new(files.into_iter()).read {
                before.read.entry(file).or_insert(stamp);
            }
            (self.tell)(News::Trouble(Trouble::Scene, message));
        };
        let stage = stage.map_err(report).ok();
        let files = stage.map(|stage| {
            let mut files = Watch::new(stage.staged.scene.source_files.iter().chain(&path).cloned());
            for (file, stamp) in &mut files.read {
                *stamp = before.read.get(file).copied().unwrap_or(*stamp);
            }
            (files, stage)
        });
        match files.and_then(|(files, stage)| self.upload(stage).then_some(files)) {
            Some(files) => (self.path, self.files, self.has_scene) = (path, files, true),
            None if path == self.path || !self.has_scene => (self.path, self.files) = (path, before),
            None => {}
        }
        (self.tell)(News::Busy(None));
    }

    fn upload(&self, stage: Arc<Stage>) -> bool {
        let (reply, answer) = mpsc::channel();
        self.engine.send(Order::Open(stage, reply)).is_ok() && answer.recv() == Ok(true)
    }

    fn read_shaders(&self) {
        match Shaders::read(Path::new(SOURCE_DIRECTORY)) {
            Ok(shaders) => drop(self.engine.send(Order::Shaders(shaders))),
            Err(error) => (self.tell)(News::Trouble(Trouble::Shaders, format!("{SOURCE_DIRECTORY}: {error}"))),
        }
    }
}

type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

#[derive(Default)]
struct Watch {
    /// The files as they were when last read.
    read: Stamps,
    /// And at the last look.
    seen: Stamps,
}

impl Watch {
    fn new(files: impl Iterator<Item = PathBuf>) -> Self {
        let stamp = |file: &Path| file.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
        Self { read: files.map(|file| (file.clone(), stamp(&file))).collect(), seen: Stamps::new() }
    }

    /// A change counts once it has held for two looks, so that half a save is not read.
    fn changed(&mut self) -> bool {
        let now = Self::new(self.read.keys().cloned()).read;
        let changed = now != self.read && now == self.seen;
        if changed {
            self.read = now.clone();
        }
        self.seen = now;
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_is_reported_once_and_only_when_it_is_over() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("scene.toml");
        let mut watch = Watch::new([file.clone()].into_iter());
        assert!(!watch.changed());
        for part in ["half", "half and the rest"] {
            std::fs::write(&file, part).unwrap();
            assert!(!watch.changed());
        }
        assert!(watch.changed());
        assert!(!watch.changed());
    }
}
