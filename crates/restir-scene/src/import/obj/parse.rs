//! The statements of an OBJ file.

use super::statement::{self, Statement, quoted};
use crate::{
    import::{
        Result, ensure, geometry,
        notes::{IGNORED_PRIMITIVES, Notes, obj::IGNORED_STATEMENTS},
        within_limit,
    },
    limits,
};
use glam::{DVec3, Vec2, Vec3};
use std::collections::HashMap;

/// Indices from zero. Those that [`Obj::parse`] returns are in range, or name an attribute that the file wholly lacks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: NormalSource,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NormalSource {
    Flat,
    Stored(u32),
    SmoothingGroup(u32),
}

/// The polygons of one material.
#[derive(Default)]
pub struct Group {
    pub material: Option<String>,
    pub corners: Vec<Corner>,
    pub corner_counts: Vec<u32>,
}

impl Group {
    pub fn polygons(&self) -> impl Iterator<Item = &[Corner]> {
        let mut rest = self.corners.as_slice();
        self.corner_counts.iter().filter_map(move |&count| rest.split_off(..count as usize))
    }
}

#[derive(Default)]
pub struct Obj {
    pub positions: Vec<DVec3>,
    /// As written, for a leading run of the positions.
    pub colors: Vec<Option<Vec3>>,
    /// With v running down.
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub groups: Vec<Group>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
}

impl Obj {
    pub fn parse(text: &str, notes: &mut Notes) -> Result<Self> {
        let mut parser = Parser::default();
        parser.obj.groups.push(Group::default());
        statement::for_each(text, |statement| parser.read(statement, notes))?;
        let Parser { mut obj, highest, .. } = parser;
        ensure!(!obj.positions.is_empty(), "this is not an OBJ model: it has no vertices");
        for ((name, count), (index, line)) in obj.counts().into_iter().zip(highest) {
            ensure!(count == 0 || index <= count, "line {line}: {name} {index} is out of range: there are {count}");
        }
        obj.groups.retain(|group| !group.corner_counts.is_empty());
        Ok(obj)
    }

    fn counts(&self) -> [(&'static str, usize); 3] {
        [("vertex", self.positions.len()), ("texture coordinate", self.uvs.len()), ("normal", self.normals.len())]
    }
}

#[derive(Default)]
struct Parser {
    obj: Obj,
    group: usize,
    group_by_material: HashMap<String, usize>,
    smoothing_group: u32,
    triangles: u64,
    /// The highest index from one of each attribute, and its line. A face may come before its vertices.
    highest: [(usize, usize); 3],
}

impl Parser {
    fn read(&mut self, statement: Statement, notes: &mut Notes) -> Result<()> {
        let obj = &mut self.obj;
        match statement.keyword {
            "v" => {
                let (numbers, count) = statement.precise_numbers::<6>(3)?;
                if count == 6 {
                    obj.colors.resize(obj.positions.len(), None);
                    obj.colors.push(Some(DVec3::from_slice(&numbers[3..]).as_vec3()).filter(|color| color.is_finite()));
                }
                obj.positions.push(DVec3::from_slice(&numbers));
            }
            "vt" => {
                let ([u, v], _) = statement.numbers(1)?;
                obj.uvs.push(geometry::finite_or_zero(Vec2::new(u, 1.0 - v)));
            }
            "vn" => obj.normals.push(Vec3::from(statement.numbers(3)?.0).normalize_or_zero()),
            "f" => self.face(statement)?,
            "s" => {
                let group = statement.words().next().unwrap_or("off");
                self.smoothing_group = group.parse().unwrap_or(u32::from(group.eq_ignore_ascii_case("on")));
            }
            "usemtl" => {
                self.group = *self.group_by_material.entry(statement.rest.to_owned()).or_insert_with(|| {
                    // Blender's ways of saying that there is none.
                    let named = !matches!(statement.rest, "" | "(null)");
                    obj.groups.push(Group { material: named.then(|| statement.rest.to_owned()), ..Group::default() });
                    obj.groups.len() - 1
                });
            }
            "mtllib" => obj.libraries.push(statement.rest.to_owned()),
            "p" => notes.add_about(IGNORED_PRIMITIVES, "points"),
            "l" => notes.add_about(IGNORED_PRIMITIVES, "lines"),
            "curv" | "curv2" | "surf" => notes.add_about(IGNORED_PRIMITIVES, "free-form curves and surfaces"),
            "" | "o" | "g" | "mg" | "vp" | "cstype" | "deg" | "parm" | "trim" | "hole" | "end" => {}
            keyword => notes.add_about(IGNORED_STATEMENTS, quoted(keyword)),
        }
        Ok(())
    }

    fn face(&mut self, statement: Statement) -> Result<()> {
        let mut count = 0u32;
        for word in statement.words() {
            let mut fields = word.splitn(3, '/');
            let [position, uv, normal] =
                [0, 1, 2].map(|attribute| self.index(fields.next().unwrap_or(""), attribute, statement.line));
            let position = position?.ok_or_else(|| format!("{} names no vertex: they count from 1", quoted(word)))?;
            let normal = match (normal?, self.smoothing_group) {
                (Some(index), _) => NormalSource::Stored(index),
                (None, 0) => NormalSource::Flat,
                (None, group) => NormalSource::SmoothingGroup(group),
            };
            self.obj.groups[self.group].corners.push(Corner { position, uv: uv?, normal });
            count += 1;
            within_limit("corners of a polygon", count.into(), limits::POLYGON_CORNERS)?;
        }
        self.obj.groups[self.group].corner_counts.push(count);
        self.triangles += u64::from(count.saturating_sub(2));
        within_limit("triangles", self.triangles, limits::TRIANGLES)
    }

    /// Indices count from 1, or back from the latest with a minus sign. Zero or nothing means none.
    fn index(&mut self, field: &str, attribute: usize, line: usize) -> Result<Option<u32>> {
        if field.is_empty() {
            return Ok(None);
        }
        let written: i32 = field.parse().map_err(|_| format!("{} is not an index", quoted(field)))?;
        let (name, count) = self.obj.counts()[attribute];
        let mut from_one = written.unsigned_abs() as usize;
        if written < 0 {
            ensure!(from_one <= count, "{name} {written} is out of range: there are {count} so far");
            from_one = count + 1 - from_one;
        }
        if from_one > self.highest[attribute].0 {
            self.highest[attribute] = (from_one, line);
        }
        Ok((from_one as u32).checked_sub(1))
    }
}
