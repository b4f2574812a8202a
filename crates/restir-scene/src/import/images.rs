use super::{
    Result, contained, ensure,
    notes::{self, Notes},
    within_limit,
};
use crate::{Image, limits};
use image::{ImageFormat, ImageReader};
use rayon::prelude::*;
use std::{borrow::Cow, io::Cursor};

/// A picture that is still encoded, or the reason why it could not be found.
pub(super) struct EncodedImage<'a> {
    /// What to call it in messages.
    pub label: String,
    pub bytes: Result<Cow<'a, [u8]>>,
}

/// Decodes pictures in parallel. One that cannot be read is noted and left out, but passing a limit is an error.
pub(super) fn decode_all(encoded: &[EncodedImage], notes: &mut Notes) -> Result<Vec<Option<Image>>> {
    let sizes: Vec<_> = encoded.iter().map(|image| contained(|| size(image.bytes.as_deref()?))).collect();
    let mut texels = 0;
    for (EncodedImage { label, .. }, size) in encoded.iter().zip(&sizes) {
        let (width, height) = size.as_ref().map_or((0, 0), |&(width, height)| (u64::from(width), u64::from(height)));
        let most = limits::TEXTURE_SIDE;
        ensure!(width.max(height) <= most, "{label}: {width}x{height} texels is more than the limit of {most} a side");
        texels += width * height;
    }
    within_limit("texels", texels, limits::TEXELS)?;

    let decoded: Vec<_> = (encoded.par_iter().zip(sizes).with_max_len(1))
        .map(|(image, size)| size.and_then(|_| contained(|| decode(image.bytes.as_deref()?))))
        .collect();
    let note_failure = |(image, EncodedImage { label, .. }): (Result<Image>, &EncodedImage)| {
        image.map_err(|cause| notes.add_about(notes::MISSING_TEXTURE, format_args!("{label} ({cause})"))).ok()
    };
    Ok(decoded.into_iter().zip(encoded).map(note_failure).collect())
}

fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    #[cfg(feature = "gltf")]
    if let Some(texture) = ktx2::open(bytes) {
        return Ok(texture?.base_dimensions());
    }
    reader(bytes).into_dimensions().map_err(|error| describe(bytes, error))
}

fn decode(bytes: &[u8]) -> Result<Image> {
    #[cfg(feature = "gltf")]
    if let Some(texture) = ktx2::open(bytes) {
        let texture = texture?;
        return from_rgba(texture.base_dimensions(), &ktx2::rgba(&texture)?);
    }
    let rgba = reader(bytes).decode().map_err(|error| describe(bytes, error))?.into_rgba8();
    from_rgba(rgba.dimensions(), rgba.as_raw())
}

fn from_rgba((width, height): (u32, u32), rgba: &[u8]) -> Result<Image> {
    let image = Image { width, height, texels: rgba.as_chunks().0.to_vec() };
    image.validate().map_err(|error| error.to_string())?;
    Ok(image)
}

/// Goes by content, since extensions are often wrong. TGA is the one format without a signature.
fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut memory = image::Limits::default();
    // The largest picture, with four channels of 16 bits.
    memory.max_alloc = Some(8 * limits::TEXTURE_SIDE.pow(2));
    reader.limits(memory);
    reader
}

fn describe(bytes: &[u8], error: image::ImageError) -> String {
    if image::guess_format(bytes).is_ok() { error.to_string() } else { "not a picture in a known format".to_owned() }
}

#[cfg(feature = "gltf")]
mod ktx2 {
    use super::Result;
    use basisu::{DecodeFlags, TargetFormat, Transcoder};

    /// Nothing, unless this is a KTX2 file.
    pub fn open(bytes: &[u8]) -> Option<Result<Transcoder<'_>>> {
        bytes.starts_with(b"\xABKTX 20\xBB").then(|| Transcoder::new(bytes).map_err(describe))
    }

    pub fn rgba(texture: &Transcoder) -> Result<Vec<u8>> {
        texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(describe)
    }

    fn describe(error: basisu::Error) -> String {
        format!("not a readable Basis Universal texture: {error:?}")
    }
}
