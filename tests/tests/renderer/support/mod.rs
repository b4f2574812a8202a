//! What the tests share: the device, a stage to build scenes on, exact answers, and the test for bias.

#[path = "../../../../crates/restir-sampling/tests/support/chi_square.rs"]
pub mod chi_square;
pub mod formulas;
pub mod kernel;
pub mod oracle;
pub mod stage;
pub mod statistics;
pub mod trial;

use restir::{Gpu, Picture, Rays, Renderer, Scene, Settings, shaders::Shaders, wgpu};
use std::sync::LazyLock;

/// The back end under test.
pub fn rays() -> Rays {
    match std::env::var("RESTIR_TEST_RAYS").as_deref() {
        Ok("hardware") => Rays::Hardware,
        Ok("software") | Err(_) => Rays::Software,
        Ok(other) => panic!("RESTIR_TEST_RAYS is {other:?}, but must be software or hardware"),
    }
}

/// With no adapter, every test that asks fails with the library's advice on getting one.
pub fn adapter() -> &'static wgpu::Adapter {
    static ADAPTER: LazyLock<Result<wgpu::Adapter, restir::Error>> = LazyLock::new(|| {
        Gpu::choose_adapter(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    });
    ADAPTER.as_ref().unwrap_or_else(|error| panic!("{error}"))
}

pub fn gpu() -> &'static Gpu {
    static GPU: std::sync::OnceLock<Gpu> = std::sync::OnceLock::new();
    GPU.get_or_init(|| Gpu::open(adapter(), rays()).unwrap_or_else(|error| panic!("{error}")))
}

/// The shared device, with the statement that begins with `start` in one module replaced.
pub fn gpu_with_fault(module: &str, start: &str, replacement: &str) -> Gpu {
    let mut shaders = Shaders::default();
    let text = shaders.modules.get_mut(module).expect("the module exists").to_mut();
    let from = text.find(start).unwrap_or_else(|| panic!("{module}.wgsl no longer has `{start}`: plant this anew"));
    let length = text[from..].find(';').expect("a statement ends");
    text.replace_range(from..from + length, replacement);
    gpu().with_shaders(shaders)
}

pub fn renderer_on(gpu: &Gpu, scene: &Scene, settings: Settings) -> Renderer {
    Renderer::with_rays(gpu, scene, settings, rays()).unwrap_or_else(|error| panic!("{error}"))
}

pub fn renderer(scene: &Scene, settings: Settings) -> Renderer {
    renderer_on(gpu(), scene, settings)
}

pub fn render(scene: &Scene, settings: Settings, frames: u32) -> Picture {
    renderer(scene, settings).render(frames).unwrap()
}

/// `value` after `edit`, for the structs that cannot be built with `..`.
pub fn with<T>(mut value: T, edit: impl FnOnce(&mut T)) -> T {
    edit(&mut value);
    value
}
