//! Turns polygons, whose corners index each attribute apart, into triangles over shared vertices.

use super::{
    parse::{Corner, Group, NormalSource, Obj},
    polygon::triangulate,
};
use crate::{
    Id, Material, Mesh, MeshPart, Texture,
    import::{geometry, tangents},
    srgb,
};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;

/// A group's triangles.
struct Welded {
    vertices: Vec<Corner>,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    dropped: u64,
}

/// One mesh of all the groups, given the material and normal map of each, and the number of triangles dropped.
pub fn build(obj: &Obj, materials: &[(Id<Material>, Option<Texture>)]) -> (Mesh, u64) {
    let groups: Vec<_> = obj.groups.par_iter().map(|group| weld(obj, group)).collect();
    let dropped = groups.iter().map(|group| group.dropped).sum();
    let smooth_normals = smooth_normals(&groups);
    let colors = linear_colors(obj);

    let finish = |(group, (material, normal_map)): (Welded, &(Id<Material>, Option<Texture>))| {
        let Welded { vertices, positions, triangles, .. } = group;
        let normal = |corner: &Corner| match corner.normal {
            NormalSource::Flat => None,
            NormalSource::Stored(index) => obj.normals.get(index as usize).copied(),
            NormalSource::SmoothingGroup(_) => {
                smooth_normals.get(&(corner.position, corner.normal)).map(|sum| sum.normalize_or_zero().as_vec3())
            }
        };
        let uvs = attribute(&vertices, Default::default(), |corner| obj.uvs.get(corner.uv? as usize).copied());
        let mut mesh = Mesh {
            positions,
            normals: attribute(&vertices, Vec3::ZERO, normal),
            uvs: [uvs, Vec::new()],
            colors: attribute(&vertices, [1.0; 4], |corner| *colors.get(corner.position as usize)?),
            parts: vec![MeshPart { material: *material, triangles }],
            ..Mesh::default()
        };
        if let Some(normal_map) = normal_map {
            tangents::generate(&mut mesh, normal_map);
        }
        mesh
    };
    let parts: Vec<_> = groups.into_par_iter().zip(materials).map(finish).collect();
    let mut whole = Mesh::default();
    parts.into_iter().filter(|part| !part.positions.is_empty()).for_each(|part| geometry::join(&mut whole, part));
    (whole, dropped)
}

fn weld(obj: &Obj, group: &Group) -> Welded {
    let position = |corner: &Corner| obj.positions[corner.position as usize].as_vec3();
    let (mut vertices, mut numbers) = (Vec::new(), HashMap::new());
    let (mut triangles, mut outline, mut dropped) = (Vec::new(), Vec::new(), 0);
    for polygon in group.polygons() {
        outline.clear();
        outline.extend(polygon.iter().map(position));
        let pieces = triangulate(&outline);
        // Ear clipping leaves out the triangles that would have no area.
        dropped += (polygon.len().max(3) - 2).saturating_sub(pieces.len()) as u64;
        for triangle in pieces {
            triangles.push(triangle.map(|corner| {
                *numbers.entry(polygon[corner]).or_insert_with(|| {
                    vertices.push(polygon[corner]);
                    vertices.len() as u32 - 1
                })
            }));
        }
    }
    dropped += geometry::drop_degenerate(&mut triangles, &vertices.iter().map(position).collect::<Vec<_>>(), false);
    let vertices = geometry::gather(&vertices, &geometry::compact(&mut triangles, vertices.len()));
    Welded { positions: vertices.iter().map(position).collect(), vertices, triangles, dropped }
}

/// The area-weighted sum of the faces around each position, within each smoothing group and across materials.
fn smooth_normals(groups: &[Welded]) -> HashMap<(u32, NormalSource), DVec3> {
    let mut sums = HashMap::new();
    for group in groups {
        for &triangle in &group.triangles {
            for corner in triangle.map(|vertex| group.vertices[vertex as usize]) {
                if let NormalSource::SmoothingGroup(_) = corner.normal {
                    *sums.entry((corner.position, corner.normal)).or_default() +=
                        geometry::double_area_vector(&group.positions, triangle);
                }
            }
        }
    }
    sums
}

/// Vertex colours are sRGB, from 0 to 1 or, from some scanners, to 255.
fn linear_colors(obj: &Obj) -> Vec<Option<[f32; 4]>> {
    let white = if obj.colors.iter().flatten().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
    let linear = |encoded: f32| srgb::to_linear((encoded / white).clamp(0.0, 1.0));
    obj.colors.iter().map(|color| color.map(|color| color.map(linear).extend(1.0).into())).collect()
}

/// A value for each vertex, or nothing if no vertex has one.
fn attribute<T: Copy>(vertices: &[Corner], neutral: T, value: impl Fn(&Corner) -> Option<T>) -> Vec<T> {
    if vertices.iter().all(|corner| value(corner).is_none()) {
        return Vec::new();
    }
    vertices.iter().map(|corner| value(corner).unwrap_or(neutral)).collect()
}
