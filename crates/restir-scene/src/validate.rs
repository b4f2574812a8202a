//! Checks for scenes that were built or edited in code. Those that come from a file already pass.

use crate::{Camera, Environment, Id, Image, Instance, Light, LightShape, Material, Mesh, Projection, Scene, Table};
use glam::Vec3;
use std::f32::consts::PI;

/// An item that cannot be rendered, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidScene(String);

type Checked = Result<(), InvalidScene>;

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(InvalidScene(format!($($message)*)));
        }
    };
}

fn is_amount(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}

fn is_color(color: Vec3) -> bool {
    color.to_array().into_iter().all(is_amount)
}

fn each<T: Clone>(kind: &str, table: &Table<T>, check: impl Fn(&T) -> Checked) -> Checked {
    table.iter().try_for_each(|(id, item)| {
        check(item).map_err(|InvalidScene(cause)| InvalidScene(format!("{kind} {}: {cause}", id.index())))
    })
}

fn exists<T: Clone>(kind: &str, table: &Table<T>, id: Id<T>) -> Checked {
    require!(table.get(id).is_some(), "its {kind} {} is not in the scene", id.index());
    Ok(())
}

impl Scene {
    /// Validates every item, and checks that every handle names an item of this scene.
    pub fn validate(&self) -> Checked {
        each("mesh", &self.meshes, |mesh| {
            mesh.validate()?;
            mesh.parts.iter().try_for_each(|part| exists("material", &self.materials, part.material))
        })?;
        each("instance", &self.instances, |instance| {
            instance.validate()?;
            exists("mesh", &self.meshes, instance.mesh)
        })?;
        each("material", &self.materials, |material| {
            material.validate()?;
            material.textures.iter().try_for_each(|texture| exists("image", &self.images, texture.image))
        })?;
        each("image", &self.images, Image::validate)?;
        each("light", &self.lights, Light::validate)?;
        each("camera", &self.cameras, Camera::validate)?;
        self.environment.as_ref().map_or(Ok(()), Environment::validate)
    }
}

impl Mesh {
    /// Checks that attributes are finite and of the right length, and that indices are in range.
    pub fn validate(&self) -> Checked {
        let vertices = self.positions.len();
        let attributes = [
            ("positions", vertices, self.positions.iter().position(|value| !value.is_finite())),
            ("normals", self.normals.len(), self.normals.iter().position(|value| !value.is_finite())),
            ("tangents", self.tangents.len(), first_not_finite(&self.tangents)),
            ("uvs[0]", self.uvs[0].len(), self.uvs[0].iter().position(|value| !value.is_finite())),
            ("uvs[1]", self.uvs[1].len(), self.uvs[1].iter().position(|value| !value.is_finite())),
            ("colors", self.colors.len(), first_not_finite(&self.colors)),
        ];
        for (name, length, not_finite) in attributes {
            require!(length == 0 || length == vertices, "it has {vertices} positions but {length} {name}");
            if let Some(vertex) = not_finite {
                return Err(InvalidScene(format!("{name}[{vertex}] is not finite")));
            }
        }
        for (index, part) in self.parts.iter().enumerate() {
            if let Some(&highest) = part.triangles.as_flattened().iter().max() {
                require!((highest as usize) < vertices, "part {index} uses vertex {highest}, but there are {vertices}");
            }
        }
        Ok(())
    }
}

fn first_not_finite(values: &[[f32; 4]]) -> Option<usize> {
    values.iter().position(|value| !value.iter().all(|component| component.is_finite()))
}

impl Image {
    /// Checks that it is not empty, and has as many texels as its size says.
    pub fn validate(&self) -> Checked {
        fills_grid(self.width, self.height, self.texels.len())
    }
}

fn fills_grid(width: u32, height: u32, count: usize) -> Checked {
    require!(width > 0 && height > 0, "its size is {width}x{height}");
    require!(u64::from(width) * u64::from(height) == count as u64, "it is {width}x{height} but has {count} values");
    Ok(())
}

impl Instance {
    /// Checks that its transform is finite. It may be singular: animations hide things by scaling them to nothing.
    pub fn validate(&self) -> Checked {
        require!(self.world_from_mesh.is_finite(), "its transform is not finite");
        Ok(())
    }
}

