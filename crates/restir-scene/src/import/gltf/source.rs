use super::document::{Document, Int, Meshopt, get};
use crate::import::{
    At, Result, contained, ensure,
    files::{Files, locate},
};
use draco_gltf::{MeshoptFilter, MeshoptMode, meshopt};
use std::{path::Path, sync::OnceLock};

type Lazy = OnceLock<Result<Vec<u8>>>;

/// A document with the bytes that it refers to. They are read and decompressed on first use, from any thread.
pub struct Source<'a> {
    pub document: &'a Document,
    path: &'a Path,
    files: &'a Files,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<Lazy>,
    decompressed_views: Vec<Lazy>,
}

impl<'a> Source<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>, path: &'a Path, files: &'a Files) -> Self {
        let buffers = vec![Lazy::new(); document.buffers.len()];
        let decompressed_views = vec![Lazy::new(); document.buffer_views.len()];
        Self { document, path, files, binary_chunk, buffers, decompressed_views }
    }

    /// The bytes of a buffer view.
    pub fn view(&self, index: Int) -> Result<&[u8]> {
        let view = get(&self.document.buffer_views, "bufferViews", index)?;
        match &view.extensions.meshopt {
            Some(packed) => borrow(self.decompressed_views[index.0].get_or_init(|| self.decompress(packed))),
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
        }
        .at(format_args!("bufferViews[{index}]"))
    }

    pub fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if is_embedded(uri) {
            return draco_gltf::decode_data_uri(uri, None).map_err(|error| error.to_string());
        }
        // Not every writer encodes, so a percent sign may be part of the name.
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        self.files.read(&locate(self.path, &decoded).or_else(|_| locate(self.path, uri))?)
    }

    fn range(&self, buffer: Int, offset: Int, length: Int) -> Result<&[u8]> {
        let (bytes, end) = (self.buffer(buffer)?, offset.0 + length.0);
        let past_end = || format!("it ends at byte {end}, but buffers[{buffer}] has {}", bytes.len());
        bytes.get(offset.0..end).ok_or_else(past_end)
    }

    fn buffer(&self, index: Int) -> Result<&[u8]> {
        let buffer = get(&self.document.buffers, "buffers", index)?;
        let place = || label("buffers", index, buffer.uri.as_deref());
        let bytes = match &buffer.uri {
            Some(uri) => borrow(self.buffers[index.0].get_or_init(|| self.read_uri(uri))),
            None => self.binary_chunk.filter(|_| index.0 == 0).ok_or_else(|| "it has no uri and no GLB chunk".into()),
        };
        let bytes = bytes.map_err(|cause| format!("{}: {cause}", place()))?;
        let (found, expected) = (bytes.len(), buffer.byte_length.0);
        ensure!(found >= expected, "{} is truncated: it has {found} of its {expected} bytes", place());
        Ok(bytes)
    }

    fn decompress(&self, packed: &Meshopt) -> Result<Vec<u8>> {
        /// The format spends at least two bits on a block of 256 bytes.
        const BEST_RATIO: usize = 1024;
        let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
        let (count, stride) = (packed.count.0, packed.byte_stride.0);
        let size = count.saturating_mul(stride);
        ensure!(
            stride > 0 && size / BEST_RATIO <= bytes.len(),
            "{} bytes of meshopt data cannot hold {count} elements of {stride} bytes",
            bytes.len()
        );
        contained(|| {
            let mode = MeshoptMode::from_name(&packed.mode).at("meshopt")?;
            let filter = MeshoptFilter::from_name(packed.filter.as_deref().unwrap_or("NONE")).at("meshopt")?;
            let mut decoded = vec![0; size];
            meshopt::decode_buffer_view(&mut decoded, bytes, mode, filter, count, stride).at("meshopt")?;
            Ok(decoded)
        })
    }
}

fn borrow(bytes: &Result<Vec<u8>>) -> Result<&[u8]> {
    bytes.as_deref().map_err(Clone::clone)
}

fn is_embedded(uri: &str) -> bool {
    uri.starts_with("data:")
}

/// Names a buffer or an image, with its file if it has one.
pub fn label(array: &str, index: Int, uri: Option<&str>) -> String {
    match uri.filter(|uri| !is_embedded(uri)) {
        Some(uri) => format!("{array}[{index}] {uri:?}"),
        None => format!("{array}[{index}]"),
    }
}
