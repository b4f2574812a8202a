//! A caller's mistakes are errors that name the cause. They leave the encoder fit to submit, and the view as it was.

use crate::engine::*;
use restir::{
    Error, GBuffer, Output,
    glam::{Mat4, Vec3},
    wgpu::{self, TextureFormat::*, TextureUsages as Usage},
};
use restir_examples::deferred::HALF;

fn view(format: wgpu::TextureFormat, change: impl FnOnce(&mut wgpu::TextureDescriptor)) -> wgpu::TextureView {
    texture(format, change).create_view(&Default::default())
}

fn plain(format: wgpu::TextureFormat) -> wgpu::TextureView {
    view(format, |_| {})
}

#[track_caller]
fn assert_refused(result: Result<(), Error>, words: &str) {
    assert!(matches!(&result, Err(Error::Settings(message)) if message.contains(words)), "{result:?} lacks {words:?}");
}

#[test]
fn unsuitable_gbuffer_textures() {
    let mut engine = Engine::exact();
    let destroyed = plain(HALF);
    destroyed.texture().destroy();
    submit(|encoder| {
        let good = engine.rasteriser.draw(encoder, &engine.scene, eye());
        let mut refuse = |gbuffer: GBuffer, words| {
            assert_refused(engine.view.record_gbuffer(encoder, &engine.resident, &gbuffer), words);
        };
        refuse(GBuffer { depth: &view(Depth32Float, |texture| texture.size.width += 1), ..good }, "depth is 49x32");
        refuse(GBuffer { motion: Some(&view(HALF, |texture| texture.size.height = 16)), ..good }, "motion is 48x16");
        refuse(
            GBuffer { depth: &view(Depth32Float, |t| t.usage = Usage::RENDER_ATTACHMENT), ..good },
            "TEXTURE_BINDING",
        );
        refuse(GBuffer { normal: &view(HALF, |texture| texture.sample_count = 4), ..good }, "normal");
        refuse(GBuffer { f0: &view(HALF, |texture| texture.size.depth_or_array_layers = 2), ..good }, "f0");
        refuse(GBuffer { f0: &destroyed, ..good }, "f0");
        refuse(GBuffer { roughness: &plain(R8Uint), ..good }, "roughness");
        refuse(GBuffer { depth: good.normal, ..good }, "depth is Rgba16Float");
        // These could be read, but would give wrong light.
        refuse(GBuffer { normal: &plain(Rgb10a2Unorm), ..good }, "normal is Rgb10a2Unorm");
        refuse(GBuffer { normal: &plain(Rg16Float), ..good }, "normal is Rg16Float");
        refuse(GBuffer { motion: Some(&plain(Rg8Unorm)), ..good }, "motion is Rg8Unorm");
        refuse(GBuffer { f0: &plain(R8Unorm), ..good }, "f0 is R8Unorm");
        engine.view.record_gbuffer(encoder, &engine.resident, &good).unwrap();
    });
    assert_same_light("after the errors", &engine.light(), &traced(camera(), SIZE));
}

#[test]
fn unsuitable_matrices() {
    let mut engine = Engine::exact();
    submit(|encoder| {
        let good = engine.rasteriser.draw(encoder, &engine.scene, eye());
        let (view, lens) = (good.view_from_world, good.clip_from_view);
        for view_from_world in
            [Mat4::ZERO, Mat4::NAN, lens, view.transpose(), view * Mat4::from_scale(Vec3::splat(2.0))]
        {
            let result = engine.view.record_gbuffer(encoder, &engine.resident, &GBuffer { view_from_world, ..good });
            assert_refused(result, "view_from_world");
        }
        for clip_from_view in [Mat4::ZERO, Mat4::NAN, view, lens * view, lens.transpose(), lens.inverse()] {
            let result = engine.view.record_gbuffer(encoder, &engine.resident, &GBuffer { clip_from_view, ..good });
            assert_refused(result, "clip_from_view");
        }
        assert_refused(engine.view.present_depth(encoder, &plain(Depth32Float), Mat4::NAN), "clip_from_world");
    });
}

#[test]
fn unsuitable_targets() {
    let mut engine = Engine::exact();
    engine.frame(eye());
    submit(|encoder| {
        for (target, words) in [
            (view(HALF, |texture| texture.usage = Usage::TEXTURE_BINDING), "RENDER_ATTACHMENT"),
            (view(HALF, |texture| texture.sample_count = 4), "one sample"),
            (view(HALF, |texture| texture.mip_level_count = 2), "mip"),
            (view(HALF, |texture| texture.size.depth_or_array_layers = 2), "layer"),
            (plain(Rgba8Uint), "Rgba8Uint"),
            (plain(Depth32Float), "Depth32Float"),
        ] {
            assert_refused(engine.view.present(encoder, &target, Output::Diffuse), words);
        }
        for (format, words) in [(HALF, "Rgba16Float"), (Stencil8, "Stencil8")] {
            assert_refused(engine.view.present_depth(encoder, &plain(format), Mat4::IDENTITY), words);
        }
    });
    assert_same_light("after the errors", &engine.light(), &traced(camera(), SIZE));
}

#[test]
fn presenting_before_the_first_frame_gives_black() {
    assert!(Engine::exact().light().iter().all(|&light| light == Vec3::ZERO));
}
