use crate::{assert_near, light_positions, open_first, scene};
use restir_scene::{Light, Scene, glam::Vec3};

const EVERY_MOTION: &str = r#"
    [[light]]
    intensity = 2
    color = [0.9, 0.3, 0.1]
    repeat = { ring = 5, radius = 1 }
    orbit = { period = 8 }
    flicker = { amount = 1 }
    [[light]]
    intensity = 2
    cycle = { colors = [[1, 0, 0], [0, 0, 1]], period = 2 }
    flicker = {}
"#;

fn lights(scene: &Scene) -> Vec<Light> {
    scene.lights.iter().map(|(_, light)| light.clone()).collect()
}

#[test]
fn an_orbit_turns_within_its_group_and_its_included_file() {
    let inner = "group.g.light = { at = [2, 0, 0], intensity = 1, orbit = { period = 4, center = [1, 0, 0] } }
                 place = { group = 'g', at = [0, 5, 0] }";
    let outer = "model = { file = 'inner.toml', repeat = { row = 2, step = [10, 0, 0] } }";
    let mut scene = open_first(&[("outer.toml", outer), ("inner.toml", inner)]).unwrap();
    scene.set_time(1.0);
    assert_near(&light_positions(&scene), &[[1.0, 5.0, -1.0], [11.0, 5.0, -1.0]]);
    assert_eq!(scene.duration(), 4.0);
}

#[test]
fn a_colour_cycle_fades_and_is_spread_over_the_copies() {
    let mut scene = scene(
        "[[light]]\nintensity = 1\nrepeat = { ring = 2, radius = 1 }
         cycle = { colors = [[1, 0, 0], [0, 0, 1]], period = 8 }",
    );
    scene.set_time(1.0);
    let colors: Vec<_> = lights(&scene).iter().map(|light| light.color).collect();
    assert_near(&colors, &[[0.75, 0.0, 0.25], [0.25, 0.0, 0.75]]);
}

#[test]
fn a_pose_depends_on_the_time_alone_and_loops() {
    let (mut direct, mut wandering) = (scene(EVERY_MOTION), scene(EVERY_MOTION));
    let start = lights(&direct);
    (0..500).for_each(|step| wandering.set_time(f64::from(step) * 0.137 - 20.0));
    direct.set_time(1.25);
    wandering.set_time(1.25 + 8.0 * 1e6);
    assert_eq!(lights(&direct), lights(&wandering));
    assert!(lights(&direct).iter().zip(&start).all(|(now, before)| now.color != before.color));
}

#[test]
fn edits_survive() {
    let mut scene = scene(EVERY_MOTION);
    let ids: Vec<_> = scene.lights.iter().map(|(id, _)| id).collect();
    scene.lights.get_mut(ids[0]).unwrap().intensity = 0.0;
    scene.lights.get_mut(ids[1]).unwrap().color = Vec3::Y;
    scene.lights.remove(ids[2]);
    scene.scale_lights(3.0);
    (0..100).for_each(|step| scene.set_time(f64::from(step) * 0.1));
    assert_eq!(lights(&scene).iter().map(|light| light.intensity).collect::<Vec<_>>(), [0.0, 6.0, 6.0, 6.0, 6.0]);
    assert_near(&[lights(&scene)[1].color.normalize()], &[[0.0, 1.0, 0.0]]);
}

#[test]
fn the_same_time_again_changes_no_light() {
    let mut scene = scene(EVERY_MOTION);
    scene.set_time(0.3);
    let before = scene.lights.clone();
    scene.set_time(0.3);
    assert!(scene.lights.changed_since(&before).is_empty());
}
