//! Runs the example programs, and tests what they rest on: G-buffers, and drawing to the caller's textures.

mod conventions;
mod engine;
mod history;
mod misuse;
mod presenting;
mod programs;
