//! What restir promises, each as a ratio with a goal.

use crate::{
    Result,
    cost::{Cost, resident_mb},
    jobs, scenes,
};
use restir::{Gpu, Renderer, Scene, Settings};
use serde::{Deserialize, Serialize};

/// The second value over the first should be at most the goal.
#[derive(Serialize, Deserialize)]
pub struct Ratio {
    pub measure: String,
    pub values: [f64; 2],
    pub goal: f64,
}

type Check = fn() -> Result<Vec<Ratio>>;

pub const CLAIMS: &[(&str, Check)] = &[
    ("A thousand lights, then a million, on the same geometry", || {
        frame_times([1000, 1_000_000].map(|lit| scenes::bulbs(1_000_000, lit)), 0, 2.0)
    }),
    ("10,000 lights at rest, then all moving", || frame_times([10_000; 2].map(scenes::points), 10_000, 1.25)),
    ("Memory after 2,000 frames with edits and resizes, then 10,000", leaks),
];

/// Real-time frames of 640 x 360, with lamps moving in the second scene. They take turns, so that a busy machine slows
/// both alike.
fn frame_times(mut scenes: [Scene; 2], moving: usize, goal: f64) -> Result<Vec<Ratio>> {
    let gpu = Gpu::headless()?;
    let settled = |scene| jobs::settled(&gpu, scene, Settings::realtime(640, 360));
    let mut renderers = [settled(&scenes[0])?, settled(&scenes[1])?];
    let mut runs = [Vec::new(), Vec::new()];
    for (step, side) in (0..7).flat_map(|step| [(step, 0), (step, 1)]) {
        runs[side].push(Cost::of(|| {
            scenes::move_lamps(&mut scenes[side], side * moving, step);
            renderers[side].update(&scenes[side])?;
            renderers[side].frame()?;
            jobs::drain(&gpu)
        })?);
    }
    let costs = runs.map(|runs| Cost::median(&runs));
    Ok(vec![
        Ratio { measure: "Wall ms a frame".into(), values: costs.map(|cost| cost.wall_ms), goal },
        Ratio { measure: "CPU ms a frame".into(), values: costs.map(|cost| cost.cpu_ms), goal },
    ])
}

fn leaks() -> Result<Vec<Ratio>> {
    let (gpu, mut scene) = (Gpu::headless()?, scenes::one_mesh(100));
    let mut renderer = Renderer::new(&gpu, &scene, Settings::realtime(8, 8))?;
    let mut memory_after = |steps: std::ops::Range<usize>| -> Result<[f64; 2]> {
        for step in steps {
            match step % 50 {
                0 => renderer.set_settings(Settings::realtime(4 + step as u32 / 50 % 4, 4))?,
                10 => scenes::deform(&mut scene, step),
                20 => scenes::move_first_instance(&mut scene),
                30 => replace_first_lamp(&mut scene),
                _ => scenes::move_lamps(&mut scene, 3, step),
            }
            renderer.update(&scene)?;
            renderer.frame()?;
        }
        jobs::drain(&gpu)?;
        Ok([resident_mb()?, renderer.gpu_bytes() as f64 / 1e3])
    };
    let memory = [memory_after(0..2000)?, memory_after(2000..10_000)?];
    Ok(vec![
        Ratio { measure: "Resident MB".into(), values: memory.map(|both| both[0]), goal: 1.02 },
        Ratio { measure: "`gpu_bytes`, kB".into(), values: memory.map(|both| both[1]), goal: 1.02 },
    ])
}

fn replace_first_lamp(scene: &mut Scene) {
    if let Some((id, light)) = scene.lights.at(0).map(|(id, light)| (id, light.clone())) {
        scene.lights.remove(id);
        scene.lights.add(light);
    }
}
