//! The pictures of MTL materials. MTL has a file for each quantity, where ours share the channels of a texture.

use super::library::Map;
use crate::{
    Id, Image, Table, Texture,
    import::{
        Result,
        files::Files,
        images::{self, EncodedImage},
        notes::Notes,
        within_limit,
    },
    limits,
};
use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

/// One channel of a decoded picture.
type Channel = (usize, usize);
/// Where each channel of a texture comes from. One that comes from nowhere is full.
type Recipe = [Option<Channel>; 4];

/// What it takes a pass over a picture to find out. Thousands of materials may ask.
#[derive(Clone, Default)]
struct Scans {
    is_grey: OnceCell<bool>,
    has_alpha: OnceCell<bool>,
}

pub struct Pictures {
    decoded: Vec<Option<Image>>,
    /// For each decoded picture.
    scans: Vec<Scans>,
    by_path: HashMap<PathBuf, usize>,
    /// In the order of the handles that were given out.
    recipes: Vec<Recipe>,
    handles: HashMap<Recipe, Id<Image>>,
    table: Table<Image>,
}

impl Pictures {
    pub fn decode<'a>(maps: impl Iterator<Item = &'a Map>, files: &Files, notes: &mut Notes) -> Result<Self> {
        let distinct: BTreeMap<_, _> = maps.map(|map| (map.path.as_ref().map_err(|_| &map.name), map)).collect();
        let read = |map: &&Map| EncodedImage {
            label: format!("{:?}", map.name),
            bytes: map.path.clone().and_then(|path| files.read(&path)).map(Into::into),
        };
        let decoded = images::decode_all(&distinct.values().map(read).collect::<Vec<_>>(), 0, notes)?;
        let by_path = distinct.keys().zip(0..).filter_map(|(path, index)| Some((path.ok()?.clone(), index))).collect();
        let scans = vec![Scans::default(); decoded.len()];
        Ok(Self { decoded, scans, by_path, recipes: Vec::new(), handles: HashMap::new(), table: Table::default() })
    }

    fn find(&self, map: &Map) -> Option<(usize, &Image)> {
        let index = *self.by_path.get(map.path.as_ref().ok()?)?;
        Some((index, self.decoded[index].as_ref()?))
    }

    pub fn has(&self, map: &Map) -> bool {
        self.find(map).is_some()
    }

    pub fn is_grey(&self, map: &Map) -> bool {
        /// What JPEG's rounding can leave between the channels of a grey picture.
        const NOISE: u8 = 4;
        let grey = |&[red, green, blue, _]: &[u8; 4]| red.abs_diff(green).max(green.abs_diff(blue)) <= NOISE;
        self.find(map)
            .is_some_and(|(index, image)| *self.scans[index].is_grey.get_or_init(|| image.texels.iter().all(grey)))
    }

    /// A texture of a map's colours, with alpha from `opacity`: from its alpha if it has any, or else its red.
    pub fn color(&mut self, color: Option<&Map>, opacity: Option<&Map>) -> Option<Texture> {
        let alpha = opacity.and_then(|map| {
            let (index, image) = self.find(map)?;
            let has_alpha =
                *self.scans[index].has_alpha.get_or_init(|| image.texels.iter().any(|texel| texel[3] < u8::MAX));
            self.channel(map, if has_alpha { 3 } else { 0 })
        });
        let picture = color.and_then(|map| self.find(map)).map(|(index, _)| index);
        let [red, green, blue, own_alpha] = [0, 1, 2, 3].map(|channel| Some((picture?, channel)));
        self.texture(color.or(opacity)?, [red, green, blue, alpha.or(own_alpha)])
    }

    pub fn metallic_roughness(&mut self, metallic: Option<&Map>, roughness: Option<&Map>) -> Option<Texture> {
        let [green, blue] = [roughness, metallic].map(|map| self.channel(map?, 0));
        self.texture(roughness.or(metallic)?, [None, green, blue, None])
    }

    fn channel(&self, map: &Map, by_default: usize) -> Option<Channel> {
        Some((self.find(map)?.0, map.channel.unwrap_or(by_default)))
    }

    fn texture(&mut self, placement: &Map, recipe: Recipe) -> Option<Texture> {
        recipe.iter().flatten().next()?;
        let image = *self.handles.entry(recipe).or_insert_with(|| {
            self.recipes.push(recipe);
            self.table.add(Image { width: 0, height: 0, texels: Vec::new() })
        });
        Some(Texture { transform: placement.transform, wrap: [placement.wrap; 2], ..Texture::new(image) })
    }

    /// Makes the textures that were asked for, once their total size is known to be within the limit.
    pub fn into_table(mut self) -> Result<Table<Image>> {
        let sources = |recipe: &Recipe| recipe.map(|from| Some((self.decoded[from?.0].as_ref()?, from?.1)));
        let texels = self.recipes.iter().map(|recipe| size(sources(recipe))).map(|[x, y]| u64::from(x) * u64::from(y));
        within_limit("texels", texels.sum(), limits::TEXELS)?;
        for recipe in &self.recipes {
            if let Some(image) = self.table.get_mut(self.handles[recipe]) {
                *image = combine(sources(recipe));
            }
        }
        Ok(self.table)
    }
}

fn size(sources: [Option<(&Image, usize)>; 4]) -> [u32; 2] {
    sources.iter().flatten().fold([1, 1], |[x, y], (image, _)| [x.max(image.width), y.max(image.height)])
}

/// Smaller pictures are stretched to the largest.
fn combine(sources: [Option<(&Image, usize)>; 4]) -> Image {
    let [width, height] = size(sources);
    let mut texels = vec![[u8::MAX; 4]; width as usize * height as usize];
    for (to, (image, from)) in sources.into_iter().enumerate().filter_map(|(to, source)| Some((to, source?))) {
        let columns: Vec<_> = (0..width).map(|x| (x * image.width / width) as usize).collect();
        for (row, y) in texels.chunks_mut(width as usize).zip(0..) {
            let source = &image.texels[(y * image.height / height * image.width) as usize..];
            row.iter_mut().zip(&columns).for_each(|(texel, &x)| texel[to] = source[x][from]);
        }
    }
    Image { width, height, texels }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Wrap;
    use glam::Affine2;

    #[test]
    fn a_picture_is_scanned_only_once() {
        let picture = |texel| vec![Some(Image { width: 1, height: 1, texels: vec![texel] })];
        let (path, transform) = (Ok(PathBuf::new()), Affine2::IDENTITY);
        let map = Map { name: String::new(), path, transform, wrap: Wrap::Repeat, bump_strength: 1.0, channel: None };
        let mut pictures = Pictures::decode([].into_iter(), &Files::default(), &mut Notes::default()).unwrap();
        (pictures.scans, pictures.by_path) = (vec![Scans::default()], [(PathBuf::new(), 0)].into());
        // A second scan would see the other picture.
        let answers = [[9; 4], [255, 0, 0, 255]].map(|texel| {
            pictures.decoded = picture(texel);
            (pictures.is_grey(&map), pictures.color(None, Some(&map)))
        });
        assert_eq!(answers[0], answers[1]);
    }
}
