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
        let image_texels: usize = sources.iter().map(|image| chain_length(image)).sum();
        if image_texels > most {
            let cause = format!("they have more than {} million texels", most * 3 / 4_000_000);
            return Err(Error::TooLarge { what: "the textures", cause, advice });
        }

        let mut stream: Vec<[u8; 4]> = vec![[0; 4]; image_texels];
        let (mut images, mut chains, mut rest) = (HashMap::new(), Vec::new(), &mut stream[..]);
        for (key, image) in uses.into_iter().zip(sources) {
            images.insert(key, (image_texels - rest.len()) as u32);
            chains.extend(rest.split_off_mut(..chain_length(image)).map(|chain| (image, key.1, chain)));
        }
        chains.into_par_iter().for_each(|(image, srgb, chain)| fill_mip_chain(image, srgb, chain));
        let mut profiles = HashMap::new();
        for profile in scene.lights.iter().filter_map(|(_, light)| light.profile.as_ref()) {
            profiles.entry(Arc::as_ptr(profile) as usize).or_insert_with(|| {
                let first = stream.len() as u32;
                stream.extend(profile.values.iter().map(|value| value.to_le_bytes()));
                ProfileTexels { _profile: profile.clone(), first, mean: mean_over_sphere(profile) }
            });
        }

        Ok(Self { view: gpu.allocate("the textures", advice, || upload(gpu, stream))?, images, profiles })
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

/// Sends a layer at a time, so that the transfers can share their memory.
fn upload(gpu: &Gpu, mut stream: Vec<[u8; 4]>) -> wgpu::TextureView {
    let [width, most_rows] = LAYER_SIZE;
    let rows = stream.len().div_ceil(width as usize).max(1) as u32;
    stream.resize(rows as usize * width as usize, [0; 4]);
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let (size, layers) = ([width, rows.min(most_rows)], rows.div_ceil(most_rows));
    let view = gpu.texture("texels", size, Some(layers), wgpu::TextureFormat::R32Uint, usage);
    for (z, layer) in (0..).zip(stream.chunks((width * most_rows) as usize)) {
        let target =
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: 0, z }, ..view.texture().as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let size = wgpu::Extent3d { width, height: layer.len() as u32 / width, depth_or_array_layers: 1 };
        gpu.queue().write_texture(target, layer.as_flattened(), layout, size);
        gpu.queue().submit([]);
    }
    view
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

/// The width and height of the image, and of each halving of it down to one texel.
fn mip_sizes(image: &Image) -> impl Iterator<Item = [usize; 2]> + use<> {
    let halved = |size: &[usize; 2]| (*size != [1, 1]).then(|| size.map(|side| (side / 2).max(1)));
    std::iter::successors(Some([image.width as usize, image.height as usize]), halved)
}

fn chain_length(image: &Image) -> usize {
    mip_sizes(image).map(|[width, height]| width * height).sum()
}

/// Lays the image and its halvings end to end.
fn fill_mip_chain(image: &Image, srgb: bool, mut chain: &mut [[u8; 4]]) {
    const STEPS: f32 = 8191.0;
    let plain: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let decode = if srgb { srgb_table() } else { plain };
    let midpoints: Vec<_> = decode.windows(2).map(|pair| 0.5 * (pair[0] + pair[1])).collect();
    let encode: Vec<_> =
        (0..=STEPS as usize).map(|i| midpoints.partition_point(|&m| m < i as f32 / STEPS) as u8).collect();

    chain[..image.texels.len()].copy_from_slice(&image.texels);
    for ([width, height], [half_width, half_height]) in mip_sizes(image).zip(mip_sizes(image).skip(1)) {
        let above;
        (above, chain) = chain.split_at_mut(width * height);
        let rows = chain[..half_width * half_height].par_chunks_mut(half_width).with_min_len(64);
        rows.enumerate().for_each(|(y, row)| {
            let [top, bottom] = [2 * y, (2 * y + 1).min(height - 1)].map(|row| &above[row * width..][..width]);
            for (x, texel) in row.iter_mut().enumerate() {
                let right = (2 * x + 1).min(width - 1);
                let four = [top[2 * x], top[right], bottom[2 * x], bottom[right]];
                let color = |channel: usize| {
                    let sum: f32 = four.iter().map(|texel| decode[usize::from(texel[channel])]).sum();
                    encode[(sum * (0.25 * STEPS) + 0.5) as usize]
                };
                let alpha = (four.iter().map(|texel| u32::from(texel[3])).sum::<u32>() + 2) / 4;
                *texel = [color(0), color(1), color(2), alpha as u8];
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_oblong_image_is_halved_down_to_its_mean() {
        let texels = [0, 20, 100, 120, 40, 60, 140, 160].map(|value| [value; 4]).to_vec();
        let image = Image { width: 4, height: 2, texels };
        let mut chain = vec![[0; 4]; chain_length(&image)];
        fill_mip_chain(&image, false, &mut chain);
        assert_eq!(chain, [&image.texels[..], &[[30; 4], [130; 4], [80; 4]]].concat());
    }
}
