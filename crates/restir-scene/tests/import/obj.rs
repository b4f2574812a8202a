use crate::fixture::*;
use restir_scene::{
    Coverage, Material, Scene, Wrap,
    glam::{Vec2, Vec3, Vec4},
};

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn model(obj: &str) -> Scene {
    open(&[("model.obj", obj.as_bytes())])
}

/// A textured triangle of the material with these statements.
fn with_material(header: &str, statements: &str, pictures: &[(&str, &[u8])]) -> Scene {
    let obj = format!("mtllib a.mtl\n{VERTICES}vt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n");
    let mtl = format!("{header}\nnewmtl m\n{statements}");
    open(&[&[("model.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes())], pictures].concat())
}

fn material(statements: &str) -> Material {
    first(&with_material("", statements, &[]).materials).clone()
}

#[test]
fn every_way_of_saving_a_triangle_gives_the_same() {
    let clean = format!("{VERTICES}f 1 2 3\n");
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  # note\n\n").replace(' ', "\t"),
        format!("\u{feff}{}", clean.trim_end()),
        format!("{VERTICES}f -3 -2 -1"),
        format!("{VERTICES}f 1 \\\r\n 2 \\\n3"),
        format!("{VERTICES}f 1/1/1 2// 3/"),
        format!("o a\ng b\ns off\nf 1 2 3\n{VERTICES}"),
        "v 0 0 0 1\nv +1. .0 0 1\nv 0 1E0 -0 1\nf 1 2 3".to_owned(),
    ] {
        let scene = model(&text);
        assert_eq!((&scene.warnings, first(&scene.meshes)), (&vec![], first(&model(&clean).meshes)), "{text:?}");
        assert_near(&corners(&scene), TRIANGLE.as_chunks().0);
    }
}

#[test]
fn concave_polygons_keep_their_shape_and_winding_in_any_plane() {
    let outline = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    for (axis, reversed) in [(0, false), (1, true), (2, false), (2, true)] {
        let mut text = String::new();
        for [u, v] in outline {
            let mut point = [5, u, v];
            point.rotate_right(axis);
            text += &format!("v {} {} {}\n", point[0], point[1], point[2]);
        }
        text += if reversed { "f 8 7 6 5 4 3 2 1" } else { "f 1 2 3 4 5 6 7 8" };
        let facing: Vec<_> =
            areas(&model(&text)).iter().map(|area| area[axis] * if reversed { -1.0 } else { 1.0 }).collect();
        assert!(facing.iter().all(|&area| area > 0.0));
        assert_eq!(facing.iter().sum::<f32>(), 7.0);
    }
}

#[test]
fn normals_are_stored_smoothed_or_absent() {
    let roof = format!("{VERTICES}v 0 0 1\nvn 0 3 0\n");
    let normals = |faces: &str| first(&model(&format!("{roof}{faces}")).meshes).normals.clone();
    assert_eq!(normals("f 1 2 3\nf 1 3 4"), []);
    assert_eq!(normals("f 1//1 2//1 3//1"), [Vec3::Y; 3]);
    assert_eq!(normals("s 1\nf 1 2 3\ns 2\nf 1 3 4"), [[Vec3::Z; 3], [Vec3::X; 3]].concat());
    let ridge = [0.5f32.sqrt(), 0.0, 0.5f32.sqrt()];
    assert_near(&normals("s 1\nf 1 2 3\nf 1 3 4"), &[ridge, [0.0, 0.0, 1.0], ridge, [1.0, 0.0, 0.0]]);
}

#[test]
fn vertex_colours_are_made_linear() {
    for [full, half] in [["1", "0.5"], ["255", "127.5"]] {
        let scene = model(&format!("v 0 0 0\nv 1 0 0 {full} {half} 0\nv 0 1 0\nf 1 2 3"));
        let colors: Vec<_> = first(&scene.meshes).colors.iter().map(|color| Vec3::from_slice(color)).collect();
        assert_near(&colors, &[[1.0; 3], [1.0, 0.21404, 0.0], [1.0; 3]]);
    }
}

#[test]
fn phong_and_pbr_keys_are_converted() {
    let lamp = material("Kd 0.1 0.2 0.3 # blue\nKs 0 0 0\nKe 17 12 4\nTr 0.25\nillum 2");
    assert_eq!((lamp.base_color, lamp.emission), (Vec4::new(0.1, 0.2, 0.3, 0.75), Vec3::new(17.0, 12.0, 4.0)));
    assert_eq!((lamp.specular, lamp.metallic, lamp.coverage), (0.0, 0.0, Coverage::Blend));

    let plastic = material("kd 0.5\nKs 0.5 0.5 0.25\nNs 30\nNi 1.4\nd 1\nTr 1\nTf 1 1 1\nillum 4");
    assert_eq!((plastic.base_color, plastic.specular_color), (Vec4::new(0.5, 0.5, 0.5, 1.0), Vec3::new(1.0, 1.0, 0.5)));
    assert_eq!((plastic.specular, plastic.roughness, plastic.ior, plastic.transmission), (1.0, 0.5, 1.4, 0.0));

    let pbr = material("Ns 900\nPr 0.3\nPm 0.6");
    assert_eq!((pbr.roughness, pbr.metallic, pbr.specular), (0.3, 0.6, 1.0));
    let mirror = material("Kd 0 0 0\nKs 0.9 0.9 0.9\nillum 5");
    assert_eq!((mirror.metallic, mirror.base_color.x), (1.0, 0.9));
    assert_eq!(material("illum 7").transmission, 1.0);

    let scene = with_material("# Blender 4.2 MTL File", "Ns 562.5\nKa 0.7 0.7 0.7\nillum 3", &[]);
    assert_eq!((first(&scene.materials).roughness, first(&scene.materials).metallic), (0.25, 0.7));
}

#[test]
fn textures_are_found_however_their_paths_were_written() {
    let wood = png(&[[9, 8, 7, 255]]);
    for name in
        ["maps/old wood.png", ".\\Maps\\OLD WOOD.PNG", "C:\\Users\\me\\maps\\old wood.png", "\"maps/old wood.png\""]
    {
        let scene = with_material("", &format!("Kd 0 0 0\nmap_Kd {name}"), &[("maps/old wood.png", &wood)]);
        let material = first(&scene.materials);
        assert_eq!(
            (material.base_color, texels(&scene, material.textures.base_color)),
            (Vec4::ONE, &[[9, 8, 7, 255]][..])
        );
        assert_eq!(first(&scene.meshes).uvs[0], [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
        assert_eq!(scene.source_files.len(), 3);
    }
}

#[test]
fn texture_options_apply_to_upright_coordinates() {
    let tga = picture(image::ImageFormat::Tga, &[[255; 4]]);
    let scene =
        with_material("", "map_Ke -blendu on -s 2 3 1 -o 0.5 0.25 -mm 0 1 -clamp on 1 a.tga", &[("1 a.tga", &tga)]);
    let material = first(&scene.materials);
    let texture = material.textures.emission.unwrap();
    assert_eq!((texture.wrap, material.emission), ([Wrap::Clamp; 2], Vec3::ONE));
    // The file's (1, 1) goes to its (2.5, 3.25).
    assert_eq!(texture.transform.transform_point2(Vec2::X), Vec2::new(2.5, 1.0 - 3.25));
}

#[test]
fn separate_pictures_are_packed_into_channels() {
    let (color, grey) = (png(&[[1, 2, 3, 255]]), png(&[[40, 40, 40, 255], [90, 90, 90, 255]]));
    let statements = "map_Kd color.png\nmap_d grey.png\nmap_Pr grey.png\nmap_Pm -imfchan b color.png";
    let scene = with_material("", statements, &[("color.png", &color), ("grey.png", &grey)]);
    let material = first(&scene.materials);
    assert_eq!(texels(&scene, material.textures.base_color), [[1, 2, 3, 40], [1, 2, 3, 90]]);
    assert_eq!(texels(&scene, material.textures.metallic_roughness), [[255, 40, 3, 255], [255, 90, 3, 255]]);
    assert_eq!((material.coverage, material.metallic, material.roughness), (Coverage::Blend, 1.0, 1.0));

    let scene = with_material("", "map_Kd leaf.png\nmap_d leaf.png", &[("leaf.png", &png(&[[1, 2, 3, 4]]))]);
    assert_eq!(texels(&scene, first(&scene.materials).textures.base_color), [[1, 2, 3, 4]]);
}

#[test]
fn a_bump_map_is_a_normal_map_unless_it_is_grey() {
    let scene = with_material("", "map_Bump -bm 0.5 n.png", &[("n.png", &png(&[[128, 128, 255, 255]]))]);
    assert_eq!(first(&scene.materials).normal_scale, 0.5);
    assert_eq!(first(&scene.meshes).tangents, [[1.0, 0.0, 0.0, 1.0]; 3]);
    let scene = with_material("", "bump n.png", &[("n.png", &png(&[[99; 4]]))]);
    assert_eq!((first(&scene.materials).textures.normal, codes(&scene)), (None, vec!["ignored-statements"]));
}

#[test]
fn libraries_and_materials_may_have_awkward_names() {
    let mtl = b"newmtl Material #1\nKd 0.1\nnewmtl Material #2\nKd 0.2\n";
    for (names, warnings) in [("my lib.mtl", 0), ("MY LIB.MTL # note", 0), ("gone.mtl my\\ lib.mtl", 1)] {
        let obj = format!("mtllib {names}\n{VERTICES}usemtl material #2\nf 1 2 3");
        let scene = open(&[("model.obj", obj.as_bytes()), ("my lib.mtl", mtl)]);
        assert_eq!((first(&scene.materials).base_color.x, scene.warnings.len()), (0.2, warnings), "{names}");
    }
}

#[test]
fn what_is_missing_gets_a_warning_and_a_plain_material() {
    let scene = model(&format!("mtllib gone.mtl\n{VERTICES}usemtl red\nf 1 2 3"));
    assert_eq!(codes(&scene), ["missing-material", "missing-material-library"]);
    let plain = first(&scene.materials);
    assert_eq!((plain.name.as_str(), plain.base_color, plain.metallic), ("red", Vec4::new(0.8, 0.8, 0.8, 1.0), 0.0));

    let scene = with_material("", "Kd 0 0 0\nmap_Kd gone.png", &[]);
    assert_eq!((codes(&scene), first(&scene.materials).base_color), (vec!["missing-texture"], plain.base_color));
}

#[test]
fn faces_that_cannot_be_seen_are_counted() {
    let scene = model(&format!("{VERTICES}v 1.#QNAN0 0 0\nf 1 2 3\nf 1 2\nf 1 2 2\nf 1 2 4\nl 1 2"));
    assert_eq!((scene.triangle_count(), codes(&scene)), (1, vec!["dropped-triangles", "ignored-primitives"]));
    assert!(scene.warnings[0].message.ends_with(": 3"));
}

#[test]
fn errors_name_their_line() {
    for (line, cause) in [
        ("f 1 2 4", "vertex 4 is out of range"),
        ("f 1 2 -4", "vertex -4 is out of range"),
        ("f 0 1 2", "count from 1"),
        ("f 1 2 x", "\"x\" is not an index"),
        ("v 1 2", "needs 3 numbers"),
        ("v 0,5 0 0", "decimal point"),
    ] {
        assert_mentions(&error(&[("model.obj", format!("{VERTICES}{line}\n").as_bytes())]), &["line 4", cause]);
    }
}

#[test]
fn a_bad_line_of_a_material_is_skipped_and_noted_only_if_the_material_is_used() {
    for line in ["Ks red", "Ka", "Ns -1.#IND00", "map_Kd -s x a.png"] {
        let used = with_material("", &format!("{line}\nKd 0.25"), &[]);
        assert_eq!((first(&used.materials).base_color.x, codes(&used)), (0.25, vec!["bad-material-statements"]));
        assert_mentions(&used.warnings[0].message, &["\"a.mtl\" line 3"]);
        assert_eq!(with_material("", &format!("newmtl unused\n{line}"), &[]).warnings, []);
    }
}

#[test]
fn triangles_too_far_out_to_measure_are_dropped() {
    let scene = model(&format!("{VERTICES}v 1e25 0 0\nf 1 2 3\nf 1 4 3"));
    assert_eq!((scene.triangle_count(), codes(&scene)), (1, vec!["dropped-triangles"]));
}

#[test]
fn no_material_is_invisible_without_a_warning() {
    for (statements, alpha, warnings) in [
        ("Tr 1.0", 1.0, &["ambiguous-transparency"][..]),
        ("d 0", 0.0, &["invisible-material"]),
        ("d 0\nmap_d a.png", 1.0, &[]),
        ("d 0\nillum 7", 1.0, &[]),
    ] {
        let scene = with_material("", statements, &[("a.png", &png(&[[9; 4]]))]);
        assert_eq!((first(&scene.materials).base_color.w, &codes(&scene)[..]), (alpha, warnings), "{statements}");
        scene.warnings.iter().for_each(|warning| assert_mentions(&warning.message, &["\"m\""]));
    }
}

#[test]
fn a_model_is_moved_to_the_origin_only_if_it_would_lose_its_detail() {
    let at = |x: u32, z: u32| model(&format!("v 0 0 0\nv {x} 0 {z}\nv {x} 0 {z}.1\nv {x}.1 0 {z}\nf 2 3 4"));
    let far = at(500_000, 5_400_000);
    assert_near(&corners(&far), &[[0.0; 3], [0.0, 0.0, 0.1], [0.1, 0.0, 0.0]]);
    assert_eq!(codes(&far), ["moved-to-origin"]);
    assert_mentions(&far.warnings[0].message, &["[-500000, 0, -5400000]"]);
    let near = at(500, 900);
    assert_eq!((corners(&near)[0], near.warnings), (Vec3::new(500.0, 0.0, 900.0), vec![]));
}

#[test]
fn triangles_that_ear_clipping_leaves_out_are_counted() {
    let scene = model(&format!("{VERTICES}f 1 2 2 3"));
    assert_eq!((scene.triangle_count(), codes(&scene)), (1, vec!["dropped-triangles"]));
}
