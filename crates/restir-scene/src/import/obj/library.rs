//! The statements of MTL files.

use super::statement::{self, Statement, first_word, quoted, without_comment};
use crate::{
    Wrap,
    import::{
        Result, ensure,
        files::{self, Files},
        notes::{Notes, obj::MISSING_LIBRARY},
    },
};
use glam::{Affine2, Vec2, Vec3};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

/// What a texture is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Diffuse,
    Specular,
    Emission,
    Opacity,
    Roughness,
    Metallic,
    Normal,
}

/// A texture statement.
#[derive(Clone)]
pub struct Map {
    /// As written.
    pub name: String,
    pub path: Result<PathBuf>,
    /// For coordinates whose v runs down.
    pub transform: Affine2,
    pub wrap: Wrap,
    pub bump_strength: f32,
    /// The channel that `-imfchan` picks.
    pub channel: Option<usize>,
}

/// A material as written.
#[derive(Clone, Default)]
pub struct Definition {
    /// Whether Blender wrote it, which gives some keys meanings of its own.
    pub from_blender: bool,
    pub ambient: Option<Vec3>,
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emission: Option<Vec3>,
    pub filter: Option<Vec3>,
    pub shininess: Option<f32>,
    pub ior: Option<f32>,
    pub opacity: Option<f32>,
    pub transparency: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub illumination_model: u32,
    pub maps: BTreeMap<Slot, Map>,
    /// Keywords that would have changed its look.
    pub ignored: Vec<String>,
    /// The place and fault of each line that was skipped.
    pub bad_statements: Vec<String>,
}

/// The materials of all the libraries that a model names. The first of a name counts.
#[derive(Default)]
pub struct Library {
    definitions: Vec<(String, Definition)>,
    by_name: HashMap<String, usize>,
    by_loose_name: HashMap<String, usize>,
}

impl Library {
    pub fn read(model: &Path, statements: &[String], files: &Files, notes: &mut Notes) -> Result<Self> {
        let (mut library, mut seen) = (Self::default(), HashSet::new());
        for name in statements.iter().flat_map(|statement| library_names(model, statement)) {
            if !seen.insert(name.clone()) {
                continue;
            }
            match locate(model, &name).and_then(|path| Ok((files.read(&path)?, path))) {
                Ok((bytes, path)) => library.parse(&files::text(&bytes), &path, &name)?,
                Err(cause) => notes.add_about(MISSING_LIBRARY, format_args!("{name:?} ({cause})")),
            }
        }
        Ok(library)
    }

    /// A material, with its name as the library has it.
    pub fn find(&self, name: &str) -> Option<&(String, Definition)> {
        self.by_name.get(name).or_else(|| self.by_loose_name.get(&loose(name))).map(|&index| &self.definitions[index])
    }

    fn parse(&mut self, text: &str, path: &Path, name: &str) -> Result<()> {
        let (from_blender, first) = (text.starts_with("# Blender"), self.definitions.len());
        statement::for_each(text, |statement| {
            if statement.keyword.eq_ignore_ascii_case("newmtl") {
                self.by_name.entry(statement.rest.to_owned()).or_insert(self.definitions.len());
                self.by_loose_name.entry(loose(statement.rest)).or_insert(self.definitions.len());
                self.definitions
                    .push((statement.rest.to_owned(), Definition { from_blender, ..Definition::default() }));
                return Ok(());
            }
            if let Some((_, definition)) = self.definitions[first..].last_mut()
                && let Err(cause) = definition.read(statement, path)
            {
                definition.bad_statements.push(format!("{name:?} line {} ({cause})", statement.line));
            }
            Ok(())
        })
    }
}

/// A name without its letter case or a comment. The `#25` of 3ds Max's `Material #25` is no comment.
fn loose(name: &str) -> String {
    let start = without_comment(name);
    let numbered = name[start.len()..].trim_start().as_bytes().get(1).is_some_and(u8::is_ascii_digit);
    if numbered { name } else { start }.to_lowercase()
}

fn locate(referrer: &Path, name: &str) -> Result<PathBuf> {
    files::locate(referrer, name).or_else(|_| files::locate(referrer, without_comment(name).trim_matches('"')))
}

/// `mtllib` takes several names, yet most exporters write a single one with its spaces unescaped.
fn library_names(model: &Path, statement: &str) -> Vec<String> {
    let escaped = without_comment(statement).replace("\\ ", "\0");
    let names: Vec<_> = escaped.split_whitespace().map(|name| name.replace('\0', " ")).collect();
    let is_list = names.iter().all(|name| name.to_lowercase().ends_with(".mtl") || locate(model, name).is_ok());
    if is_list && (names.len() < 2 || locate(model, statement).is_err()) { names } else { vec![statement.to_owned()] }
}

