//! Wavefront OBJ and MTL. A file becomes one mesh, with a part for each material.

mod library;
mod material;
mod mesh;
mod origin;
mod parse;
mod pictures;
mod polygon;
mod statement;

use super::{
    At, files,
    notes::{
        DROPPED_TRIANGLES,
        obj::{MISSING_MATERIAL, MOVED_TO_ORIGIN},
    },
};
use crate::{Instance, LoadError, Scene};
use glam::{Affine3A, Vec3};
use library::{Definition, Library};
use parse::Obj;
use pictures::Pictures;
use std::path::Path;

pub(crate) fn open(path: &Path) -> Result<Scene, LoadError> {
    super::open_with(path, |bytes, files, notes| {
        let mut obj = Obj::parse(&files::text(bytes), notes)?;
        if let Some(offset) = origin::move_near(&mut obj) {
            notes.add_about(MOVED_TO_ORIGIN, offset);
        }
        let library = Library::read(path, &obj.libraries, files, notes)?;
        let defined: Vec<_> = obj.groups.iter().map(|group| library.find(group.material.as_ref()?)).collect();
        let mut pictures =
            Pictures::decode(defined.iter().flatten().flat_map(|(_, mtl)| mtl.maps.values()), files, notes)?;
        let plain = Definition { diffuse: (!obj.colors.is_empty()).then_some(Vec3::ONE), ..Definition::default() };

        let (mut scene, mut materials) = (Scene::default(), Vec::new());
        for (group, defined) in obj.groups.iter().zip(defined) {
            if let (Some(name), None) = (&group.material, defined) {
                notes.add_about(MISSING_MATERIAL, format_args!("{name:?}"));
            }
            let (name, mtl) =
                defined.map_or((group.material.as_deref().unwrap_or(""), &plain), |(name, mtl)| (name, mtl));
            let material = material::convert(name, mtl, &mut pictures, notes);
            material.validate().at(format_args!("material {name:?}"))?;
            let normal_map = material.textures.normal;
            materials.push((scene.materials.add(material), normal_map));
        }
        scene.images = pictures.into_table()?;

        let (mesh, dropped) = mesh::build(&obj, &materials);
        if dropped > 0 {
            notes.add_about(DROPPED_TRIANGLES, dropped);
        }
        if !mesh.parts.is_empty() {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let mesh = scene.meshes.add(mesh);
            scene.instances.add(Instance { name, ..Instance::new(mesh, Affine3A::IDENTITY) });
        }
        Ok(scene)
    })
}
