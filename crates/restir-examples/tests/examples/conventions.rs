//! Whatever matrices and depth format an engine draws with, its surfaces get the light that traced ones do.

use crate::engine::*;
use restir::{
    Camera, Projection, Region,
    glam::{
        Mat4, Vec3,
        camera::{lh, rh},
        vec2,
    },
    wgpu::TextureFormat::{Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32Float},
};
use restir_examples::{
    Courtyard,
    deferred::{Depth, Eye, HALF, target},
};

const FOV: f32 = Courtyard::FOV_RADIANS;
const STANDARD: Depth = Depth { format: Depth32Float, reversed: false };

fn lit(eye: Eye, depth: Depth) -> Vec<Vec3> {
    let mut engine = Engine::new(&one_lamp(), one_sample(SIZE), depth);
    engine.frame(eye);
    engine.light()
}

fn with_lens(clip_from_view: Mat4) -> Eye {
    Eye { clip_from_view, ..eye() }
}

fn left_handed(clip_from_view: Mat4) -> Eye {
    let view_from_world = lh::view::look_at_mat4(Courtyard::EYE, Courtyard::TARGET, Vec3::Y);
    Eye { view_from_world, ..with_lens(clip_from_view) }
}

fn rows(picture: &[Vec3]) -> impl DoubleEndedIterator<Item = &[Vec3]> {
    picture.chunks(SIZE[0] as usize)
}

/// A left-handed camera sees the same world with left and right swapped.
fn mirrored(picture: &[Vec3]) -> Vec<Vec3> {
    rows(picture).flat_map(|row| row.iter().rev().copied()).collect()
}

#[test]
fn perspective_of_either_hand_with_any_kind_of_depth() {
    let expected = traced(camera(), SIZE);
    macro_rules! lenses {
        ($hand:ident) => {{
            use $hand::proj::directx::*;
            [
                ("finite", perspective(FOV, ASPECT, 0.1, 50.0), STANDARD),
                ("finite, reversed", perspective(FOV, ASPECT, 50.0, 0.1), Depth::REVERSED),
                ("infinite", perspective_infinite(FOV, ASPECT, 0.1), STANDARD),
                ("infinite, reversed", perspective_infinite_reverse(FOV, ASPECT, 0.1), Depth::REVERSED),
            ]
        }};
    }
    for (case, lens, depth) in lenses!(rh) {
        assert_same_light(case, &lit(with_lens(lens), depth), &expected);
    }
    for (case, lens, depth) in lenses!(lh) {
        assert_same_light(&format!("left-handed, {case}"), &mirrored(&lit(left_handed(lens), depth)), &expected);
    }
}

#[test]
fn a_projection_that_flips_y() {
    let flipped = lit(with_lens(rh::proj::vulkan::perspective(FOV, ASPECT, 0.1, 50.0)), STANDARD);
    assert_same_light("flipped", &rows(&flipped).rev().flatten().copied().collect::<Vec<_>>(), &traced(camera(), SIZE));
}

#[test]
fn orthographic_of_either_hand_with_any_kind_of_depth() {
    let expected = traced(Camera { projection: Projection::Orthographic { height: 4.0 }, ..camera() }, SIZE);
    for (near, far, depth) in [(0.0, 20.0, STANDARD), (20.0, 0.0, Depth::REVERSED), (-5.0, 20.0, STANDARD)] {
        let case = format!("from {near} to {far}");
        let lens = rh::proj::directx::orthographic(-3.0, 3.0, -2.0, 2.0, near, far);
        assert_same_light(&case, &lit(with_lens(lens), depth), &expected);
        let lens = lh::proj::directx::orthographic(-3.0, 3.0, -2.0, 2.0, near, far);
        assert_same_light(&format!("left-handed, {case}"), &mirrored(&lit(left_handed(lens), depth)), &expected);
    }
}

#[test]
fn fixed_point_depth() {
    let expected = traced(camera(), SIZE);
    for format in [Depth24Plus, Depth24PlusStencil8, Depth16Unorm] {
        // Near planes that leave steps of a millimetre or two.
        let near = if format == Depth16Unorm { 0.5 } else { 0.005 };
        let lens = rh::proj::directx::perspective_infinite(FOV, ASPECT, near);
        assert_same_light(&format!("{format:?}"), &lit(with_lens(lens), Depth { format, reversed: false }), &expected);
        let lens = rh::proj::directx::perspective_infinite_reverse(FOV, ASPECT, near);
        let found = lit(with_lens(lens), Depth { format, reversed: true });
        assert_same_light(&format!("{format:?}, reversed"), &found, &expected);
    }
}

#[test]
fn coarse_depth_does_not_bury_surfaces() {
    let lit_pixels = |picture: Vec<Vec3>| picture.iter().filter(|light| light.max_element() > 0.0).count();
    let expected = lit_pixels(traced(camera(), SIZE));
    for (format, near) in [(Depth16Unorm, 0.02), (Depth24Plus, 1e-4), (Depth24PlusStencil8, 1e-4)] {
        let lens = rh::proj::directx::perspective_infinite_reverse(FOV, ASPECT, near);
        let found = lit_pixels(lit(with_lens(lens), Depth { format, reversed: true }));
        assert!(50 * found.abs_diff(expected) < expected, "{format:?}: {found} pixels are lit, not {expected}");
    }
}

#[test]
fn jitter_moves_each_sample_within_its_pixel() {
    let orthographic = rh::proj::directx::orthographic(-3.0, 3.0, -2.0, 2.0, 20.0, 0.0);
    let lenses =
        [(camera().projection, eye().clip_from_view), (Projection::Orthographic { height: 4.0 }, orthographic)];
    for (projection, clip_from_view) in lenses {
        // With the picture shifted right and up, each pixel sees the bottom left ninth of itself.
        let fine = traced(Camera { projection, ..camera() }, SIZE.map(|side| 3 * side));
        let rows = fine.chunks(3 * SIZE[0] as usize).skip(2).step_by(3);
        let expected: Vec<_> = rows.flat_map(|row| row.iter().step_by(3).copied()).collect();
        let found = lit(Eye { jitter_pixels: vec2(1.0, -1.0) / 3.0, ..with_lens(clip_from_view) }, Depth::REVERSED);
        assert_same_light(&format!("{projection:?}"), &found, &expected);
    }
}

#[test]
fn a_region_lights_its_own_part_of_the_gbuffer() {
    let diffuse = |region: Option<Region>| {
        let mut settings = one_sample(SIZE);
        settings.region = region;
        let mut engine = Engine::new(&one_lamp(), settings, Depth::REVERSED);
        engine.frame(eye());
        let light = target(GPU.device(), region.map_or(SIZE, |region| region.size), HALF);
        submit(|encoder| engine.view.present(encoder, &light, restir::Output::Diffuse)).unwrap();
        read(&light).iter().map(|texel| texel.truncate()).collect::<Vec<_>>()
    };
    let expected: Vec<_> = rows(&diffuse(None)).skip(7).take(21).flat_map(|row| row[5..35].to_vec()).collect();
    assert_same_light("region", &diffuse(Some(Region { origin: [5, 7], size: [30, 21] })), &expected);
}
