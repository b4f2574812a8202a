use crate::fixture::*;
use restir_scene::{
    Coverage, Material, Wrap,
    glam::{Vec2, Vec3, Vec4},
};
use serde_json::json;

#[test]
fn absent_and_empty_materials_are_the_default() {
    assert_eq!(*first(&Gltf::triangle().open().materials), Material::default());
    assert_eq!(*first(&Gltf::with_material(json!({})).open().materials), Material::default());
}

#[test]
fn factors_and_extensions_are_read() {
    let scene = Gltf::with_material(json!({
        "name": "shade", "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 1.01, 0.4], "metallicFactor": 0.6, "roughnessFactor": 0.7},
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 8},
            "KHR_materials_specular": {"specularFactor": 0.25, "specularColorFactor": [2, 1, 0]},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_transmission": {"transmissionFactor": 0.9},
        },
    }))
    .open();
    let expected = Material {
        name: "shade".into(),
        base_color: Vec4::new(0.1, 0.2, 1.0, 0.4),
        metallic: 0.6,
        roughness: 0.7,
        emission: Vec3::new(8.0, 4.0, 0.0),
        specular: 0.25,
        specular_color: Vec3::new(2.0, 1.0, 0.0),
        ior: 1.33,
        transmission: 0.9,
        coverage: Coverage::Mask { cutoff: 0.3 },
        double_sided: true,
        ..Material::default()
    };
    assert_eq!(*first(&scene.materials), expected);
}

#[test]
fn an_unlit_material_ignores_its_fallback_emission() {
    let scene =
        Gltf::with_material(json!({"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}})).open();
    assert_eq!(*first(&scene.materials), Material { unlit: true, ..Material::default() });
}

#[test]
fn each_texture_reaches_its_slot_and_unused_pictures_are_not_decoded() {
    let info = |index: u8| json!({"index": index});
    let mut gltf = Gltf::with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": info(0), "metallicRoughnessTexture": info(1)},
        "emissiveTexture": info(2), "normalTexture": info(3), "occlusionTexture": info(7),
        "extensions": {
            "KHR_materials_specular": {"specularTexture": info(4), "specularColorTexture": info(5)},
            "KHR_materials_transmission": {"transmissionTexture": info(6)},
        },
    }));
    (0..8).for_each(|index| _ = gltf.texture(&png(&[[index; 4]])));
    let scene = gltf.open();
    let maps = &first(&scene.materials).textures;
    let slots = [
        maps.base_color,
        maps.metallic_roughness,
        maps.emission,
        maps.normal,
        maps.specular,
        maps.specular_color,
        maps.transmission,
    ];
    assert_eq!(slots.map(|slot| texels(&scene, slot)[0][0]), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(scene.images.len(), 7);
}

pub fn transformed_texture() -> Gltf {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.25], "texCoord": 1});
    let info = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let mut gltf = Gltf::with_material(json!({"emissiveTexture": info}));
    gltf.texture(&png(&[[1; 4]]));
    gltf.json["textures"][0]["sampler"] =
        gltf.push("samplers", json!({"magFilter": 9728, "wrapS": 33071, "wrapT": 33648})).into();
    gltf
}

#[test]
fn samplers_and_transforms_are_read() {
    let texture = first(&transformed_texture().open().materials).textures.emission.unwrap();
    assert_eq!((texture.uv_set, texture.wrap, texture.nearest), (1, [Wrap::Clamp, Wrap::Mirror], true));
    // As in the extension's own example, the picture's lower left quarter is turned a quarter turn.
    let moved = [Vec2::X, Vec2::Y].map(|uv| texture.transform.transform_point2(uv).extend(0.0));
    assert_near(&moved, &[[0.0, 0.5, 0.0], [0.25, 1.0, 0.0]]);
}

#[test]
fn any_two_uv_sets_can_be_used_and_a_third_is_noted() {
    let info = |set: u8| json!({"index": 0, "texCoord": set});
    let mut gltf = Gltf::with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": info(3), "metallicRoughnessTexture": info(2)}, "normalTexture": info(0),
    }));
    gltf.texture(&png(&[[1; 4]]));
    (0..4).for_each(|set| gltf.attribute(&format!("TEXCOORD_{set}"), "VEC2", &[set as f32; 6]));
    let scene = gltf.open();
    let maps = &first(&scene.materials).textures;
    let sets = [maps.base_color, maps.metallic_roughness]
        .map(|map| first(&scene.meshes).uvs[map.unwrap().uv_set as usize][0].x);
    assert_eq!((sets, maps.normal, codes(&scene)), ([3.0, 2.0], None, vec!["ignored-uv-set"]));
}

pub fn specular_glossiness() -> Gltf {
    let mut gltf = Gltf::with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [0.5, 0.5, 0.5, 1], "specularFactor": [0.1, 0.2, 0.3], "glossinessFactor": 0.8,
        "specularGlossinessTexture": {"index": 0},
    }}}));
    gltf.texture(&png(&[[9, 9, 9, 255], [9, 9, 9, 100]]));
    gltf
}

#[test]
fn specular_glossiness_becomes_reflectance_and_baked_roughness() {
    let scene = specular_glossiness().open();
    let material = first(&scene.materials);
    assert_eq!((material.ior, material.metallic, material.roughness, material.base_color.x), (0.0, 0.0, 1.0, 0.5));
    assert_eq!(material.specular_color, Vec3::new(0.1, 0.2, 0.3));
    assert_eq!(texels(&scene, material.textures.specular_color)[0], [9, 9, 9, 255]);
    let roughness: Vec<_> = texels(&scene, material.textures.metallic_roughness).iter().map(|texel| texel[1]).collect();
    assert_eq!(roughness, [51, 175]);
}

