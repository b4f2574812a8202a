//! Turns nodes into instances, lights and cameras, each tied to the rig.

use super::{
    accessor::Accessor,
    document::{self, Attributes, Int, get},
    hierarchy::SceneNode,
    material::Materials,
    shapes::Shape,
    source::Source,
};
use crate::{
    Camera, Cone, Instance, Light, LightShape, Projection, Scene,
    animation::{Binding, Follower, Property, Rig, Target, unit_rotation},
    import::{
        At, Result, ensure,
        notes::{Notes, gltf::DROPPED_CAMERAS},
        within_limit,
    },
    light::without_scale,
    limits, name,
};
use glam::{Affine3A, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

const INSTANCE_ATTRIBUTES: [(&str, usize); 3] = [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)];

/// Holds the numbers of instances and lights to the limits.
pub fn survey(source: &Source, nodes: impl Iterator<Item = usize>) -> Result<()> {
    let (mut instances, mut lights) = (0u64, 0);
    for index in nodes {
        let node = &source.document.nodes[index];
        if node.mesh.is_some() {
            let count = instance_count(source, &node.extensions.instancing.attributes);
            instances = instances.saturating_add(count.at(format_args!("nodes[{index}]"))? as u64);
        }
        lights += u64::from(node.extensions.punctual.light.is_some());
    }
    within_limit("instances", instances, limits::INSTANCES)?;
    within_limit("lights", lights, limits::LIGHTS)
}

fn instance_count(source: &Source, attributes: &Attributes) -> Result<usize> {
    let Some(&first) = attributes.values().next() else { return Ok(1) };
    Ok(get(&source.document.accessors, "accessors", first).at("EXT_mesh_gpu_instancing")?.count.0)
}

pub struct Placer<'a> {
    pub source: &'a Source<'a>,
    pub rig: &'a Rig,
    pub scene: &'a mut Scene,
    pub bindings: &'a mut Vec<Binding>,
    pub notes: &'a mut Notes,
    /// With instances multiplied out.
    pub dropped_triangles: u64,
}

impl Placer<'_> {
    pub fn place(&mut self, SceneNode { index, visible }: SceneNode, shape: Option<Shape>) -> Result<()> {
        let node = &self.source.document.nodes[index];
        if let Some(shape) = shape {
            self.place_instances(index, shape)?;
        }
        if let Some(light) = node.extensions.punctual.light.filter(|_| visible) {
            self.place_light(index, light)?;
        }
        if let Some(camera) = node.camera {
            self.place_camera(index, camera)?;
        }
        Ok(())
    }

    fn place_instances(&mut self, index: usize, shape: Shape) -> Result<()> {
        let node = &self.source.document.nodes[index];
        let name = self.name(index, node.mesh.map_or("", |mesh| &self.source.document.meshes[mesh.0].name));
        let world_from_node = if shape.skinned { Affine3A::IDENTITY } else { self.frame(index)? };
        let copies = instance_transforms(self.source, &node.extensions.instancing.attributes);
        for node_from_mesh in copies.at("EXT_mesh_gpu_instancing")? {
            let instance =
                Instance { name: name.clone(), ..Instance::new(shape.mesh, world_from_node * node_from_mesh) };
            instance.validate().at("an instance")?;
            let instance = self.scene.instances.add(instance);
            if !shape.skinned {
                self.follow(index, Follower::Instance { instance, node_from_mesh });
            }
            self.dropped_triangles += shape.dropped_triangles;
        }
        Ok(())
    }

    fn place_light(&mut self, node: usize, index: Int) -> Result<()> {
        let json = get(&self.source.document.extensions.punctual.lights, "lights", index)?;
        let light = light(json, self.name(node, &json.name), without_scale(self.frame(node)?));
        let light = light.at(format_args!("lights[{index}]"))?;
        let cone = light.cone.map_or([0.0; 2], |cone| [cone.inner_radians, cone.outer_radians]);
        let values = [
            (Property::LightColor, light.color),
            (Property::LightIntensity, Vec3::splat(light.intensity)),
            (Property::LightRange, Vec3::splat(light.range.unwrap_or(0.0))),
            (Property::InnerCone, Vec3::splat(cone[0])),
            (Property::OuterCone, Vec3::splat(cone[1])),
        ];
        let light = self.scene.lights.add(light);
        self.follow(node, Follower::Light(light));
        for (property, rest) in values {
            self.bind(Binding::Light { light, target: Target(property, index.0), rest, gain: 1.0 });
        }
        Ok(())
    }

    fn place_camera(&mut self, node: usize, index: Int) -> Result<()> {
        let json = get(&self.source.document.cameras, "cameras", index)?;
        let camera = camera(json, self.name(node, &json.name), without_scale(self.frame(node)?));
        let camera = match camera {
            Ok(camera) => self.scene.cameras.add(camera),
            Err(cause) => {
                self.notes.add_about(DROPPED_CAMERAS, format_args!("cameras[{index}] ({cause})"));
                return Ok(());
            }
        };
        self.follow(node, Follower::Camera(camera));
        if let Some(lens) = &json.perspective {
            self.bind(Binding::FieldOfView { camera, index: index.0, rest: lens.yfov });
        }
        Ok(())
    }

    pub fn bind_materials(&mut self, materials: &Materials) {
        for (Int(index), id) in materials.iter() {
            let json = &self.source.document.materials[index];
            let Some(material) = self.scene.materials.get(id) else { continue };
            let emits = !material.unlit && json.emissive_texture.is_some() == material.textures.emission.is_some();
            let values = [
                (Property::BaseColor, material.base_color),
                (Property::Metallic, Vec4::splat(material.metallic)),
                (Property::Roughness, Vec4::splat(material.roughness)),
            ];
            for (property, rest) in values.into_iter().filter(|_| json.extensions.specular_glossiness.is_none()) {
                self.bind(Binding::Surface { material: id, target: Target(property, index), rest });
            }
            if emits {
                let (rest_factor, rest_strength) = (json.emissive_factor.into(), json.emissive_strength());
                self.bind(Binding::Emission { material: id, index, rest_factor, rest_strength, gain: 1.0 });
            }
        }
    }

    fn frame(&self, node: usize) -> Result<Affine3A> {
        let frame = self.rig.root_from_node_at_rest[node];
        ensure!(frame.is_finite(), "its transform is not finite");
        Ok(frame)
    }

    /// The node's name, which is the one that modelling programs show, or else that of what it holds.
    fn name(&self, node: usize, held: &str) -> String {
        let own = &self.source.document.nodes[node].name;
        name::capped(if own.is_empty() { held } else { own })
    }

    fn follow(&mut self, node: usize, follower: Follower) {
        self.bind(Binding::Transform { node, world_from_root: Affine3A::IDENTITY, follower });
    }

    fn bind(&mut self, binding: Binding) {
        if !self.rig.clips.is_empty() {
            self.bindings.push(binding);
        }
    }
}

