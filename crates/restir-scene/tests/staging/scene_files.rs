use crate::{assert_near, light_positions, open_first, scene};
use restir_scene::{
    Coverage, LightShape, Projection,
    glam::{Vec2, Vec3},
};

fn png(width: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_pixel(width, 1, [1, 2, 3, 4].into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn positions(keys: &str) -> Vec<Vec3> {
    light_positions(&scene(&format!("[[light]]\nintensity = 1\n{keys}")))
}

#[test]
fn layouts_put_copies_where_the_manual_says() {
    let cases: [(&str, &[[f32; 3]]); 8] = [
        ("{ row = 2, step = [0, 0, 3] }", &[[1., 0., 0.], [1., 0., 3.]]),
        ("{ row = 3, to = [5, 2, 0], sag = 0.5 }", &[[1., 0., 0.], [3., 0.5, 0.], [5., 2., 0.]]),
        ("{ row = 1, to = [5, 2, 0] }", &[[1., 0., 0.]]),
        ("{ grid = [2, 1, 2], step = 2 }", &[[1., 0., 0.], [3., 0., 0.], [1., 0., 2.], [3., 0., 2.]]),
        ("{ ring = 4, radius = 2 }", &[[3., 0., 0.], [1., 0., -2.], [-1., 0., 0.], [1., 0., 2.]]),
        ("{ ring = 3, radius = 2, axis = [1, 0, 0], arc = [0, 180] }", &[[1., 0., -2.], [1., 2., 0.], [1., 0., 2.]]),
        ("{ offsets = [[0, 1, 0], [0, 0, 1]] }", &[[1., 1., 0.], [1., 0., 1.]]),
        (
            "[{ row = 2, step = [1, 0, 0] }, { ring = 2, radius = 2 }]",
            &[[3., 0., 0.], [4., 0., 0.], [-1., 0., 0.], [-2., 0., 0.]],
        ),
    ];
    for (layout, expected) in cases {
        assert_near(&positions(&format!("at = [1, 0, 0]\nrepeat = {layout}")), expected);
    }
}

#[test]
fn a_scatter_fills_its_box_evenly_and_follows_its_seed() {
    let scatter = |seed| positions(&format!("seed = {seed}\nrepeat = {{ scatter = 8000, size = [2, 4, 6] }}"));
    let mut octants = [0; 8];
    for point in scatter(0) {
        assert!(point.abs().cmple(Vec3::new(1.0, 2.0, 3.0)).all());
        octants[point.is_negative_bitmask() as usize] += 1;
    }
    // Four standard deviations.
    assert!(octants.iter().all(|count| (880..1120).contains(count)), "{octants:?}");
    assert_eq!(scatter(1), scatter(1));
    assert_ne!(scatter(0), scatter(1));
}

#[test]
fn items_with_one_seed_scatter_together_but_copies_of_a_group_differ() {
    let scene = scene(
        "group.g.light = { intensity = 1, repeat = { scatter = 1, size = 9 } }
         group.g.shape = { type = 'box', size = 1, repeat = { scatter = 1, size = 9 } }
         place = { group = 'g', repeat = { row = 2, step = [0, 0, 0] } }",
    );
    let shapes: Vec<Vec3> = scene.instances.iter().map(|(_, shape)| shape.world_from_mesh.translation.into()).collect();
    assert_eq!(shapes, light_positions(&scene));
    assert_ne!(shapes[0], shapes[1]);
    assert_eq!(scene.meshes.len(), 1);
}

#[test]
fn things_face_as_the_manual_says() {
    let scene = scene(
        "camera = [{}, { look_at = [1, 0, 0], rotate = [0, 0, 90] }]
         shape = { type = 'rectangle', size = 1, look_at = [1, 0, 0] }
         light = [
            { intensity = 1 },
            { intensity = 1, rotate = [90, 90, 0] },
            { intensity = 1, look_at = [0, 0, 0], repeat = { ring = 2, radius = 1 } },
         ]",
    );
    let beams: Vec<Vec3> = scene.lights.iter().map(|(_, light)| (-light.world_from_light.z_axis).into()).collect();
    assert_near(&beams, &[[0., -1., 0.], [-1., 0., 0.], [-1., 0., 0.], [1., 0., 0.]]);
    let cameras = scene.cameras.iter().map(|(_, camera)| camera.world_from_camera);
    let axes: Vec<Vec3> = cameras.flat_map(|frame| [(-frame.z_axis).into(), frame.x_axis.into()]).collect();
    assert_near(&axes, &[[0., 0., -1.], [1., 0., 0.], [1., 0., 0.], [0., 1., 0.]]);
    assert_near(&[scene.instances.at(0).unwrap().1.world_from_mesh.z_axis.into()], &[[1., 0., 0.]]);
}

#[test]
fn every_kind_of_light_is_read() {
    let text = "light = [
        { type = 'spot', intensity = 1, angle = 60, inner_angle = 20, radius = 0.5, range = 9 },
        { type = 'rectangle', intensity = 2, size = [1, 2] },
        { type = 'disc', intensity = 3, radius = 2 },
        { type = 'sun', intensity = 4, angle = 180 },
        { ies = 'lamps\\a.ies' },
    ]";
    let ies = "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 5 0 90 0 70 10";
    let scene = open_first(&[("scene.toml", text), ("lamps/a.ies", ies)]).unwrap();
    let lights: Vec<_> = scene.lights.iter().map(|(_, light)| light).collect();
    let expected = [
        (LightShape::Sphere { radius: 0.5 }, 1.0),
        (LightShape::Rectangle { size: Vec2::new(1.0, 2.0) }, 2.0),
        (LightShape::Disc { radius: 2.0 }, 3.0),
        (LightShape::Distant { angular_diameter_radians: std::f32::consts::PI }, 4.0),
        (LightShape::Sphere { radius: 0.0 }, 1.0),
    ];
    assert_eq!(lights.iter().map(|light| (light.shape, light.intensity)).collect::<Vec<_>>(), expected);
    let cone = lights[0].cone.unwrap();
    assert_eq!([cone.inner_radians, cone.outer_radians], [10.0, 30.0].map(f32::to_radians));
    assert_eq!((lights[0].range, lights[4].profile.as_ref().unwrap().values[0]), (Some(9.0), 70.0));
    assert!(scene.source_files[0].ends_with("scene.toml") && scene.source_files[1].ends_with("lamps/a.ies"));
}

#[test]
fn palettes_take_every_kind_of_colour_in_turn() {
    let scene = scene(
        "[[light]]\nintensity = 1\ncolor = 2\nrepeat = { ring = 5, radius = 1 }
         palette = [0.25, [1, 0, 0.5], '#FF8000', '2856K']",
    );
    let colors: Vec<_> = scene.lights.iter().map(|(_, light)| light.color / 2.0).collect();
    assert_near(&colors[..3], &[[0.25; 3], [1.0, 0.0, 0.5], [1.0, 0.21586, 0.0]]);
    // CIE illuminant A, from its chromaticity.
    assert!(colors[3].abs_diff_eq(Vec3::new(1.0, 0.448, 0.126), 0.005), "{}", colors[3]);
    assert_eq!(colors[4], colors[0]);
}

#[test]
fn alpha_blends_and_a_cutout_masks() {
    let scene = scene(
        "material = { a = { alpha = 0.5 }, b = { cutout = 0.25 }, c = { transmission = 1 } }
         shape = [{ type = 'box', size = 1, material = 'a' }, { type = 'box', size = 1, material = 'b' },
                  { type = 'box', size = 1, material = 'c' }]",
    );
    let read: Vec<_> = scene.materials.iter().map(|(_, m)| (m.coverage, m.base_color.w, m.transmission)).collect();
    let mask = Coverage::Mask { cutoff: 0.25 };
    assert_eq!(read, [(Coverage::Blend, 0.5, 0.0), (mask, 1.0, 0.0), (Coverage::Opaque, 1.0, 1.0)]);
}

#[test]
fn models_are_instanced_and_edited_and_their_cameras_come_last() {
    let model = "material.sign = { color = 0.5 }
                 shape = { type = 'box', size = 1, material = 'sign' }
                 camera = { name = 'inner' }";
    let text = "model = [
            { file = 'parts/sign.toml', material.sign = { emission = 5 }, repeat = { ring = 100, radius = 9 } },
            { file = 'parts/sign.toml', shadows = false },
        ]
        camera = { name = 'outer', height = 2 }";
    let scene = open_first(&[("scene.toml", text), ("parts/sign.toml", model)]).unwrap();
    assert_eq!((scene.instances.len(), scene.meshes.len()), (101, 2));
    assert_eq!(scene.instances.iter().filter(|(_, instance)| !instance.casts_shadows).count(), 1);
    let materials: Vec<_> = scene.materials.iter().map(|(_, m)| (m.emission.x, m.base_color.x)).collect();
    assert_eq!(materials, [(5.0, 0.5), (0.0, 0.5)]);
    let first = scene.cameras.at(0).unwrap().1;
    assert_eq!((first.name.as_str(), first.projection), ("outer", Projection::Orthographic { height: 2.0 }));
}

