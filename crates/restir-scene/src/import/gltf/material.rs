//! Materials.

use super::{
    document::{Document, Int, get},
    material_document::{self as json, TextureInfo},
    pictures,
    source::Source,
};
use crate::{
    Coverage, Id, Image, Material, Scene, Texture, Wrap,
    import::{
        At, Result, ensure, images,
        notes::{Notes, gltf::IGNORED_UV_SET},
    },
};
use glam::{Affine2, Vec3, Vec4};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What a primitive needs to know of its material.
pub struct ImportedMaterial {
    pub id: Id<Material>,
    pub normal_map: Option<Texture>,
    /// The `TEXCOORD` attributes that become our two UV sets.
    pub uv_sources: [usize; 2],
}

/// The materials in use, by the file's index. The default material has none.
pub struct Materials(BTreeMap<Option<Int>, ImportedMaterial>);

impl Materials {
    /// Adds these materials to the scene, with their pictures.
    pub fn import(source: &Source, used: &BTreeSet<Option<Int>>, scene: &mut Scene, notes: &mut Notes) -> Result<Self> {
        let document = source.document;
        let default = json::Material::default();
        let json_of = |index: Option<Int>| index.map_or(&default, |index| &document.materials[index.0]);
        let place = |index: Option<Int>| format!("materials[{}]", index.unwrap_or_default());

        let mut textures = BTreeSet::new();
        for &index in used {
            for info in texture_slots(json_of(index)).into_iter().flatten() {
                check_texture(document, info.index).at(place(index))?;
                textures.insert(info.index);
            }
        }
        let images = pictures::import(source, textures, &mut scene.images, notes)?;

        let mut converter = Converter { document, images, roughness_maps: HashMap::new(), scene, notes };
        let convert = |&index| Ok((index, converter.convert(json_of(index)).at(place(index))?));
        used.iter().map(convert).collect::<Result<_>>().map(Self)
    }

    /// One of the materials that were imported.
    pub fn of(&self, index: Option<Int>) -> &ImportedMaterial {
        &self.0[&index]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Int, Id<Material>)> {
        self.0.iter().filter_map(|(index, material)| Some(((*index)?, material.id)))
    }
}

/// The textures that matter, in the order of `MaterialTextures`.
fn texture_slots(material: &json::Material) -> [Option<&TextureInfo>; 7] {
    let (pbr, extensions) = (&material.pbr_metallic_roughness, &material.extensions);
    let (emission, normal) = (&material.emissive_texture, &material.normal_texture);
    let transmission = &extensions.transmission.transmission_texture;
    match &extensions.specular_glossiness {
        _ if extensions.unlit.is_some() => [&pbr.base_color_texture, &None, &None, &None, &None, &None, &None],
        Some(old) => {
            [&old.diffuse_texture, &None, emission, normal, &None, &old.specular_glossiness_texture, transmission]
        }
        None => [
            &pbr.base_color_texture,
            &pbr.metallic_roughness_texture,
            emission,
            normal,
            &extensions.specular.specular_texture,
            &extensions.specular.specular_color_texture,
            transmission,
        ],
    }
    .map(Option::as_ref)
}

fn check_texture(document: &Document, index: Int) -> Result<()> {
    for image in get(&document.textures, "textures", index)?.images() {
        get(&document.images, "images", image).at(format_args!("textures[{index}]"))?;
    }
    Ok(())
}

fn uv_source(info: &TextureInfo) -> usize {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord).0
}

/// The first two sets, unless the material uses later ones.
fn uv_sources(slots: &[Option<&TextureInfo>]) -> [usize; 2] {
    let mut sets = slots.iter().flatten().map(|info| uv_source(info)).chain([0, 1]);
    let first = sets.next().unwrap_or(0);
    let second = sets.find(|&set| set != first).unwrap_or(1);
    [first.min(second), first.max(second)]
}

struct Converter<'a> {
    document: &'a Document,
    /// By texture.
    images: HashMap<Int, Id<Image>>,
    /// By glossiness picture and the bits of its factor.
    roughness_maps: HashMap<(Id<Image>, u32), Id<Image>>,
    scene: &'a mut Scene,
    notes: &'a mut Notes,
}

