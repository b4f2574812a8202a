//! Scenes of any size, the same on every run. All stand on one 40 m square, seen by one camera.

use fastrand::Rng;
use restir::{
    Camera, Cone, Coverage, Environment, EnvironmentMap, Id, Image, Instance, Light, LightProfile, LightShape,
    Material, Mesh, MeshPart, Scene, Texture,
    glam::{Affine3A, Quat, Vec2, Vec3},
};
use std::sync::Arc;

fn rng() -> Rng {
    Rng::with_seed(1)
}

fn unit_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

/// Places in the air over the square.
pub fn places(count: usize) -> impl Iterator<Item = Vec3> {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(move |_| unit_cube(&mut rng) * Vec3::new(40.0, 5.0, 40.0) + Vec3::new(-20.0, 0.5, -20.0))
}

fn turned(rng: &mut Rng, place: Vec3) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_scaled_axis(unit_cube(rng) * 6.0 - 3.0), place)
}

fn place(scene: &mut Scene, mesh: Mesh, transform: Affine3A) {
    let mesh = scene.meshes.add(mesh);
    scene.instances.add(Instance::new(mesh, transform));
}

pub fn plastic(scene: &mut Scene) -> Id<Material> {
    scene.materials.add(Material { metallic: 0.0, ..Material::metal(Vec3::splat(0.6), 0.5) })
}

/// The square, with blocks on it that cast shadows, and no light.
pub fn square() -> Scene {
    let mut scene = Scene::default();
    let material = plastic(&mut scene);
    let block = scene.meshes.add(Mesh::cuboid(Vec3::new(1.5, 8.0, 1.5), material));
    for at in places(60) {
        scene.instances.add(Instance::new(block, Affine3A::from_translation(at.with_y(0.0))));
    }
    place(&mut scene, Mesh::cuboid(Vec3::new(40.0, 0.1, 40.0), material), Affine3A::IDENTITY);
    scene.cameras.add(Camera::look_at(Vec3::new(0.0, 18.0, 22.0), Vec3::new(0.0, 0.0, 3.0), 0.6));
    scene
}

/// The square under copies of a lamp, each with its own place and colour.
pub fn lamps(count: usize, lamp: Light) -> Scene {
    let (mut scene, mut rng) = (square(), rng());
    for at in places(count) {
        let mut copy = Light { color: unit_cube(&mut rng), ..lamp.clone() };
        copy.world_from_light.translation = at.into();
        scene.lights.add(copy);
    }
    scene
}

pub fn lamp(shape: LightShape) -> Light {
    Light::new(shape, Vec3::ZERO, Vec3::new(0.3, -1.0, 0.2), 10.0)
}

pub fn point() -> Light {
    lamp(LightShape::Sphere { radius: 0.0 })
}

pub fn spot() -> Light {
    Light { cone: Some(Cone { inner_radians: 0.4, outer_radians: 0.6 }), ..point() }
}

pub fn profiled() -> Light {
    let values = noise(36 * 91).collect();
    Light { profile: Some(Arc::new(LightProfile { columns: 36, rows: 91, values })), ..point() }
}

pub fn points(count: usize) -> Scene {
    lamps(count, point())
}

/// Evenly spaced lamps, whose distances all tie.
pub fn row(count: usize, spacing: f32) -> Scene {
    let mut scene = square();
    for index in 0..count {
        scene.lights.add(Light::point(Vec3::new(spacing * index as f32, 5.0, 0.0), Vec3::ONE, 10.0));
    }
    scene
}

/// Moves the first `count` lamps a step round small circles.
pub fn move_lamps(scene: &mut Scene, count: usize, step: usize) {
    for id in scene.lights.iter().map(|(id, _)| id).take(count).collect::<Vec<_>>() {
        if let Some(light) = scene.lights.get_mut(id) {
            let (sine, cosine) = (id.index() as f32 + 0.1 * step as f32).sin_cos();
            light.world_from_light.translation += 0.05 * restir::glam::Vec3A::new(sine, 0.0, cosine);
        }
    }
}

