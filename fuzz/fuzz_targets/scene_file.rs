//! The input is a TOML scene file.
#![no_main]

use restir_fuzz::{check_scene, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check_scene(&write("a.toml", bytes)));
