//! The input is a GLB, or JSON. After JSON, a zero byte starts the contents of `a.bin`.
#![no_main]

use restir_fuzz::{check_scene, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(if bytes.starts_with(b"glTF") { 1 } else { 2 }, |&byte| byte == 0);
    let model = write("a.gltf", files.next().unwrap_or_default());
    write("a.bin", files.next().unwrap_or_default());
    check_scene(&model);
});
