//! The WGSL of restir.
