use glam::{Quat, Vec3};
use std::sync::Arc;

/// Light from far away in every direction. It is also the background.
#[derive(Clone, Debug)]
pub struct Environment {
    /// The radiance by direction.
    pub map: Arc<EnvironmentMap>,
    /// A factor on the map.
    pub scale: Vec3,
    /// Turns the map.
    pub rotation: Quat,
}

/// Radiance in a latitude-longitude picture.
///
/// The top row is +Y. The middle of the picture is +X, and +Z lies a quarter of the width to the right of that, as in
/// Blender after a glTF export.
#[derive(Clone, Debug, PartialEq)]
pub struct EnvironmentMap {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// Linear RGB in cd/m², finite and not negative, row by row.
    pub texels: Vec<[f32; 3]>,
}

impl Environment {
    /// The map as it is, unturned.
    pub fn new(map: EnvironmentMap) -> Self {
        Self { map: Arc::new(map), scale: Vec3::ONE, rotation: Quat::IDENTITY }
    }

    /// The same radiance from every direction.
    pub fn constant(radiance: Vec3) -> Self {
        Self::new(EnvironmentMap { width: 1, height: 1, texels: vec![radiance.to_array()] })
    }
}
