//! Turning a bare model into a picture: lamps, environments, framing and scene files.

#[cfg(feature = "environment-maps")]
mod environment_file;
mod framing;
mod ground;
mod ies;
mod open_side;
#[cfg(feature = "gltf")]
mod outlines;
// Only glTF's outlines are sampled part by part.
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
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

#[cfg(feature = "gltf")]
pub(crate) use outlines::let_light_through_outlines;
pub use render_defaults::RenderDefaults;
#[cfg(feature = "scene-files")]
pub(crate) use scene_file::open_scene_file;
