//! The pictures of textures.

use super::{
    document::Int,
    source::{Source, label},
};
use crate::{
    Id, Image, Table,
    import::{
        Result,
        images::{self, EncodedImage},
        notes::Notes,
    },
};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Where a picture's bytes are. Many of a file's images may share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<'a> {
    View(Int),
    Uri(&'a str),
    Nowhere,
}

/// Gives each texture the first of its pictures that can be read. Their indices must be in range.
pub fn import(
    source: &Source,
    textures: BTreeSet<Int>,
    table: &mut Table<Image>,
    notes: &mut Notes,
) -> Result<HashMap<Int, Id<Image>>> {
    let choices = |texture: Int| source.document.textures[texture.0].images();
    let (mut by_texture, mut tried) = (HashMap::new(), HashMap::new());
    // A fallback is decoded only once the picture before it has failed.
    for rank in 0.. {
        let lacking = textures.iter().filter(|texture| !by_texture.contains_key(*texture));
        let wanted: BTreeMap<_, _> =
            lacking.filter_map(|&texture| Some((texture, choices(texture).nth(rank)?))).collect();
        if wanted.is_empty() {
            break;
        }
        let mut untried: Vec<_> = wanted.values().copied().collect();
        untried.sort();
        untried.retain(|&image| {
            let is_new = !tried.contains_key(&origin(source, image));
            tried.entry(origin(source, image)).or_insert(None);
            is_new
        });
        let encoded: Vec<_> = untried.par_iter().map(|&image| fetch(source, image)).collect();
        for (image, decoded) in
            untried.into_iter().zip(images::decode_all(&encoded, images::texel_count(table), notes)?)
        {
            tried.insert(origin(source, image), decoded.map(|decoded| table.add(decoded)));
        }
        by_texture
            .extend(wanted.into_iter().filter_map(|(texture, image)| Some((texture, tried[&origin(source, image)]?))));
    }
    Ok(by_texture)
}

fn origin<'a>(source: &Source<'a>, index: Int) -> Origin<'a> {
    let image = &source.document.images[index.0];
    image.buffer_view.map(Origin::View).or(image.uri.as_deref().map(Origin::Uri)).unwrap_or(Origin::Nowhere)
}

fn fetch<'a>(source: &'a Source, index: Int) -> EncodedImage<'a> {
    let bytes = match origin(source, index) {
        Origin::View(view) => source.view(view).map(Into::into),
        Origin::Uri(uri) => source.read_uri(uri).map(Into::into),
        Origin::Nowhere => Err("it has no uri and no bufferView".into()),
    };
    EncodedImage { label: label("images", index, source.document.images[index.0].uri.as_deref()), bytes }
}
