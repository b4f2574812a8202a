//! MikkTSpace tangents, which are what normal maps are baked against.

use super::geometry::{compact, double_area_vector, finite_or_zero, gather, join};
use crate::{Id, Material, Mesh, MeshPart, Texture};
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

/// The algorithm's time is quadratic in the number of faces that meet at a point. Where more than this many do, they
/// are taken a few at a time, which only narrows the faces that a tangent is averaged over.
const CROWD: u32 = 1024;
const CROWDED_BATCH: usize = 64;

/// Gives a mesh of one part the tangents for a normal map, and returns the vertex that each new vertex came from.
/// A vertex is split where its corners disagree, as they do along a mirrored seam.
pub(super) fn generate(mesh: &mut Mesh, normal_map: &Texture) -> Vec<u32> {
    let mut triangles = std::mem::take(&mut mesh.parts[0].triangles);
    let mut corner_tangents = vec![[0.0; 4]; 3 * triangles.len()];
    let (ordinary, crowded) = partition_crowded(&triangles, &mesh.positions);
    for faces in ordinary.chunks(usize::MAX).chain(crowded.chunks(CROWDED_BATCH)) {
        let mut batch = Batch { mesh, normal_map, triangles: &triangles, faces, tangents: &mut corner_tangents };
        // Its error type has no values.
        _ = bevy_mikktspace::generate_tangents(&mut batch);
    }

    let (mut origins, mut vertices) = (Vec::new(), HashMap::new());
    mesh.tangents.clear();
    for (corner, tangent) in triangles.as_flattened_mut().iter_mut().zip(corner_tangents) {
        let origin = *corner;
        *corner = *vertices.entry((origin, tangent.map(f32::to_bits))).or_insert_with(|| {
            origins.push(origin);
            mesh.tangents.push(tangent);
            origins.len() as u32 - 1
        });
    }
    mesh.parts[0].triangles = triangles;
    let (tangents, parts) = (std::mem::take(&mut mesh.tangents), std::mem::take(&mut mesh.parts));
    *mesh = Mesh { tangents, parts, ..without_tangents(mesh, &origins) };
    origins
}

/// A copy of a mesh with new tangents on the parts whose materials are among `normal_maps`, and the vertex that each
/// of its vertices came from.
#[cfg_attr(not(feature = "scene-files"), allow(dead_code))]
pub(crate) fn with_tangents(mesh: &Mesh, normal_maps: &HashMap<Id<Material>, Texture>) -> (Mesh, Vec<u32>) {
    let (mut whole, mut origins) = (Mesh::default(), Vec::new());
    for MeshPart { material, mut triangles } in mesh.parts.iter().cloned() {
        let mut vertices = compact(&mut triangles, mesh.positions.len());
        let mut piece = Mesh {
            tangents: gather(&mesh.tangents, &vertices),
            parts: vec![MeshPart { material, triangles }],
            ..without_tangents(mesh, &vertices)
        };
        if let Some(normal_map) = normal_maps.get(&material) {
            vertices = gather(&vertices, &generate(&mut piece, normal_map));
        }
        origins.extend(vertices);
        join(&mut whole, piece);
    }
    (whole, origins)
}

/// These vertices of a mesh, with no tangents and no triangles.
fn without_tangents(mesh: &Mesh, vertices: &[u32]) -> Mesh {
    Mesh {
        positions: gather(&mesh.positions, vertices),
        normals: gather(&mesh.normals, vertices),
        colors: gather(&mesh.colors, vertices),
        uvs: mesh.uvs.each_ref().map(|uvs| gather(uvs, vertices)),
        ..Mesh::default()
    }
}

/// The indices of the faces that have no corner at a crowded point, and of those that do.
fn partition_crowded(triangles: &[[u32; 3]], positions: &[Vec3]) -> (Vec<usize>, Vec<usize>) {
    // Adding zero makes -0 the same as 0.
    let point = |vertex: u32| (positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
    let mut counts = HashMap::<_, u32>::new();
    triangles.as_flattened().iter().for_each(|&vertex| *counts.entry(point(vertex)).or_default() += 1);
    counts.retain(|_, count| *count > CROWD);
    (0..triangles.len()).partition(|&face| !triangles[face].iter().any(|&vertex| counts.contains_key(&point(vertex))))
}

/// A tangent of unit length with a sign of ±1, or any that suits the normal if this one is useless.
pub(super) fn repaired(tangent: [f32; 4], normal: Vec3) -> [f32; 4] {
    let any = || normal.normalize_or(Vec3::Z).any_orthonormal_vector();
    let direction = Vec3::from_slice(&tangent).try_normalize().unwrap_or_else(any);
    direction.extend(if tangent[3] < 0.0 { -1.0 } else { 1.0 }).into()
}

/// Some of a mesh's faces.
struct Batch<'a> {
    mesh: &'a Mesh,
    normal_map: &'a Texture,
    triangles: &'a [[u32; 3]],
    faces: &'a [usize],
    /// For each corner of the whole mesh.
    tangents: &'a mut [[f32; 4]],
}

impl Geometry for Batch<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.triangles[self.faces[face]][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let triangle = self.triangles[self.faces[face]];
        let smooth = self.mesh.normals.get(triangle[corner] as usize).copied().filter(|&normal| normal != Vec3::ZERO);
        smooth
            .unwrap_or_else(|| double_area_vector(&self.mesh.positions, triangle).normalize_or_zero().as_vec3())
            .into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uvs = &self.mesh.uvs[usize::from(self.normal_map.uv_set)];
        let uv = uvs.get(self.triangles[self.faces[face]][corner] as usize).copied().unwrap_or(Vec2::ZERO);
        let uv = finite_or_zero(self.normal_map.transform.transform_point2(uv));
        // A normal map's +Y is up the picture, and our v runs down it.
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map_or([0.0; 4], |space| space.tangent_encoded());
        self.tangents[3 * self.faces[face] + corner] = repaired(tangent, self.normal(face, corner).into());
    }
}
