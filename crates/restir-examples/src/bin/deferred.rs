//! A deferred rasteriser that has restir light its G-buffer: `deferred [OUT.png|OUT.exr] [HEIGHT]`.
//!
//! The camera and the scene move for a few frames and come to rest. The picture is the mean of the frames after that.

use restir::{
    Gpu, GpuScene, Output, Rays, Settings, View,
    glam::{
        Vec3,
        camera::rh::{proj::directx::perspective_infinite_reverse, view::look_at_mat4},
        vec2,
    },
};
use restir_examples::{
    Courtyard,
    deferred::{Composer, Depth, Eye, Rasteriser},
};

const MOVING_FRAMES: i32 = 8;
const RESTING_FRAMES: i32 = 192;
/// Light is scaled by 2 to this power before it is stored, which keeps it within the range of half floats.
const EXPOSURE_STOPS: f32 = -3.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let output = arguments.next().unwrap_or("deferred.png".into());
    let height: u16 = arguments.next().map_or(Ok(240), |height| height.parse())?;
    let size = [u32::from(height) * 3 / 2, height.into()];

    let gpu = Gpu::headless()?;
    let mut courtyard = Courtyard::build();
    // restir takes only lights and shadows from its copy of the scene.
    let mut scene = GpuScene::new(&gpu, &courtyard.scene, Rays::Auto)?;
    let mut settings = Settings::realtime(size[0], size[1]);
    settings.exposure = Some(EXPOSURE_STOPS);
    let mut view = View::new(&gpu, settings)?;
    let mut rasteriser = Rasteriser::new(gpu.device(), &courtyard.scene, size, Depth::REVERSED);
    let mut composer = Composer::new(gpu.device(), &rasteriser);

    for frame in -MOVING_FRAMES..RESTING_FRAMES {
        if frame <= 0 {
            courtyard.pose(frame as f32 / 30.0);
            scene.update(&courtyard.scene)?;
        }
        let position = Courtyard::EYE + Vec3::X * (0.05 * frame.min(0) as f32);
        let eye = Eye {
            view_from_world: look_at_mat4(position, Courtyard::TARGET, Vec3::Y),
            clip_from_view: perspective_infinite_reverse(Courtyard::FOV_RADIANS, 1.5, 0.1),
            // The R2 sequence, which covers a pixel evenly.
            jitter_pixels: (vec2(0.754_877_7, 0.569_840_3) * frame as f32).fract_gl() - 0.5,
        };

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let gbuffer = rasteriser.draw(&mut encoder, &courtyard.scene, eye);
        view.record_gbuffer(&mut encoder, &scene, &gbuffer)?;
        view.present(&mut encoder, &composer.diffuse, Output::Diffuse)?;
        view.present(&mut encoder, &composer.specular, Output::Specular)?;
        if frame >= 0 {
            composer.add_frame(&mut encoder);
        }
        gpu.queue().submit([encoder.finish()]);
    }
    Ok(composer.read(gpu.queue(), EXPOSURE_STOPS)?.save(output)?)
}
