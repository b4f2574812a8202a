//! What restir renders: meshes, materials, lights and cameras, built in code or read from files. No GPU.
//!
//! Units and axes are glTF's: metres, +Y up, cameras and lamps facing their own -Z; emission in cd/m², point lights in
//! cd, distant lights in lux.

// Without glTF nothing makes a rig.
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
mod animation;
mod append;
mod camera;
mod environment;
mod error;
mod file;
#[cfg(any(feature = "gltf", feature = "obj", feature = "scene-files"))]
mod image_file;
#[cfg(any(feature = "gltf", feature = "obj"))]
mod import;
mod light;
pub mod limits;
mod material;
mod mesh;
#[cfg(any(feature = "gltf", feature = "scene-files"))]
mod name;
mod noise;
mod open;
mod scene;
mod srgb;
mod staging;
mod table;
#[doc(hidden)]
pub mod ties;
mod validate;
mod warning;

pub use animation::{LightMotion, UnknownAnimation};
pub use camera::{Camera, Projection};
pub use environment::{Environment, EnvironmentMap};
pub use error::LoadError;
pub use glam;
pub use light::{Cone, Light, LightProfile, LightShape};
pub use material::{Coverage, Image, Material, MaterialTextures, Texture, Wrap};
pub use mesh::{Instance, Mesh, MeshPart};
pub use scene::Scene;
pub use staging::*;
pub use table::{Id, Table};
pub use validate::InvalidScene;
pub use warning::Warning;
