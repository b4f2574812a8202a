//! `[material.NAME]`, and changes to a model's materials.

use super::{
    files::Files,
    problem::{Problem, Result},
    value::{Fields, Value},
};
use crate::{Coverage, Id, Image, LoadError, Material, Scene, Table, Texture, file, image_file};
use glam::Vec3;
use std::{collections::HashMap, path::PathBuf};

/// The pictures that were added to one scene so far, so that each is stored once.
pub(super) type ImageIds = HashMap<PathBuf, Id<Image>>;

/// What a material is until its keys say otherwise: light grey paint.
pub(super) fn plain_material() -> Material {
    Material { base_color: Vec3::splat(0.8).extend(1.0), metallic: 0.0, ..Material::default() }
}

/// Reads materials, and stores their textures in one scene.
pub(super) struct MaterialReader<'a, 'b> {
    pub files: &'a mut Files<'b>,
    pub images: &'a mut Table<Image>,
    pub image_ids: &'a mut ImageIds,
}

impl MaterialReader<'_, '_> {
    /// Reads a new material.
    pub fn read(&mut self, table: Value) -> Result<Material> {
        let mut material = Material { name: table.key.to_owned(), ..plain_material() };
        table.table(|fields| self.edit(fields, &mut material))?;
        Ok(material)
    }

    /// Changes what the keys mention, and leaves the rest.
    fn edit(&mut self, fields: &mut Fields, material: &mut Material) -> Result<()> {
        let mut color = material.base_color.truncate();
        // A texture shows as it is, unless a colour tints it.
        if fields.value("color_texture").is_some() {
            color = Vec3::ONE;
        }
        fields.set("color", &mut color, Value::reflectance)?;
        let alpha = fields.get("alpha", Value::fraction)?;
        material.base_color = color.extend(alpha.unwrap_or(material.base_color.w));
        if let Some(cutoff) = fields.get("cutout", Value::fraction)? {
            material.coverage = Coverage::Mask { cutoff };
        } else if alpha.is_some() {
            material.coverage = Coverage::Blend;
        }

        fields.set("metallic", &mut material.metallic, Value::fraction)?;
        fields.set("roughness", &mut material.roughness, Value::fraction)?;
        fields.set("specular", &mut material.specular, Value::fraction)?;
        fields.set("ior", &mut material.ior, |value| value.within(1.0..=10.0))?;
        fields.set("transmission", &mut material.transmission, Value::fraction)?;
        fields.set("double_sided", &mut material.double_sided, Value::flag)?;
        fields.set("normal_scale", &mut material.normal_scale, Value::number)?;

        let old_strength = material.emission.max_element();
        let old_color = if old_strength > 0.0 { material.emission / old_strength } else { Vec3::ONE };
        let strength = fields.get("emission", Value::non_negative)?;
        let color = fields.get("emission_color", Value::color)?;
        if strength.is_some() || color.is_some() || fields.value("emission_texture").is_some() {
            let strength = strength.unwrap_or(if old_strength > 0.0 { old_strength } else { 1.0 });
            material.emission = color.unwrap_or(old_color) * strength;
            // An unlit material lights nothing.
            material.unlit &= strength == 0.0;
        }

        let textures = &mut material.textures;
        for (key, texture) in [
            ("color_texture", &mut textures.base_color),
            ("roughness_texture", &mut textures.metallic_roughness),
            ("normal_texture", &mut textures.normal),
            ("emission_texture", &mut textures.emission),
        ] {
            fields.set(key, texture, |value| self.texture(value).map(Some))?;
        }
        Ok(())
    }

    fn texture(&mut self, value: Value) -> Result<Texture> {
        let path = self.files.resolve(value)?;
        if let Some(&id) = self.image_ids.get(&path) {
            return Ok(Texture::new(id));
        }
        let image = file::read(&path).and_then(|bytes| image_file::decode(&bytes));
        let id = self.images.add(image.map_err(|cause| value.problem(LoadError::new(&path, cause)))?);
        self.images.get(id).map_or(Ok(()), |image| self.files.stored.count_image(image, value))?;
        self.image_ids.insert(path, id);
        Ok(Texture::new(id))
    }
}

/// Applies `[model.material.NAME]` to every material of that name.
pub(super) fn edit_model_materials(tables: Value, model: &mut Scene, files: &mut Files) -> Result<()> {
    #[cfg(any(feature = "gltf", feature = "obj"))]
    let unedited = model.materials.clone();
    let mut reader = MaterialReader { files, images: &mut model.images, image_ids: &mut ImageIds::new() };
    for (name_span, table) in tables.named()? {
        let named = model.materials.iter().filter(|(_, material)| material.name == table.key);
        let ids: Vec<_> = named.map(|(id, _)| id).collect();
        if ids.is_empty() {
            let names = model.materials.iter().map(|(_, material)| material.name.as_str());
            let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
            return Err(Problem::unknown(name_span, "material", table.key, &names));
        }
        for id in ids {
            if let Some(material) = model.materials.get_mut(id) {
                table.table(|fields| reader.edit(fields, material))?;
            }
        }
    }
    // Without an importer, a model holds only shapes, and they always have tangents.
    #[cfg(any(feature = "gltf", feature = "obj"))]
    add_tangents(model, &unedited);
    Ok(())
}

/// Importers make tangents only for the normal maps that a model came with.
#[cfg(any(feature = "gltf", feature = "obj"))]
fn add_tangents(model: &mut Scene, unedited: &Table<Material>) {
    let layout = |material: &Material| material.textures.normal.map(|map| (map.uv_set, map.transform));
    let changed =
        model.materials.iter().filter(|&(id, material)| unedited.get(id).and_then(layout) != layout(material));
    let normal_maps: HashMap<_, _> =
        changed.filter_map(|(id, material)| Some((id, material.textures.normal?))).collect();
    for (id, mesh) in model.meshes.clone().iter() {
        if mesh.parts.iter().any(|part| normal_maps.contains_key(&part.material)) {
            model.rebuild_mesh(id, |mesh| crate::import::tangents::with_tangents(mesh, &normal_maps));
        }
    }
}
