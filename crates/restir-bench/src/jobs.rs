//! The kinds of work that are timed.

use crate::{Result, cases::Input, cost::Cost};
use restir::{Gpu, GpuScene, Rays, Renderer, Scene, Settings, wgpu};
use std::process::Command;

/// Waits until the device has done all that it was given, uploads included.
pub fn drain(gpu: &Gpu) -> Result {
    gpu.queue().submit([]);
    Ok(gpu.device().poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
}

/// The median of some runs, each of which is told its number.
fn repeated(runs: usize, mut work: impl FnMut(usize) -> Result) -> Result<Cost> {
    Ok(Cost::median(&(0..runs).map(|run| Cost::of(|| work(run))).collect::<Result<Vec<_>>>()?))
}

/// Runs the `restir` binary, with a shader cache that starts empty or with the user's own.
pub fn command(input: &Input, words: &str, cold: bool) -> Result<Cost> {
    let mut command = Command::new(&input.restir);
    for word in words.split(' ') {
        command.arg(if word.contains('.') { input.file(word) } else { word.into() });
    }
    if cold {
        command.env("MESA_SHADER_CACHE_DIR", input.file("shader-cache"));
    }
    Cost::of(|| crate::run(&mut command))
}

/// Building and uploading a scene.
pub fn build(scene: Scene) -> Result<Cost> {
    let gpu = Gpu::headless()?;
    Cost::of(|| {
        let built = GpuScene::new(&gpu, &scene, Rays::Auto)?;
        drain(&gpu).map(|()| built)
    })
}

/// Making an edit, and bringing the device up to date.
pub fn edit(mut scene: Scene, change: fn(&mut Scene, usize)) -> Result<Cost> {
    let gpu = Gpu::headless()?;
    let mut built = GpuScene::new(&gpu, &scene, Rays::Auto)?;
    drain(&gpu)?;
    repeated(7, |step| {
        change(&mut scene, step);
        built.update(&scene)?;
        drain(&gpu)
    })
}

/// A renderer that is past compiling and its first learning.
pub fn settled(gpu: &Gpu, scene: &Scene, settings: Settings) -> Result<Renderer> {
    let mut renderer = Renderer::new(gpu, scene, settings)?;
    renderer.render(2)?;
    Ok(renderer)
}

/// One real-time frame of 320 x 180.
pub fn frame(scene: Scene) -> Result<Cost> {
    frame_with(scene, Settings::realtime(320, 180))
}

pub fn frame_with(scene: Scene, settings: Settings) -> Result<Cost> {
    let gpu = Gpu::headless()?;
    let mut renderer = settled(&gpu, &scene, settings)?;
    repeated(3, |_| {
        renderer.frame()?;
        drain(&gpu)
    })
}
