use restir_scene::Scene;
use std::path::Path;

fn example(name: &str) -> Scene {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../scenes/{name}.toml"));
    Scene::open(path).unwrap_or_else(|error| panic!("{error}"))
}

/// Lamps and glowing objects, however many triangles each has.
fn lamp_count(scene: &Scene) -> usize {
    let glows =
        |part: &restir_scene::MeshPart| scene.materials.get(part.material).unwrap().emission.max_element() > 0.0;
    let meshes = scene.instances.iter().map(|(_, instance)| scene.meshes.get(instance.mesh).unwrap());
    scene.lights.len() + meshes.filter(|mesh| mesh.parts.iter().any(glows)).count()
}

#[test]
fn every_example_opens_with_a_camera_and_its_own_light() {
    for name in ["carousel", "cornell", "garden", "night", "plates"] {
        let scene = example(name);
        assert!(!scene.cameras.is_empty() && lamp_count(&scene) > 0 && scene.warnings.is_empty(), "{name}");
        assert_eq!(scene.duration() > 0.0, name == "carousel", "{name}");
        assert!(name != "night" || lamp_count(&scene) > 10_000);
    }
}

#[test]
fn the_demo_has_thousands_of_lights_and_moves() {
    let mut demo = Scene::demo();
    demo.validate().unwrap();
    assert!(lamp_count(&demo) > 2000 && demo.source_files.is_empty());
    let before = demo.lights.clone();
    demo.set_time(1.0);
    assert!(!demo.lights.changed_since(&before).is_empty());
}