#[test]
fn settings_are_read_from_files_as_people_save_them() {
    let clean =
        "[render]\nsize = [64, 32]\nexposure = -1.0\ntone_map = \"none\"\n[environment]\ncolor = [1.0, 0.5, 0.0]\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(".0", "").replace("64", "64.0"));
    for scene in [scene(clean), scene(&saved)] {
        let defaults = &scene.render_defaults;
        assert_eq!((defaults.size, defaults.exposure, defaults.frames), (Some([64, 32]), Some(-1.0), None));
        assert_eq!(defaults.tone_map.as_deref(), Some("none"));
        assert_eq!(scene.environment.unwrap().scale, Vec3::new(1.0, 0.5, 0.0));
    }
}

#[test]
fn textures_are_read_by_content_and_held_to_the_limits() {
    let open = |picture: &[u8]| {
        let text = b"material.wood.color_texture = 'wood.jpg'\nshape = { type = 'box', size = 1, material = 'wood' }";
        let folder = crate::folder_with(&[("scene.toml", text), ("wood.jpg", picture)]);
        restir_scene::Scene::open(folder.path().join("scene.toml")).map_err(|error| error.to_string())
    };
    assert_eq!(open(&png(2)).unwrap().images.at(0).unwrap().1.texels, [[1, 2, 3, 4]; 2]);
    assert!(open(&png(16_385)).unwrap_err().contains("more than the limit of 16384"));
    assert!(open(b"text").unwrap_err().contains("wood.jpg: not a picture"));
}

