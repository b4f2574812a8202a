//! Light and depth, drawn to the caller's textures.

use crate::engine::*;
use restir::{
    Camera, Output, Projection,
    glam::{Vec4, camera::rh::proj::directx},
    wgpu::{self, TextureFormat::*},
};
use restir_examples::{
    Courtyard,
    deferred::{Depth, Eye, HALF, target},
};

#[test]
fn traced_depth_is_the_rasterisers() {
    let perspective = directx::perspective(Courtyard::FOV_RADIANS, ASPECT, 1.0, 50.0);
    let orthographic = directx::orthographic(-3.0, 3.0, -2.0, 2.0, 20.0, 0.0);
    for (projection, clip_from_view, depth) in [
        (camera().projection, eye().clip_from_view, Depth::REVERSED),
        (camera().projection, perspective, Depth { format: Depth24Plus, reversed: false }),
        (camera().projection, perspective, Depth { format: Depth24PlusStencil8, reversed: false }),
        (Projection::Orthographic { height: 4.0 }, orthographic, Depth::REVERSED),
    ] {
        let mut engine = Engine::new(&one_lamp(), one_sample(SIZE), depth);
        let eye = Eye { clip_from_view, ..eye() };
        let (clip_from_world, view_from_clip) = (clip_from_view * eye.view_from_world, clip_from_view.inverse());
        let distance = |stored: &Vec4| -view_from_clip.project_point3([0.0, 0.0, stored.x].into()).z;
        let drawn = submit(|encoder| engine.rasteriser.draw(encoder, &engine.scene, eye).depth.clone());
        let expected = read(&drawn);

        // With nothing to draw, the rasteriser clears its depth to the far plane.
        submit(|encoder| {
            engine.rasteriser.draw(encoder, &Default::default(), eye);
            engine.view.record(encoder, &engine.resident, &Camera { projection, ..camera() })?;
            engine.view.present_depth(encoder, &drawn, clip_from_world)
        })
        .unwrap();
        let agree = |(a, b): &(&Vec4, &Vec4)| a.x == b.x || (distance(a) - distance(b)).abs() < 1e-3;
        let wrong = read(&drawn).iter().zip(&expected).filter(|pair| !agree(pair)).count();
        assert!(100 * wrong <= expected.len(), "{projection:?}, {depth:?}: {wrong} pixels are a millimetre out");
    }
}

#[test]
fn a_gbuffers_depth_comes_back_as_it_went_in() {
    let mut engine = Engine::exact();
    let presented = target(GPU.device(), SIZE, Depth32Float);
    let drawn = submit(|encoder| engine.rasteriser.draw(encoder, &engine.scene, eye()).depth.clone());
    engine.frame(eye());
    let clip_from_world = eye().clip_from_view * eye().view_from_world;
    submit(|encoder| engine.view.present_depth(encoder, &presented, clip_from_world)).unwrap();
    for (found, expected) in read(&presented).iter().zip(read(&drawn)) {
        assert!((found.x - expected.x).abs() <= 1e-5 * expected.x, "{found} is not {expected}");
    }
}

#[test]
fn pre_exposure_brings_bright_light_into_the_range_of_half_floats() {
    let mut engine = Engine::exact();
    engine.scene.scale_lights(1e6);
    engine.resident.update(&engine.scene).unwrap();
    engine.frame(eye());
    assert!(engine.light().iter().all(|light| light.is_finite()));

    let mut settings = one_sample(SIZE);
    settings.exposure = Some(-20.0);
    engine.view.set_settings(settings).unwrap();
    let light: Vec<_> = engine.light().iter().map(|light| light / 1e6).collect();
    assert_same_light("pre-exposed", &light, &traced(camera(), SIZE));
}

#[test]
fn linear_output_is_the_picture() {
    let mut engine = Engine::exact();
    let linear = target(GPU.device(), SIZE, HALF);
    submit(|encoder| {
        engine.view.record(encoder, &engine.resident, &camera())?;
        engine.view.present(encoder, &linear, Output::Linear)
    })
    .unwrap();
    let light: Vec<_> = read(&linear).iter().map(|texel| texel.truncate()).collect();
    assert_same_light("linear", &light, &traced(camera(), SIZE));
}

/// Engines often view a window's plain texture as sRGB, and UI libraries do the opposite.
#[test]
fn display_output_is_encoded_once_however_the_target_is_viewed() {
    let mut engine = Engine::exact();
    submit(|encoder| engine.view.record(encoder, &engine.resident, &camera())).unwrap();
    let expected = engine.view.read_picture().unwrap().display;
    for (stored, viewed) in
        [(Bgra8UnormSrgb, Bgra8UnormSrgb), (Bgra8Unorm, Bgra8UnormSrgb), (Bgra8UnormSrgb, Bgra8Unorm)]
    {
        let window = texture(stored, |texture| texture.view_formats = &[Bgra8Unorm, Bgra8UnormSrgb]);
        let view = window.create_view(&wgpu::TextureViewDescriptor { format: Some(viewed), ..Default::default() });
        submit(|encoder| engine.view.present(encoder, &view, Output::Display)).unwrap();
        let encode =
            |linear: f32| if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
        for (texel, expected) in read(&view).iter().zip(&expected) {
            let found = 255.0 * if stored.is_srgb() { encode(texel.x) } else { texel.x };
            assert!(
                (found - f32::from(expected[0])).abs() < 2.0,
                "{stored:?} as {viewed:?}: {found}, not {expected:?}"
            );
        }
    }
}
