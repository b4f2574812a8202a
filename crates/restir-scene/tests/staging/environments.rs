use crate::folder_with;
use exr::prelude::{Blocks, Compression, Encoding, Image, LineOrder, SpecificChannels, Vec2, WritableImage};
use restir_scene::{Environment, EnvironmentMap, LoadError, glam::Vec3};
use std::io::Cursor;

fn open(bytes: &[u8]) -> Result<EnvironmentMap, LoadError> {
    EnvironmentMap::open(folder_with(&[("sky", bytes)]).path().join("sky"))
}

fn exr_file(encoding: Encoding, texel: impl Fn(usize, usize) -> f32 + Sync) -> Vec<u8> {
    let channels = SpecificChannels::rgb(|at: Vec2<usize>| (texel(at.x(), at.y()), 0.5_f32, 0.25_f32));
    let mut bytes = Vec::new();
    Image::from_encoded_channels((32, 16), encoding, channels).write().to_buffered(Cursor::new(&mut bytes)).unwrap();
    bytes
}

#[test]
fn tiled_and_lossy_exr_files_keep_their_layout() {
    let encoding = |compression, blocks| Encoding { compression, blocks, line_order: LineOrder::Increasing };
    let red = |x, y| 1.0 + (x + 2 * y) as f32 / 16.0;
    for (encoding, tolerance) in [
        (encoding(Compression::ZIP16, Blocks::Tiles(Vec2(8, 8))), 0.0),
        (encoding(Compression::DWAB(None), Blocks::ScanLines), 0.1),
    ] {
        let map = open(&exr_file(encoding, red)).unwrap();
        assert_eq!((map.width, map.height), (32, 16));
        for (index, &texel) in map.texels.iter().enumerate() {
            assert!(Vec3::from(texel).abs_diff_eq(Vec3::new(red(index % 32, index / 32), 0.5, 0.25), tolerance));
        }
    }
}

#[test]
fn stray_texels_are_repaired() {
    let row = [f32::NAN, -1.0, f32::NEG_INFINITY, 2.0, f32::INFINITY, 2.0, 2.0, f32::INFINITY, 60000.0];
    let map = open(&exr_file(Encoding::UNCOMPRESSED, |x, y| *row.get(32 * y + x).unwrap_or(&1.0))).unwrap();
    let reds: Vec<f32> = map.texels[..9].iter().map(|texel| texel[0]).collect();
    assert_eq!(reds, [0.0, 0.0, 0.0, 2.0, 2.0, 2.0, 2.0, 60000.0, 60000.0]);
}

#[test]
fn hdr_files_hold_suns_beyond_half_floats() {
    for signature in ["#?RADIANCE", "#?RGBE"] {
        let header = format!("{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n");
        let map = open(&[header.as_bytes(), &[128, 64, 32, 129, 128, 128, 128, 146]].concat()).unwrap();
        assert_eq!(map.texels, [[1.0, 0.5, 0.25], [131072.0; 3]]);
    }
}

#[test]
fn bad_files_are_refused() {
    let whole = exr_file(Encoding::UNCOMPRESSED, |_, _| 1.0);
    for (bytes, expected) in [
        (&b"\x89PNG"[..], "not a Radiance HDR or OpenEXR"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n", "90000x90000"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n\x80\x80", "the file is truncated"),
        (&whole[..whole.len() / 2], "sky: "),
    ] {
        let message = open(bytes).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_studio_is_grey_and_brightest_in_front_and_above() {
    let map = Environment::studio().map;
    assert!(map.texels.iter().all(|&[r, g, b]| r > 0.0 && r == g && g == b));
    let brightest =
        (0..map.texels.len()).max_by(|&a, &b| map.texels[a][0].total_cmp(&map.texels[b][0])).unwrap() as u32;
    assert!(brightest % map.width > map.width / 2 && brightest / map.width < map.height / 2);
}

#[test]
fn the_default_material_stands_out_from_the_studio_backdrop() {
    use std::f32::consts::{PI, TAU};
    let map = Environment::studio().map;
    // Seen head on from +Z, a white metal of roughness 1 has the BRDF 1 / (2π (1 + cos θ)).
    let reflected = map.texels.iter().zip(0..).map(|(texel, index)| {
        let azimuth = TAU * (((index % map.width) as f32 + 0.5) / map.width as f32 - 0.5);
        let polar = PI * ((index / map.width) as f32 + 0.5) / map.height as f32;
        let (cosine, solid_angle) = ((azimuth.sin() * polar.sin()).max(0.0), polar.sin() * TAU * PI);
        texel[0] * cosine / (TAU * (1.0 + cosine)) * solid_angle / map.texels.len() as f32
    });
    let behind = map.texels[(map.height / 2 * map.width + map.width / 4) as usize][0];
    assert!(reflected.sum::<f32>() > 3.0 * behind);
}
