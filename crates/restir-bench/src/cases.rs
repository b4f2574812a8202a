//! The table of cases. Those named `restir ...` run the binary, and the rest call the library.

use crate::{
    Result,
    cost::Cost,
    files,
    jobs::{build, command, edit, frame, frame_with},
    scenes::{self, lamp, lamps},
};
use restir::{
    EnvironmentMap, LightProfile,
    LightShape::{Disc, Distant, Rectangle, Sphere},
    Scene, Settings,
    glam::Vec2,
};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What one run of a case works with.
#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    /// In the case's unit.
    pub size: usize,
    /// An empty folder of its own.
    pub folder: PathBuf,
    pub restir: PathBuf,
    pub corpus: PathBuf,
}

impl Input {
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The width and height of a 16:9 picture, if the size is in pixels.
    fn sides(&self) -> [u32; 2] {
        [16.0, 9.0].map(|side| (side * (self.size as f64 / 144.0).sqrt()).round() as u32)
    }
}

/// How the job grows with its size.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    Linear,
    /// It stays the same job, in larger surroundings.
    Flat,
    /// It is a real file, which has one size.
    Corpus,
}

type Prepare = fn(&Input) -> Result;
type Measure = fn(&Input) -> Result<Cost>;

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub usual: usize,
    pub unit: &'static str,
    pub growth: Growth,
    /// Writes its files, in another process.
    pub prepare: Prepare,
    pub measure: Measure,
}

const fn linear(name: &'static str, usual: usize, unit: &'static str, measure: Measure) -> Case {
    Case { name, usual, unit, growth: Growth::Linear, prepare: |_| Ok(()), measure }
}

const fn flat(name: &'static str, usual: usize, unit: &'static str, measure: Measure) -> Case {
    Case { growth: Growth::Flat, ..linear(name, usual, unit, measure) }
}

const fn corpus(name: &'static str, measure: Measure) -> Case {
    Case { growth: Growth::Corpus, ..linear(name, 1, "file", measure) }
}

impl Case {
    const fn after(self, prepare: Prepare) -> Self {
        Self { prepare, ..self }
    }
}

const LAUNCH: &str = "render in.glb -o out.png --frames 1 --size 160x90";