impl Definition {
    fn read(&mut self, statement: Statement, library: &Path) -> Result<()> {
        let keyword = statement.keyword.to_ascii_lowercase();
        if let Some(slot) = self.slot(&keyword) {
            self.maps.extend(Map::parse(statement.rest, library)?.map(|map| (slot, map)));
            return Ok(());
        }
        match (keyword.as_str(), first_word(statement.rest)) {
            (_, ("spectral", _)) => self.ignored.push(format!("{} spectral", quoted(statement.keyword))),
            (_, ("xyz" | "-halo", rest)) => self.read_value(&keyword, Statement { rest, ..statement })?,
            _ => self.read_value(&keyword, statement)?,
        }
        Ok(())
    }

    fn read_value(&mut self, keyword: &str, statement: Statement) -> Result<()> {
        let color = || {
            let (numbers, count) = statement.numbers::<3>(1)?;
            ensure!(numbers.iter().all(|number| number.is_finite()), "{} is not finite", quoted(statement.keyword));
            Ok(if count < 3 { Vec3::splat(numbers[0]) } else { Vec3::from(numbers) }.max(Vec3::ZERO))
        };
        let number = || color().map(|color| color.x);
        match keyword {
            "ka" => self.ambient = Some(color()?),
            "kd" => self.diffuse = Some(color()?),
            "ks" => self.specular = Some(color()?),
            "ke" => self.emission = Some(color()?),
            "tf" => self.filter = Some(color()?),
            "ns" => self.shininess = Some(number()?),
            "ni" => self.ior = Some(number()?),
            "d" => self.opacity = Some(number()?),
            "tr" => self.transparency = Some(number()?),
            "pr" => self.roughness = Some(number()?),
            "pm" => self.metallic = Some(number()?),
            "illum" => self.illumination_model = number()? as u32,
            // There is no ambient light, and the rest only qualify keys that are noted themselves.
            "" | "map_ka" | "sharpness" | "pcr" | "anisor" | "map_aat" => {}
            "ps" | "pc" | "aniso" if color()? == Vec3::ZERO => {}
            _ => self.ignored.push(quoted(statement.keyword)),
        }
        Ok(())
    }

    fn slot(&self, keyword: &str) -> Option<Slot> {
        Some(match keyword {
            "map_kd" => Slot::Diffuse,
            "map_ks" => Slot::Specular,
            "map_ke" => Slot::Emission,
            "map_d" => Slot::Opacity,
            "map_pr" => Slot::Roughness,
            "map_pm" => Slot::Metallic,
            "map_ns" if self.from_blender => Slot::Roughness,
            "map_refl" | "refl" if self.from_blender => Slot::Metallic,
            "norm" | "map_kn" => Slot::Normal,
            "map_bump" | "bump" if !self.maps.contains_key(&Slot::Normal) => Slot::Normal,
            _ => return None,
        })
    }
}

impl Map {
    /// Options come first, and the rest is the name, spaces and all. Without a name there is no texture.
    fn parse(mut rest: &str, library: &Path) -> Result<Option<Self>> {
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        let (mut wrap, mut bump_strength, mut channel) = (Wrap::Repeat, 1.0, None);
        loop {
            let (option, mut after) = first_word(rest);
            let word = first_word(after).0;
            match option {
                "-s" => take_numbers(option, &mut after, 3, scale.as_mut())?,
                "-o" => take_numbers(option, &mut after, 3, offset.as_mut())?,
                "-t" | "-mm" => take_numbers(option, &mut after, 3, &mut [])?,
                "-bm" => take_numbers(option, &mut after, 1, std::slice::from_mut(&mut bump_strength))?,
                "-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-boost" | "-cc" | "-texres" | "-type"
                | "-colorspace" => {
                    match (option, word) {
                        ("-clamp", "on") => wrap = Wrap::Clamp,
                        ("-imfchan", _) => channel = ["r", "g", "b", "m"].iter().position(|name| *name == word),
                        _ => {}
                    }
                    after = first_word(after).1;
                }
                _ => break,
            }
            rest = after;
        }
        let translation = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let transform = Affine2::from_translation(translation) * Affine2::from_scale(scale);
        let map =
            || Self { name: rest.to_owned(), path: locate(library, rest), transform, wrap, bump_strength, channel };
        Ok((!matches!(rest, "" | ".")).then(map))
    }
}

/// Takes from one to `most` numbers off the front of `text`, and keeps those that `values` has room for.
fn take_numbers(option: &str, text: &mut &str, most: usize, values: &mut [f32]) -> Result<()> {
    for index in 0..most {
        let (word, rest) = first_word(text);
        let Some(number) = word.parse::<f32>().ok().filter(|number| number.is_finite()) else {
            ensure!(index > 0, "{option} needs a number, not {}", quoted(word));
            break;
        };
        if let Some(value) = values.get_mut(index) {
            *value = number;
        }
        *text = rest;
    }
    Ok(())
}
