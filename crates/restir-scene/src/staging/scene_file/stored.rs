//! Holds what a scene file stores to the limits of a single model.

use super::{problem::Result, value::Value};
use crate::{Image, Mesh, limits};
use std::collections::HashSet;

/// A running count. Passing a limit is blamed on the value that is given.
#[derive(Default)]
pub(super) struct Stored {
    triangles: u64,
    texels: u64,
    /// Tables share images by address, so each counts once.
    images: HashSet<*const Image>,
}

impl Stored {
    pub fn count_mesh(&mut self, mesh: &Mesh, blamed: Value) -> Result<()> {
        self.triangles += mesh.triangle_count() as u64;
        check("triangles", self.triangles, limits::TRIANGLES, blamed)
    }

    /// Counts an image that is in a table.
    pub fn count_image(&mut self, image: &Image, blamed: Value) -> Result<()> {
        if self.images.insert(image) {
            self.texels += image.texels.len() as u64;
        }
        check("texels", self.texels, limits::TEXELS, blamed)
    }
}

fn check(what: &str, count: u64, limit: u64, blamed: Value) -> Result<()> {
    if count > limit {
        return Err(blamed.problem(format!("this makes {count} stored {what}, and the limit is {limit}")));
    }
    Ok(())
}
