//! glTF 2.0 and GLB.
//!
//! Only what the chosen scene shows is decoded. Sizes are surveyed from the JSON first, so that a file beyond the
//! limits is refused before anything large is allocated.

mod accessor;
mod animation;
mod container;
mod document;
mod extensions;
mod hierarchy;
mod material;
mod material_document;
mod mesh;
mod pictures;
mod placing;
mod primitive;
mod shapes;
mod source;

use super::{
    At, Result, files,
    notes::{
        self, Notes,
        gltf::{BLENDER_LAMP_UNITS, BLENDER_NO_LAMPS, TOON_OUTLINES},
    },
};
use crate::{LoadError, Scene, animation::Playback, staging::let_light_through_outlines};
use document::Document;
use glam::Vec3;
use material::Materials;
use placing::Placer;
use source::Source;
use std::path::Path;

/// Reads the `wanted` scene of a file, or its default one.
pub(crate) fn open(path: &Path, wanted: Option<&str>) -> std::result::Result<Scene, LoadError> {
    super::open_with(path, |bytes, files, notes| {
        let (json, binary_chunk) = container::split(bytes)?;
        let json = files::text(json);
        let document = Document::parse(&json)?;
        extensions::check(&document, &json, notes)?;
        let mut scene = import(&Source::new(&document, binary_chunk, path, files), wanted, notes)?;
        for material in let_light_through_outlines(&mut scene) {
            notes.add_about(TOON_OUTLINES, format_args!("{material:?}"));
        }
        note_blender_export(&document.asset.generator, &scene, notes);
        Ok(scene)
    })
}

fn import(source: &Source, wanted: Option<&str>, notes: &mut Notes) -> Result<Scene> {
    let rig = hierarchy::rig(source.document, animation::clips(source, notes)?)?;
    let nodes = hierarchy::scene_nodes(source.document, &rig, wanted, notes)?;
    let visible = || nodes.iter().filter(|node| node.visible).map(|node| node.index);
    placing::survey(source, visible())?;
    let plan = shapes::Plan::new(source, &rig, visible())?;
    let used_materials = plan.survey(source, notes)?;

    let (mut scene, mut bindings) = (Scene::default(), Vec::new());
    let materials = Materials::import(source, &used_materials, &mut scene, notes)?;
    let shapes = plan.import(source, &rig, &materials, &mut scene, &mut bindings)?;
    let dropped_triangles = shapes.wholly_dropped_triangles;
    let mut placer = Placer { source, rig: &rig, scene: &mut scene, bindings: &mut bindings, notes, dropped_triangles };
    for node in nodes {
        placer.place(node, shapes.by_node[node.index]).at(format_args!("nodes[{}]", node.index))?;
    }
    placer.bind_materials(&materials);
    if placer.dropped_triangles > 0 {
        placer.notes.add_about(notes::DROPPED_TRIANGLES, placer.dropped_triangles);
    }
    Playback::start(rig, bindings, &mut scene);
    Ok(scene)
}

/// Blender's default export settings surprise people in two ways, and the file does not record which were used.
fn note_blender_export(generator: &str, scene: &Scene, notes: &mut Notes) {
    /// The first exporter to convert watts to candela.
    const PHOTOMETRIC_SINCE: [u32; 2] = [3, 4];
    let Some(version) = generator.strip_prefix("Khronos glTF Blender I/O v") else { return };
    let version = version.split('.').map_while(|number| number.parse::<u32>().ok());
    if scene.lights.is_empty() {
        notes.add(BLENDER_NO_LAMPS);
    } else if version.ge(PHOTOMETRIC_SINCE)
        && scene.materials.iter().any(|(_, material)| material.emission != Vec3::ZERO)
    {
        notes.add(BLENDER_LAMP_UNITS);
    }
}
