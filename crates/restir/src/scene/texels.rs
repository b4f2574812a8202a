//! The stream of texels that holds every image, with its mip levels, and every light profile.

use crate::{Error, Gpu};
use rayon::prelude::*;
use restir_scene::{Id, Image, LightProfile, Scene};
use std::{collections::HashMap, sync::Arc};

const LAYER_SIZE: [u32; 2] = [4096, 1024];

/// An image, and whether it is read as sRGB, which changes its mip levels.
pub type ImageUse = (Id<Image>, bool);

pub struct Texels {
    pub view: wgpu::TextureView,
    images: HashMap<ImageUse, u32>,
    /// By address. Holding the profile keeps the address its own.
    profiles: HashMap<usize, ProfileTexels>,
}

pub struct ProfileTexels {
    _profile: Arc<LightProfile>,
    pub first: u32,
    /// The mean over all directions.
    pub mean: f32,
}

impl Texels {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self, Error> {
        let mut uses: Vec<_> = image_uses(scene).collect();
        uses.sort_by_key(|&(image, srgb)| (image.index(), srgb));
        uses.dedup();
        let missing = || Error::Scene("a material uses an image that is not in the scene".into());
        let sources: Vec<_> =
            uses.iter().map(|&(id, _)| scene.images.get(id).ok_or_else(missing)).collect::<Result<_, _>>()?;
        let layer_texels = (LAYER_SIZE[0] * LAYER_SIZE[1]) as usize;
        let most = gpu.device().limits().max_texture_array_layers.min(1024) as usize * layer_texels;
        let advice = "Use fewer or smaller textures";
        if sources.iter().map(|image| image.texels.len() / 3 * 4).sum::<usize>() > most {
            let cause = format!("they have more than {} million texels", most * 3 / 4_000_000);
            return Err(Error::TooLarge { what: "the textures", cause, advice });
        }

        let chains: Vec<_> = sources.par_iter().zip(&uses).map(|(image, &(_, srgb))| mip_chain(image, srgb)).collect();
        let mut stream: Vec<[u8; 4]> = Vec::with_capacity(chains.iter().map(Vec::len).sum::<usize>() + layer_texels);
        let mut images = HashMap::new();
        for (key, chain) in uses.into_iter().zip(chains) {
            images.insert(key, stream.len() as u32);
            stream.extend(chain);
        }
        let mut profiles = HashMap::new();
        for profile in scene.lights.iter().filter_map(|(_, light)| light.profile.as_ref()) {
            profiles.entry(Arc::as_ptr(profile) as usize).or_insert_with(|| {
                let first = stream.len() as u32;
                stream.extend(profile.values.iter().map(|value| value.to_le_bytes()));
                ProfileTexels { _profile: profile.clone(), first, mean: mean_over_sphere(profile) }
            });
        }

        let rows = stream.len().div_ceil(LAYER_SIZE[0] as usize).max(1) as u32;
        let (size, layers) = ([LAYER_SIZE[0], rows.min(LAYER_SIZE[1])], rows.div_ceil(LAYER_SIZE[1]));
        stream.resize((size[0] * size[1]) as usize * layers as usize, [0; 4]);
        let upload =
            || gpu.upload_texture("texels", size, Some(layers), wgpu::TextureFormat::R32Uint, stream.as_flattened());
        Ok(Self { view: gpu.allocate("the textures", advice, upload)?, images, profiles })
    }

    /// Whether every image and profile that the scene uses is here.
    pub fn covers(&self, scene: &Scene) -> bool {
        image_uses(scene).all(|key| self.images.contains_key(&key))
            && scene.lights.iter().filter_map(|(_, light)| light.profile.as_ref()).all(|p| self.profile(p).is_some())
    }

    pub fn first_texel(&self, key: ImageUse) -> Option<u32> {
        self.images.get(&key).copied()
    }

    pub fn profile(&self, profile: &Arc<LightProfile>) -> Option<&ProfileTexels> {
        self.profiles.get(&(Arc::as_ptr(profile) as usize))
    }
}

fn image_uses(scene: &Scene) -> impl Iterator<Item = ImageUse> {
    let maps = scene.materials.iter().flat_map(|(_, material)| super::materials::maps(material));
    maps.filter_map(|(texture, srgb)| Some((texture?.image, srgb)))
}

fn mean_over_sphere(profile: &LightProfile) -> f32 {
    let (mut sum, mut weights) = (0.0, 0.0);
    for (row, values) in profile.values.chunks(profile.columns.max(1) as usize).enumerate() {
        // The rows at the poles count too, or a beam that narrow would have no power.
        let weight = (std::f32::consts::PI * (row as f32 + 0.5) / profile.rows as f32).sin();
        sum += weight * values.iter().sum::<f32>();
        weights += weight * values.len() as f32;
    }
    sum / weights
}

/// The linear value of each sRGB byte.
pub fn srgb_table() -> [f32; 256] {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        value if value <= 0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
}

/// The image, followed by each halving of it down to one texel.
fn mip_chain(image: &Image, srgb: bool) -> Vec<[u8; 4]> {
    const STEPS: f32 = 8191.0;
    let plain: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let decode = if srgb { srgb_table() } else { plain };
    let midpoints: Vec<_> = decode.windows(2).map(|pair| 0.5 * (pair[0] + pair[1])).collect();
    let encode: Vec<_> =
        (0..=STEPS as usize).map(|i| midpoints.partition_point(|&m| m < i as f32 / STEPS) as u8).collect();

    let mut chain = Vec::with_capacity(image.texels.len() / 2 * 3);
    chain.extend_from_slice(&image.texels);
    let (mut width, mut height) = (image.width as usize, image.height as usize);
    while width * height > 1 {
        let above = chain.len() - width * height;
        let (half_width, half_height) = ((width / 2).max(1), (height / 2).max(1));
        for y in 0..half_height {
            let rows = [2 * y, (2 * y + 1).min(height - 1)].map(|row| above + row * width);
            for x in 0..half_width {
                let right = (2 * x + 1).min(width - 1);
                let four =
                    [chain[rows[0] + 2 * x], chain[rows[0] + right], chain[rows[1] + 2 * x], chain[rows[1] + right]];
                let color = |channel: usize| {
                    let sum: f32 = four.iter().map(|texel| decode[usize::from(texel[channel])]).sum();
                    encode[(sum * (0.25 * STEPS) + 0.5) as usize]
                };
                let alpha = (four.iter().map(|texel| u32::from(texel[3])).sum::<u32>() + 2) / 4;
                chain.push([color(0), color(1), color(2), alpha as u8]);
            }
        }
        (width, height) = (half_width, half_height);
    }
    chain
}
