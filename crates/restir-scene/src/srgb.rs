//! Decoding sRGB.

/// Takes a value from 0 to 1.
pub(crate) fn to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn byte_to_linear(byte: u8) -> f32 {
    to_linear(f32::from(byte) / 255.0)
}
