//! The environment as an emitter whose primitives are the cells of a coarse grid over its map.

use super::{
    buffers::Buffers,
    light_set::LightSet,
    light_tree::{Emitter, keep_positive},
    materials::radiance,
};
use crate::{Error, Gpu, layout};
use glam::{Affine3A, UVec2, Vec2, Vec3};
use rayon::prelude::*;
use restir_scene::{Environment, EnvironmentMap};
use std::{
    f32::consts::{PI, TAU},
    ops::Range,
};

const FEWEST_CELLS: UVec2 = UVec2::new(32, 16);
const MOST_CELLS: UVec2 = UVec2::new(512, 256);

pub struct ResidentEnvironment {
    pub view: wgpu::TextureView,
    cells: UVec2,
    faces: Range<u32>,
    pub lights: LightSet,
}

impl ResidentEnvironment {
    pub fn new(gpu: &Gpu, buffers: &mut Buffers, map: Option<&EnvironmentMap>) -> Result<Self, Error> {
        let black = EnvironmentMap { width: 1, height: 1, texels: vec![[0.0; 3]] };
        let source = map.unwrap_or(&black);
        if source.texels.is_empty() || source.texels.len() as u64 != u64::from(source.width) * u64::from(source.height)
        {
            return Err(Error::Scene("the environment map's texels do not match its size".into()));
        }
        let texels: Vec<_> =
            source.texels.par_iter().map(|&texel| radiance(texel.into()).extend(0.0).to_array()).collect();
        let size = UVec2::new(source.width, source.height);
        let upload = || {
            gpu.upload_texture(
                "environment",
                size.into(),
                None,
                wgpu::TextureFormat::Rgba32Float,
                bytemuck::cast_slice(&texels),
            )
        };
        let view = gpu.allocate("the environment map", "Use a smaller one", upload)?;

        let cells = map.map_or(UVec2::ZERO, |_| (size / 2).clamp(FEWEST_CELLS, MOST_CELLS));
        let cell =
            |index: u32| (index, cell_emitter(&texels, size, cells, UVec2::new(index % cells.x, index / cells.x)));
        let lit: Vec<_> =
            (0..cells.element_product()).into_par_iter().map(cell).filter(|(_, e)| e.power > 0.0).collect();
        let mut faces = vec![layout::Face::default(); cells.element_product() as usize];
        let mut lights = LightSet::default();
        lights.rebuild(&lit, &mut faces);
        LightSet::upload_all(gpu, buffers, vec![&mut lights])?;
        Ok(Self { view, cells, faces: buffers.faces.add(gpu, &faces)?, lights })
    }

    pub fn free(&mut self, buffers: &mut Buffers) {
        self.lights.free(buffers);
        buffers.faces.free(std::mem::take(&mut self.faces));
    }

    pub fn record(&self, environment: &Environment) -> (layout::Instance, Emitter) {
        let rotation = Affine3A::from_quat(environment.rotation.normalize());
        let emission = radiance(environment.scale);
        let record = layout::Instance {
            world_from_object: layout::rows(rotation),
            emission,
            kind: layout::KIND_ENVIRONMENT,
            first_face: self.faces.start,
            primitive_count: self.faces.len() as u32,
            size: self.cells.as_vec2(),
            hittable: 1,
            tables: self.lights.tables(),
            light_count: self.lights.light_count(),
            ..Default::default()
        };
        let total = self.lights.total.transformed(rotation);
        let power =
            keep_positive(total.power * emission.element_sum() / 3.0, total.power > 0.0 && emission != Vec3::ZERO);
        (record, Emitter { power, flags: total.flags | self.lights.stamp << 2, ..total })
    }
}

fn cell_emitter(texels: &[[f32; 4]], size: UVec2, cells: UVec2, cell: UVec2) -> Emitter {
    // Filtering spreads each texel into its neighbours, so weigh every one whose tent reaches the cell.
    let [low, high] = [cell, cell + 1].map(|corner| corner.as_vec2() * size.as_vec2() / cells.as_vec2());
    let tent_share = |texel: i64, axis: usize| {
        let below = |x: f32| 0.5 + x * (1.0 - 0.5 * x.abs());
        let [from, to] = [low[axis], high[axis]].map(|edge| below((edge - texel as f32 - 0.5).clamp(-1.0, 1.0)));
        (to - from) / (high[axis] - low[axis])
    };
    let reach = |axis: usize| (low[axis] - 0.5).floor() as i64..=(high[axis] - 0.5).ceil() as i64;
    let mut brightness = 0.0;
    for y in reach(1) {
        let row = &texels[y.clamp(0, i64::from(size.y) - 1) as usize * size.x as usize..];
        let texel = |x: i64| row[x.rem_euclid(size.x.into()) as usize].iter().sum::<f32>() / 3.0;
        brightness += tent_share(y, 1) * reach(0).map(|x| tent_share(x, 0) * texel(x)).sum::<f32>();
    }

    let step = Vec2::new(TAU, PI) / cells.as_vec2();
    let angles = (cell.as_vec2() + 0.5) * step;
    let (sine, cosine) = angles.y.sin_cos();
    let direction = Vec3::new(-angles.x.cos() * sine, cosine, -angles.x.sin() * sine);
    let solid_angle = step.element_product() * sine;
    Emitter {
        power: keep_positive(brightness * solid_angle, brightness > 0.0),
        area: solid_angle,
        flags: layout::NODE_DISTANT,
        ..Emitter::around(direction, 0.4 * step.y)
    }
}
