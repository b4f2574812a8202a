//! What a view remembers of a G-buffer from one frame to the next.

use crate::engine::*;
use restir::{
    GBuffer, LightChoice, Output, Renderer, Settings, Show,
    glam::{Affine3A, Mat4, Vec3, vec2, vec3},
    wgpu,
};
use restir_examples::{
    Courtyard,
    deferred::{Depth, Eye, HALF, target},
};

const FRAMES: u32 = 6;

fn courtyard_engine(change: impl FnOnce(&mut Settings)) -> Engine {
    let mut settings = Settings::realtime(SIZE[0], SIZE[1]);
    change(&mut settings);
    Engine::new(&Courtyard::build().scene, settings, Depth::REVERSED)
}

/// Only temporal reuse adds to this engine's confidence. Without learning, it adds one in every frame.
fn counting_engine() -> Engine {
    courtyard_engine(|settings| {
        settings.show = Show::Confidence;
        (settings.sampling.light_choice, settings.sampling.spatial_passes) = (LightChoice::Power, 0);
    })
}

fn jittered(eye: Eye, frame: u32) -> Eye {
    Eye { jitter_pixels: (vec2(0.755, 0.57) * frame as f32).fract_gl() - 0.5, ..eye }
}

/// The mean confidence, in frames, of the pixels that are `counted`.
fn confidence(engine: &mut Engine, counted: &[bool]) -> f32 {
    let frames_at_white = (engine.view.settings().sampling.history_cap + 1) as f32 / 0.9;
    let heat = engine.view.read_picture().unwrap().display;
    let level = |pixel: &[u8; 4]| pixel[..3].iter().map(|&channel| f32::from(channel)).sum::<f32>() / 765.0;
    let levels: Vec<_> = heat.iter().zip(counted).filter(|pair| *pair.1).map(|(pixel, _)| level(pixel)).collect();
    assert!(levels.len() > 40);
    frames_at_white * levels.iter().sum::<f32>() / levels.len() as f32
}

/// Which pixels show the ball, the only surface with a plastic's F0.
fn ball_pixels(engine: &mut Engine, eye: Eye) -> Vec<bool> {
    let f0 = submit(|encoder| engine.rasteriser.draw(encoder, &engine.scene, eye).f0.clone());
    read(&f0).iter().map(|f0| (f0.x - 0.04).abs() < 0.01).collect()
}

fn move_ball(engine: &mut Engine, position: Vec3) {
    engine.scene.instances.get_mut(Courtyard::build().ball).unwrap().world_from_mesh =
        Affine3A::from_translation(position);
}

#[test]
fn a_moving_camera_keeps_history_with_or_without_motion_vectors() {
    for with_motion in [true, false] {
        let mut engine = counting_engine();
        let mut eye_now = eye();
        for frame in 0..FRAMES {
            // It swings to and fro, which moves the ball by most of its width.
            let swing = Mat4::from_translation(vec3(0.8, 0.3, -0.4) * (frame % 2) as f32);
            eye_now = jittered(Eye { view_from_world: swing * eye().view_from_world, ..eye() }, frame);
            submit(|encoder| engine.record(encoder, eye_now, with_motion));
        }
        let ball = ball_pixels(&mut engine, eye_now);
        let found = confidence(&mut engine, &ball);
        assert!(found > 0.8 * FRAMES as f32, "{found} frames, with motion vectors: {with_motion}");
    }
}

#[test]
fn a_moving_object_keeps_history_only_with_motion_vectors() {
    let [with, without] = [true, false].map(|with_motion| {
        let mut engine = counting_engine();
        for frame in 0..FRAMES {
            move_ball(&mut engine, [vec3(-0.7, 0.6, 0.5), vec3(0.5, 0.9, 1.7)][frame as usize % 2]);
            engine.resident.update(&engine.scene).unwrap();
            submit(|encoder| engine.record(encoder, jittered(eye(), frame), with_motion));
        }
        let ball = ball_pixels(&mut engine, eye());
        confidence(&mut engine, &ball)
    });
    assert!(with > 0.8 * FRAMES as f32 && without < 2.0, "{with} frames with them, and {without} without");
}

#[test]
fn motion_vectors_count_for_surfaces_that_the_scene_lacks() {
    let mut engine = courtyard_engine(|settings| settings.show = Show::Motion);
    for x in [0.0, 0.5] {
        move_ball(&mut engine, vec3(x, 0.6, 1.0));
        engine.frame(eye());
    }
    let shown = engine.view.read_picture().unwrap().display;
    for (pixel, is_ball) in shown.iter().zip(ball_pixels(&mut engine, eye())) {
        assert_eq!(pixel[0] > 170, is_ball, "only the ball moved right, but a pixel shows {pixel:?}");
    }
}

