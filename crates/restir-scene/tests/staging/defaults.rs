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
    // It has no ceiling, so the camera is raised.
    let (up, out) = 25.0_f32.to_radians().sin_cos();
    assert_near(&views, &[[0.0, up, out], [out, up, 0.0], [0.0, up, -out], [-out, up, 0.0]]);
}

fn eye(text: &str) -> Vec3 {
    Camera::framing(&scene(text), 1.5).world_from_camera.translation.into()
}

#[test]
fn a_wide_ground_does_not_shrink_its_subject() {
    let subject = "{ type = 'sphere', radius = 1, at = [20, 1, 0] }";
    for ground in [
        "{ type = 'rectangle', size = 1000, rotate = [-90, 0, 0] }",
        "{ type = 'box', size = [200, 2, 200], at = [0, -1, 0] }",
        "{ type = 'cylinder', radius = 100, height = 0.2, at = [0, -0.1, 0] }",
    ] {
        let eye = eye(&format!("shape = [{subject}, {ground}]"));
        assert!(eye.distance(Vec3::new(20.0, 1.0, 0.0)) < 7.0 && eye.y > 1.0, "{ground}: {eye}");
    }
    // A detailed slab with a button on it, and a body between long wings.
    for whole in [
        "{ type = 'cylinder', radius = 10, height = 0.5, segments = 200 }, { type = 'box', size = 1 }",
        "{ type = 'box', size = [20, 0.1, 1] }, { type = 'box', size = [1, 0.1, 20] }, { type = 'sphere', radius = 1 }",
    ] {
        assert!(eye(&format!("shape = [{whole}]")).length() > 20.0, "{whole}");
    }
}

#[test]
fn a_closed_room_is_seen_from_inside_if_it_has_contents() {
    let walls = "{ type = 'box', size = [8, 0.1, 8], at = [0, 1.5, 0] }, { type = 'box', size = [8, 0.1, 8], at = [0, -1.5, 0] },
        { type = 'box', size = [8, 3, 0.1], at = [0, 0, 4] }, { type = 'box', size = [8, 3, 0.1], at = [0, 0, -4] },
        { type = 'box', size = [0.1, 3, 8], at = [4, 0, 0] }, { type = 'box', size = [0.1, 3, 8], at = [-4, 0, 0] }";
    let ball = Vec3::new(2.0, -0.9, 2.0);
    let furnished = format!("[{walls}, {{ type = 'sphere', radius = 0.5, at = {ball} }}]");
    let camera = Camera::framing(&scene(&format!("shape = {furnished}")), 1.5).world_from_camera;
    assert!(Vec3::from(camera.translation).abs().cmplt(Vec3::new(3.9, 1.4, 3.9)).all());
    assert!(camera.inverse().transform_point3(ball).normalize().z < -0.85);

    assert!(
        eye("material.paper.double_sided = true\nshape = { type = 'box', size = 8, material = 'paper' }").length()
            > 8.0
    );
    assert!(eye(&format!("group.case.shape = {furnished}\nplace = {{ group = 'case', scale = 0.1 }}")).length() > 1.0);
}

#[test]
fn the_camera_goes_round_walls_that_hide_the_contents() {
    let direction = view_direction(
        "shape = [{ type = 'box', size = [4, 0.1, 4] }, { type = 'sphere', radius = 0.5, at = [1, 0.6, 1] },
        { type = 'box', size = [4, 3, 0.1], at = [0, 1.5, 2] }, { type = 'box', size = [0.1, 3, 4], at = [2, 1.5, 0] }]",
    );
    assert!(direction.x < 0.01 && direction.z < 0.01, "{direction}");

    // A cabinet with its works at the back has no outer walls, and keeps its front.
    let direction = view_direction(
        "shape = [{ type = 'box', size = [8, 0.1, 8] }, { type = 'box', size = [4, 3, 4], at = [0, 1.5, 0] },
        { type = 'sphere', radius = 0.3, at = [-1, 1, -2.4] }]",
    );
    assert!(direction.z > 0.5, "{direction}");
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
    let labelled = |size: f32, emission: f32| {
        let label = format!("type = 'sphere', radius = {size}, at = [0, 0, {}], material = 'glow'", 0.5 + size);
        format!("material.glow.emission = {emission}\nshape = [{{ type = 'rectangle', size = 2 }}, {{ {label} }}]")
    };
    for (text, expected) in [
        // A glowing label on a board, a lamp in its place, and a sign that is large enough to light the board.
        (labelled(0.1, 1.0), true),
        (labelled(0.1, 20.0), false),
        (labelled(0.7, 1.0), false),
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
