//! From MTL's Phong model, or its PBR keys, to ours.

use super::{
    library::{Definition, Slot},
    pictures::Pictures,
};
use crate::{
    Coverage, Material, MaterialTextures,
    import::notes::{
        Notes,
        obj::{AMBIGUOUS_TRANSPARENCY, BAD_MATERIAL_STATEMENTS, IGNORED_STATEMENTS, INVISIBLE_MATERIAL},
    },
};
use glam::Vec3;

const PLAIN_GREY: Vec3 = Vec3::splat(0.8);

pub fn convert(name: &str, mtl: &Definition, pictures: &mut Pictures, notes: &mut Notes) -> Material {
    mtl.ignored.iter().for_each(|keyword| notes.add_about(IGNORED_STATEMENTS, keyword));
    mtl.bad_statements.iter().for_each(|fault| notes.add_about(BAD_MATERIAL_STATEMENTS, fault));
    let slots =
        [Slot::Diffuse, Slot::Opacity, Slot::Specular, Slot::Emission, Slot::Metallic, Slot::Roughness, Slot::Normal];
    let [diffuse, opacity, specular, emission, metallic, roughness, mut normal] =
        slots.map(|slot| mtl.maps.get(&slot).filter(|map| pictures.has(map)));
    // `bump` was meant for heights, but most exporters put normal maps there.
    if normal.take_if(|map| pictures.is_grey(map)).is_some() {
        notes.add_about(IGNORED_STATEMENTS, "height maps");
    }

    let mut material = Material {
        name: name.to_owned(),
        normal_scale: normal.map_or(1.0, |map| map.bump_strength),
        textures: MaterialTextures {
            base_color: pictures.color(diffuse, opacity),
            metallic_roughness: pictures.metallic_roughness(metallic, roughness),
            emission: pictures.color(emission, None),
            normal: pictures.color(normal, None),
            specular_color: pictures.color(specular, None),
            ..MaterialTextures::default()
        },
        ..untextured(mtl)
    };
    // Exporters write the value that a texture stands in for, often black, so the texture replaces it.
    if diffuse.is_some() {
        material.base_color = Vec3::ONE.extend(material.base_color.w);
    } else if mtl.maps.contains_key(&Slot::Diffuse) && mtl.diffuse == Some(Vec3::ZERO) {
        material.base_color = PLAIN_GREY.extend(material.base_color.w);
    }
    if specular.is_some() {
        (material.specular, material.specular_color) = (1.0, Vec3::ONE);
    }
    if metallic.is_some() {
        material.metallic = 1.0;
    }
    if roughness.is_some() {
        material.roughness = 1.0;
    }
    if opacity.is_some() {
        material.coverage = Coverage::Blend;
        if material.base_color.w == 0.0 {
            material.base_color.w = 1.0;
        }
    } else if material.base_color.w == 0.0 {
        notes.add_about(INVISIBLE_MATERIAL, format_args!("{name:?}"));
    } else if has_inverted_transparency(mtl) && material.transmission == 0.0 {
        notes.add_about(AMBIGUOUS_TRANSPARENCY, format_args!("{name:?}"));
    }
    // But only `Ke` can give emission a strength.
    if emission.is_some() && material.emission == Vec3::ZERO {
        material.emission = Vec3::ONE;
    } else if emission.is_none() && mtl.maps.contains_key(&Slot::Emission) {
        material.emission = Vec3::ZERO;
    }
    material
}

/// Some exporters write opacity as `Tr`. Nobody means a material to be wholly invisible, so `Tr 1` gives them away.
fn has_inverted_transparency(mtl: &Definition) -> bool {
    mtl.opacity.is_none() && mtl.transparency.is_some_and(|transparency| transparency >= 1.0)
}

fn untextured(mtl: &Definition) -> Material {
    let diffuse = mtl.diffuse.unwrap_or(PLAIN_GREY).min(Vec3::ONE);
    let has_pbr_keys = mtl.roughness.is_some() || mtl.metallic.is_some() || mtl.maps.contains_key(&Slot::Roughness);
    let specular = mtl.specular.unwrap_or(Vec3::splat(if has_pbr_keys { 0.5 } else { 0.0 })).min(Vec3::ONE);
    let strength = specular.max_element();
    let transparency = mtl.transparency.filter(|_| !has_inverted_transparency(mtl));
    let alpha = mtl.opacity.or(transparency.map(|transparency| 1.0 - transparency)).unwrap_or(1.0).clamp(0.0, 1.0);
    let phong_roughness = mtl.shininess.map_or(0.5, |exponent| match mtl.from_blender {
        true => 1.0 - (exponent / 1000.0).min(1.0).sqrt(),
        // Walter et al. 2007 match a Phong exponent to alpha = sqrt(2 / (exponent + 2)), and alpha is roughness².
        false => (2.0 / (exponent + 2.0)).powf(0.25),
    });
    let material = Material {
        base_color: diffuse.extend(alpha),
        metallic: mtl.metallic.unwrap_or(0.0).min(1.0),
        roughness: mtl.roughness.unwrap_or(phong_roughness).min(1.0),
        emission: mtl.emission.unwrap_or(Vec3::ZERO),
        // Exporters write 0.5 for an ordinary dielectric. Read as a reflectance, it would make everything chrome.
        specular: (2.0 * strength).min(1.0),
        specular_color: if strength.is_normal() { specular / strength } else { Vec3::ONE },
        ior: mtl.ior.filter(|&ior| ior > 1.0).unwrap_or(1.5),
        coverage: if alpha < 1.0 { Coverage::Blend } else { Coverage::Opaque },
        // The format has no sides, and files wind their faces either way.
        double_sided: true,
        ..Material::default()
    };
    match mtl.illumination_model {
        _ if mtl.metallic.is_some() => material,
        // Blender marks a metal as reflective, and puts its metalness in `Ka`.
        3 | 6 if mtl.from_blender => Material { metallic: mtl.ambient.map_or(1.0, |ka| ka.x.min(1.0)), ..material },
        _ if mtl.from_blender || mtl.maps.contains_key(&Slot::Diffuse) => material,
        3 | 5 | 8 if strength > diffuse.max_element() => {
            Material { base_color: specular.extend(alpha), metallic: 1.0, ..material }
        }
        // Model 4 is glass too, but Maya writes it for everything.
        6 | 7 => {
            let base_color = mtl.filter.unwrap_or(Vec3::ONE).min(Vec3::ONE).extend(1.0);
            Material { base_color, transmission: 1.0, coverage: Coverage::Opaque, ..material }
        }
        _ => material,
    }
}
