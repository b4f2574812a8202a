//! The JSON of materials and textures.

use super::document::{Int, objects, optional_objects};

optional_objects! {
    struct Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    struct MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    struct MaterialExtensions {
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive_strength: EmissiveStrength,
        #[serde(rename = "KHR_materials_specular")]
        specular: Specular,
        #[serde(rename = "KHR_materials_ior")]
        ior: Ior,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<SpecularGlossiness>,
    }
    struct EmissiveStrength {
        emissive_strength: Option<f32>,
    }
    struct Specular {
        specular_factor: Option<f32>,
        specular_texture: Option<TextureInfo>,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Option<TextureInfo>,
    }
    struct Ior {
        ior: Option<f32>,
    }
    struct Transmission {
        transmission_factor: f32,
        transmission_texture: Option<TextureInfo>,
    }
    struct SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    struct TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    struct TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<Int>,
    }
    struct Texture {
        source: Option<Int>,
        sampler: Option<Int>,
        extensions: TextureExtensions,
    }
    struct TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")]
        basisu: TextureSource,
        #[serde(rename = "EXT_texture_webp")]
        webp: TextureSource,
    }
    struct TextureSource {
        source: Option<Int>,
    }
    struct Sampler {
        mag_filter: Int,
        wrap_s: Int,
        wrap_t: Int,
    }
    struct Image {
        uri: Option<String>,
        buffer_view: Option<Int>,
    }
}

objects! {
    struct TextureInfo {
        index: Int,
        #[serde(default)]
        tex_coord: Int,
        scale: Option<f32>,
        #[serde(default)]
        extensions: TextureInfoExtensions,
    }
}

impl Material {
    pub fn emissive_strength(&self) -> f32 {
        self.extensions.emissive_strength.emissive_strength.unwrap_or(1.0)
    }
}

impl Texture {
    /// Its pictures, best first. The later ones are fallbacks.
    pub fn images(&self) -> impl Iterator<Item = Int> + use<> {
        [self.extensions.webp.source, self.extensions.basisu.source, self.source].into_iter().flatten()
    }
}
