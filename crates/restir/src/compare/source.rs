//! A picture to be compared: reading it, and bringing it into a display's range.

use super::{Error, mean, plane::Plane};
use crate::Picture;
use glam::{Vec3, Vec4};
use image::{DynamicImage, ImageDecoder, codecs::png::PngDecoder};
use std::{io::Cursor, path::Path};

/// A comparison needs about 120 bytes for each pixel.
const MOST_PIXELS: usize = 8192 * 8192;
/// What exposure maps the typical lit pixel to.
const MIDDLE_GREY: f32 = 0.18;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Source {
    name: String,
    /// Linear colour, already multiplied by alpha.
    pub pixels: Plane<Vec4>,
    /// Whether it holds light, as an EXR does, rather than display colours.
    unexposed: bool,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (pixels, unexposed) =
            decode(path).map_err(|cause| Error::Read { path: path.to_owned(), cause: cause.to_string() })?;
        Ok(Self { name: path.display().to_string(), pixels, unexposed })
    }

    pub fn of(picture: &Picture, name: &str) -> Result<Self, Error> {
        let size = picture.size.map(|side| side as usize);
        if picture.linear.is_empty() || picture.linear.len() != size[0].saturating_mul(size[1]) {
            return Err(Error::Mismatch(format!("{name} is empty, or its pixels do not match its size")));
        }
        let values = picture.linear.iter().copied().map(Vec4::from_array).collect();
        Ok(Self { name: name.to_owned(), pixels: Plane { size, values }, unexposed: true })
    }

    pub fn check_matches(&self, other: &Self) -> Result<(), Error> {
        let kind = |source: &Self| if source.unexposed { "an EXR" } else { "a PNG" }.to_owned();
        let size = |source: &Self| format!("{}x{}", source.pixels.size[0], source.pixels.size[1]);
        match [(kind(self), kind(other)), (size(self), size(other))].into_iter().find(|(ours, theirs)| ours != theirs) {
            Some((ours, theirs)) => {
                Err(Error::Mismatch(format!("{} is {ours}, but {} is {theirs}", self.name, other.name)))
            }
            None => Ok(()),
        }
    }

    /// Makes them transparent, and counts them.
    pub fn clear_non_finite(&mut self) -> usize {
        self.pixels.values.iter_mut().filter(|pixel| !pixel.is_finite()).map(|pixel| *pixel = Vec4::ZERO).count()
    }

    /// Colours from 0 to 1. Light gets one exposure, or a picture that is all too bright would look the same.
    pub fn displayed(pair: [Self; 2]) -> [Plane<Vec4>; 2] {
        let [a, b] = &pair;
        if !a.unexposed {
            return pair.map(|source| source.pixels);
        }
        let half_bright = typical_luminance(&a.pixels.zip(&b.pixels, |a, b| 0.5 * a + 0.5 * b)) / MIDDLE_GREY;
        // Reinhard's curve never clips, so differences among highlights still show.
        let curve = |light: f32| if light > 0.0 { 1.0 / (1.0 + half_bright / light) } else { 0.0 };
        pair.map(|source| source.pixels.map(|pixel| pixel.truncate().map(curve).extend(pixel.w.clamp(0.0, 1.0))))
    }
}

/// The geometric mean of the brighter lit pixels, short of the brightest, which are usually the lamps themselves.
fn typical_luminance(picture: &Plane<Vec4>) -> f32 {
    let mut lit = picture.map(|pixel| pixel.truncate().dot(LUMINANCE)).values;
    lit.retain(|&luminance| luminance > 0.0);
    if lit.is_empty() {
        return 1.0;
    }
    rayon::slice::ParallelSliceMut::par_sort_unstable_by(&mut lit[..], f32::total_cmp);
    let typical = &lit[lit.len() * 40 / 100..=lit.len() * 95 / 100];
    mean(typical.iter().map(|luminance| luminance.log2().into())).exp2() as f32
}

/// The pixels, and whether they are unexposed.
fn decode(path: &Path) -> Decoded<(Plane<Vec4>, bool)> {
    let bytes = std::fs::read(path)?;
    if bytes.starts_with(&exr::meta::magic_number::BYTES) {
        Ok((decode_exr(&bytes)?, true))
    } else if bytes.starts_with(b"\x89PNG") {
        Ok((decode_png(&bytes)?, false))
    } else if bytes.starts_with(b"version https://git-lfs") {
        Err("this is a Git LFS pointer, not the picture itself: run `git lfs pull`".into())
    } else {
        Err("not a PNG or EXR picture".into())
    }
}

fn checked_size(width: usize, height: usize) -> Decoded<[usize; 2]> {
    match width.saturating_mul(height) {
        1..=MOST_PIXELS => Ok([width, height]),
        _ => Err(format!("it is {width}x{height}, and a comparison takes from 1 to {MOST_PIXELS} pixels").into()),
    }
}

fn decode_png(bytes: &[u8]) -> Decoded<Plane<Vec4>> {
    let decoder = PngDecoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions();
    let size = checked_size(width as usize, height as usize)?;
    let encoded = DynamicImage::from_decoder(decoder)?.into_rgba16();
    let fraction = |level: u16| f32::from(level) / f32::from(u16::MAX);
    let decoded = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let linear: Vec<_> = (0..=u16::MAX).map(fraction).map(decoded).collect();
    let pixel = |&image::Rgba([red, green, blue, alpha]): &image::Rgba<u16>| {
        Vec3::from([red, green, blue].map(|level| linear[usize::from(level)])).extend(1.0) * fraction(alpha)
    };
    Ok(Plane { size, values: encoded.pixels().map(pixel).collect() })
}

fn decode_exr(bytes: &[u8]) -> Decoded<Plane<Vec4>> {
    use exr::prelude::{MetaData, ReadChannels, ReadLayers, Vec2};
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        checked_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().rgba_channels(
        |Vec2(width, height), _| Plane { size: [width, height], values: vec![Vec4::ZERO; width * height] },
        |plane: &mut Plane<Vec4>, Vec2(x, y), pixel: (f32, f32, f32, f32)| {
            plane.values[y * plane.size[0] + x] = pixel.into();
        },
    );
    Ok(reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data.channel_data.pixels)
}