fn instance_transforms(source: &Source, attributes: &Attributes) -> Result<Vec<Affine3A>> {
    let count = instance_count(source, attributes)?;
    let [translations, rotations, scales] = INSTANCE_ATTRIBUTES.map(|(name, width)| {
        let Some(&index) = attributes.get(name) else { return Ok(None) };
        let accessor = Accessor::open(source, index, width..=width).at(name)?;
        ensure!(accessor.all()?.len() == count, "{name} has {} elements where {count} are needed", accessor.count);
        Ok(Some(accessor))
    });
    let (translations, rotations, scales) = (translations?, rotations?, scales?);
    let transform = |index| {
        Affine3A::from_scale_rotation_translation(
            scales.as_ref().map_or(Vec3::ONE, |scales| scales.get(index).into()),
            unit_rotation(rotations.as_ref().map_or([0.0, 0.0, 0.0, 1.0], |rotations| rotations.get(index))),
            translations.as_ref().map_or(Vec3::ZERO, |translations| translations.get(index).into()),
        )
    };
    Ok((0..count as u32).map(transform).collect())
}

fn light(json: &document::Light, name: String, world_from_light: Affine3A) -> Result<Light> {
    let outer_radians = json.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.0, FRAC_PI_2);
    let cone = Cone { inner_radians: json.spot.inner_cone_angle.clamp(0.0, outer_radians), outer_radians };
    let range = json.range.filter(|&range| range > 0.0 && range.is_finite());
    let (shape, cone, range) = match json.r#type.as_str() {
        "point" => (LightShape::Sphere { radius: 0.0 }, None, range),
        "spot" => (LightShape::Sphere { radius: 0.0 }, Some(cone), range),
        "directional" => (LightShape::Distant { angular_diameter_radians: 0.0 }, None, None),
        other => return Err(format!("type {other:?} is not point, spot or directional")),
    };
    let color = json.color.map_or(Vec3::ONE, Vec3::from).max(Vec3::ZERO);
    let intensity = json.intensity.unwrap_or(1.0).max(0.0);
    let light = Light { name, world_from_light, shape, color, intensity, cone, profile: None, range };
    light.validate().map_err(|error| error.to_string())?;
    Ok(light)
}

fn camera(json: &document::Camera, name: String, world_from_camera: Affine3A) -> Result<Camera> {
    let (projection, aspect_ratio, near, far) = match (&json.perspective, &json.orthographic) {
        (Some(lens), _) => {
            let far = lens.zfar.filter(|&far| far > 0.0).unwrap_or(f32::INFINITY);
            (Projection::Perspective { vertical_fov_radians: lens.yfov }, lens.aspect_ratio, lens.znear.max(0.0), far)
        }
        (None, Some(lens)) => {
            let projection = Projection::Orthographic { height: 2.0 * lens.ymag.abs() };
            (projection, Some((lens.xmag / lens.ymag).abs()), lens.znear, lens.zfar)
        }
        (None, None) => return Err("it is neither perspective nor orthographic".into()),
    };
    let aspect_ratio = aspect_ratio.filter(|&ratio| ratio > 0.0 && ratio.is_finite());
    let camera = Camera { name, world_from_camera, projection, aspect_ratio, near, far };
    camera.validate().map_err(|error| error.to_string())?;
    Ok(camera)
}
