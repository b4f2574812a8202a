//! A finished picture, and writing it to a file.

use crate::Error;
use std::{
    collections::TryReserveError,
    io::{BufWriter, Seek, Write},
    path::Path,
};

/// A rendered picture. Pixels run row by row from the top left.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// Light in cd/m², and alpha, which is already multiplied in.
    pub linear: Vec<[f32; 4]>,
    /// Exposed, tone-mapped sRGB, and straight alpha.
    pub display: Vec<[u8; 4]>,
    /// The exposure of `display`, as [`Settings::exposure`](crate::Settings) takes it.
    pub exposure_stops: f32,
    /// Present if [`Settings::layers`](crate::Settings) was set.
    pub layers: Option<Layers>,
}

/// What compositors and denoisers need, filtered as the light is. All are zero on the background.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Layers {
    /// Diffuse plus specular colour.
    pub albedo: Vec<[f32; 3]>,
    /// The shading normal, in world space.
    pub normal: Vec<[f32; 3]>,
    /// The distance along the camera's axis.
    pub depth: Vec<f32>,
    /// Diffusely reflected light, with the surface's colour.
    pub diffuse: Vec<[f32; 3]>,
    /// Specularly reflected light. What the two leave of the picture is emission and background.
    pub specular: Vec<[f32; 3]>,
}

type WriteError = Box<dyn std::error::Error>;

impl Picture {
    /// Writes `display` to a `.png`, or `linear` and any layers to an `.exr`. A failure leaves the path as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        self.write_atomically(path).map_err(|cause| Error::Write { path: path.to_owned(), cause: cause.to_string() })
    }

    fn write_atomically(&self, path: &Path) -> Result<(), WriteError> {
        let write = match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("png") => Self::write_png,
            Some("exr") => Self::write_exr,
            _ => return Err("the name must end in .png or .exr".into()),
        };
        // Through a link, it is the file that is replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let create = |name: &Path| std::fs::File::create_new(name);
        let file =
            tempfile::Builder::new().prefix(".restir-").make_in(path.parent().unwrap_or(Path::new(".")), create)?;
        let mut writer = BufWriter::new(file.as_file());
        write(self, &mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        if let Ok(existing) = path.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.persist(path).map_err(|error| error.error)?;
        Ok(())
    }

    /// The fields are public, so a caller may have filled them unevenly.
    fn check_length(&self, field: &str, pixels: usize) -> Result<(), WriteError> {
        let [width, height] = self.size;
        if pixels == 0 || pixels as u64 != u64::from(width) * u64::from(height) {
            return Err(format!("the picture is {width}x{height}, and its `{field}` has {pixels} pixels").into());
        }
        Ok(())
    }

    fn write_png<W: Write>(&self, writer: &mut W) -> Result<(), WriteError> {
        use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
        self.check_length("display", self.display.len())?;
        let (encoder, [width, height]) = (PngEncoder::new(writer), self.size);
        if self.display.iter().any(|pixel| pixel[3] != u8::MAX) {
            return Ok(encoder.write_image(self.display.as_flattened(), width, height, ExtendedColorType::Rgba8)?);
        }
        let opaque: Vec<_> = self.display.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        Ok(encoder.write_image(opaque.as_flattened(), width, height, ExtendedColorType::Rgb8)?)
    }

    fn write_exr<W: Write + Seek>(&self, writer: &mut W) -> Result<(), WriteError> {
        use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
        let mut groups = vec![("", "RGBA", self.linear.as_flattened())];
        if let Some(layers) = &self.layers {
            groups.extend([
                ("albedo.", "RGB", layers.albedo.as_flattened()),
                ("normal.", "XYZ", layers.normal.as_flattened()),
                ("depth.", "Z", &layers.depth[..]),
                ("diffuse.", "RGB", layers.diffuse.as_flattened()),
                ("specular.", "RGB", layers.specular.as_flattened()),
            ]);
        }
        for (prefix, letters, values) in &groups {
            self.check_length(prefix.strip_suffix('.').unwrap_or("linear"), values.len() / letters.len())?;
        }
        let channels = groups.into_iter().flat_map(|(prefix, letters, values)| {
            letters.chars().enumerate().map(move |(index, letter)| {
                let samples = values.iter().skip(index).step_by(letters.len()).copied().collect();
                AnyChannel::new(&*format!("{prefix}{letter}"), FlatSamples::F32(samples))
            })
        });
        // Blocks go in order, so that the same picture gives the same bytes.
        let size = (self.size[0] as usize, self.size[1] as usize);
        let image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.collect()));
        Ok(image.write().to_buffered(writer)?)
    }

    /// Copies a smaller picture into this one, with its corner at `origin`.
    pub(crate) fn paste(&mut self, part: &Self, origin: [u32; 2]) -> Result<(), TryReserveError> {
        fn rows<T: Copy + Default>(
            whole: &mut Vec<T>,
            part: &[T],
            [size, part_size, origin]: [[u32; 2]; 3],
        ) -> Result<(), TryReserveError> {
            let count = size[0] as usize * size[1] as usize;
            whole.try_reserve_exact(count - whole.len())?;
            whole.resize(count, T::default());
            for (y, row) in (origin[1] as usize..).zip(part.chunks(part_size[0] as usize)) {
                whole[y * size[0] as usize + origin[0] as usize..][..row.len()].copy_from_slice(row);
            }
            Ok(())
        }
        let place = [self.size, part.size, origin];
        rows(&mut self.linear, &part.linear, place)?;
        rows(&mut self.display, &part.display, place)?;
        if let Some(from) = &part.layers {
            let to = self.layers.get_or_insert_default();
            rows(&mut to.albedo, &from.albedo, place)?;
            rows(&mut to.normal, &from.normal, place)?;
            rows(&mut to.depth, &from.depth, place)?;
            rows(&mut to.diffuse, &from.diffuse, place)?;
            rows(&mut to.specular, &from.specular, place)?;
        }
        self.exposure_stops = part.exposure_stops;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_the_wrong_length_is_named_and_nothing_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let fault = |picture: &Picture, name| picture.save(folder.path().join(name)).unwrap_err().to_string();
        let mut picture = Picture { size: [2, 2], display: vec![[0; 4]; 3], ..Picture::default() };
        assert!(fault(&picture, "a.png").contains("`display` has 3 pixels"));
        assert!(fault(&picture, "a.exr").contains("`linear` has 0 pixels"));
        (picture.linear, picture.layers) = (vec![[0.0; 4]; 4], Some(Layers::default()));
        assert!(fault(&picture, "a.exr").contains("`albedo` has 0 pixels"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
