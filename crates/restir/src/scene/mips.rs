//! Halves an image, again and again.

use rayon::prelude::*;
use restir_scene::Image;

/// The linear value of each sRGB byte.
pub fn srgb_table() -> [f32; 256] {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        value if value <= 0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
}

/// The width and height of the image, and of each halving of it down to one texel.
fn mip_sizes(image: &Image) -> impl Iterator<Item = [usize; 2]> + use<> {
    let halved = |size: &[usize; 2]| (*size != [1, 1]).then(|| size.map(|side| (side / 2).max(1)));
    std::iter::successors(Some([image.width as usize, image.height as usize]), halved)
}

pub fn chain_length(image: &Image) -> usize {
    mip_sizes(image).map(|[width, height]| width * height).sum()
}

/// Lays the image and its halvings end to end.
pub fn mip_chain(image: &Image, srgb: bool) -> Vec<[u8; 4]> {
    const STEPS: f32 = 8191.0;
    let plain: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let decode = if srgb { srgb_table() } else { plain };
    let midpoints: Vec<_> = decode.windows(2).map(|pair| 0.5 * (pair[0] + pair[1])).collect();
    let encode: Vec<_> =
        (0..=STEPS as usize).map(|i| midpoints.partition_point(|&m| m < i as f32 / STEPS) as u8).collect();

    let mut levels = vec![[0; 4]; chain_length(image)];
    let mut chain = &mut levels[..];
    chain[..image.texels.len()].copy_from_slice(&image.texels);
    for ([width, height], [half_width, half_height]) in mip_sizes(image).zip(mip_sizes(image).skip(1)) {
        let above;
        (above, chain) = chain.split_at_mut(width * height);
        let rows = chain[..half_width * half_height].par_chunks_mut(half_width).with_min_len(64);
        rows.enumerate().for_each(|(y, row)| {
            let [top, bottom] = [2 * y, (2 * y + 1).min(height - 1)].map(|row| &above[row * width..][..width]);
            for (x, texel) in row.iter_mut().enumerate() {
                let right = (2 * x + 1).min(width - 1);
                let four = [top[2 * x], top[right], bottom[2 * x], bottom[right]];
                let color = |channel: usize| {
                    let sum: f32 = four.iter().map(|texel| decode[usize::from(texel[channel])]).sum();
                    encode[(sum * (0.25 * STEPS) + 0.5) as usize]
                };
                let alpha = (four.iter().map(|texel| u32::from(texel[3])).sum::<u32>() + 2) / 4;
                *texel = [color(0), color(1), color(2), alpha as u8];
            }
        });
    }
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_oblong_image_is_halved_down_to_its_mean() {
        let texels = [0, 20, 100, 120, 40, 60, 140, 160].map(|value| [value; 4]).to_vec();
        let image = Image { width: 4, height: 2, texels };
        assert_eq!(mip_chain(&image, false), [&image.texels[..], &[[30; 4], [130; 4], [80; 4]]].concat());
    }
}
