//! Reads animations into clips.

use super::{
    accessor::Accessor,
    document::{Animation, AnimationSampler, ChannelTarget, Document, Int, get},
    source::Source,
};
use crate::{
    animation::{Channel, Clip, Interpolation, Property, Target, Track},
    import::{
        At, Result, ensure,
        notes::{
            Notes,
            gltf::{DROPPED_CHANNELS, IGNORED_ANIMATION},
        },
        within_limit,
    },
    limits,
};
use std::{collections::HashMap, sync::Arc};

const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights/";

/// What can be animated: the JSON pointer before and after the index, the property, and its number of components.
const PROPERTIES: &[(&str, &str, Property, usize)] = &[
    ("/nodes/", "translation", Property::Translation, 3),
    ("/nodes/", "rotation", Property::Rotation, 4),
    ("/nodes/", "scale", Property::Scale, 3),
    ("/nodes/", "weights", Property::MorphWeights, 1),
    (LIGHTS, "color", Property::LightColor, 3),
    (LIGHTS, "intensity", Property::LightIntensity, 1),
    (LIGHTS, "range", Property::LightRange, 1),
    (LIGHTS, "spot/innerConeAngle", Property::InnerCone, 1),
    (LIGHTS, "spot/outerConeAngle", Property::OuterCone, 1),
    ("/materials/", "emissiveFactor", Property::EmissiveFactor, 3),
    ("/materials/", "extensions/KHR_materials_emissive_strength/emissiveStrength", Property::EmissiveStrength, 1),
    ("/materials/", "pbrMetallicRoughness/baseColorFactor", Property::BaseColor, 4),
    ("/materials/", "pbrMetallicRoughness/metallicFactor", Property::Metallic, 1),
    ("/materials/", "pbrMetallicRoughness/roughnessFactor", Property::Roughness, 1),
    ("/cameras/", "perspective/yfov", Property::FieldOfView, 1),
];

pub fn clips(source: &Source, notes: &mut Notes) -> Result<Vec<Clip>> {
    let mut reader = Reader { source, arrays: HashMap::new(), values_read: 0 };
    let animations = source.document.animations.iter().enumerate();
    animations.map(|(index, json)| reader.clip(index, json, notes).at(format_args!("animations[{index}]"))).collect()
}

struct Reader<'a> {
    source: &'a Source<'a>,
    /// By accessor and width. Channels often share their times.
    arrays: HashMap<(Int, usize), Arc<[f32]>>,
    values_read: u64,
}

impl Reader<'_> {
    fn clip(&mut self, animation: usize, json: &Animation, notes: &mut Notes) -> Result<Clip> {
        let mut channels = Vec::new();
        for (index, channel) in json.channels.iter().enumerate() {
            let Some(pointer) = pointer(&channel.target) else { continue };
            let Some((target, components)) = resolve(&pointer) else {
                notes.add_about(IGNORED_ANIMATION, format_args!("{pointer:?}"));
                continue;
            };
            let elements = elements_per_value(self.source.document, target).at(format_args!("channels[{index}]"))?;
            if elements > 0 {
                let sampler = get(&json.samplers, "samplers", channel.sampler);
                let track = sampler.and_then(|sampler| self.track(sampler, components, elements));
                match track.at(format_args!("channels[{index}]"))? {
                    Some(track) => channels.push(Channel { target, track }),
                    None => {
                        notes.add_about(DROPPED_CHANNELS, format_args!("animations[{animation}].channels[{index}]"))
                    }
                }
            }
        }
        Ok(Clip { name: json.name.clone(), channels })
    }

    /// Nothing, if its times are of no use.
    fn track(&mut self, sampler: &AnimationSampler, components: usize, elements: usize) -> Result<Option<Track>> {
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => return Err(format!("interpolation {other:?} is not LINEAR, STEP or CUBICSPLINE")),
        };
        let times = self.array(sampler.input, 1).at("input")?;
        if times.is_empty() || !times.is_sorted() {
            return Ok(None);
        }
        let values = self.array(sampler.output, components).at("output")?;
        let (found, needed) = (values.len() / components, times.len() * interpolation.values_per_key() * elements);
        ensure!(
            found == needed,
            "output: accessors[{}] has {found} elements where {needed} are needed",
            sampler.output
        );
        Ok(Some(Track { times, values, width: components * elements, interpolation }))
    }

    fn array(&mut self, index: Int, width: usize) -> Result<Arc<[f32]>> {
        if let Some(array) = self.arrays.get(&(index, width)) {
            return Ok(array.clone());
        }
        let accessor = Accessor::open(self.source, index, width..=width)?;
        self.values_read += accessor.count as u64 * width as u64;
        within_limit("keyframe values", self.values_read, limits::KEYFRAME_VALUES)?;
        Ok(self.arrays.entry((index, width)).insert_entry(accessor.floats()?.into()).get().clone())
    }
}

fn pointer(target: &ChannelTarget) -> Option<String> {
    match &target.extensions.pointer {
        Some(extension) => Some(extension.pointer.clone()),
        None => Some(format!("/nodes/{}/{}", target.node?, target.path)),
    }
}

fn resolve(pointer: &str) -> Option<(Target, usize)> {
    PROPERTIES.iter().find_map(|&(array, name, property, components)| {
        let (index, rest) = pointer.strip_prefix(array)?.split_once('/')?;
        (rest == name).then_some((Target(property, index.parse().ok()?), components))
    })
}

/// One, but for morph weights, which have an element for each of the mesh's targets.
fn elements_per_value(document: &Document, Target(property, index): Target) -> Result<usize> {
    let node = || get(&document.nodes, "nodes", Int(index));
    match property {
        Property::Translation | Property::Rotation | Property::Scale => node().map(|_| 1),
        Property::MorphWeights => {
            node()?.mesh.map_or(Ok(0), |mesh| Ok(get(&document.meshes, "meshes", mesh)?.morph_target_count()))
        }
        _ => Ok(1),
    }
}
