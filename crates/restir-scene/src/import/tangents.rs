//! MikkTSpace tangents, which are what normal maps are baked against.

use super::geometry::{area_vector, gather};
use crate::{Mesh, Texture};
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

/// Gives a mesh of one part the tangents for a normal map, and returns the vertex that each new vertex came from.
/// A vertex is split where its corners disagree, as they do along a mirrored seam.
pub(super) fn generate(mesh: &mut Mesh, normal_map: &Texture) -> Vec<u32> {
    let mut triangles = std::mem::take(&mut mesh.parts[0].triangles);
    let mut corners =
        Corners { mesh, normal_map, triangles: &triangles, tangents: vec![[0.0; 4]; 3 * triangles.len()] };
    if !triangles.is_empty() {
        // Its error type has no values.
        _ = bevy_mikktspace::generate_tangents(&mut corners);
    }
    let corner_tangents = corners.tangents;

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
    mesh.positions = gather(&mesh.positions, &origins);
    mesh.normals = gather(&mesh.normals, &origins);
    mesh.colors = gather(&mesh.colors, &origins);
    mesh.uvs = mesh.uvs.each_ref().map(|uvs| gather(uvs, &origins));
    origins
}

/// A tangent of unit length with a sign of ±1, or any that suits the normal if this one is useless.
pub(super) fn repaired(tangent: [f32; 4], normal: Vec3) -> [f32; 4] {
    let any = || normal.normalize_or(Vec3::Z).any_orthonormal_vector();
    let direction = Vec3::from_slice(&tangent).try_normalize().unwrap_or_else(any);
    direction.extend(if tangent[3] < 0.0 { -1.0 } else { 1.0 }).into()
}

struct Corners<'a> {
    mesh: &'a Mesh,
    normal_map: &'a Texture,
    triangles: &'a [[u32; 3]],
    tangents: Vec<[f32; 4]>,
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.triangles[face][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let triangle = self.triangles[face];
        let smooth = self.mesh.normals.get(triangle[corner] as usize).copied().filter(|&normal| normal != Vec3::ZERO);
        smooth.unwrap_or_else(|| area_vector(&self.mesh.positions, triangle).normalize_or_zero().as_vec3()).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uvs = &self.mesh.uvs[usize::from(self.normal_map.uv_set)];
        let uv = uvs.get(self.triangles[face][corner] as usize).copied().unwrap_or(Vec2::ZERO);
        let uv = super::geometry::finite_or_zero(self.normal_map.transform.transform_point2(uv));
        // A normal map's +Y is up the picture, and our v runs down it.
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map_or([0.0; 4], |space| space.tangent_encoded());
        self.tangents[3 * face + corner] = repaired(tangent, self.normal(face, corner).into());
    }
}
