//! The input is an OBJ file, and after a `~` the contents of `a.mtl`.
#![no_main]

use restir_fuzz::{check_scene, write};

/// An uncompressed TGA of two texels.
const PICTURE: &[u8] = &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, 8, 255, 128, 128, 255, 9, 9, 9, 9];

libfuzzer_sys::fuzz_target!(init: write("a.tga", PICTURE), |bytes: &[u8]| {
    let mut files = bytes.splitn(2, |&byte| byte == b'~');
    let model = write("a.obj", files.next().unwrap_or_default());
    write("a.mtl", files.next().unwrap_or_default());
    check_scene(&model);
});
