use glam::{Affine3A, Mat3, Vec2, Vec3};
use std::sync::Arc;

/// A lamp. It faces its own -Z. Cameras do not see it, and it casts no shadow.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// The name that the file gave it, or nothing.
    pub name: String,
    /// Its place. Scale is ignored.
    pub world_from_light: Affine3A,
    /// What emits.
    pub shape: LightShape,
    /// Linear RGB, which multiplies `intensity`.
    pub color: Vec3,
    /// In cd for points and spheres, cd/m² for rectangles and discs, and lux for distant lights. Zero is off.
    pub intensity: f32,
    /// Narrows a point or sphere to a spot light.
    pub cone: Option<Cone>,
    /// Scales the intensity of a point or sphere by direction.
    pub profile: Option<Arc<LightProfile>>,
    /// The distance at which a point or sphere has faded to nothing, as in `KHR_lights_punctual`.
    pub range: Option<f32>,
}

/// The emitting part of a [`Light`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightShape {
    /// A glowing ball, or a point if the radius is zero.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A panel in the light's XY plane that emits toward -Z.
    Rectangle {
        /// Its width and height.
        size: Vec2,
    },
    /// A round panel in the light's XY plane that emits toward -Z.
    Disc {
        /// In metres.
        radius: f32,
    },
    /// A sun, whose light travels toward -Z.
    Distant {
        /// The angle across its disc. Zero gives sharp shadows.
        angular_diameter_radians: f32,
    },
}

/// A spot light's beam, as in `KHR_lights_punctual`. Angles are from the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Where the light begins to fade.
    pub inner_radians: f32,
    /// Where it is gone.
    pub outer_radians: f32,
}

/// A factor on intensity by direction, on a regular grid that is interpolated linearly.
#[derive(Clone, Debug, PartialEq)]
pub struct LightProfile {
    /// Column i of the grid lies at the azimuth 2π i / `columns`, from the light's +X toward its +Y.
    pub columns: u32,
    /// Row j lies at the angle π j / (`rows` - 1) from the light's -Z. There are at least two.
    pub rows: u32,
    /// The factors, row by row.
    pub values: Vec<f32>,
}

impl Light {
    /// A white light of any shape at `position`, facing `target`.
    pub fn new(shape: LightShape, position: Vec3, target: Vec3, intensity: f32) -> Self {
        Self {
            name: String::new(),
            world_from_light: aim(position, target),
            shape,
            color: Vec3::ONE,
            intensity,
            cone: None,
            profile: None,
            range: None,
        }
    }

    /// A point light.
    pub fn point(position: Vec3, color: Vec3, candela: f32) -> Self {
        Self { color, ..Self::new(LightShape::Sphere { radius: 0.0 }, position, position, candela) }
    }
}

/// The upright frame at `position` whose -Z faces `target`. It faces down if the two are the same.
pub(crate) fn aim(position: Vec3, target: Vec3) -> Affine3A {
    let back = (position - target).normalize_or(Vec3::Y);
    let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
    Affine3A::from_mat3_translation(Mat3::from_cols(right, back.cross(right), back), position)
}

/// The right-handed, unscaled frame with the same origin, the same Z direction and, as nearly as may be, the same Y.
pub(crate) fn without_scale(frame: Affine3A) -> Affine3A {
    let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(frame.matrix3.col(axis)).normalize_or_zero());
    let back = if z == Vec3::ZERO { x.cross(y).normalize_or(Vec3::Z) } else { z };
    let right = y.cross(back).normalize_or(back.any_orthonormal_vector());
    Affine3A::from_mat3_translation(Mat3::from_cols(right, back.cross(right), back), frame.translation.into())
}
