use super::{
    deform::Deformer,
    playback::{Pose, Selection},
    rig::{Property, Target},
};
use crate::{
    Camera, Id, Instance, Light, Material, Mesh, Projection, Scene, Table,
    append::{Copies, PlacedCopies},
    light::without_scale,
};
use glam::{Affine3A, Vec3, Vec4};
use std::sync::Arc;

/// Ties a value of a scene's item to a rig. Each knows the value at `rest`, for when nothing drives it.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Transform { node: usize, world_from_root: Affine3A, follower: Follower },
    Deformed { mesh: Id<Mesh>, deformer: Arc<Deformer> },
    Light { light: Id<Light>, target: Target, rest: Vec3, gain: f32 },
    Emission { material: Id<Material>, index: usize, rest_factor: Vec3, rest_strength: f32, gain: f32 },
    Surface { material: Id<Material>, target: Target, rest: Vec4 },
    FieldOfView { camera: Id<Camera>, index: usize, rest: f32 },
}

/// An item that moves with a node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Follower {
    Instance { instance: Id<Instance>, node_from_mesh: Affine3A },
    Light(Id<Light>),
    Camera(Id<Camera>),
}

impl Binding {
    pub(super) fn depends_on(&self, selection: &Selection) -> bool {
        match *self {
            Self::Transform { node, .. } => selection.moves(node),
            Self::Deformed { ref deformer, .. } => deformer.depends_on(selection),
            Self::Light { target, .. } | Self::Surface { target, .. } => selection.drives(target),
            Self::Emission { index, .. } => [Property::EmissiveFactor, Property::EmissiveStrength]
                .into_iter()
                .any(|property| selection.drives(Target(property, index))),
            Self::FieldOfView { index, .. } => selection.drives(Target(Property::FieldOfView, index)),
        }
    }

    /// Writes the posed value. Splines overshoot and products overflow, so values are held to what can be rendered.
    pub(super) fn apply(&self, pose: &Pose, scene: &mut Scene) {
        match *self {
            Self::Transform { node, world_from_root, follower } => {
                follower.place(world_from_root * pose.root_from_node(node), scene);
            }
            Self::Deformed { mesh, ref deformer } => deformer.apply(pose, &mut scene.meshes, mesh),
            Self::Light { light, target, mut rest, gain } => {
                pose.read(target, rest.as_mut());
                let value = rest.max(Vec3::ZERO) * gain;
                update(&mut scene.lights, light, |light| {
                    let before = light.clone();
                    match (target.0, &mut light.cone) {
                        (Property::LightColor, _) => light.color = value,
                        (Property::LightIntensity, _) => light.intensity = value.x,
                        (Property::LightRange, _) => light.range = (value.x > 0.0).then_some(value.x),
                        (Property::InnerCone, Some(cone)) => cone.inner_radians = value.x,
                        (Property::OuterCone, Some(cone)) => cone.outer_radians = value.x,
                        _ => {}
                    }
                    if light.validate().is_err() {
                        *light = before;
                    }
                });
            }
            Self::Emission { material, index, rest_factor: mut factor, rest_strength, gain } => {
                let mut strength = [rest_strength];
                pose.read(Target(Property::EmissiveFactor, index), factor.as_mut());
                pose.read(Target(Property::EmissiveStrength, index), &mut strength);
                let emission = factor.max(Vec3::ZERO) * strength[0].max(0.0) * gain;
                if emission.is_finite() {
                    update(&mut scene.materials, material, |material| material.emission = emission);
                }
            }
            Self::Surface { material, target, mut rest } => {
                pose.read(target, rest.as_mut());
                if rest.is_finite() {
                    let value = rest.clamp(Vec4::ZERO, Vec4::ONE);
                    update(&mut scene.materials, material, |material| match target.0 {
                        Property::Metallic => material.metallic = value.x,
                        Property::Roughness => material.roughness = value.x,
                        _ => material.base_color = value,
                    });
                }
            }
            Self::FieldOfView { camera, index, rest } => {
                let mut fov = [rest];
                pose.read(Target(Property::FieldOfView, index), &mut fov);
                if fov[0] > 0.0 && fov[0] < std::f32::consts::PI {
                    let projection = Projection::Perspective { vertical_fov_radians: fov[0] };
                    update(&mut scene.cameras, camera, |camera| camera.projection = projection);
                }
            }
        }
    }

    /// This binding for each copy of its item.
    pub(super) fn copied(&self, copies: &Copies) -> Vec<Self> {
        fn rename<T>(id: &mut Id<T>, renamed: &crate::append::Renamed<T>) -> Option<()> {
            renamed.get(id).map(|&new| *id = new)
        }
        let at = |placed: &PlacedCopies| {
            let mut copy = self.clone();
            match &mut copy {
                Self::Transform { world_from_root, follower, .. } => {
                    *world_from_root = placed.placement * *world_from_root;
                    match follower {
                        Follower::Instance { instance, .. } => rename(instance, &placed.instances),
                        Follower::Light(light) => rename(light, &placed.lights),
                        Follower::Camera(camera) => rename(camera, &placed.cameras),
                    }
                }
                Self::Light { light, .. } => rename(light, &placed.lights),
                Self::FieldOfView { camera, .. } => rename(camera, &placed.cameras),
                Self::Deformed { mesh, .. } => rename(mesh, &copies.meshes),
                Self::Emission { material, .. } | Self::Surface { material, .. } => rename(material, &copies.materials),
            }?;
            Some(copy)
        };
        let shared = matches!(self, Self::Deformed { .. } | Self::Emission { .. } | Self::Surface { .. });
        copies.placed.iter().take(if shared { 1 } else { usize::MAX }).filter_map(at).collect()
    }
}

impl Follower {
    fn place(self, world_from_node: Affine3A, scene: &mut Scene) {
        match self {
            Self::Instance { instance, node_from_mesh } => {
                let place = world_from_node * node_from_mesh;
                if place.is_finite() && scene.instances.get(instance).is_some_and(|old| old.world_from_mesh != place) {
                    scene.instances.get_mut(instance).into_iter().for_each(|new| new.world_from_mesh = place);
                }
            }
            _ if !world_from_node.is_finite() => {}
            Self::Light(light) => {
                update(&mut scene.lights, light, |light| light.world_from_light = without_scale(world_from_node));
            }
            Self::Camera(camera) => {
                update(&mut scene.cameras, camera, |camera| camera.world_from_camera = without_scale(world_from_node));
            }
        }
    }
}

/// Edits a small item, but leaves it untouched if the edit changes nothing, so that a renderer does not see a change.
pub(super) fn update<T: Clone + PartialEq>(table: &mut Table<T>, id: Id<T>, edit: impl FnOnce(&mut T)) {
    let Some(old) = table.get(id) else { return };
    let mut new = old.clone();
    edit(&mut new);
    if new != *old
        && let Some(item) = table.get_mut(id)
    {
        *item = new;
    }
}