pub const CASES: &[Case] = &[
    linear("`restir render`, cold launch", 2000, "triangles", |i| command(i, LAUNCH, true)).after(files::glb),
    linear("`restir render`, warm launch", 2000, "triangles", |i| command(i, LAUNCH, false))
        .after(|i| files::glb(i).and_then(|()| command(i, LAUNCH, false)).map(drop)),
    linear("`restir render`, up to 4K", 1280 * 720 * 9 / 10, "pixels", |i| one_cheap_frame(i, i.sides()))
        .after(|i| files::glb(&Input { size: 2000, ..i.clone() }).and_then(|()| one_cheap_frame(i, [8, 8])).map(drop)),
    linear("`restir info`, GLB", 100_000, "triangles", |i| command(i, "info in.glb", false)).after(files::glb),
    linear("`restir compare`, PNG", 200_000, "pixels", |i| command(i, "compare a.png b.png", false))
        .after(|i| files::pair(i, ["a.png", "b.png"])),
    linear("`restir compare`, EXR", 200_000, "pixels", |i| command(i, "compare a.exr b.exr", false))
        .after(|i| files::pair(i, ["a.exr", "b.exr"])),
    linear("Import GLB", 100_000, "triangles", |i| open(i.file("in.glb"))).after(files::glb),
    linear("Import glTF nodes", 2000, "meshes", open_gltf).after(files::gltf_nodes),
    linear("Import glTF without tangents", 50_000, "triangles", open_gltf).after(files::gltf_without_tangents),
    linear("Import glTF with a PNG", 1 << 20, "texels", open_gltf)
        .after(|i| files::textured_gltf(i, 64, i.size, "in.png")),
    linear("Import glTF with a JPEG", 1 << 20, "texels", open_gltf)
        .after(|i| files::textured_gltf(i, 64, i.size, "in.jpg")),
    linear("Import OBJ", 100_000, "triangles", |i| open(i.file("in.obj"))).after(files::obj),
    linear("Import TOML", 1000, "lit shapes", |i| open(i.file("in.toml")))
        .after(|i| files::toml(&i.file("in.toml"), i.size)),
    linear("Import HDR", 1 << 19, "texels", |i| Cost::of(|| EnvironmentMap::open(i.file("in.hdr")))).after(files::hdr),
    linear("Import EXR", 1 << 19, "texels", |i| Cost::of(|| EnvironmentMap::open(i.file("in.exr")))).after(files::exr),
    linear("Import IES", 181 * 37, "values", |i| Cost::of(|| LightProfile::open(i.file("in.ies")))).after(files::ies),
    corpus("Import Draco", |i| open(i.corpus.join("scenes/time_machine.optimized.glb"))),
    corpus("Import meshopt", |i| open(i.corpus.join("scenes/dream-apartment.glb"))),
    corpus("Import WebP", |i| open(i.corpus.join("gltf/truck-town/town_model.gltf"))),
    corpus("Import KTX2", |i| open(i.corpus.join("gltf/AnisotropyBarnLamp/AnisotropyBarnLamp.gltf"))),
    linear("Build textures", 4, "1K images", |i| build(scenes::textured(i.size))),
    linear("Build an environment", 1 << 19, "texels", |i| build(scenes::sky(i.size))),
    linear("Build the BVH of one mesh", 100_000, "triangles", |i| build(scenes::one_mesh(i.size))),
    linear("Build the BVH of instances", 10_000, "instances", |i| build(scenes::instances(i.size))),
    linear("Build one-off instances", 2000, "meshes", |i| build(scenes::rods(i.size))),
    linear("Build emissive triangles", 100_000, "triangles", |i| build(scenes::bulbs(i.size, i.size))),
    linear("Build textured emitters", 50_000, "triangles", |i| build(scenes::glowing(i.size))),
    linear("Build lamps", 10_000, "lamps", |i| build(scenes::points(i.size))),
    linear("Build lamps in a row", 10_000, "lamps", |i| build(scenes::row(i.size, 1.0))),
    linear("Build lamps in one place", 10_000, "lamps", |i| build(scenes::row(i.size, 0.0))),
    flat("Edit one lamp", 10_000, "lamps", |i| edit(scenes::points(i.size), |s, step| scenes::move_lamps(s, 1, step))),
    linear("Edit all lamps", 10_000, "lamps", |i| {
        edit(scenes::points(i.size), |scene, step| scenes::move_lamps(scene, usize::MAX, step))
    }),
    flat("Edit one instance", 10_000, "instances", |i| {
        edit(scenes::instances(i.size), |scene, _| scenes::move_first_instance(scene))
    }),
    flat("Edit one texture", 2, "1K images", |i| edit(scenes::textured(i.size), |scene, _| scenes::repaint(scene))),
    linear("Edit a deforming mesh", 10_000, "triangles", |i| edit(scenes::one_mesh(i.size), scenes::deform)),
    flat("Frame of point lights", 1000, "lamps", |i| frame(scenes::points(i.size))),
    flat("Frame of spot lights", 1000, "lamps", |i| frame(lamps(i.size, scenes::spot()))),
    flat("Frame of IES lights", 1000, "lamps", |i| frame(lamps(i.size, scenes::profiled()))),
    flat("Frame of sphere lights", 1000, "lamps", |i| frame(lamps(i.size, lamp(Sphere { radius: 0.1 })))),
    flat("Frame of disc lights", 1000, "lamps", |i| frame(lamps(i.size, lamp(Disc { radius: 0.2 })))),
    flat("Frame of rectangle lights", 1000, "lamps", |i| frame(lamps(i.size, lamp(Rectangle { size: Vec2::ONE })))),
    flat("Frame of suns", 1, "lamp", |i| frame(lamps(i.size, lamp(Distant { angular_diameter_radians: 0.01 })))),
    flat("Frame of emissive triangles", 4000, "triangles", |i| frame(scenes::bulbs(i.size, i.size))),
    flat("Frame of an environment", 1 << 17, "texels", |i| frame(scenes::sky(i.size))),
    linear("Frame of cut-out foliage", 5000, "leaves", |i| frame(scenes::foliage(i.size))),
    linear("Frame of overlapping one-off instances", 500, "meshes", |i| frame(scenes::rods(i.size))),
    linear("Frame of those merged into one mesh", 500, "shapes", |i| frame(scenes::merged(scenes::rods(i.size)))),
    linear("Frame of a still", 160 * 144, "pixels", |i| sized_frame(i, Settings::still, false)),
    linear("Frame in real time", 160 * 144, "pixels", |i| sized_frame(i, Settings::realtime, false)),
    linear("Frame in real time, denoised", 160 * 144, "pixels", |i| sized_frame(i, Settings::realtime, true)),
    linear("Write PNG", 1280 * 720, "pixels", |i| save(i, "out.png")),
    linear("Write EXR", 1280 * 720, "pixels", |i| save(i, "out.exr")),
];

fn open(path: PathBuf) -> Result<Cost> {
    Cost::of(|| Scene::open(path))
}

fn open_gltf(input: &Input) -> Result<Cost> {
    open(input.file("in.gltf"))
}

fn one_cheap_frame(input: &Input, [width, height]: [u32; 2]) -> Result<Cost> {
    command(input, &format!("render in.glb -o out.png --frames 1 --preset power --size {width}x{height}"), false)
}

fn sized_frame(input: &Input, settings: fn(u32, u32) -> Settings, denoise: bool) -> Result<Cost> {
    let [width, height] = input.sides();
    let mut settings = settings(width, height);
    settings.denoise = denoise;
    frame_with(scenes::points(1000), settings)
}

fn save(input: &Input, name: &str) -> Result<Cost> {
    let picture = files::picture(input.size);
    Cost::of(|| picture.save(input.file(name)))
}
