use super::document::Document;
use crate::import::{
    At, Result, ensure,
    notes::{Notes, gltf::IGNORED_EXTENSIONS},
};
use serde_json::Value;
use std::collections::BTreeSet;

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // Metadata, which has no bearing on a picture.
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Refuses a file that needs an extension which we lack, and notes the optional ones. A mere listing is harmless.
pub fn check(document: &Document, json: &str, notes: &mut Notes) -> Result<()> {
    let listed = document.extensions_required.iter().chain(&document.extensions_used).map(String::as_str);
    let unknown: BTreeSet<_> = listed.filter(|name| !SUPPORTED.contains(name)).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let root: Value = serde_json::from_str(json).at("invalid JSON")?;
    let mut in_use = BTreeSet::new();
    find_in_use(&root, &mut in_use);

    let (needed, optional): (Vec<&str>, _) =
        unknown.intersection(&in_use).partition(|name| document.extensions_required.iter().any(|other| other == *name));
    ensure!(needed.is_empty(), "it requires extensions that are not supported: {}", needed.join(", ").escape_debug());
    optional.into_iter().for_each(|name| notes.add_about(IGNORED_EXTENSIONS, name.escape_debug()));
    Ok(())
}

/// The parser has already limited the depth.
fn find_in_use<'a>(value: &'a Value, names: &mut BTreeSet<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_in_use(item, names)),
        Value::Object(members) => {
            let extensions = members.get("extensions").and_then(Value::as_object);
            names.extend(extensions.into_iter().flatten().map(|(name, _)| name.as_str()));
            members.iter().filter(|(key, _)| *key != "extras").for_each(|(_, member)| find_in_use(member, names));
        }
        _ => {}
    }
}
