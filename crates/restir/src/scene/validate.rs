//! Checks what was edited, so that nothing later can index out of range.

use crate::Error;
use restir_scene::{Image, Instance, Light, Material, Mesh, Scene, Table};

/// A reservoir has 24 bits for its instance.
const MAX_INSTANCES: usize = 10_000_000;

fn changed<'a, T: Clone>(now: &'a Table<T>, earlier: &Table<T>) -> impl Iterator<Item = &'a T> + use<'a, T> {
    now.changed_since(earlier).into_iter().filter_map(|slot| now.at(slot)).map(|(_, item)| item)
}

pub fn changes(scene: &Scene, earlier: &Scene) -> Result<(), Error> {
    let invalid = |cause: &dyn ToString| Error::Scene(cause.to_string());
    if scene.instances.slot_count() + scene.lights.slot_count() > MAX_INSTANCES {
        return Err(invalid(&format!("there are more than {MAX_INSTANCES} instances and lamps")));
    }
    changed(&scene.meshes, &earlier.meshes)
        .try_for_each(Mesh::validate)
        .and_then(|()| changed(&scene.images, &earlier.images).try_for_each(Image::validate))
        .and_then(|()| changed(&scene.materials, &earlier.materials).try_for_each(Material::validate))
        .and_then(|()| changed(&scene.instances, &earlier.instances).try_for_each(Instance::validate))
        .and_then(|()| changed(&scene.lights, &earlier.lights).try_for_each(Light::validate))
        .map_err(|error| invalid(&error))?;
    let lacks_material = |mesh: &Mesh| mesh.parts.iter().any(|part| scene.materials.get(part.material).is_none());
    // Only a change of materials can orphan a mesh that was not edited.
    let materials_changed = !scene.materials.changed_since(&earlier.materials).is_empty();
    if changed(&scene.meshes, &earlier.meshes).any(lacks_material)
        || (materials_changed && scene.meshes.iter().any(|(_, mesh)| lacks_material(mesh)))
    {
        return Err(invalid(&"a mesh uses a material that is not in the scene"));
    }
    Ok(())
}
