use crate::Id;
use glam::{Affine2, Vec3, Vec4};

/// A glTF metallic-roughness material. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name that the file gave it, or nothing.
    pub name: String,
    /// Colour and alpha.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror, 1 for matte.
    pub roughness: f32,
    /// Radiance in cd/m².
    pub emission: Vec3,
    /// The strength of a dielectric's reflection. At 0 it is exactly Lambertian.
    pub specular: f32,
    /// The tint of a dielectric's reflection, seen head on.
    pub specular_color: Vec3,
    /// The index of refraction. 0 stands for infinity, which makes `specular_color` the reflectance itself.
    pub ior: f32,
    /// The share of the diffuse light that passes straight through instead, as through thin glass.
    pub transmission: f32,
    /// What alpha means.
    pub coverage: Coverage,
    /// Whether the back is seen, and emits.
    pub double_sided: bool,
    /// Whether it shows its base colour whatever the light. It then lights nothing.
    pub unlit: bool,
    /// The strength of the normal map.
    pub normal_scale: f32,
    /// Textures, which multiply the factors above.
    pub textures: MaterialTextures,
}

impl Default for Material {
    /// glTF's default material: a rough white metal.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emission: Vec3::ZERO,
            specular: 1.0,
            specular_color: Vec3::ONE,
            ior: 1.5,
            transmission: 0.0,
            coverage: Coverage::Opaque,
            double_sided: false,
            unlit: false,
            normal_scale: 1.0,
            textures: MaterialTextures::default(),
        }
    }
}

impl Material {
    /// Whether it lights other surfaces. An unlit material is only seen.
    pub fn gives_light(&self) -> bool {
        !self.unlit && self.emission != Vec3::ZERO
    }

    /// An exactly Lambertian material.
    pub fn matte(color: Vec3) -> Self {
        Self { base_color: color.extend(1.0), metallic: 0.0, specular: 0.0, ..Self::default() }
    }

    /// A metal.
    pub fn metal(color: Vec3, roughness: f32) -> Self {
        Self { base_color: color.extend(1.0), roughness, ..Self::default() }
    }

    /// A black material whose front emits `radiance`, in cd/m².
    pub fn emissive(radiance: Vec3) -> Self {
        Self { emission: radiance, ..Self::matte(Vec3::ZERO) }
    }
}

/// What a material's alpha does to camera and shadow rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coverage {
    /// Nothing.
    Opaque,
    /// It cuts holes.
    Mask {
        /// The surface is absent where alpha is below this.
        cutoff: f32,
    },
    /// It is the share of light that the surface stops.
    Blend,
}

/// A material's textures, with glTF's channels and colour spaces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialTextures {
    /// sRGB colour, and alpha.
    pub base_color: Option<Texture>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness: Option<Texture>,
    /// sRGB colour.
    pub emission: Option<Texture>,
    /// A tangent-space normal. It needs the mesh to have tangents.
    pub normal: Option<Texture>,
    /// Strength in alpha.
    pub specular: Option<Texture>,
    /// sRGB colour.
    pub specular_color: Option<Texture>,
    /// Transmission in red.
    pub transmission: Option<Texture>,
}

impl MaterialTextures {
    /// The textures that are present.
    pub fn iter(&self) -> impl Iterator<Item = Texture> + use<> {
        self.clone().slots_mut().map(|slot| *slot).into_iter().flatten()
    }

    pub(crate) fn slots_mut(&mut self) -> [&mut Option<Texture>; 7] {
        let Self { base_color, metallic_roughness, emission, normal, specular, specular_color, transmission } = self;
        [base_color, metallic_roughness, emission, normal, specular, specular_color, transmission]
    }
}

/// An image, and how it is laid on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// The picture. Its top left corner is at (0, 0).
    pub image: Id<Image>,
    /// Which of the mesh's two sets of texture coordinates to use.
    pub uv_set: u8,
    /// Applied to the coordinates first.
    pub transform: Affine2,
    /// What lies beyond the edges, across and down.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels are squares, rather than blended.
    pub nearest: bool,
}

impl Texture {
    /// The image on the first set of coordinates, repeating and smooth.
    pub fn new(image: Id<Image>) -> Self {
        Self { image, uv_set: 0, transform: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], nearest: false }
    }
}

/// What a texture shows beyond its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// Itself again.
    Repeat,
    /// Its edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// A picture with 8 bits a channel. Its use decides its colour space.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// RGBA, not premultiplied, row by row from the top.
    pub texels: Vec<[u8; 4]>,
}
