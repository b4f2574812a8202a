//! Turns a glTF mesh into one of ours, with its primitives end to end.

use super::{
    document::{self, Attributes},
    material::{ImportedMaterial, Materials},
    primitive::{Arrays, Extent},
    source::Source,
};
use crate::{
    Mesh, MeshPart,
    animation::{Influences, MorphTarget, Rigging},
    import::{At, Result, geometry, tangents},
};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

#[derive(Default)]
pub struct ImportedMesh {
    pub mesh: Mesh,
    pub rigging: Rigging,
    pub dropped_triangles: u64,
}

/// Reads a mesh, with its morph targets and joints if it `deforms`.
pub fn import(source: &Source, json: &document::Mesh, materials: &Materials, deforms: bool) -> Result<ImportedMesh> {
    let primitives: Vec<_> = (json.primitives.par_iter().enumerate())
        .map(|(index, primitive)| {
            import_primitive(source, primitive, materials, deforms).at(format_args!("primitives[{index}]"))
        })
        .collect();
    let mut whole = ImportedMesh::default();
    for primitive in primitives {
        whole.extend(primitive?);
    }
    Ok(whole)
}

impl ImportedMesh {
    fn extend(&mut self, more: Self) {
        let (count, more_count) = (self.mesh.positions.len(), more.mesh.positions.len());
        self.dropped_triangles += more.dropped_triangles;
        if more_count == 0 {
            return;
        }
        geometry::join(&mut self.mesh, more.mesh);

        let Rigging { targets, influences } = &mut self.rigging;
        influences.resize(influences.len().max(more.rigging.influences.len()), Vec::new());
        for (index, set) in influences.iter_mut().enumerate() {
            let more = more.rigging.influences.get(index).map_or(&[][..], Vec::as_slice);
            geometry::join_attribute(set, count, more, more_count, Influences::default());
        }
        targets.resize(targets.len().max(more.rigging.targets.len()), MorphTarget::default());
        let shifted = |(vertex, offset): (u32, Vec3)| (vertex + count as u32, offset);
        for (target, more) in targets.iter_mut().zip(more.rigging.targets) {
            target.positions.extend(more.positions.into_iter().map(shifted));
            target.normals.extend(more.normals.into_iter().map(shifted));
            target.tangents.extend(more.tangents.into_iter().map(shifted));
        }
    }
}

fn import_primitive(
    source: &Source,
    json: &document::Primitive,
    materials: &Materials,
    deforms: bool,
) -> Result<ImportedMesh> {
    let extent = Extent::of(source, json)?;
    if extent.triangles == 0 {
        return Ok(ImportedMesh::default());
    }
    let arrays = Arrays::open(source, json, &extent)?;
    let stored_positions = arrays.attribute("POSITION", 3..=3)?.ok_or("it has no positions")?;
    let mut triangles = arrays.triangles(extent.topology, &stored_positions)?;

    // `vertices` holds the file's index for each vertex of ours.
    let mut vertices = geometry::compact(&mut triangles, arrays.vertex_count);
    let mut positions: Vec<Vec3> = vertices.iter().map(|&vertex| stored_positions.get(vertex).into()).collect();
    let dropped_triangles = geometry::drop_degenerate(&mut triangles, &positions, deforms);
    if dropped_triangles > 0 {
        let kept = geometry::compact(&mut triangles, positions.len());
        (vertices, positions) = (geometry::gather(&vertices, &kept), geometry::gather(&positions, &kept));
    }

    let material = materials.of(json.material);
    let mut mesh = Mesh { positions, parts: vec![MeshPart { material: material.id, triangles }], ..Mesh::default() };
    read_attributes(&arrays, &vertices, material, &mut mesh)?;
    let stored_tangents = !mesh.tangents.is_empty();
    if let (Some(normal_map), false) = (&material.normal_map, stored_tangents) {
        vertices = geometry::gather(&vertices, &tangents::generate(&mut mesh, normal_map));
    }

    let mut rigging = Rigging::default();
    if deforms {
        rigging.influences = read_influences(&arrays, &vertices)?;
        for (index, target) in json.targets.iter().enumerate() {
            let offsets = |name, wanted: bool| {
                if wanted { read_offsets(&arrays, target, name, &vertices) } else { Ok(Vec::new()) }
                    .at(format_args!("targets[{index}].{name}"))
            };
            rigging.targets.push(MorphTarget {
                positions: offsets("POSITION", true)?,
                normals: offsets("NORMAL", !mesh.normals.is_empty())?,
                tangents: offsets("TANGENT", stored_tangents)?,
            });
        }
    }
    Ok(ImportedMesh { mesh, rigging, dropped_triangles })
}

fn read_attributes(arrays: &Arrays, vertices: &[u32], material: &ImportedMaterial, mesh: &mut Mesh) -> Result<()> {
    if let Some(normals) = arrays.attribute("NORMAL", 3..=3)? {
        mesh.normals = vertices.iter().map(|&vertex| Vec3::from(normals.get(vertex)).normalize_or_zero()).collect();
        if material.normal_map.is_some()
            && let Some(stored) = arrays.attribute("TANGENT", 3..=4)?
        {
            let repaired = |(&vertex, &normal)| tangents::repaired(stored.get(vertex), normal);
            mesh.tangents = vertices.iter().zip(&mesh.normals).map(repaired).collect();
        }
    }
    for (uvs, set) in mesh.uvs.iter_mut().zip(material.uv_sources) {
        if let Some(stored) = arrays.attribute(&format!("TEXCOORD_{set}"), 2..=2)? {
            *uvs = vertices.iter().map(|&vertex| geometry::finite_or_zero(Vec2::from(stored.get(vertex)))).collect();
        }
    }
    if let Some(colors) = arrays.attribute("COLOR_0", 3..=4)? {
        let clamped = |color: Vec4| if color.is_nan() { Vec4::ONE } else { color.clamp(Vec4::ZERO, Vec4::ONE) };
        mesh.colors = vertices.iter().map(|&vertex| clamped(colors.get(vertex).into()).into()).collect();
    }
    Ok(())
}

fn read_influences(arrays: &Arrays, vertices: &[u32]) -> Result<Vec<Vec<Influences>>> {
    let mut sets = Vec::new();
    while let Some(joints) = arrays.attribute(&format!("JOINTS_{}", sets.len()), 4..=4)?
        && let Some(weights) = arrays.attribute(&format!("WEIGHTS_{}", sets.len()), 4..=4)?
    {
        let influences = |&vertex: &u32| Influences {
            joints: joints.get(vertex).map(|joint| joint as u16),
            weights: weights.get(vertex).map(|weight| if weight.is_finite() { weight } else { 0.0 }),
        };
        sets.push(vertices.iter().map(influences).collect());
    }
    Ok(sets)
}

fn read_offsets(arrays: &Arrays, target: &Attributes, name: &str, vertices: &[u32]) -> Result<Vec<(u32, Vec3)>> {
    let Some(&index) = target.get(name) else { return Ok(Vec::new()) };
    let stored = arrays.per_vertex(index, 3..=4)?;
    let offsets = (0..).zip(vertices.iter().map(|&vertex| Vec3::from(stored.get(vertex))));
    Ok(offsets.filter(|&(_, offset)| offset != Vec3::ZERO && offset.is_finite()).collect())
}
