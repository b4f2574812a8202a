use crate::{assert_near, scene, seeded};
use proptest::prelude::*;
use restir_scene::{
    Camera, Projection, Scene,
    glam::{Vec2, Vec3},
};

const OPEN_ROOM: &str = "group.room.shape = [
    { type = 'rectangle', size = 2, at = [0, 0, -1] },
    { type = 'rectangle', size = 2, look_at = [0, 0, 0], repeat = { ring = 4, radius = 1, axis = [0, 0, 1] } },
    { type = 'box', size = 0.6, at = [0, -0.7, 0], rotate = 20 },
]\n";

fn view_direction(text: &str) -> Vec3 {
    Camera::framing(&scene(text), 1.5).world_from_camera.z_axis.into()
}

#[test]
fn bounds_hold_the_placed_triangles_tightly() {
    let (low, high) = scene("shape = { type = 'sphere', radius = 1, at = [5, 0, 0], rotate = 45 }").bounds().unwrap();
    assert_near(&[low, high], &[[4.0, -1.0, -1.0], [6.0, 1.0, 1.0]]);
    assert_eq!(Scene::default().bounds(), None);
    Camera::framing(&Scene::default(), 1.0).validate().unwrap();
}

#[test]
fn flat_and_open_models_are_seen_from_the_front_and_closed_ones_from_a_corner() {
    let room = |keys| view_direction(&format!("{OPEN_ROOM}place = {{ group = 'room', {keys} }}"));
    let views = [room("rotate = 0"), room("rotate = 90"), room("scale = [1, 1, -1]")];
    assert_near(&views, &[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]]);
    assert_near(&[view_direction("shape = { type = 'rectangle', size = 1, rotate = 180 }")], &[[0.0, 0.0, -1.0]]);
    assert!(view_direction("shape = { type = 'rectangle', size = 1, rotate = [90, 0, 0] }").y < -0.8);
    assert!(view_direction("shape = { type = 'box', size = [9, 2, 9] }").y > 0.7);
    assert!(view_direction("shape = { type = 'box', size = 1 }").min_element() > 0.25);
}

#[test]
fn a_room_with_thick_walls_is_seen_through_its_open_side() {
    let room = "group.room.shape = [
        { type = 'box', size = [2, 2, 0.1], at = [0, 0, -1] },
        { type = 'box', size = [0.1, 2, 2], repeat = { ring = 3, radius = 1, axis = [0, 0, 1], arc = [180, 360] } },
    ]";
    let views =
        [0, 90, 180, 270].map(|turn| view_direction(&format!("{room}\nplace = {{ group = 'room', rotate = {turn} }}")));
    assert_near(&views, &[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_framed_model_fills_the_picture(
        size in prop::array::uniform3(0.3..3.0_f32),
        degrees in prop::array::uniform3(0.0..360.0_f32),
        decade in -3..4,
        aspect_ratio in 0.4..2.5_f32,
    ) {
        let keys = format!("size = {size:?}, rotate = {degrees:?}, scale = 1e{decade}, at = [9e{decade}, 0, 0]");
        let scene = scene(&format!("shape = {{ type = 'box', {keys} }}"));
        let camera = Camera::framing(&scene, aspect_ratio);
        let Projection::Perspective { vertical_fov_radians } = camera.projection else { unreachable!() };
        let camera_from_mesh = camera.world_from_camera.inverse() * scene.instances.at(0).unwrap().1.world_from_mesh;
        let mut reach = 0.0_f32;
        for &position in &scene.meshes.at(0).unwrap().1.positions {
            let point = camera_from_mesh.transform_point3(position);
            prop_assert!(point.z < 0.0);
            let edge = Vec2::new(aspect_ratio, 1.0) * (vertical_fov_radians / 2.0).tan() * -point.z;
            reach = reach.max((point.truncate() / edge).abs().max_element());
        }
        prop_assert!((reach - 0.9).abs() < 0.001, "{reach}");
    }
}

#[test]
fn the_studio_is_for_models_that_stay_black() {
    let room = |more: &str| format!("{OPEN_ROOM}place.group = 'room'\n{more}");
    let panel = |size: f32, emission: f32, degrees: i32| {
        let shape = format!("type = 'rectangle', size = {size}, at = [0, 0.99, 0], rotate = [{degrees}, 0, 0]");
        room(&format!("material.lamp.emission = {emission}\nshape = {{ {shape}, material = 'lamp' }}"))
    };
    for (text, expected) in [
        (room(""), true),
        (room("light.intensity = 0"), true),
        (room("light.intensity = 1"), false),
        (room("environment.map = 'none'"), false),
        (room("environment.color = 1"), false),
        (panel(0.5, 20.0, 90), false),
        // A dim file is a matter of exposure.
        (panel(0.5, 0.02, 90), false),
        // A lamp that faces away, and a pilot light.
        (panel(0.5, 20.0, -90), true),
        (panel(0.02, 1.0, 90), true),
        ("material.glow.emission = 1\nshape = { type = 'sphere', radius = 1, material = 'glow' }".to_owned(), false),
    ] {
        assert_eq!(scene(&text).needs_studio_lighting(), expected, "{text}");
    }
}
