//! Points spread over a scene's surface, each with the look of its material.

use super::surface;
use crate::{Instance, Material, Mesh, MeshPart, Scene, Texture, Wrap, noise, srgb};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

/// A point that stands for a patch of surface. Colours are reduced to their largest channel.
pub(super) struct Patch {
    pub position: Vec3,
    pub normal: Vec3,
    pub area: f32,
    pub double_sided: bool,
    /// Radiance that lights other patches.
    pub emission: f32,
    /// Radiance that does not.
    pub unlit_radiance: f32,
    pub diffuse_albedo: f32,
    pub metal_albedo: f32,
    pub roughness: f32,
}

impl Patch {
    pub fn albedo(&self) -> f32 {
        self.diffuse_albedo + self.metal_albedo
    }

    pub fn is_upright(&self) -> bool {
        self.normal.y.abs() < 0.05
    }

    pub fn is_level(&self) -> bool {
        self.normal.y.abs() > 0.99
    }
}

/// Whether a surface is mostly floors, ceilings and upright walls, with a fair share of each kind.
pub(super) fn is_building(patches: &[Patch]) -> bool {
    let share = |is: fn(&&Patch) -> bool| patches.iter().filter(is).count() as f32 / patches.len() as f32;
    let (level, upright) = (share(|patch| patch.is_level()), share(|patch| patch.is_upright()));
    level > 0.1 && upright > 0.2 && level + upright > 0.7
}

/// One material's triangles in one instance.
pub(super) struct PlacedPart<'a> {
    pub instance: &'a Instance,
    pub mesh: &'a Mesh,
    pub part: &'a MeshPart,
    pub material: &'a Material,
    running_areas: &'a [f64],
}

struct MeasuredMesh<'a> {
    mesh: &'a Mesh,
    first_instance: &'a Instance,
    /// For each part, the area of its triangles up to and including each.
    running_areas: Vec<Vec<f64>>,
}

/// Spreads points evenly over a scene's surface.
///
/// It picks an instance and then a part of its mesh, since a list of every part of every instance can take gigabytes.
pub(super) struct SurfaceSampler<'a> {
    scene: &'a Scene,
    meshes: Vec<MeasuredMesh<'a>>,
    /// Each with an index into `meshes`.
    instances: Vec<(&'a Instance, usize)>,
}

impl<'a> SurfaceSampler<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (mut meshes, mut instances, mut indices) = (Vec::new(), Vec::new(), HashMap::new());
        for (instance, mesh) in surface::placed_meshes(scene) {
            let index = *indices.entry(instance.mesh).or_insert_with(|| {
                let area = |&triangle| surface::area_vector(mesh, triangle).length();
                let running_areas = mesh.parts.iter().map(|part| running_sums(part.triangles.iter().map(area)));
                meshes.push(MeasuredMesh { mesh, first_instance: instance, running_areas: running_areas.collect() });
                meshes.len() - 1
            });
            instances.push((instance, index));
        }
        Self { scene, meshes, instances }
    }

    /// The parts of each mesh, at its first instance.
    pub fn distinct_parts(&self) -> impl Iterator<Item = PlacedPart<'_>> {
        self.meshes.iter().flat_map(move |measured| {
            (0..measured.mesh.parts.len()).filter_map(move |index| self.part(measured.first_instance, measured, index))
        })
    }

    /// Points whose density is in proportion to their material's `weight`. There are none if all weights are zero.
    pub fn sample(&self, count: u32, weight: impl Fn(&Material) -> f32) -> Vec<Patch> {
        let weigh_parts = |measured: &MeasuredMesh| {
            running_sums(measured.mesh.parts.iter().zip(&measured.running_areas).map(|(part, areas)| {
                self.scene.materials.get(part.material).map_or(0.0, |material| total(areas) * weight(material))
            }))
        };
        let part_weights: Vec<_> = self.meshes.iter().map(weigh_parts).collect();
        let instance_weights = running_sums(
            self.instances.iter().map(|&(instance, mesh)| area_scale(instance) * total(&part_weights[mesh])),
        );
        let weight_per_point = total(&instance_weights) / count as f32;
        let patch = |index| {
            let (instance, along) = locate(&instance_weights, stratified(index, count))?;
            let (instance, mesh) = self.instances[instance];
            let (part, along) = locate(&part_weights[mesh], along)?;
            let part = self.part(instance, &self.meshes[mesh], part)?;
            self.patch_along(&part, along, weight_per_point / (area_scale(instance) * weight(part.material)), index)
        };
        (0..count).filter_map(patch).collect()
    }

    /// Points spread evenly over one part.
    pub fn sample_part(&self, part: &PlacedPart, count: u32) -> Vec<Patch> {
        let area = total(part.running_areas) / count as f32;
        (0..count).filter_map(|index| self.patch_along(part, stratified(index, count), area, index)).collect()
    }

    fn part<'b>(&'b self, instance: &'b Instance, measured: &'b MeasuredMesh, index: usize) -> Option<PlacedPart<'b>> {
        let (mesh, running_areas) = (measured.mesh, &measured.running_areas[index]);
        let part = &mesh.parts[index];
        Some(PlacedPart { instance, mesh, part, material: self.scene.materials.get(part.material)?, running_areas })
    }

    /// A patch of the triangle in which a share of the part's area falls.
    fn patch_along(&self, part: &PlacedPart, share: f64, area_in_mesh: f32, seed: u32) -> Option<Patch> {
        let (triangle, _) = locate(part.running_areas, share)?;
        Some(self.patch(part, part.part.triangles[triangle], area_in_mesh, seed))
    }

    fn patch(&self, part: &PlacedPart, triangle: [u32; 3], area_in_mesh: f32, seed: u32) -> Patch {
        let (root, split) = (noise::unit(seed, 1).sqrt(), noise::unit(seed, 2));
        let corners =
            || triangle.map(|index| index as usize).into_iter().zip([1.0 - root, root * split, root - root * split]);
        let texel = |texture: Option<Texture>| {
            let (texture, uvs) = (texture?, part.mesh.uvs.get(usize::from(texture?.uv_set))?);
            let uv: Option<Vec2> = corners().map(|(index, share)| Some(uvs.get(index)? * share)).sum();
            nearest_texel(self.scene, texture, uv?)
        };
        let color =
            |texture| texel(texture).map_or(Vec3::ONE, |[r, g, b, _]| [r, g, b].map(srgb::byte_to_linear).into());

        let (material, textures) = (part.material, &part.material.textures);
        let tint: Option<Vec3> =
            corners().map(|(index, share)| Some(Vec3::from_slice(part.mesh.colors.get(index)?) * share)).sum();
        let base_color =
            (material.base_color.truncate() * tint.unwrap_or(Vec3::ONE) * color(textures.base_color)).max_element();
        let packed = texel(textures.metallic_roughness).unwrap_or([255; 4]).map(|byte| f32::from(byte) / 255.0);
        let (roughness, metallic) = (material.roughness * packed[1], material.metallic * packed[2]);
        let position = corners().map(|(index, share)| part.mesh.positions[index] * share).sum();
        let normal_in_mesh = surface::area_vector(part.mesh, triangle).normalize_or_zero();
        let area_vector = surface::area_transform(part.instance.world_from_mesh) * normal_in_mesh * area_in_mesh;
        let lit = if material.unlit { 0.0 } else { 1.0 };
        Patch {
            position: part.instance.world_from_mesh.transform_point3(position),
            normal: area_vector.normalize_or_zero(),
            area: area_vector.length(),
            double_sided: material.double_sided,
            emission: lit * (material.emission * color(textures.emission)).max_element(),
            unlit_radiance: (1.0 - lit) * base_color,
            diffuse_albedo: lit * base_color * (1.0 - metallic) * (1.0 - material.transmission),
            metal_albedo: lit * base_color * metallic,
            roughness,
        }
    }
}