#[test]
fn long_names_are_cut() {
    let scene = scene(&format!("light = {{ intensity = 1, name = '{}' }}", "é".repeat(999)));
    assert_eq!(scene.lights.at(0).unwrap().1.name.chars().count(), restir_scene::limits::NAME_LENGTH);
}

#[test]
fn entries_for_one_model_share_all_that_they_do_not_change() {
    let model = b"material.m.color_texture = 'a.png'\nshape = { type = 'box', size = 1, material = 'm' }";
    let text = b"model = [{ file = 'box.toml' }, { file = './box.toml', visible = false },
                          { file = 'box.toml', material.m.metallic = 1 }]";
    let folder = crate::folder_with(&[("scene.toml", text), ("box.toml", model), ("a.png", &png(1))]);
    let scene = restir_scene::Scene::open(folder.path().join("scene.toml")).unwrap();
    assert_eq!((scene.meshes.len(), scene.materials.len(), scene.images.len()), (2, 2, 1));
    let visible: Vec<_> = scene.instances.iter().map(|(_, instance)| instance.visible_to_camera).collect();
    assert_eq!(visible, [true, false, true]);
}

#[test]
fn models_together_are_held_to_the_limit_on_triangles() {
    let model = "material.m = {}\nshape = { type = 'sphere', radius = 1, segments = 256, material = 'm' }";
    let text = "[[model]]\nfile = 'ball.toml'\nmaterial.m.metallic = 1\n".repeat(2200);
    let error = open_first(&[("scene.toml", &text), ("ball.toml", model)]).unwrap_err();
    assert!(error.cause.contains("stored triangles, and the limit is 134217728"), "{error}");
}