pub fn move_first_instance(scene: &mut Scene) {
    if let Some(instance) = scene.instances.at(0).map(|(id, _)| id).and_then(|id| scene.instances.get_mut(id)) {
        instance.world_from_mesh.translation.x += 0.001;
    }
}

/// Changes a texel of the first image.
pub fn repaint(scene: &mut Scene) {
    if let Some(image) = scene.images.at(0).map(|(id, _)| id).and_then(|id| scene.images.get_mut(id)) {
        image.texels[0][0] ^= 1;
    }
}

/// Sends a wave through the last mesh.
pub fn deform(scene: &mut Scene, step: usize) {
    if let Some(mesh) = scene.meshes.iter().last().map(|(id, _)| id).and_then(|id| scene.meshes.get_mut(id)) {
        mesh.positions.iter_mut().for_each(|position| position.y += 0.01 * (position.x + step as f32).sin());
    }
}

/// The square under small octahedra in one mesh, of whose triangles the first `lit` give light.
pub fn bulbs(triangles: usize, lit: usize) -> Scene {
    const FACES: [[u32; 3]; 8] =
        [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z];
    let positions = places(triangles / 8).flat_map(|at| corners.map(|corner| at + 0.01 * corner)).collect();
    let mut faces: Vec<_> =
        (0..triangles as u32 / 8).flat_map(|bulb| FACES.map(|face| face.map(|corner| 6 * bulb + corner))).collect();
    let mut scene = square();
    let dark = MeshPart { material: plastic(&mut scene), triangles: faces.split_off(lit) };
    let mut mesh = Mesh::new(positions, faces, scene.materials.add(Material::emissive(Vec3::splat(1e7 / lit as f32))));
    mesh.parts.push(dark);
    place(&mut scene, mesh, Affine3A::IDENTITY);
    scene
}

/// A lumpy ball of about this many triangles, with normals and texture coordinates.
pub fn boulder(triangles: usize, material: Id<Material>) -> Mesh {
    let (mut mesh, mut rng) = (Mesh::sphere(5.0, triangles.isqrt() as u32, material), rng());
    let roughness = 5.0 / (triangles as f32).sqrt();
    mesh.positions.iter_mut().for_each(|position| *position += roughness * unit_cube(&mut rng));
    mesh
}

pub fn one_mesh(triangles: usize) -> Scene {
    let mut scene = points(10);
    let material = plastic(&mut scene);
    place(&mut scene, boulder(triangles, material), Affine3A::IDENTITY);
    scene
}

pub fn instances(count: usize) -> Scene {
    let (mut scene, mut rng) = (points(10), rng());
    let material = plastic(&mut scene);
    let mesh = scene.meshes.add(Mesh::sphere(0.05, 8, material));
    for at in places(count) {
        scene.instances.add(Instance::new(mesh, turned(&mut rng, at)));
    }
    scene
}

/// Long thin rods, each a mesh of its own, whose boxes overlap however they are grouped.
pub fn rods(count: usize) -> Scene {
    let (mut scene, mut rng) = (points(10), rng());
    let material = plastic(&mut scene);
    for at in places(count) {
        let rod = Mesh::cylinder(0.01, 0.01, 2.0 + 6.0 * rng.f32(), 6, material);
        place(&mut scene, rod, turned(&mut rng, at));
    }
    scene
}

/// Adds a placed copy of a mesh's positions, texture coordinates and triangles to a mesh of one part.
fn append(whole: &mut Mesh, mesh: &Mesh, transform: Affine3A) {
    let first = whole.positions.len() as u32;
    whole.parts[0].triangles.extend(mesh.parts[0].triangles.iter().map(|face| face.map(|corner| first + corner)));
    whole.positions.extend(mesh.positions.iter().map(|&corner| transform.transform_point3(corner)));
    whole.uvs[0].extend(&mesh.uvs[0]);
}

