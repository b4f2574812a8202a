//! Runs the real shaders, and checks their pictures against exact answers. See `docs/testing.md`.
//!
//! It is one binary so that all tests share a device, and each pipeline compiles once.

mod support;

mod cameras;
mod coverage;
mod denoiser;
mod extremes;
mod goldens;
mod learning;
mod library;
mod lights;
mod materials;
mod motion;
mod planted;
mod rays;
mod reuse;
mod samplers;
