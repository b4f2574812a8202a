//! Keeps the images and light profiles that a scene uses on the device, and uploads only those that are new or edited.

use super::{
    mips::{chain_length, mip_chain},
    texel_stream::TexelStream,
};
use crate::{Error, Gpu};
use rayon::prelude::*;
use restir_scene::{Id, Image, LightProfile, Scene};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

/// An image, and whether it is read as sRGB, which changes its mip levels.
pub type ImageUse = (Id<Image>, bool);

pub struct Texels {
    pub stream: TexelStream,
    images: HashMap<ImageUse, Range<u32>>,
    /// By address. Holding the profile keeps the address its own.
    profiles: HashMap<usize, ProfileTexels>,
}

pub struct ProfileTexels {
    _profile: Arc<LightProfile>,
    pub range: Range<u32>,
    /// The mean over all directions.
    pub mean: f32,
}

impl Texels {
    pub fn new(gpu: &Gpu) -> Self {
        Self { stream: TexelStream::new(gpu), images: HashMap::new(), profiles: HashMap::new() }
    }

    /// `edited` holds the slots of the images that changed, in order. What they held stays until the next update.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, edited: &[usize]) -> Result<(), Error> {
        self.stream.release_retired();
        self.update_images(gpu, scene, edited)?;
        self.update_profiles(gpu, scene)
    }

    fn update_images(&mut self, gpu: &Gpu, scene: &Scene, edited: &[usize]) -> Result<(), Error> {
        let maps = scene.materials.iter().flat_map(|(_, material)| super::materials::maps(material));
        let uses: HashSet<_> = maps.filter_map(|(texture, srgb)| Some((texture?.image, srgb))).collect();
        let is_stale = |key: &ImageUse| !uses.contains(key) || edited.binary_search(&key.0.index()).is_ok();
        self.images.extract_if(|key, _| is_stale(key)).for_each(|(_, range)| self.stream.retire(range));

        let missing = || Error::Scene("a material uses an image that is not in the scene".into());
        let wanted = uses.into_iter().filter(|key| !self.images.contains_key(key));
        let wanted: Vec<_> =
            wanted.map(|key| Ok((key, scene.images.get(key.0).ok_or_else(missing)?))).collect::<Result<_, Error>>()?;
        self.stream.reserve(gpu, wanted.iter().map(|(_, image)| chain_length(image)).sum())?;
        // A few at a time, so that a second copy of every image is never held.
        for batch in wanted.chunks(2 * rayon::current_num_threads()) {
            let chains: Vec<_> = batch.par_iter().map(|&(key, image)| (key, mip_chain(image, key.1))).collect();
            for (key, chain) in chains {
                self.images.insert(key, self.stream.add(gpu, &chain)?);
            }
        }
        Ok(())
    }

    fn update_profiles(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), Error> {
        let profiles = scene.lights.iter().filter_map(|(_, light)| light.profile.as_ref());
        let uses: HashMap<_, _> = profiles.map(|profile| (address(profile), profile)).collect();
        self.profiles.extract_if(|key, _| !uses.contains_key(key)).for_each(|(_, old)| self.stream.retire(old.range));
        for (key, profile) in uses {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.profiles.entry(key) {
                let range = self.stream.add(gpu, bytemuck::cast_slice(&profile.values))?;
                entry.insert(ProfileTexels { _profile: profile.clone(), range, mean: mean_over_sphere(profile) });
            }
        }
        Ok(())
    }

    pub fn first_texel(&self, key: ImageUse) -> Option<u32> {
        Some(self.images.get(&key)?.start)
    }

    pub fn profile(&self, profile: &Arc<LightProfile>) -> Option<&ProfileTexels> {
        self.profiles.get(&address(profile))
    }
}

fn address(profile: &Arc<LightProfile>) -> usize {
    Arc::as_ptr(profile) as usize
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
