//! Unbiased ReSTIR direct lighting for a million lights, on any GPU that wgpu supports.
//!
//! [`Renderer`] turns a [`Scene`] into a [`Picture`]. A program with a frame loop of its own uses the two halves of
//! that directly: a [`GpuScene`], which follows the scene's edits, and a [`View`] for each camera, which records into
//! the program's encoder.

pub mod compare;
mod error;
mod gpu;
mod layout;
mod names;
mod picture;
mod pipelines;
mod renderer;
mod scene;
mod settings;
mod view;

pub use error::Error;
pub use gpu::Gpu;
pub use names::Named;
pub use picture::{Layers, Picture};
pub use renderer::{Budget, Progress, Renderer};
pub use restir_scene::*;
pub use restir_shaders as shaders;
pub use scene::GpuScene;
pub use settings::{
    BrdfCandidates, LightChoice, MAX_SIDE, Mode, Preset, Rays, Region, Sampling, Settings, Show, ToneMap,
};
pub use view::{FrameTimes, GBuffer, Output, Picked, View};
pub use wgpu;