/// All of a scene's instances as one mesh.
pub fn merged(mut scene: Scene) -> Scene {
    let mut whole = Mesh::new(Vec::new(), Vec::new(), plastic(&mut scene));
    let (meshes, instances) = (std::mem::take(&mut scene.meshes), std::mem::take(&mut scene.instances));
    for (_, instance) in instances.iter() {
        meshes.get(instance.mesh).into_iter().for_each(|mesh| append(&mut whole, mesh, instance.world_from_mesh));
    }
    place(&mut scene, whole, Affine3A::IDENTITY);
    scene
}

/// One mesh of leaves, each cut out of a card by its texture.
pub fn foliage(leaves: usize) -> Scene {
    let (mut scene, mut rng) = (points(10), rng());
    let mut image = picture(256 * 256);
    for (index, texel) in image.texels.iter_mut().enumerate() {
        let from_middle = Vec2::new((index % 256) as f32, (index / 256) as f32) / 128.0 - 1.0;
        texel[3] = if (from_middle * Vec2::new(2.0, 1.0)).length() < 1.0 { 255 } else { 0 };
    }
    let mut leaf = Material { coverage: Coverage::Mask { cutoff: 0.5 }, double_sided: true, ..Material::default() };
    leaf.textures.base_color = Some(Texture::new(scene.images.add(image)));
    let material = scene.materials.add(leaf);
    let (card, mut mesh) = (Mesh::rectangle(Vec2::splat(0.5), material), Mesh::new(Vec::new(), Vec::new(), material));
    places(leaves).for_each(|at| append(&mut mesh, &card, turned(&mut rng, at)));
    place(&mut scene, mesh, Affine3A::IDENTITY);
    scene
}

/// Values from 0 to 1 that drift, with some grain, and so compress about as a photograph does.
pub fn noise(count: usize) -> impl Iterator<Item = f32> {
    let mut rng = rng();
    (0..count).map(move |index| 0.47 + 0.4 * ((index % 6283) as f32 * 0.01).sin() + 0.06 * rng.f32())
}

/// A square image of about this many texels.
pub fn picture(texels: usize) -> Image {
    let side = texels.isqrt();
    let texels = noise(side * side).map(|value| [value, value * value, 1.0 - value, 1.0].map(|v| (v * 255.0) as u8));
    Image { width: side as u32, height: side as u32, texels: texels.collect() }
}

/// The square, with this many materials that each have a colour texture of 1024 x 1024.
pub fn textured(count: usize) -> Scene {
    let (mut scene, image) = (square(), picture(1 << 20));
    for _ in 0..count {
        let mut material = Material::default();
        material.textures.base_color = Some(Texture::new(scene.images.add(image.clone())));
        scene.materials.add(material);
    }
    scene
}

/// A boulder that glows by a texture, with sixteen texels to a triangle.
pub fn glowing(triangles: usize) -> Scene {
    let (mut scene, mut material) = (square(), Material::emissive(Vec3::ONE));
    material.textures.emission = Some(Texture::new(scene.images.add(picture(16 * triangles))));
    let mesh = boulder(triangles, scene.materials.add(material));
    place(&mut scene, mesh, Affine3A::IDENTITY);
    scene
}

/// A map of about this many texels, with a few very bright ones.
pub fn sky_map(texels: usize) -> EnvironmentMap {
    let height = (texels / 2).isqrt();
    let texels = noise(2 * height * height).map(|value| [value, 0.8 * value, 1.0 / (0.931 - value)]).collect();
    EnvironmentMap { width: 2 * height as u32, height: height as u32, texels }
}

pub fn sky(texels: usize) -> Scene {
    let mut scene = square();
    scene.environment = Some(Environment::new(sky_map(texels)));
    scene
}
