//! Materials as the shaders read them.

use super::texels::Texels;
use crate::layout;
use glam::Vec3;
use restir_scene::{Coverage, Material, Scene, Texture, Wrap};

/// A material's textures in the shaders' order, each with whether it is sRGB.
pub fn maps(material: &Material) -> [(Option<Texture>, bool); 7] {
    let t = &material.textures;
    [
        (t.base_color, true),
        (t.transmission, false),
        (t.metallic_roughness, false),
        (t.emission, true),
        (t.normal, false),
        (t.specular, false),
        (t.specular_color, true),
    ]
}

/// Makes a colour finite and not negative.
pub fn radiance(color: Vec3) -> Vec3 {
    color.map(|value| if value > 0.0 { value.min(1e30) } else { 0.0 })
}

fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// What a material sends to other surfaces.
pub fn emission(material: &Material) -> Vec3 {
    if material.unlit { Vec3::ZERO } else { radiance(material.emission) }
}

/// What the tracer needs to know of a material.
pub fn triangle_flags(material: &Material) -> u32 {
    let translucent = material.coverage != Coverage::Opaque || material.transmission > 0.0;
    u32::from(material.double_sided) * layout::TRIANGLE_DOUBLE_SIDED
        + u32::from(translucent) * layout::TRIANGLE_TRANSLUCENT
}

/// A record for each slot of the scene's table.
pub fn records(scene: &Scene, texels: &Texels) -> Vec<layout::Material> {
    let slot = |index| scene.materials.at(index).map(|(_, material)| record(material, scene, texels));
    (0..scene.materials.slot_count()).map(|index| slot(index).unwrap_or_default()).collect()
}

fn record(material: &Material, scene: &Scene, texels: &Texels) -> layout::Material {
    let (coverage, alpha_cutoff) = match material.coverage {
        Coverage::Opaque => (0, 0.0),
        Coverage::Mask { cutoff } => (layout::MATERIAL_MASK, cutoff),
        Coverage::Blend => (layout::MATERIAL_BLEND, 0.0),
    };
    let map = |(texture, srgb): (Option<Texture>, bool)| {
        let texture = texture?;
        let image = scene.images.get(texture.image)?;
        let [across, down] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 0,
            Wrap::Clamp => layout::WRAP_CLAMP,
            Wrap::Mirror => layout::WRAP_MIRROR,
        });
        Some(layout::Texture {
            transform: texture.transform.to_cols_array(),
            first_texel: texels.first_texel((texture.image, srgb))?,
            size: image.width | image.height << 16,
            flags: across
                + (down << 2)
                + u32::from(srgb) * layout::TEXTURE_SRGB
                + u32::from(texture.nearest) * layout::TEXTURE_NEAREST
                + u32::from(texture.uv_set != 0) * layout::TEXTURE_SECOND_UVS,
            ..Default::default()
        })
    };
    layout::Material {
        base_color: material.base_color.to_array().map(unit),
        emission: emission(material),
        flags: coverage
            + u32::from(material.double_sided) * layout::MATERIAL_DOUBLE_SIDED
            + u32::from(material.unlit) * layout::MATERIAL_UNLIT,
        reflectance: radiance(material.specular_color * unit(((material.ior - 1.0) / (material.ior + 1.0)).powi(2))),
        specular: unit(material.specular),
        metallic: unit(material.metallic),
        roughness: unit(material.roughness),
        transmission: unit(material.transmission),
        alpha_cutoff,
        normal_scale: material.normal_scale,
        maps: maps(material).map(|entry| map(entry).unwrap_or_default()),
        ..Default::default()
    }
}
