//! `[[shape]]`.

use super::{
    placement::hanging,
    problem::Result,
    value::{Fields, Value},
};
use crate::{Id, Material, Mesh};
use glam::{Vec2, Vec3};

const TYPES: [&str; 7] = ["box", "rectangle", "sphere", "cylinder", "torus", "lathe", "wire"];
const MAX_SEGMENTS: u32 = 256;
const MAX_PROFILE_POINTS: usize = 1024;
/// The straight pieces of a wire that sags.
const WIRE_PIECES: u32 = 16;

/// Makes the mesh of a shape that stands at `at`.
pub(super) fn read_mesh(fields: &mut Fields, at: Vec3, material: Id<Material>) -> Result<Mesh> {
    let segments = |fields: &mut Fields, default| {
        Ok(fields.get("segments", |value| value.whole(3..=MAX_SEGMENTS))?.unwrap_or(default))
    };
    let mut mesh = match fields.need("type", |value| value.one_of(&TYPES))? {
        "box" => Mesh::cuboid(fields.need("size", |value| value.per_axis(Value::positive))?.into(), material),
        "rectangle" => Mesh::rectangle(fields.need("size", Value::size2)?, material),
        "sphere" => Mesh::sphere(fields.need("radius", Value::positive)?, segments(fields, 48)?, material),
        "cylinder" => {
            let radius = fields.need("radius", Value::positive)?;
            let top_radius = fields.get("top_radius", Value::non_negative)?.unwrap_or(radius);
            Mesh::cylinder(radius, top_radius, fields.need("height", Value::positive)?, segments(fields, 32)?, material)
        }
        "torus" => {
            let radius = fields.need("radius", Value::positive)?;
            Mesh::torus(radius, fields.need("tube_radius", Value::positive)?, segments(fields, 48)?, material)
        }
        "lathe" => Mesh::lathe(&fields.need("profile", read_profile)?, segments(fields, 32)?, material),
        _ => {
            let span = fields.need("to", Value::vector)? - at;
            let sag = fields.get("sag", Value::number)?.unwrap_or(0.0);
            let pieces = if sag == 0.0 { 1 } else { WIRE_PIECES };
            let path: Vec<_> = (0..=pieces).map(|piece| hanging(span, sag, piece as f32 / pieces as f32)).collect();
            Mesh::tube(&path, fields.need("radius", Value::positive)?, segments(fields, 6)?, material)
        }
    };
    if mesh.triangle_count() == 0 {
        return Err(fields.owner.problem("this shape has no surface"));
    }
    if let Some(tiles) = fields.get("tiles", Value::size2)? {
        mesh.uvs[0].iter_mut().for_each(|uv| *uv *= tiles);
    }
    if fields.get("smooth", Value::flag)? == Some(false) {
        mesh.normals.clear();
    }
    Ok(mesh)
}

fn read_profile(value: Value) -> Result<Vec<Vec2>> {
    value.list(2..=MAX_PROFILE_POINTS, |point| match point.numbers(Value::number)? {
        [radius, height] if radius >= 0.0 => Ok(Vec2::new(radius, height)),
        _ => Err(point.problem("a profile's points are [radius, height], and a radius cannot be negative")),
    })
}
