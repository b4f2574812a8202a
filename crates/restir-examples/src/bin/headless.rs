//! Renders a scene file to a picture: `headless scenes/cornell.toml cornell.png`.

use restir::{Gpu, Renderer, Scene, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: headless SCENE OUT.png".into());
    };
    let scene = Scene::open(input)?;
    let mut renderer = Renderer::new(&Gpu::headless()?, &scene, Settings::still(320, 240))?;
    Ok(renderer.render(16)?.save(output)?)
}
