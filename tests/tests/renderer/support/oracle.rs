//! The exact light along a camera ray, by brute force in f64.
//!
//! It knows flat, untextured triangles. Lights without a size may be shadowed, and may shine on any material. Lights
//! with a size go through closed forms, which hold only on matte surfaces, with nothing in the way, and with spheres
//! and suns wholly above the horizon.

use super::formulas::{beam, dielectric_fresnel, polygon_illuminance, reflection};
use restir::{
    Camera, Coverage, Instance, Light, LightShape, Material, Projection, Scene,
    glam::{DVec2, DVec3, dvec3},
};
use std::{
    f64::consts::{PI, TAU},
    ops::Range,
};

#[derive(Clone)]
pub struct Ray {
    pub origin: DVec3,
    /// For a camera ray, its length along the camera's axis is 1.
    pub step: DVec3,
    pub span: Range<f64>,
}

impl Ray {
    /// `at` is in pixels from the top left.
    pub fn through(camera: &Camera, size: [u32; 2], at: DVec2) -> Self {
        let [width, height] = size.map(f64::from);
        let aside = dvec3(at.x - 0.5 * width, 0.5 * height - at.y, 0.0) / height;
        let (origin, step) = match camera.projection {
            Projection::Orthographic { height } => (aside * f64::from(height), DVec3::NEG_Z),
            Projection::Perspective { vertical_fov_radians: angle } => {
                (DVec3::ZERO, aside * 2.0 * f64::from(0.5 * angle).tan() + DVec3::NEG_Z)
            }
        };
        let place = camera.world_from_camera.as_daffine3();
        let span = camera.near.into()..camera.far.into();
        Self { origin: place.transform_point3(origin), step: place.transform_vector3(step), span }
    }

    pub fn on_floor(&self) -> DVec3 {
        self.origin - self.step * (self.origin.y / self.step.y)
    }
}

pub struct Triangle<'a> {
    /// Counter-clockwise seen from the front, in the world.
    pub corners: [DVec3; 3],
    normal: DVec3,
    material: &'a Material,
    instance: &'a Instance,
}

impl Triangle<'_> {
    fn distance(&self, ray: &Ray) -> Option<f64> {
        let distance = (self.corners[0] - ray.origin).dot(self.normal) / ray.step.dot(self.normal);
        let point = ray.origin + ray.step * distance;
        let inside = |(a, b): (usize, usize)| {
            let edge = self.corners[b] - self.corners[a];
            edge.cross(point - self.corners[a]).dot(self.normal) >= -1e-12 * edge.length_squared()
        };
        (ray.span.contains(&distance) && [(0, 1), (1, 2), (2, 0)].into_iter().all(inside)).then_some(distance)
    }

    fn coverage(&self) -> f64 {
        match self.material.coverage {
            Coverage::Opaque => 1.0,
            Coverage::Mask { cutoff } => f64::from(self.material.base_color.w >= cutoff),
            Coverage::Blend => self.material.base_color.w.into(),
        }
    }

    fn transmittance(&self, ray: &Ray) -> DVec3 {
        let material = self.material;
        let reflected = dielectric_fresnel(material, self.normal.dot(ray.step.normalize())).max_element();
        let glass = material.base_color.truncate() * material.transmission * (1.0 - material.metallic);
        DVec3::ONE.lerp(glass.as_dvec3() * (1.0 - reflected), self.coverage())
    }
}

pub struct Oracle<'a> {
    scene: &'a Scene,
    pub triangles: Vec<Triangle<'a>>,
    /// The radiance of the environment, which must be constant.
    sky: DVec3,
}

