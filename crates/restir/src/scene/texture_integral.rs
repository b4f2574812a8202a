//! The mean brightness of a texture over a triangle.
//!
//! It is zero only if filtering can find no light anywhere on the triangle. Point samples could miss a lone bright
//! texel, and that light would then be lost for good.

use super::mips::srgb_table;
use glam::Vec2;
use restir_scene::{Image, Texture, Wrap};

/// The sums of an image's brightness over every rectangle that starts at its corner. Integers keep zero exact.
pub struct SummedArea {
    size: [usize; 2],
    sums: Vec<u64>,
}

const WHITE: f32 = 65535.0;

impl SummedArea {
    pub fn new(image: &Image) -> Self {
        let linear = srgb_table().map(|value| (value * WHITE).ceil() as u64);
        let (width, height) = (image.width as usize, image.height as usize);
        let mut sums = vec![0; (width + 1) * (height + 1)];
        for (y, row) in image.texels.chunks(width).enumerate() {
            let mut run = 0;
            for (x, texel) in row.iter().enumerate() {
                run += texel[..3].iter().map(|&byte| linear[usize::from(byte)]).sum::<u64>();
                sums[(y + 1) * (width + 1) + x + 1] = sums[y * (width + 1) + x + 1] + run;
            }
        }
        Self { size: [width, height], sums }
    }

    pub fn mean_over(&self, texture: &Texture, uvs: [Vec2; 3]) -> f32 {
        let size = Vec2::new(self.size[0] as f32, self.size[1] as f32);
        self.subdivided(texture.wrap, uvs.map(|uv| texture.transform.transform_point2(uv) * size), 4)
    }

    /// The mean over the triangle's bounding box, or over those of its quarters while that is worth it.
    fn subdivided(&self, wrap: [Wrap; 2], [a, b, c]: [Vec2; 3], depth: u32) -> f32 {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let [columns, rows] = [0, 1].map(|axis| spans(low[axis], high[axis], self.size[axis], wrap[axis]));
        let (mut sum, mut count) = (0, 0);
        for ([left, right], [top, bottom]) in columns.iter().flat_map(|&x| rows.map(|y| (x, y))) {
            let at = |x: usize, y: usize| self.sums[y * (self.size[0] + 1) + x];
            sum += at(right, bottom) + at(left, top) - at(left, bottom) - at(right, top);
            count += (right - left) * (bottom - top);
        }
        if sum == 0 || depth == 0 || count <= 64 {
            return sum as f32 / (3.0 * WHITE * count as f32);
        }
        let (ab, bc, ca) = (a.midpoint(b), b.midpoint(c), c.midpoint(a));
        let quarters = [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]];
        quarters.iter().map(|&quarter| self.subdivided(wrap, quarter, depth - 1)).sum::<f32>() / 4.0
    }
}

/// The texels that bilinear filtering can touch between two coordinates, as two half-open spans.
fn spans(low: f32, high: f32, size: usize, wrap: Wrap) -> [[usize; 2]; 2] {
    let everything = [[0, size], [0, 0]];
    if !(low.abs() < 1e9 && high.abs() < 1e9) {
        return everything;
    }
    let (first, last, length) = ((low - 0.5).floor() as i64, (high - 0.5).floor() as i64 + 1, size as i64);
    if wrap == Wrap::Clamp {
        return [[first.clamp(0, length - 1) as usize, last.clamp(0, length - 1) as usize + 1], [0, 0]];
    }
    if last - first >= length {
        return everything;
    }
    let tile = first.div_euclid(length);
    [tile, tile + 1].map(|tile| {
        let [start, end] = [first, last + 1].map(|texel| (texel - tile * length).clamp(0, length) as usize);
        if wrap == Wrap::Mirror && tile % 2 != 0 { [size - end, size - start] } else { [start, end] }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use restir_scene::Table;

    #[test]
    fn one_bright_texel_is_found_under_every_wrap_mode_and_nowhere_else() {
        let mut texels = vec![[0, 0, 0, 255]; 256 * 256];
        texels[10 * 256 + 20] = [0, 0, 1, 255];
        let image = Image { width: 256, height: 256, texels };
        let (table, texture) = (SummedArea::new(&image), Texture::new(Table::default().add(image)));
        let mean = |wrap, corner: Vec2| {
            let uvs = [corner, corner + Vec2::X * 0.4, corner + Vec2::Y * 0.4];
            table.mean_over(&Texture { wrap: [wrap; 2], ..texture }, uvs)
        };
        assert!(mean(Wrap::Clamp, Vec2::ZERO) > 0.0);
        assert!(mean(Wrap::Repeat, Vec2::new(-3.0, 2.0)) > 0.0);
        assert!(mean(Wrap::Mirror, Vec2::new(1.8, 0.0)) > 0.0);
        assert_eq!(mean(Wrap::Mirror, Vec2::new(1.0, 0.0)), 0.0);
        assert_eq!(mean(Wrap::Clamp, Vec2::new(1.0, 0.0)), 0.0);
        assert_eq!(mean(Wrap::Repeat, Vec2::splat(0.3)), 0.0);
    }
}