impl Material {
    /// Checks that its factors are finite and not negative, and that its textures use one of the two UV sets.
    pub fn validate(&self) -> Checked {
        let colors = [
            ("base_color", self.base_color.truncate()),
            ("emission", self.emission),
            ("specular_color", self.specular_color),
        ];
        for (name, color) in colors {
            require!(is_color(color), "{name} is {color}, but must be finite and not negative");
        }
        let factors = [
            ("alpha", self.base_color.w),
            ("metallic", self.metallic),
            ("roughness", self.roughness),
            ("specular", self.specular),
            ("ior", self.ior),
            ("transmission", self.transmission),
        ];
        for (name, value) in factors {
            require!(is_amount(value), "{name} is {value}, but must be finite and not negative");
        }
        require!(self.normal_scale.is_finite(), "normal_scale is not finite");
        for texture in self.textures.iter() {
            require!(texture.uv_set < 2, "a texture uses UV set {}, but there are two", texture.uv_set);
            require!(texture.transform.is_finite(), "a texture's transform is not finite");
        }
        Ok(())
    }
}

impl Light {
    /// Checks that its numbers are finite and not negative, and that its profile fills its grid.
    pub fn validate(&self) -> Checked {
        require!(self.world_from_light.is_finite(), "its transform is not finite");
        require!(
            is_amount(self.intensity) && is_color(self.color) && is_color(self.color * self.intensity),
            "its colour {} and intensity {} must be finite and not negative",
            self.color,
            self.intensity
        );
        let sizes = match self.shape {
            LightShape::Sphere { radius } | LightShape::Disc { radius } => [radius; 2],
            LightShape::Rectangle { size } => size.to_array(),
            LightShape::Distant { angular_diameter_radians } => [angular_diameter_radians; 2],
        };
        require!(sizes.into_iter().all(is_amount), "its size must be finite and not negative");
        require!(self.range.is_none_or(|range| range > 0.0), "its range must be above zero");
        require!(
            self.cone.is_none_or(|cone| is_amount(cone.inner_radians) && is_amount(cone.outer_radians)),
            "its cone angles must be finite and not negative"
        );
        if let Some(profile) = &self.profile {
            require!(profile.rows >= 2, "its profile needs at least two rows");
            fills_grid(profile.columns, profile.rows, profile.values.len())
                .map_err(|cause| InvalidScene(format!("its profile: {cause}")))?;
            require!(profile.values.iter().copied().all(is_amount), "its profile must be finite and not negative");
        }
        Ok(())
    }
}

impl Camera {
    /// Checks that its transform is finite and that its lens sees something.
    pub fn validate(&self) -> Checked {
        require!(self.world_from_camera.is_finite(), "its transform is not finite");
        match self.projection {
            Projection::Perspective { vertical_fov_radians: fov } => {
                require!(fov > 0.0 && fov < PI, "its field of view is {fov} radians, but must be between 0 and pi");
            }
            Projection::Orthographic { height } => {
                require!(height > 0.0 && height.is_finite(), "its height is {height}, but must be above zero");
            }
        }
        require!(
            self.aspect_ratio.is_none_or(|ratio| ratio > 0.0 && ratio.is_finite()),
            "its aspect ratio must be above zero"
        );
        require!(
            self.near.is_finite() && self.near < self.far,
            "its near plane ({}) must lie before its far plane ({})",
            self.near,
            self.far
        );
        Ok(())
    }
}

impl Environment {
    /// Checks that its map fills its grid, and that its radiance is finite and not negative.
    pub fn validate(&self) -> Checked {
        let map = &self.map;
        fills_grid(map.width, map.height, map.texels.len())
            .map_err(|cause| InvalidScene(format!("the environment map: {cause}")))?;
        require!(
            is_color(self.scale) && map.texels.as_flattened().iter().copied().all(is_amount),
            "the environment's radiance must be finite and not negative"
        );
        require!(self.rotation.is_finite(), "the environment's rotation is not finite");
        Ok(())
    }
}