impl<'a> Oracle<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut triangles = Vec::new();
        for (_, instance) in scene.instances.iter() {
            let (mesh, place) = (scene.meshes.get(instance.mesh).unwrap(), instance.world_from_mesh.as_daffine3());
            for part in &mesh.parts {
                let material = scene.materials.get(part.material).unwrap();
                assert!(material.textures.iter().next().is_none(), "the oracle knows no textures");
                triangles.extend(part.triangles.iter().filter_map(|indices| {
                    let [a, b, c] = indices.map(|i| place.transform_point3(mesh.positions[i as usize].into()));
                    let [b, c] = if place.matrix3.determinant() < 0.0 { [c, b] } else { [b, c] };
                    let normal = (b - a).cross(c - a).try_normalize()?;
                    Some(Triangle { corners: [a, b, c], normal, material, instance })
                }));
            }
        }
        let sky = scene.environment.as_ref().map_or(DVec3::ZERO, |environment| {
            let [texel] = environment.map.texels[..] else { panic!("the oracle knows only constant environments") };
            DVec3::from(texel.map(f64::from)) * environment.scale.as_dvec3()
        });
        Self { scene, triangles, sky }
    }

    /// From near to far. A ray through a shared edge meets that surface once.
    fn hits(&self, ray: &Ray, counts: impl Fn(&Triangle) -> bool) -> Vec<(f64, &Triangle<'a>)> {
        let candidates = self.triangles.iter().filter(|triangle| counts(triangle));
        let mut hits: Vec<_> = candidates.filter_map(|triangle| Some((triangle.distance(ray)?, triangle))).collect();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits.dedup_by(|a, b| (a.0 - b.0).abs() < 1e-9 * a.0);
        hits
    }

    pub fn radiance(&self, ray: &Ray) -> DVec3 {
        let view = -ray.step.normalize();
        let seen = |t: &Triangle| t.instance.visible_to_camera && (t.material.double_sided || t.normal.dot(view) > 0.0);
        let (mut sum, mut weight) = (DVec3::ZERO, DVec3::ONE);
        for (distance, triangle) in self.hits(ray, seen) {
            let (material, normal) = (triangle.material, triangle.normal * triangle.normal.dot(view).signum());
            let point = ray.origin + ray.step * distance;
            let own = material.emission.as_dvec3() + self.reflected(material, point, normal, view);
            sum += weight * triangle.coverage() * own;
            weight *= triangle.transmittance(ray);
            if weight == DVec3::ZERO {
                break;
            }
        }
        sum + weight * self.sky
    }

    fn reflected(&self, material: &Material, point: DVec3, normal: DVec3, view: DVec3) -> DVec3 {
        let mut sum = DVec3::ZERO;
        let mut from_areas = PI * self.sky;
        for (_, light) in self.scene.lights.iter() {
            let strength = (light.color * light.intensity).as_dvec3();
            if let Some(corners) = outline(light) {
                from_areas += strength * polygon_illuminance(&corners, point, normal).max(0.0);
                continue;
            }
            let (ray, falloff) = toward(light, point);
            let [diffuse, specular] = reflection(material, normal, view, ray.step);
            let unshadowed = (diffuse + specular) * strength * falloff;
            if unshadowed != DVec3::ZERO {
                let blockers = self.hits(&ray, |triangle| triangle.instance.casts_shadows);
                sum += unshadowed * blockers.iter().map(|(_, blocker)| blocker.transmittance(&ray)).product::<DVec3>();
            }
        }
        for emitter in self.triangles.iter().filter(|triangle| triangle.material.emission.max_element() > 0.0) {
            let signed = polygon_illuminance(&emitter.corners, point, normal);
            let illuminance = if emitter.material.double_sided { signed.abs() } else { signed.max(0.0) };
            from_areas += emitter.material.emission.as_dvec3() * emitter.coverage() * illuminance;
        }
        let is_matte = material.specular == 0.0 && material.metallic == 0.0;
        assert!(is_matte || from_areas == DVec3::ZERO, "the oracle lights glossy surfaces only with points");
        sum + from_areas * reflection(material, normal, view, normal)[0]
    }
}

/// The shadow ray to a point, a sphere or a sun, and the illuminance along it for each unit of intensity.
fn toward(light: &Light, point: DVec3) -> (Ray, f64) {
    let place = light.world_from_light.as_daffine3();
    let offset = place.translation - point;
    let (step, length, falloff) = match light.shape {
        LightShape::Distant { .. } => (place.matrix3.z_axis.normalize(), f64::INFINITY, 1.0),
        _ => {
            let factor = beam(light, place.matrix3.transpose() * -offset);
            (offset.normalize(), offset.length(), factor / offset.length_squared())
        }
    };
    (Ray { origin: point, step, span: 1e-8..length - 1e-8 }, falloff)
}

/// A flat lamp's corners. A disc becomes a polygon of the same area.
fn outline(light: &Light) -> Option<Vec<DVec3>> {
    let (sides, half_size) = match light.shape {
        LightShape::Rectangle { size } => (4, size.as_dvec2() * 0.5f64.sqrt()),
        LightShape::Disc { radius } => (32, DVec2::splat(f64::from(radius) * (PI / 16.0 / (PI / 16.0).sin()).sqrt())),
        _ => return None,
    };
    let corner = |i: u32| DVec2::from_angle(-TAU * (f64::from(i) + 0.5) / f64::from(sides)) * half_size;
    Some((0..sides).map(|i| light.world_from_light.as_daffine3().transform_point3(corner(i).extend(0.0))).collect())
}
