//! Simple shapes, centred on the origin, with normals, tangents and texture coordinates.

use crate::{Id, Material, Mesh};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// A lathe's profile keeps a sharp edge where it bends by more than this.
const CREASE_RADIANS: f32 = 40.0 * PI / 180.0;

impl Mesh {
    /// A rectangle in the XY plane that faces +Z. A texture covers it once, upright.
    pub fn rectangle(size: Vec2, material: Id<Material>) -> Self {
        let mut mesh = Self::new(Vec::new(), Vec::new(), material);
        mesh.add_face(size.extend(0.0), Vec3::Z, Vec3::X);
        mesh
    }

    /// A box. A texture covers each face once.
    pub fn cuboid(size: Vec3, material: Id<Material>) -> Self {
        let mut mesh = Self::new(Vec::new(), Vec::new(), material);
        for (normal, right) in [(Vec3::X, Vec3::NEG_Z), (Vec3::Y, Vec3::X), (Vec3::Z, Vec3::X)] {
            mesh.add_face(size, normal, right);
            mesh.add_face(size, -normal, -right);
        }
        mesh
    }

    /// A ball with `segments` faces (at least three) round its equator.
    pub fn sphere(radius: f32, segments: u32, material: Id<Material>) -> Self {
        let rows = segments.div_ceil(2).max(2);
        let profile = (0..=rows).map(|row| {
            let v = row as f32 / rows as f32;
            // The sine of π is not quite zero, and would leave a ring of slivers.
            let normal = if row == rows { Vec2::NEG_Y } else { Vec2::new((PI * v).sin(), (PI * v).cos()) };
            ProfilePoint { position: normal * radius, normal, v }
        });
        Self::revolved(&profile.collect::<Vec<_>>(), segments, material)
    }

    /// A closed cylinder along Y. It is a cone if one radius is zero.
    pub fn cylinder(bottom_radius: f32, top_radius: f32, height: f32, segments: u32, material: Id<Material>) -> Self {
        let top = height / 2.0;
        let profile = [(0.0, -top), (bottom_radius, -top), (top_radius, top), (0.0, top)];
        Self::revolved(&shade_profile(&profile.map(Vec2::from), 0.0), segments, material)
    }

    /// A ring round Y, whose tube's middle lies at `radius`.
    pub fn torus(radius: f32, tube_radius: f32, segments: u32, material: Id<Material>) -> Self {
        let rows = (segments / 2).max(3);
        let profile = (0..=rows).map(|row| {
            let normal = around(row, rows);
            let position = Vec2::X * radius + normal * tube_radius;
            ProfilePoint { position, normal, v: row as f32 / rows as f32 }
        });
        Self::revolved(&profile.collect::<Vec<_>>(), segments, material)
    }

    /// A profile of (radius, height) points, turned round Y. It faces outward where the profile climbs.
    ///
    /// Bends of more than 40° stay sharp.
    pub fn lathe(profile: &[Vec2], segments: u32, material: Id<Material>) -> Self {
        Self::revolved(&shade_profile(profile, CREASE_RADIANS), segments, material)
    }

    /// An open-ended pipe along a path.
    pub fn tube(path: &[Vec3], radius: f32, segments: u32, material: Id<Material>) -> Self {
        let mut mesh = Self::new(Vec::new(), Vec::new(), material);
        let Some(last) = path.len().checked_sub(1) else { return mesh };
        let mut side = Vec3::ZERO;
        let frames: Vec<_> = (0..=last)
            .map(|index| {
                let up = (path[index.saturating_sub(1)] - path[(index + 1).min(last)]).normalize_or(Vec3::Y);
                // Carrying the last side along keeps the pipe from twisting.
                side = side.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
                (side, side.cross(up))
            })
            .collect();
        let segments = segments.max(3);
        mesh.add_patch(segments, last as u32, |column, row| {
            let ((side, front), turn) = (frames[row as usize], around(column, segments));
            let normal = side * turn.x + front * turn.y;
            let uv = Vec2::new(column as f32 / segments as f32, row as f32 / last.max(1) as f32);
            Vertex { position: path[row as usize] + normal * radius, normal, right: side * turn.y - front * turn.x, uv }
        });
        mesh
    }