#[test]
fn an_unreadable_picture_is_noted_and_its_emitter_goes_dark() {
    for (uri, cause) in [("gone.png", "no such file"), ("data:image/png;base64,AAAA", "not a picture")] {
        let mut gltf = Gltf::with_material(json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}));
        (gltf.json["textures"], gltf.json["images"]) = (json!([{"source": 0}]), json!([{"uri": uri}]));
        let scene = gltf.open();
        assert_eq!((codes(&scene), first(&scene.materials)), (vec!["missing-texture"], &Material::default()));
        assert_mentions(&scene.warnings[0].message, &["model.glb", "images[0]", cause]);
    }
}

#[test]
fn an_unknown_extension_is_refused_only_if_required_and_used() {
    let listed = json!(["KHR_materials_clearcoat", "KHR_materials_sheen"]);
    let mut gltf = Gltf::with_material(json!({}));
    (gltf.json["extensionsUsed"], gltf.json["extensionsRequired"]) = (listed.clone(), listed);
    assert_eq!(gltf.open().warnings, []);

    gltf.json["materials"][0]["extensions"] = json!({"KHR_materials_clearcoat": {}, "KHR_materials_sheen": {}});
    assert_mentions(&gltf.error(), &["requires", "KHR_materials_clearcoat, KHR_materials_sheen"]);
    gltf.json["extensionsRequired"] = json!([]);
    assert_eq!(codes(&gltf.open()), ["ignored-extensions"]);
}

#[test]
fn blender_exports_are_told_which_setting_to_change() {
    let mut gltf = Gltf::with_material(json!({"emissiveFactor": [1, 1, 1]}));
    gltf.json["asset"]["generator"] = "Khronos glTF Blender I/O v4.2.57".into();
    let scene = gltf.open();
    assert_eq!(codes(&scene), ["blender-no-lamps"]);
    assert_mentions(&scene.warnings[0].message, &["Punctual Lights"]);

    gltf.light(json!({"type": "point"}), json!({}));
    let scene = gltf.open();
    assert_eq!(codes(&scene), ["blender-lamp-units"]);
    assert_mentions(&scene.warnings[0].message, &["Lighting Mode: Unitless"]);

    let mut old = gltf.clone();
    old.json["asset"]["generator"] = "Khronos glTF Blender I/O v1.7.33".into();
    gltf.json["materials"][0] = json!({});
    assert_eq!((old.open().warnings, gltf.open().warnings), (vec![], vec![]));
}

#[cfg(feature = "scene-files")]
#[test]
fn a_blender_export_is_not_short_of_lamps_once_a_scene_file_lights_it() {
    let mut gltf = Gltf::triangle();
    gltf.json["asset"]["generator"] = "Khronos glTF Blender I/O v4.2.57".into();
    for (lighting, warnings) in [("", 1), ("[[light]]\nat = [0, 1, 0]\nintensity = 5", 0)] {
        let text = format!("[[model]]\nfile = 'a.glb'\n{lighting}");
        assert_eq!(open(&[("a.toml", text.as_bytes()), ("a.glb", &gltf.glb())]).warnings.len(), warnings);
    }
}

#[test]
fn images_with_one_uri_or_buffer_view_are_decoded_once() {
    let picture = png(&[[1, 2, 3, 4]]);
    let mut gltf = Gltf::with_material(json!({"emissiveTexture": {"index": 0}, "normalTexture": {"index": 1}}));
    gltf.json["textures"] = json!([{"source": 0}, {"source": 1}]);
    for image in [json!({"uri": "a.png"}), json!({"bufferView": gltf.view(&picture)})] {
        gltf.json["images"] = json!([image, image]);
        let scene = open(&[("model.glb", &gltf.glb()), ("a.png", &picture)]);
        assert_eq!((scene.images.len(), first(&scene.materials).textures.iter().count()), (1, 2));
    }
}

#[test]
fn a_texture_falls_back_to_its_plain_source() {
    for extension in ["KHR_texture_basisu", "EXT_texture_webp"] {
        let mut gltf = Gltf::with_material(json!({"emissiveTexture": {"index": 0}}));
        gltf.texture(&png(&[[1, 2, 3, 4]]));
        gltf.json["textures"][0]["extensions"][extension]["source"] =
            gltf.push("images", json!({"uri": "gone"})).into();
        let scene = gltf.open();
        assert_eq!(texels(&scene, first(&scene.materials).textures.emission), [[1, 2, 3, 4]]);
        assert_eq!(codes(&scene), ["missing-texture"]);
    }
}

#[cfg(feature = "scene-files")]
#[test]
fn a_normal_map_from_a_scene_file_gets_tangents_and_its_mesh_still_deforms() {
    let mut still = Gltf::with_material(json!({"name": "m"}));
    still.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    // Tangents renumber vertices in the order of their use.
    still.indices(&[2, 0, 1]);
    let mut morphing = still.clone();
    let offsets = morphing.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
    morphing.primitive()["targets"] = json!([{"POSITION": offsets}]);
    morphing.animate(json!({"node": 0, "path": "weights"}), &[0.0, 1.0], "SCALAR", &[0.0, 1.0]);
    for (gltf, top) in [(still, 1.0), (morphing, 3.0)] {
        let text = b"model = { file = 'a.glb', material.m.normal_texture = 'n.png' }";
        let mut scene = open(&[("a.toml", text), ("a.glb", &gltf.glb()), ("n.png", &png(&[[128, 128, 255, 255]]))]);
        scene.set_time(1.0);
        assert_eq!(first(&scene.meshes).tangents, [[1.0, 0.0, 0.0, 1.0]; 3]);
        assert_near(&corners(&scene), &[[0.0, top, 0.0], [0.0; 3], [1.0, 0.0, 0.0]]);
    }
}