impl Converter<'_> {
    fn convert(&mut self, json: &json::Material) -> Result<ImportedMaterial> {
        let mut material = factors(json)?;
        let slots = texture_slots(json);
        let uv_sources = uv_sources(&slots);
        for (slot, info) in material.textures.slots_mut().into_iter().zip(slots) {
            let Some(info) = info else { continue };
            match uv_sources.iter().position(|&set| set == uv_source(info)) {
                Some(uv_set) => *slot = self.texture(info, uv_set as u8)?,
                None => self.notes.add_about(IGNORED_UV_SET, format_args!("{:?}", json.name)),
            }
        }
        // An emissive picture is mostly black, so without it the whole model would glow.
        if json.emissive_texture.is_some() && material.textures.emission.is_none() {
            material.emission = Vec3::ZERO;
        }
        if let (Some(_), Some(texture)) = (&json.extensions.specular_glossiness, material.textures.specular_color) {
            let image = self.roughness_map(texture.image, 1.0 - material.roughness)?;
            material.textures.metallic_roughness = Some(Texture { image, ..texture });
            material.roughness = 1.0;
        }
        material.validate().map_err(|error| error.to_string())?;
        let normal_map = material.textures.normal;
        Ok(ImportedMaterial { id: self.scene.materials.add(material), normal_map, uv_sources })
    }

    fn texture(&self, info: &TextureInfo, uv_set: u8) -> Result<Option<Texture>> {
        const NEAREST: Int = Int(9728);
        let wrap = |code: Int| match code.0 {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let Some(&image) = self.images.get(&info.index) else {
            return Ok(None);
        };
        let json::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
        // The angle is counter-clockwise with v pointing down.
        let transform =
            Affine2::from_scale_angle_translation(scale.unwrap_or([1.0; 2]).into(), -rotation, offset.into());
        let mut texture = Texture { uv_set, transform, ..Texture::new(image) };
        if let Some(index) = self.document.textures[info.index.0].sampler {
            let sampler =
                get(&self.document.samplers, "samplers", index).at(format_args!("textures[{}]", info.index))?;
            (texture.wrap, texture.nearest) =
                ([sampler.wrap_s, sampler.wrap_t].map(wrap), sampler.mag_filter == NEAREST);
        }
        Ok(Some(texture))
    }

    /// Roughness is 1 - glossiness × alpha, which no factor on a texture can express.
    fn roughness_map(&mut self, glossy: Id<Image>, glossiness: f32) -> Result<Id<Image>> {
        let key = (glossy, glossiness.to_bits());
        if let Some(&baked) = self.roughness_maps.get(&key) {
            return Ok(baked);
        }
        let image = self.scene.images.get(glossy).ok_or("its glossiness picture is missing")?;
        let held = images::texel_count(&self.scene.images);
        crate::import::within_limit("texels", held + image.texels.len() as u64, crate::limits::TEXELS)?;
        let rough = |texel: &[u8; 4]| [255, (255.5 - glossiness * f32::from(texel[3])) as u8, 255, 255];
        let baked = Image { texels: image.texels.iter().map(rough).collect(), ..*image };
        Ok(*self.roughness_maps.entry(key).insert_entry(self.scene.images.add(baked)).get())
    }
}

/// Exporters stray a little outside the allowed ranges, so factors are clamped to them.
fn factors(json: &json::Material) -> Result<Material> {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let unit = |factor: Option<f32>| factor.map_or(1.0, |factor| factor.clamp(0.0, 1.0));
    let color =
        |factor: Option<[f32; 4]>| factor.map_or(Vec4::ONE, |rgba| Vec4::from(rgba).clamp(Vec4::ZERO, Vec4::ONE));
    let tint = |factor: Option<[f32; 3]>| factor.map_or(Vec3::ONE, |rgb| Vec3::from(rgb).max(Vec3::ZERO));
    let cutoff = json.alpha_cutoff.unwrap_or(0.5);
    ensure!(cutoff.is_finite(), "alphaCutoff is not finite");
    let material = Material {
        name: json.name.clone(),
        base_color: color(pbr.base_color_factor),
        metallic: unit(pbr.metallic_factor),
        roughness: unit(pbr.roughness_factor),
        emission: tint(Some(json.emissive_factor)) * json.emissive_strength().max(0.0),
        specular: unit(extensions.specular.specular_factor),
        specular_color: tint(extensions.specular.specular_color_factor),
        ior: extensions.ior.ior.map_or(1.5, |ior| if ior == 0.0 { 0.0 } else { ior.max(1.0) }),
        transmission: unit(Some(extensions.transmission.transmission_factor)),
        coverage: match json.alpha_mode.as_deref() {
            None | Some("OPAQUE") => Coverage::Opaque,
            Some("MASK") => Coverage::Mask { cutoff },
            Some("BLEND") => Coverage::Blend,
            Some(mode) => return Err(format!("alphaMode {mode:?} is not OPAQUE, MASK or BLEND")),
        },
        double_sided: json.double_sided,
        normal_scale: json.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        ..Material::default()
    };
    Ok(match &extensions.specular_glossiness {
        _ if extensions.unlit.is_some() => {
            Material { unlit: true, emission: Vec3::ZERO, transmission: 0.0, ..material }
        }
        Some(old) => Material {
            base_color: color(old.diffuse_factor),
            metallic: 0.0,
            roughness: 1.0 - unit(old.glossiness_factor),
            specular: 1.0,
            specular_color: tint(old.specular_factor),
            ior: 0.0,
            ..material
        },
        None => material,
    })
}