    fn revolved(profile: &[ProfilePoint], segments: u32, material: Id<Material>) -> Self {
        let mut mesh = Self::new(Vec::new(), Vec::new(), material);
        let Some(last) = profile.len().checked_sub(1) else { return mesh };
        let segments = segments.max(3);
        mesh.add_patch(segments, last as u32, |column, row| {
            // The seam is at the back.
            let (point, turn) = (profile[row as usize], -around(column, segments));
            let spin = |flat: Vec2| Vec3::new(flat.x * turn.x, flat.y, flat.x * turn.y);
            let uv = Vec2::new(column as f32 / segments as f32, point.v);
            let right = Vec3::new(turn.y, 0.0, -turn.x);
            Vertex { position: spin(point.position), normal: spin(point.normal), right, uv }
        });
        mesh
    }

    fn add_face(&mut self, box_size: Vec3, normal: Vec3, right: Vec3) {
        self.add_patch(1, 1, |column, row| {
            let uv = Vec2::new(column as f32, row as f32);
            let corner = normal * 0.5 + right * (uv.x - 0.5) + normal.cross(right) * (0.5 - uv.y);
            Vertex { position: corner * box_size, normal, right, uv }
        });
    }

    /// Adds a grid of quads whose columns run right and whose rows run down, seen from the front.
    fn add_patch(&mut self, columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> Vertex) {
        let first = self.positions.len() as u32;
        for row in 0..=rows {
            for column in 0..=columns {
                let Vertex { position, normal, right, uv } = vertex(column, row);
                self.positions.push(position);
                self.normals.push(normal);
                self.tangents.push(right.extend(1.0).to_array());
                self.uvs[0].push(uv);
            }
        }
        let quads = (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column));
        let triangles = quads.flat_map(|top| {
            let bottom = top + columns + 1;
            [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]
        });
        // Poles and creases repeat a position.
        self.parts[0].triangles.extend(triangles.filter(|triangle| {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
            a != b && b != c && c != a
        }));
    }
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    right: Vec3,
    uv: Vec2,
}

/// A point of a profile that runs from top to bottom.
#[derive(Clone, Copy)]
struct ProfilePoint {
    position: Vec2,
    normal: Vec2,
    v: f32,
}

/// The sine and cosine of a step round a circle. The last step is exactly the first, so that seams close.
fn around(step: u32, steps: u32) -> Vec2 {
    Vec2::from((TAU * (step % steps) as f32 / steps as f32).sin_cos())
}

/// Gives normals to a profile that runs from bottom to top. A point at a crease comes out twice.
fn shade_profile(profile: &[Vec2], crease_radians: f32) -> Vec<ProfilePoint> {
    let mut points: Vec<Vec2> = profile.iter().rev().copied().collect();
    points.dedup();
    let edges: Vec<Vec2> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let length: f32 = edges.iter().map(|edge| edge.length()).sum();
    let mut shaded: Vec<ProfilePoint> = Vec::new();
    for (edge, ends) in edges.iter().zip(points.windows(2)) {
        let normal = edge.perp().normalize_or(Vec2::X);
        let v = shaded.last().map_or(0.0, |point| point.v);
        match shaded.last_mut() {
            Some(joint) if joint.normal.dot(normal) > crease_radians.cos() => {
                joint.normal = (joint.normal + normal).normalize();
            }
            _ => shaded.push(ProfilePoint { position: ends[0], normal, v }),
        }
        shaded.push(ProfilePoint { position: ends[1], normal, v: v + edge.length() / length });
    }
    shaded
}
