//! What the threads say to each other.

use crate::{
    Staged,
    clock::Clock,
    controls::Controls,
    edits::{Edits, Emitter},
};
use restir::{
    Camera, Id, Scene,
    glam::{Vec2, Vec3},
    shaders::Shaders,
};
use std::{
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

/// A scene as it was loaded.
pub struct Stage {
    /// The demo has none.
    pub path: Option<PathBuf>,
    pub staged: Staged,
    pub bounds: Option<(Vec3, Vec3)>,
    pub duration: f64,
    pub triangles: u64,
    pub emitters: Vec<Emitter>,
}

impl Stage {
    pub fn new(path: Option<PathBuf>, staged: Staged) -> Self {
        let scene = &staged.scene;
        let (bounds, duration, triangles) = (scene.bounds(), scene.duration(), scene.triangle_count());
        Self { path, bounds, duration, triangles, emitters: Emitter::all(scene), staged }
    }
}

/// Two stages are equal only if they are one.
impl PartialEq for Stage {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, PartialEq)]
pub enum Viewpoint {
    Free(Camera),
    /// One of the scene's, wherever the animation has put it.
    Following(Id<Camera>),
}

/// Everything that decides the picture.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub stage: Arc<Stage>,
    pub viewpoint: Viewpoint,
    pub clock: Clock,
    pub edits: Edits,
    pub controls: Controls,
    pub size: [u32; 2],
    /// The user has hold of the camera, and is likely to move it again.
    pub steering: bool,
    /// Whether frames should say what is in the middle of the picture.
    pub wants_centre: bool,
}

/// To the engine.
pub enum Order {
    /// Uploads a scene, and says whether it could. The one before stays if not.
    Open(Arc<Stage>, Sender<bool>),
    Show(Arc<Request>),
    /// Whether anyone can see the picture.
    Visible(bool),
    Shaders(Shaders),
    /// Finds the light within `reach` of a place. Both are in shares of the picture's width and height.
    FindLight {
        at: Vec2,
        reach: Vec2,
    },
    FindSurface(Vec2),
    FrameAll,
    /// Saves the picture under a new name, split at this share of its width.
    Save {
        stem: String,
        extension: &'static str,
        split: f32,
    },
    Stop,
}

/// To the window.
pub enum News {
    /// What the user is waiting for, if anything.
    Busy(Option<String>),
    Opened(Arc<Stage>),
    Frame(Box<Frame>),
    Light(Option<Emitter>),
    Surface(Vec3),
    Framed(Camera),
    /// Worth a glance.
    Notice(String),
    /// Shown until it is put right or dismissed.
    Trouble(Trouble, String),
    Mended(Trouble),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trouble {
    Scene,
    Shaders,
    Rendering,
    Output,
}

pub type Tell = Arc<dyn Fn(News) + Send + Sync>;

/// A finished picture, and how it came about.
pub struct Frame {
    pub request: Arc<Request>,
    /// One for each side of the split. In motion they may be smaller than was asked.
    pub pictures: Vec<Arc<egui::ColorImage>>,
    /// Posed and edited.
    pub scene: Scene,
    pub camera: Camera,
    pub centre: Option<Vec3>,
    pub exposure_stops: f32,
    /// Frames since everything came to rest, and the time that they took. Absent in motion.
    pub rest: Option<(u32, Duration)>,
    /// The mean wall time of the frames since the last picture.
    pub frame_ms: f32,
    pub pass_ms: Vec<(&'static str, f32)>,
    pub gpu_bytes: u64,
    pub lights: u64,
    pub made_at: Instant,
}

impl Frame {
    pub fn is_finished(&self) -> bool {
        self.rest.is_some_and(|(frames, _)| frames >= self.request.controls.frames)
    }
}
