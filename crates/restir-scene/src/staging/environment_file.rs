//! Environment maps in Radiance HDR and OpenEXR files.

use crate::{EnvironmentMap, LoadError, file};
use exr::{
    meta::{MetaData, attribute, magic_number},
    prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2},
};
use image::{DynamicImage, ImageDecoder, ImageError, codecs::hdr::HdrDecoder};
use std::{
    error::Error,
    io::{Cursor, ErrorKind},
    path::Path,
};

/// A "16K" map.
const MAX_TEXELS: u64 = 16384 * 8192;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

impl EnvironmentMap {
    /// Reads a latitude-longitude picture from an HDR or EXR file.
    ///
    /// Negative and undefined values become zero, and infinite ones take the value of their brightest neighbour.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let mut map = decode(path).map_err(|cause| LoadError::new(path, cause))?;
        map.repair();
        Ok(map)
    }

    fn repair(&mut self) {
        let (width, height) = (self.width as usize, self.height as usize);
        let mut overflows = Vec::new();
        for (index, texel) in self.texels.iter_mut().enumerate() {
            for (channel, value) in texel.iter_mut().enumerate() {
                if *value == f32::INFINITY {
                    overflows.push((index, channel));
                }
                *value = if value.is_finite() { value.max(0.0) } else { 0.0 };
            }
        }
        // A sun that overflowed half floats stays a sun, and a stray texel in a dim sky does not become one.
        for (index, channel) in overflows {
            let (x, y) = (index % width, index / width);
            let rows = y.saturating_sub(1)..(y + 2).min(height);
            let neighbours = rows.flat_map(|row| [width - 1, 0, 1].map(|step| row * width + (x + step) % width));
            self.texels[index][channel] = neighbours.map(|other| self.texels[other][channel]).fold(0.0, f32::max);
        }
    }
}

fn decode(path: &Path) -> Result<EnvironmentMap> {
    let bytes = file::read(path)?;
    if bytes.starts_with(&magic_number::BYTES) {
        decode_exr(&bytes)
    } else if bytes.starts_with(b"#?") {
        decode_hdr(&bytes)
    } else {
        Err("not a Radiance HDR or OpenEXR picture".into())
    }
}

fn check_size(width: u64, height: u64) -> Result<()> {
    match width.saturating_mul(height) {
        1..=MAX_TEXELS => Ok(()),
        _ => Err(format!("it is {width}x{height}, and an environment map has from 1 to {MAX_TEXELS} texels").into()),
    }
}

fn decode_hdr(bytes: &[u8]) -> Result<EnvironmentMap> {
    // The strict reader refuses the common signature `#?RGBE`.
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(describe)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    let picture = DynamicImage::from_decoder(decoder).map_err(describe)?.into_rgb32f();
    Ok(EnvironmentMap { width, height, texels: picture.pixels().map(|pixel| pixel.0).collect() })
}

fn describe(error: ImageError) -> String {
    match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => "the file is truncated".into(),
        other => other.to_string(),
    }
}

fn decode_exr(bytes: &[u8]) -> Result<EnvironmentMap> {
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    for header in &headers {
        check_size(header.layer_size.width() as u64, header.layer_size.height() as u64)?;
        if header.own_attributes.environment_map == Some(attribute::EnvironmentMap::Cube) {
            return Err("it is a cube map, not a latitude-longitude one".into());
        }
    }
    let has = |name: &str| headers.iter().flat_map(|header| &header.channels.list).any(|channel| channel.name.eq(name));
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level();
    if has("R") {
        let reader = reader.rgb_channels(black_map, |map, at, (r, g, b)| set_texel(map, at, [r, g, b]));
        let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?;
        Ok(image.layer_data.channel_data.pixels)
    } else if has("Y") {
        let reader = reader.specific_channels().required("Y");
        let reader = reader.collect_pixels(black_map, |map, at, (grey,)| set_texel(map, at, [grey; 3]));
        let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?;
        Ok(image.layer_data.channel_data.pixels)
    } else {
        Err("it has neither R, G and B channels nor a Y channel".into())
    }
}

fn black_map<Channels>(size: Vec2<usize>, _: &Channels) -> EnvironmentMap {
    EnvironmentMap { width: size.width() as u32, height: size.height() as u32, texels: vec![[0.0; 3]; size.area()] }
}

fn set_texel(map: &mut EnvironmentMap, at: Vec2<usize>, texel: [f32; 3]) {
    map.texels[at.y() * map.width as usize + at.x()] = texel;
}
