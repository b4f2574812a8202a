//! The tracer, against obvhs's own traversal, and for cracks.

use crate::support::{
    oracle::{Oracle, Ray},
    render,
    stage::*,
    with,
};
use obvhs::{BvhBuildParams, cwbvh::builder::build_cwbvh_from_tris, ray::RayHit, triangle::Triangle};
use restir::{
    Camera, Environment, Instance, Light, LightShape, Material, Mesh, Mode, Preset, Scene, Settings,
    glam::{Affine3A, Quat, UVec2, Vec3, vec3},
};

fn two_sided() -> Material {
    Material { double_sided: true, ..Material::matte(Vec3::ONE) }
}

#[test]
fn hits_agree_with_obvhs_on_instanced_random_triangles() {
    let mut random = scatter(8);
    let mut point = || vec3(random(), random(), random()) * 2.0 - 1.0;
    let mut scene = Scene::default();
    let material = scene.materials.add(two_sided());
    for count in [1, 30, 1500] {
        let corners = (0..count).flat_map(|_| {
            let centre = point();
            [(); 3].map(|()| centre + point() * 0.7 / (count as f32).cbrt())
        });
        let triangles = (0..count).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let mesh = scene.meshes.add(Mesh::new(corners.collect(), triangles, material));
        for _ in 0..25 {
            // Half of them are mirrored.
            let scale = point().map(|axis| axis + 0.3 * axis.signum());
            let at =
                Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(point() * 3.0), point() * 3.0);
            scene.instances.add(Instance::new(mesh, at));
        }
    }
    let flattened = Oracle::new(&scene).triangles.into_iter().map(|triangle| triangle.corners.map(|c| c.as_vec3a()));
    let triangles: Vec<_> = flattened.map(|[v0, v1, v2]| Triangle { v0, v1, v2 }).collect();
    let bvh = build_cwbvh_from_tris(&triangles, BvhBuildParams::fastest_build(), &mut Default::default());

    let size = [48, 32];
    // From outside, from inside, and along an axis, where two reciprocals are infinite.
    for camera in [
        Camera::look_at(vec3(5.0, 4.0, 6.0), Vec3::ZERO, 0.7),
        Camera::look_at(vec3(0.1, 0.2, -0.3), vec3(-1.0, 1.0, 1.0), 2.4),
        orthographic(Vec3::X * -6.0, Vec3::ZERO, 5.0),
    ] {
        scene.look(camera.clone());
        let settings = with(Settings::new(Mode::Realtime, Preset::Power, size), |settings| settings.layers = true);
        let depths = render(&scene, settings, 1).layers.unwrap().depth;
        for (index, &found) in (0..).zip(&depths) {
            let ray = Ray::through(&camera, size, UVec2::new(index % size[0], index / size[0]).as_dvec2() + 0.5);
            let unit = obvhs::ray::Ray::new_inf(ray.origin.as_vec3a(), ray.step.normalize().as_vec3a());
            let mut hit = RayHit::none();
            let met =
                bvh.ray_traverse(unit, &mut hit, |ray, i| triangles[bvh.primitive_indices[i] as usize].intersect(ray));
            let expected = if met { hit.t / ray.step.length() as f32 } else { 0.0 };
            assert!((found - expected).abs() <= 1e-3 * expected, "pixel {index} has depth {found}, not {expected}");
        }
        let hits = depths.iter().filter(|&&depth| depth > 0.0).count();
        assert!((300..depths.len() - 50).contains(&hits), "{hits} hits are too few or too many to tell much");
    }
}

#[test]
fn no_ray_slips_through_the_edges_and_corners_that_it_is_aimed_at() {
    let mut random = scatter(9);
    for turn in 0..12 {
        let mut point = || (vec3(random(), random(), random()) * 2.0 - 1.0) * turn as f32;
        let frame = Affine3A::from_rotation_translation(Quat::from_scaled_axis(point()), point());
        let mut scene = Scene::default();
        // Pixel centres fall on its corners, and on the middles of its edges.
        let at = Affine3A::from_scale_rotation_translation(Vec3::splat(40.0), Quat::IDENTITY, vec3(0.5, 0.5, -3.0));
        let sheet = scene.place(Material::matte(Vec3::ZERO), frame * at, |material| grid(20, material));
        scene.panel(two_sided(), frame.transform_point3(Vec3::Z * -4.0), frame.z_axis.into(), [50.0; 2]);
        let sun = Light::new(LightShape::Distant { angular_diameter_radians: 0.0 }, Vec3::Z, Vec3::ZERO, 1.0);
        scene.lights.add(Light { world_from_light: frame, ..sun });
        scene.look(Camera { world_from_camera: frame, ..orthographic(Vec3::Z, Vec3::ZERO, 32.0) });
        let settings = with(Settings::new(Mode::Realtime, Preset::Power, [32, 32]), |settings| settings.layers = true);

        let depths = render(&scene, settings.clone(), 1).layers.unwrap().depth;
        let slipped = depths.iter().filter(|depth| (*depth - 3.0).abs() > 0.01).count();
        assert_eq!(slipped, 0, "camera rays slipped through, at turn {turn}");
        scene.instance(sheet).visible_to_camera = false;
        let slipped = render(&scene, settings, 1).linear.iter().filter(|pixel| pixel[0] > 0.0).count();
        assert_eq!(slipped, 0, "shadow rays slipped through, at turn {turn}");
    }
}

#[test]
fn the_inside_of_a_closed_mesh_is_black_under_any_sky() {
    for ball in [true, false] {
        let mut scene = Scene::default();
        scene.environment = Some(Environment::constant(Vec3::splat(1e6)));
        let at = facing(vec3(3.0, -2.0, 5.0), vec3(1.0, 2.0, 3.0)) * Affine3A::from_scale(vec3(1.0, 2.0, 0.7));
        let mesh = |material| if ball { Mesh::sphere(0.5, 48, material) } else { Mesh::cuboid(Vec3::ONE, material) };
        scene.place(two_sided(), at, mesh);
        scene.look(Camera::look_at(at.translation.into(), at.transform_point3(Vec3::ONE), 1.5));
        let picture = render(&scene, Settings::still(32, 32), 32);
        let leaks = picture.linear.iter().filter(|pixel| pixel[0] > 0.0).count();
        assert_eq!(leaks, 0, "light leaked into the {}", if ball { "ball" } else { "box" });
    }
}
