//! `[render]`, `[environment]` and `[[camera]]`.

use super::{
    files::Files,
    placement::{Dice, Placement},
    problem::Result,
    value::{Fields, Value},
};
use crate::{Camera, Environment, EnvironmentMap, Projection, RenderDefaults};
use glam::{Quat, Vec3};

pub(super) fn read_render(fields: &mut Fields) -> Result<RenderDefaults> {
    let choice = |value: Value, choices: &[&str]| value.one_of(choices).map(str::to_owned);
    Ok(RenderDefaults {
        size: fields.get("size", |value| value.numbers(|side| side.whole(1..=65536)))?,
        frames: fields.get("frames", |value| value.whole(1..=u32::MAX))?,
        exposure: fields.get("exposure", |value| value.within(-64.0..=64.0))?,
        tone_map: fields.get("tone_map", |value| choice(value, &["agx", "neutral", "none"]))?,
        preset: fields.get("preset", |value| choice(value, &["default", "paper", "ris", "power", "uniform"]))?,
        seed: fields.get("seed", Value::seed)?,
        denoise: fields.get("denoise", Value::flag)?,
        transparent: fields.get("transparent", Value::flag)?,
        chose_environment: false,
    })
}

pub(super) fn read_environment(fields: &mut Fields, files: &mut Files) -> Result<Option<Environment>> {
    let mut environment = match fields.one_of(&["map", "gradient"])? {
        Some(gradient) if gradient.key == "gradient" => Some(Environment::gradient(&gradient.colors()?)),
        Some(map) => match map.text()? {
            "none" => None,
            "studio" => Some(Environment::studio()),
            _ => Some(Environment::new(EnvironmentMap::open(files.resolve(map)?).map_err(|error| map.problem(error))?)),
        },
        None => Some(Environment::constant(Vec3::ONE)),
    };
    let color = fields.get("color", Value::color)?.unwrap_or(Vec3::ONE);
    let intensity = fields.get("intensity", Value::non_negative)?.unwrap_or(1.0);
    let rotation = fields.get("rotate", Value::rotation)?.unwrap_or_default();
    if let Some(environment) = &mut environment {
        (environment.scale, environment.rotation) = (color * intensity, rotation);
    }
    Ok(environment)
}

pub(super) fn read_camera(fields: &mut Fields) -> Result<Camera> {
    let placement = Placement::read_pose(fields, Quat::IDENTITY)?;
    let projection = match fields.one_of(&["fov", "height"])? {
        Some(height) if height.key == "height" => Projection::Orthographic { height: height.positive()? },
        fov => {
            let degrees = fov.map_or(Ok(40.0), |fov| fov.within(0.01..=179.0))?;
            Projection::Perspective { vertical_fov_radians: degrees.to_radians() }
        }
    };
    let near = fields.get("near", Value::non_negative)?.unwrap_or(0.0);
    let far =
        fields.get(
            "far",
            |value| if value.number()? > near { value.number() } else { Err(value.must_be("beyond `near`")) },
        )?;
    Ok(Camera {
        name: fields.name()?,
        world_from_camera: placement.spot(0, Dice::default()).parent_from_item,
        projection,
        aspect_ratio: fields.get("aspect_ratio", |value| value.within(0.001..=1000.0))?,
        near,
        far: far.unwrap_or(f32::INFINITY),
    })
}