/// How much an instance enlarges areas, on the whole.
fn area_scale(instance: &Instance) -> f32 {
    let transform = surface::area_transform(instance.world_from_mesh);
    [0, 1, 2].map(|axis| transform.col(axis).length()).iter().sum::<f32>() / 3.0
}

/// A random number in one of `count` equal steps from 0 to 1.
fn stratified(index: u32, count: u32) -> f64 {
    (f64::from(index) + f64::from(noise::unit(index, 0))) / f64::from(count)
}

fn total(running_sums: &[f64]) -> f32 {
    running_sums.last().map_or(0.0, |&sum| sum as f32)
}

fn running_sums(values: impl Iterator<Item = f32>) -> Vec<f64> {
    let add = |sum: &mut f64, value: f32| {
        *sum += f64::from(value);
        Some(*sum)
    };
    values.scan(0.0, add).collect()
}

/// The entry in which a share of the total falls, and how far through that entry it is.
fn locate(running_sums: &[f64], share: f64) -> Option<(usize, f64)> {
    let target = share * running_sums.last()?;
    let index = running_sums.partition_point(|&sum| sum <= target);
    let start = index.checked_sub(1).map_or(0.0, |before| running_sums[before]);
    let end = running_sums.get(index).filter(|&&end| end > target)?;
    Some((index, (target - start) / (end - start)))
}

fn nearest_texel(scene: &Scene, texture: Texture, uv: Vec2) -> Option<[u8; 4]> {
    let (image, uv) = (scene.images.get(texture.image)?, texture.transform.transform_point2(uv));
    let [x, y] = [(0, image.width), (1, image.height)].map(|(axis, texels)| {
        let wrapped = match texture.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        };
        ((wrapped * texels as f32) as u32).min(texels.saturating_sub(1)) as usize
    });
    image.texels.get(y * image.width as usize + x).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Affine3A;

    #[test]
    fn billions_of_placed_parts_are_sampled_with_their_true_area() {
        const COUNT: usize = 1 << 16;
        let mut scene = Scene::default();
        let material = scene.materials.add(Material::default());
        let mut mesh = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]], material);
        mesh.parts = vec![mesh.parts[0].clone(); COUNT];
        let mesh = scene.meshes.add(mesh);
        for _ in 0..COUNT {
            scene.instances.add(Instance::new(mesh, Affine3A::from_scale(Vec3::splat(2.0))));
        }
        let area: f32 = SurfaceSampler::new(&scene).sample(64, |_| 4.0).iter().map(|patch| patch.area).sum();
        assert_eq!(area, 2.0 * (COUNT as f32).powi(2));
    }
}
