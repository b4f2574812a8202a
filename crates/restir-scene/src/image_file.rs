//! Decoding textures, for models and scene files alike.

use crate::{Image, error::contained, limits};
use image::{ImageFormat, ImageReader};
use std::io::Cursor;

type Result<T> = std::result::Result<T, String>;

/// A picture's width and height, from its header alone.
pub(crate) fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    contained(|| stored_size(bytes))
}

pub(crate) fn check_size((width, height): (u32, u32)) -> Result<()> {
    let most = limits::TEXTURE_SIDE;
    if u64::from(width.max(height)) > most {
        return Err(format!("{width}x{height} texels is more than the limit of {most} a side"));
    }
    Ok(())
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Image> {
    check_size(size(bytes)?)?;
    contained(|| decode_unchecked(bytes))
}

fn stored_size(bytes: &[u8]) -> Result<(u32, u32)> {
    #[cfg(feature = "gltf")]
    if let Some(texture) = ktx2::open(bytes) {
        return Ok(texture?.base_dimensions());
    }
    reader(bytes).into_dimensions().map_err(|error| describe(bytes, error))
}

fn decode_unchecked(bytes: &[u8]) -> Result<Image> {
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
