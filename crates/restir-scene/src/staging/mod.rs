//! Turning a bare model into a picture: lamps, environments, framing and scene files.

#[cfg(feature = "environment-maps")]
mod environment_file;
mod framing;
mod ground;
mod ies;
mod light_motion;
mod noise;
mod open_side;
#[cfg(feature = "gltf")]
mod outlines;
mod patches;
mod probe;
mod render_defaults;
mod room;
#[cfg(feature = "scene-files")]
mod scene_file;
mod self_lighting;
mod shapes;
mod studio;
mod surface;

pub use light_motion::LightMotion;
#[cfg(feature = "gltf")]
pub(crate) use outlines::let_light_through_outlines;
pub use render_defaults::RenderDefaults;
#[cfg(feature = "scene-files")]
pub(crate) use scene_file::open_scene_file;

fn srgb_to_linear(byte: u8) -> f32 {
    let encoded = f32::from(byte) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