#[test]
fn changing_the_pre_exposure_keeps_history_and_a_reset_drops_it() {
    let mut engine = counting_engine();
    for frame in 0..FRAMES {
        let mut settings = engine.view.settings().clone();
        settings.exposure = Some(-(frame as f32));
        engine.view.set_settings(settings).unwrap();
        engine.frame(eye());
    }
    let ball = ball_pixels(&mut engine, eye());
    assert_eq!(confidence(&mut engine, &ball).round(), FRAMES as f32);
    engine.view.reset();
    engine.frame(eye());
    assert_eq!(confidence(&mut engine, &ball).round(), 1.0);
}

#[test]
fn jitter_leaves_each_sample_in_its_pixel() {
    let mut engine = courtyard_engine(|settings| {
        (settings.show, settings.sampling.spatial_passes) = (Show::ChosenLight, 0);
    });
    let mut chosen = |frame| {
        engine.frame(jittered(eye(), frame));
        engine.view.read_picture().unwrap().display
    };
    let mut before = (0..FRAMES).fold(Vec::new(), |_, frame| chosen(frame));
    for frame in FRAMES..2 * FRAMES {
        let now = chosen(frame);
        let kept = now.iter().zip(&before).filter(|(now, before)| now == before).count();
        assert!(4 * kept > 3 * now.len(), "{kept} of {} pixels kept their light in frame {frame}", now.len());
        before = now;
    }
}

#[test]
fn frames_that_share_an_encoder_are_those_that_do_not() {
    let eye_at = |frame: u32| {
        let view_from_world = Mat4::from_translation(Vec3::X * (0.1 * frame as f32)) * eye().view_from_world;
        jittered(Eye { view_from_world, ..eye() }, frame)
    };
    let [mut apart, mut together] = [(); 2].map(|()| courtyard_engine(|settings| settings.denoise = true));
    (0..FRAMES).for_each(|frame| apart.frame(eye_at(frame)));
    submit(|encoder| (0..FRAMES).for_each(|frame| together.record(encoder, eye_at(frame), true)));
    let light = apart.light();
    assert!(light.iter().sum::<Vec3>().min_element() > 0.0);
    assert!(light == together.light());
}

#[test]
fn denoising_cuts_the_error_and_keeps_the_light() {
    let mut renderer = Renderer::new(&GPU, &Courtyard::build().scene, Settings::still(SIZE[0], SIZE[1])).unwrap();
    let expected = colors(&renderer.render(32).unwrap().linear);
    let total = |picture: &[Vec3]| picture.iter().sum::<Vec3>().element_sum();
    let [raw, denoised] = [false, true].map(|denoise| {
        let mut engine = courtyard_engine(|settings| (settings.denoise, settings.exposure) = (denoise, Some(-3.0)));
        (0..16).for_each(|frame| engine.frame(jittered(eye(), frame)));
        engine.frame(eye());
        assert!(total(&colors(&engine.view.read_picture().unwrap().linear)) > 0.0);
        engine.light()
    });
    let error = |picture: &[Vec3]| picture.iter().zip(&expected).map(|(a, b)| a.distance(*b)).sum::<f32>();
    assert!(error(&denoised) < 0.5 * error(&raw), "{} against {}", error(&denoised), error(&raw));
    let ratio = total(&denoised) / total(&expected);
    assert!((ratio - 1.0).abs() < 0.05, "{ratio} of the light is left");
}

#[test]
fn motion_vectors_that_are_not_numbers_only_lose_history() {
    let mut engine = courtyard_engine(|settings| settings.denoise = true);
    let broken = texture(wgpu::TextureFormat::Rg32Float, |texture| texture.usage |= wgpu::TextureUsages::COPY_DST);
    let texels = [[f32::NAN, 0.0], [0.0, f32::INFINITY]].repeat((SIZE[0] * SIZE[1] / 2) as usize);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(8 * SIZE[0]), ..Default::default() };
    GPU.queue().write_texture(broken.as_image_copy(), bytemuck::cast_slice(&texels), layout, broken.size());
    let (broken, diffuse) = (broken.create_view(&Default::default()), target(GPU.device(), SIZE, HALF));
    submit(|encoder| {
        for frame in 0..3 {
            let gbuffer = engine.rasteriser.draw(encoder, &engine.scene, jittered(eye(), frame));
            engine.view.record_gbuffer(encoder, &engine.resident, &GBuffer { motion: Some(&broken), ..gbuffer })?;
        }
        engine.view.present(encoder, &diffuse, Output::Diffuse)
    })
    .unwrap();
    let light = read(&diffuse);
    assert!(light.iter().all(|light| light.x < 100.0) && light.iter().any(|light| light.x > 1.0));
}
