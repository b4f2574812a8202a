//! Scenes that are put together in code.

use crate::{animation, deformation, fixture::*, materials};
use restir_scene::{
    Environment, Image, Light, Material, Mesh, Scene, Texture,
    glam::{Affine3A, Vec2, Vec3},
};

/// At z = 1, and twice the size at z = 2.
fn places() -> [Affine3A; 2] {
    [1.0, 2.0].map(|size| Affine3A::from_scale(Vec3::splat(size)) * Affine3A::from_translation(Vec3::Z))
}

#[test]
fn appending_copies_shared_items_once_and_renames_their_handles() {
    let mut scene = materials::specular_glossiness().open();
    scene.append(&materials::transformed_texture().open(), &places());
    scene.validate().unwrap();
    assert_eq!((scene.meshes.len(), scene.materials.len(), scene.images.len(), scene.source_files.len()), (2, 2, 3, 2));
    assert_near(&origins(&scene), &[[0.0; 3], [0.0, 0.0, 1.0], [0.0, 0.0, 2.0]]);
    let mesh = scene.meshes.get(scene.instances.at(2).unwrap().1.mesh).unwrap();
    assert_eq!(texels(&scene, scene.materials.get(mesh.parts[0].material).unwrap().textures.emission), [[1; 4]]);
}

#[test]
fn appended_animations_play_on_at_every_placement() {
    let mut group = Gltf::triangle().open();
    group.append(&animation::pointers().open(), &places());
    let mut scene = Scene::default();
    scene.set_time(0.5);
    scene.append(&group, &[Affine3A::from_translation(Vec3::Y)]);
    assert_near(&origins(&scene), &[[0.0, 1.0, 0.0], [2.0, 1.0, 1.0], [4.0, 1.0, 2.0]]);

    scene.set_time(1.0);
    assert_near(&origins(&scene), &[[0.0, 1.0, 0.0], [4.0, 1.0, 1.0], [8.0, 1.0, 2.0]]);
    assert_eq!(scene.lights.iter().map(|(_, light)| light.intensity).collect::<Vec<_>>(), [10.0; 2]);
    assert_eq!(scene.materials.iter().map(|(_, material)| material.emission.x).collect::<Vec<_>>(), [0.0, 6.0]);
    assert_eq!((scene.cameras.len(), scene.duration(), codes(&scene)), (1, 1.0, vec!["ignored-animation"]));
}

#[test]
fn animations_of_appended_models_are_numbered_on() {
    let mut scene = animation::moving("LINEAR", &[1.0, 2.0]).open();
    scene.append(&deformation::skinned().open(), &places()[1..]);
    scene.select_animations(&["1"]).unwrap();
    scene.set_time(9.0);
    assert_near(&corners(&scene)[3..], &[[0.0, 0.0, 2.0], [2.0, 2.0, 2.0], [1.0, 1.0, 2.0]]);
    assert_eq!((origins(&scene)[0], scene.duration()), (Vec3::ZERO, 1.0));
}

#[test]
fn validation_names_the_item_and_its_fault() {
    fn mesh(scene: &mut Scene) -> &mut Mesh {
        scene.meshes.get_mut(first(&scene.instances).mesh).unwrap()
    }
    fn stale_texture(scene: &mut Scene) {
        let image = scene.images.add(Image { width: 1, height: 1, texels: vec![[0; 4]] });
        let mut material = Material::default();
        material.textures.normal = Some(Texture::new(image));
        scene.materials.add(material);
        scene.images.remove(image);
    }
    type Fault = fn(&mut Scene);
    let faults: [(Fault, &str); 9] = [
        (|scene| mesh(scene).parts[0].triangles[0][1] = 3, "mesh 0: part 0 uses vertex 3"),
        (|scene| mesh(scene).uvs[1] = vec![Vec2::ZERO], "3 positions but 1 uvs[1]"),
        (|scene| mesh(scene).positions[2].y = f32::NAN, "positions[2] is not finite"),
        (|scene| _ = scene.meshes.remove(first(&scene.instances).mesh), "instance 0: its mesh 0 is not in the scene"),
        (|scene| _ = scene.images.add(Image { width: 2, height: 2, texels: vec![] }), "image 0: it is 2x2 but has 0"),
        (|scene| _ = scene.materials.add(Material::emissive(Vec3::NEG_X)), "material 1: emission"),
        (|scene| _ = scene.lights.add(Light::point(Vec3::ZERO, Vec3::ONE, f32::NAN)), "light 0: its colour"),
        (|scene| scene.environment = Some(Environment::constant(Vec3::INFINITY)), "environment"),
        (stale_texture, "material 1: its image 0 is not in the scene"),
    ];
    for (fault, message) in faults {
        let mut scene = Gltf::triangle().open();
        fault(&mut scene);
        assert_mentions(&scene.validate().unwrap_err().to_string(), &[message]);
    }
}
