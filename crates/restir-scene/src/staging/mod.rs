//! Turning a bare model into a picture: lamps, environments, framing and scene files.

mod light_motion;
mod render_defaults;
#[cfg(feature = "scene-files")]
mod scene_file;

pub use light_motion::LightMotion;
pub use render_defaults::RenderDefaults;
#[cfg(feature = "scene-files")]
pub(crate) use scene_file::open_scene_file;
