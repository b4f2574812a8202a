//! The input is an IES profile.
#![no_main]

use restir_fuzz::write;
use restir_scene::{Light, LightProfile, glam::Vec3};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(profile) = LightProfile::open(write("a.ies", bytes)) {
        let light = Light { profile: Some(profile.into()), ..Light::point(Vec3::ZERO, Vec3::ONE, 1.0) };
        light.validate().expect("a valid profile");
    }
});
