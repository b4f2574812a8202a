use super::{
    At, Result,
    notes::{self, Notes},
    within_limit,
};
use crate::{Image, image_file, limits};
use rayon::prelude::*;
use std::borrow::Cow;

/// A picture that is still encoded, or the reason why it could not be found.
pub(super) struct EncodedImage<'a> {
    /// What to call it in messages.
    pub label: String,
    pub bytes: Result<Cow<'a, [u8]>>,
}

#[cfg(feature = "gltf")]
pub(super) fn texel_count(images: &crate::Table<Image>) -> u64 {
    images.iter().map(|(_, image)| image.texels.len() as u64).sum()
}

/// Decodes pictures in parallel. One that cannot be read is noted and left out, but passing a limit is an error.
/// The `held_texels` of pictures that were decoded before count toward it.
pub(super) fn decode_all(encoded: &[EncodedImage], held_texels: u64, notes: &mut Notes) -> Result<Vec<Option<Image>>> {
    let mut texels = held_texels;
    for EncodedImage { label, bytes } in encoded {
        if let Ok(Ok((width, height))) = bytes.as_deref().map(image_file::size) {
            image_file::check_size((width, height)).at(label)?;
            texels += u64::from(width) * u64::from(height);
        }
    }
    within_limit("texels", texels, limits::TEXELS)?;

    let decoded: Vec<_> =
        encoded.par_iter().with_max_len(1).map(|image| image_file::decode(image.bytes.as_deref()?)).collect();
    let note_failure = |(image, EncodedImage { label, .. }): (Result<Image>, &EncodedImage)| {
        image.map_err(|cause| notes.add_about(notes::MISSING_TEXTURE, format_args!("{label} ({cause})"))).ok()
    };
    Ok(decoded.into_iter().zip(encoded).map(note_failure).collect())
}
