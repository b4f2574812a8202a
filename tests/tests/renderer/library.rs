//! What the library promises a program that uses it.

use crate::{
    lights::add_every_kind,
    support::{adapter, gpu, rays, render, renderer, renderer_on, stage::*, trial::Trial, with},
};
use restir::{
    Camera, Environment, EnvironmentMap, Error, Gpu, GpuScene, Image, Instance, LightProfile, Material, Mode, Picture,
    Preset, Rays, Region, Renderer, Scene, Settings, View,
    glam::{Affine3A, Vec3, vec3},
};

const MODES: [Mode; 2] = [Mode::Still, Mode::Realtime];

type NamedEdit<T> = (&'static str, fn(&mut T));

fn busy_scene() -> Scene {
    let mut scene = with(stage(), add_every_kind);
    let block = scene.block(vec3(-0.32, 0.2, -0.14), Vec3::splat(0.45));
    *scene.material_of(block) = Material { specular: 1.0, roughness: 0.3, ..Material::matte(COOL) };
    scene
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_another_does_not() {
    let scene = busy_scene();
    for (mode, preset) in
        [(Mode::Still, Preset::Default), (Mode::Realtime, Preset::Default), (Mode::Realtime, Preset::Paper)]
    {
        let settings = Settings::new(mode, preset, [40, 24]);
        let mut first = renderer(&scene, settings.clone());
        let picture = first.render(5).unwrap();
        assert!(picture == render(&scene, settings.clone(), 5), "{mode:?}, {preset:?}: a new renderer differs");
        first.reset();
        assert!(picture == first.render(5).unwrap(), "{mode:?}, {preset:?}: a reset one differs");
        assert!(picture.linear != render(&scene, with(settings, |settings| settings.seed = 1), 5).linear);
    }
}

#[test]
fn a_region_aligned_to_tiles_is_that_part_of_the_whole_still() {
    let (scene, settings) = (busy_scene(), Settings::still(43, 27));
    let whole = render(&scene, settings.clone(), 4);
    for (origin, size) in [([16, 0], [16, 16]), ([16, 16], [27, 11])] {
        let part =
            render(&scene, with(settings.clone(), |settings| settings.region = Some(Region { origin, size })), 4);
        let rows = whole.linear.chunks(43).skip(origin[1] as usize).take(size[1] as usize);
        let expected: Vec<_> = rows.flat_map(|row| &row[origin[0] as usize..][..size[0] as usize]).copied().collect();
        assert!(part.size == size && part.linear == expected, "the region at {origin:?} differs");
    }
}

#[test]
fn a_still_too_wide_for_one_piece_has_no_seams() {
    let mut scene = with(stage(), |scene| _ = scene.bulb(vec3(0.3, 1.5, 0.0), WARM));
    scene.look(orthographic(Vec3::Y, Vec3::ZERO, 3.0 * 4.0 / 9000.0));
    let picture = render(&scene, Settings::still(9000, 4), 2);
    assert_eq!(picture.size, [9000, 4]);
    for (index, pixel) in picture.linear.iter().enumerate() {
        let aside = ((index % 9000) as f32 + 0.5) / 3000.0 - 1.5 - 0.3;
        let exact = FLOOR_COLOR.x / std::f32::consts::PI * 1.5 / (aside * aside + 2.25).powf(1.5);
        assert!((pixel[0] / exact - 1.0).abs() < 2e-3, "pixel {index} is {pixel:?}, not {exact}");
    }
    // One exposure serves every piece.
    assert!(picture.display[..9000].windows(2).all(|pair| pair[0][0].abs_diff(pair[1][0]) <= 2));
}

#[test]
fn images_that_come_grow_and_go_look_as_in_a_fresh_scene() {
    let mut scene = with(stage(), |scene| _ = scene.bulb(Vec3::Y * 2.0, WARM));
    let settings = Settings::new(Mode::Realtime, Preset::Power, [32, 32]);
    let mut edited = renderer(&scene, settings.clone());
    let mut random = scatter(4);
    let mut textures = Vec::new();
    // The stream's rows and layers end within these.
    for (index, side) in [3, 70, 1900, 5, 300].into_iter().enumerate() {
        let stripes = [(); 7].map(|()| [(); 4].map(|()| (255.0 * random()) as u8));
        let texture = scene.texture(side, (0..side * side).map(|i| stripes[(i / side * 7 / side) as usize]).collect());
        let painted = with(Material::matte(Vec3::ONE), |material| material.textures.base_color = Some(texture));
        scene.panel(painted, vec3(0.39 * index as f32 - 0.79, 0.1, 0.01), Vec3::Y, [0.37; 2]);
        textures.push(texture);
        scene.images.get_mut(textures[index / 2].image).unwrap().texels.reverse();
        edited.update(&scene).unwrap();
        edited.reset();
        assert!(edited.render(1).unwrap() == render(&scene, settings.clone(), 1), "after image {index}");
    }
}

#[test]
fn two_views_of_one_moving_scene_share_an_encoder_and_nothing_else() {
    let moved =
        |scene: &mut Scene| scene.instance(scene.instances.at(2).unwrap().0).world_from_mesh.translation.x += 0.2;
    let film = [busy_scene()].map(|first| [first.clone(), with(first.clone(), moved), first]).concat();
    let shots = [
        (Settings::realtime(24, 16), camera_of(&film[0])),
        (Settings::still(16, 16), Camera::look_at(vec3(1.0, 2.0, 3.0), Vec3::ZERO, 0.8)),
    ];
    let shoot = |shots: &[(Settings, Camera)]| -> Vec<Picture> {
        let mut scene = GpuScene::new(gpu(), &film[0], rays()).unwrap();
        let mut views: Vec<_> = shots.iter().map(|(settings, _)| View::new(gpu(), settings.clone()).unwrap()).collect();
        for pose in &film {
            scene.update(pose).unwrap();
            let mut encoder = gpu().device().create_command_encoder(&Default::default());
            for (view, (_, camera)) in views.iter_mut().zip(shots) {
                view.record(&mut encoder, &scene, camera).unwrap();
            }
            gpu().queue().submit([encoder.finish()]);
        }
        views.iter_mut().map(|view| view.read_picture().unwrap()).collect()
    };
    assert!(shoot(&shots) == [shoot(&shots[..1]), shoot(&shots[1..])].concat());
}

#[test]
fn a_scene_reached_by_edits_has_the_mean_of_a_fresh_one() {
    let mut scene = stage();
    let mut lead_in = vec![scene.clone()];
    let emitter = scene.canopy(Material::matte(COOL), vec3(0.4, 2.5, 0.1), [1.0; 2]);
    let block = scene.block(vec3(-0.3, 0.2, 0.2), Vec3::splat(0.4));
    scene.environment = Some(Environment::constant(WARM));
    lead_in.push(scene.clone());
    // So many instances move every lamp's record.
    let spare = scene.instance(block).clone();
    let crowd: Vec<_> = (0..100).map(|_| scene.instances.add(spare.clone())).collect();
    (0..6).for_each(|index| _ = scene.bulb(vec3(index as f32 * 0.4 - 1.0, 1.3, 0.4), WARM * 0.2));
    scene.material_of(emitter).emission = COOL * 5.0;
    lead_in.push(scene.clone());
    crowd.into_iter().chain([block]).for_each(|id| _ = scene.instances.remove(id));
    *scene.mesh_of(emitter) = grid(2, scene.mesh_of(emitter).parts[0].material);
    scene.environment = None;
    Trial { lead_in, ..Trial::of(scene) }.assert_default_is_unbiased();
}

#[test]
fn an_empty_or_unlit_scene_is_black() {
    for (scene, mode) in [Scene::default(), stage()].iter().flat_map(|scene| MODES.map(|mode| (scene, mode))) {
        let picture = render(scene, Settings::new(mode, Preset::Default, [9, 7]), 3);
        assert_eq!(picture.linear, [[0.0, 0.0, 0.0, 1.0]; 63]);
        assert_eq!(picture.display, [[0, 0, 0, 255]; 63]);
    }
}

#[test]
fn layers_sum_to_the_picture() {
    let mut scene = busy_scene();
    scene.panel(
        Material { transmission: 0.8, specular: 1.0, ..Material::matte(WARM) },
        vec3(0.5, 0.3, 0.4),
        Vec3::Y,
        [0.7; 2],
    );
    for mode in MODES {
        let picture = render(&scene, with(Settings::new(mode, Preset::Default, [16, 16]), |s| s.layers = true), 6);
        let layers = picture.layers.unwrap();
        for (index, pixel) in picture.linear.iter().enumerate() {
            let sum = Vec3::from(layers.diffuse[index]) + Vec3::from(layers.specular[index]);
            assert!(sum.abs_diff_eq(Vec3::from_slice(pixel), 1e-4 * sum.max_element()), "{sum} is not {pixel:?}");
        }
        assert!(layers.specular.iter().any(|pixel| pixel[0] > 0.0));
        // The corner is bare floor.
        assert_eq!(layers.specular[0], [0.0; 3]);
        assert!(Vec3::from(layers.albedo[0]).abs_diff_eq(FLOOR_COLOR, 1e-4));
        assert!(Vec3::from(layers.normal[0]).abs_diff_eq(Vec3::Y, 1e-4));
        assert!((layers.depth[0] - 8.0).abs() < 1e-4);
    }
}

fn webgpu_default_device() -> Gpu {
    let (device, queue) = pollster::block_on(adapter().request_device(&Default::default())).unwrap();
    Gpu::new(&device, &queue)
}

#[test]
fn a_device_with_webgpus_default_limits_gives_the_same_picture() {
    let (limited, scene) = (webgpu_default_device(), busy_scene());
    for mode in MODES {
        let settings = Settings::new(mode, Preset::Default, [16, 16]);
        let [plain, full] = [&limited, gpu()]
            .map(|gpu| Renderer::with_rays(gpu, &scene, settings.clone(), Rays::Software).unwrap().render(3).unwrap());
        assert!(plain == full, "{mode:?}");
    }
}

#[test]
fn what_is_beyond_the_device_is_too_large() {
    let limited = webgpu_default_device();
    let too_large =
        |scene: &Scene, settings| matches!(Renderer::new(&limited, scene, settings), Err(Error::TooLarge { .. }));
    assert!(too_large(&stage(), Settings::realtime(8193, 1)));
    let map = EnvironmentMap { width: 8193, height: 1, texels: vec![[1.0; 3]; 8193] };
    assert!(too_large(&with(stage(), |scene| scene.environment = Some(Environment::new(map))), Settings::still(8, 8)));
    let mut scene = stage();
    scene.mesh_of(scene.instances.at(0).unwrap().0).parts[0].triangles = vec![[0, 1, 2]; 5_000_000];
    assert!(too_large(&scene, Settings::still(8, 8)));
    assert!(matches!(GpuScene::new(&limited, &stage(), Rays::Hardware), Err(Error::Device(_))));
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let edits: [NamedEdit<Settings>; 8] = [
        ("width", |s| s.size[0] = 0),
        ("height", |s| s.size[1] = u32::MAX),
        ("region", |s| s.region = Some(Region { origin: [u32::MAX, 0], size: [2, 2] })),
        ("candidates", |s| s.sampling.candidates = 0),
        ("reservoirs", |s| s.sampling.reservoirs = 17),
        ("history", |s| s.sampling.history_cap = 201),
        ("radius", |s| s.sampling.spatial_radius_pixels = f32::NAN),
        ("exposure", |s| s.exposure = Some(f32::INFINITY)),
    ];
    let mut sound = renderer(&stage(), Settings::still(8, 8));
    for (name, edit) in edits {
        let settings = with(Settings::still(8, 8), edit);
        for error in [Renderer::new(gpu(), &stage(), settings.clone()).err(), sound.set_settings(settings).err()] {
            assert!(matches!(&error, Some(Error::Settings(message)) if message.contains(name)), "{name}: {error:?}");
        }
    }
    assert_eq!(sound.render(1).unwrap().size, [8, 8]);
}

#[test]
fn an_invalid_scene_is_refused_and_a_refused_edit_changes_nothing() {
    let edits: [NamedEdit<Scene>; 7] = [
        ("index", |s| s.mesh_of(s.instances.at(0).unwrap().0).parts[0].triangles[0][0] = 99),
        ("normals", |s| _ = s.mesh_of(s.instances.at(0).unwrap().0).normals.pop()),
        ("material", |s| _ = s.materials.remove(s.materials.at(0).unwrap().0)),
        ("image size", |s| _ = s.images.add(Image { width: 2, height: 2, texels: vec![[0; 4]] })),
        ("missing image", |s| {
            let texture = s.texture(1, vec![[255; 4]]);
            s.material_of(s.instances.at(0).unwrap().0).textures.base_color = Some(texture);
            s.images.remove(texture.image);
        }),
        ("environment", |s| {
            s.environment = Some(Environment::new(EnvironmentMap { width: 2, height: 1, texels: vec![] }))
        }),
        ("profile", |s| {
            let profile = LightProfile { columns: 2, rows: 2, values: vec![1.0] };
            s.lights.get_mut(s.lights.at(0).unwrap().0).unwrap().profile = Some(profile.into());
        }),
    ];
    let scene = with(stage(), |scene| _ = scene.bulb(Vec3::Y, WARM));
    let mut sound = renderer(&scene, Settings::still(8, 8));
    let before = sound.render(1).unwrap();
    for (name, edit) in edits {
        // Without a camera, the scene is also measured for framing.
        let broken = with(with(scene.clone(), edit), |scene| scene.cameras = Default::default());
        for error in [Renderer::new(gpu(), &broken, Settings::still(8, 8)).err(), sound.update(&broken).err()] {
            assert!(matches!(error, Some(Error::Scene(_))), "{name}: {error:?}");
        }
        sound.reset();
        assert!(sound.render(1).unwrap() == before, "{name}");
    }
    sound.camera.world_from_camera = Affine3A::ZERO;
    assert!(matches!(sound.render(1), Err(Error::Scene(_))));
}

#[test]
fn ten_million_instanced_triangles_take_little_memory() {
    let mut scene = bare_stage();
    let material = scene.materials.add(Material::matte(FLOOR_COLOR));
    let tile = scene.meshes.add(grid(50, material));
    for index in 0..45 * 45 {
        let centre = vec3((index % 45) as f32 - 22.0, 0.0, (index / 45) as f32 - 22.0);
        scene.instances.add(Instance::new(tile, facing(centre, Vec3::Y)));
    }
    assert!(scene.triangle_count() > 10_000_000);
    let mut plain = stage_of(Material::matte(FLOOR_COLOR));
    plain.instance(plain.instances.at(0).unwrap().0).world_from_mesh *= Affine3A::from_scale(Vec3::splat(12.0));
    let [tiled, plain] = [scene, plain].map(|mut scene| {
        scene.bulb(Vec3::Y * 20.0, WARM * 400.0);
        scene.look(orthographic(Vec3::Y, Vec3::ZERO, 43.0));
        let mut renderer = renderer_on(gpu(), &scene, Settings::new(Mode::Realtime, Preset::Power, [32, 32]));
        assert!(renderer.gpu_bytes() < 8 << 20, "{} bytes", renderer.gpu_bytes());
        renderer.render(1).unwrap().linear
    });
    assert!(tiled.iter().zip(plain).all(|(tiled, plain)| plain[0] > 0.0 && (tiled[0] / plain[0] - 1.0).abs() < 1e-3));
}

#[test]
fn memory_stops_growing_under_edits_and_resizes() {
    let mut scene = busy_scene();
    let mut renderer = renderer(&scene, Settings::realtime(16, 16));
    let mut random = scatter(10);
    let mut bytes = Vec::new();
    for step in 0..300 {
        let at = facing(vec3(random(), 2.0, random()), DOWN);
        let instance = scene.place(Material::emissive(WARM), at, |material| grid(1 + step % 7, material));
        let lamps: Vec<_> = (0..step % 5).map(|_| scene.bulb(vec3(random(), 1.0, random()), COOL)).collect();
        scene.environment = Some(Environment::constant(COOL * random()));
        renderer.update(&scene).unwrap();
        renderer.set_settings(Settings::realtime(4 + step % 3 * 6, 4)).unwrap();
        renderer.frame().unwrap();
        bytes.push(renderer.gpu_bytes());
        let (mesh, material) = (scene.instance(instance).mesh, scene.mesh_of(instance).parts[0].material);
        assert!(scene.instances.remove(instance) && scene.meshes.remove(mesh) && scene.materials.remove(material));
        lamps.into_iter().for_each(|lamp| _ = scene.lights.remove(lamp));
    }
    // The edits repeat every 105 steps.
    assert_eq!(bytes[150..].iter().max(), bytes[..150].iter().max());
}
