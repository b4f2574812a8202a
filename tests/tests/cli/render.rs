use crate::{Folder, ROOM};
use serde_json::{Value, json};

fn flags(report: &Value) -> String {
    report["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_the_report_adds_up() {
    let folder = Folder::new();
    let report = folder.json("render room.toml -o a.exr --seed 7");
    folder.json("render room.toml -o b.exr --seed 7");
    folder.json("render room.toml -o c.exr --seed 8");
    assert!(folder.same("a.exr", "b.exr") && !folder.same("a.exr", "c.exr"));

    assert_eq!([&report["triangles"], &report["lights"], &report["frames"]], [14, 2, 2]);
    assert!(report["adapter"].is_string() && report["pass_ms"].is_object());
    assert!(["software", "hardware"].contains(&report["rays"].as_str().unwrap()));
    let number = |key: &str| report[key].as_f64().unwrap();
    assert!(number("load_seconds") > 0.0 && number("gpu_bytes") > 0.0);
    assert!((2.0 * number("frame_ms") - 1000.0 * number("render_seconds")).abs() < 1e-6);
}

#[test]
fn a_bare_model_is_framed_and_lit_and_the_reported_flags_repeat_it() {
    let folder = Folder::new();
    let job = "render bare.obj --size 40x30 --frames 2";
    let report = folder.json(&format!("{job} -o chosen.png"));
    assert_eq!(report["warnings"][0]["code"], "studio-lighting");
    assert_eq!(report["environment"]["env"], "studio");
    assert!(flags(&report).contains("--eye=") && flags(&report).contains("--exposure="));

    let again = folder.json(&format!("{job} -o told.png --strict {}", flags(&report)));
    assert!(folder.same("chosen.png", "told.png"));
    assert_eq!(again["warnings"], json!([]));
    folder.fails(&format!("{job} -o strict.png --strict"), 1, &["[studio-lighting]", "--strict"]);
    assert!(!folder.path("strict.png").exists());
    folder.json(&format!("{job} -o allowed.png --strict --allow studio-lighting"));
}

#[test]
fn a_model_on_show_keeps_its_colours() {
    let folder = Folder::new();
    folder.json("render bare.obj --size 40x30 --frames 2 -o chosen.png");
    folder.json("render bare.obj --size 40x30 --frames 2 -o told.png --tone-map neutral");
    assert!(folder.same("chosen.png", "told.png"));

    let triangle = "data:application/octet-stream;base64,AACAvwAAgL8AAAAAAACAPwAAgL8AAAAAAAAAAAAAAEAAAAAA";
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.2159, 0.0, 1.0] },
            "extensions": { "KHR_materials_unlit": {} },
        }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": triangle }],
    });
    folder.write("unlit.gltf", model.to_string());
    folder.json("render unlit.gltf --size 16x16 --frames 1 -o unlit.png");
    let middle = image::open(folder.path("unlit.png")).unwrap().into_rgb8()[(8, 8)].0;
    assert!(middle.iter().zip([255, 128, 0]).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{middle:?}");
}

#[test]
fn the_reported_camera_can_be_spelled_as_flags() {
    let folder = Folder::new();
    let report = folder.json("render room.toml -o named.exr --camera side");
    let camera = &report["camera"];
    assert_eq!((&camera["index"], &camera["eye"]), (&json!(1), &json!([4.0, 2.0, 0.0])));
    let flag = |key: &str| format!("--{} {}", key.replace('_', "-"), camera[key]).replace(['[', ']', '"'], "");
    let spelled = ["eye", "look_at", "up", "fov", "clip"].map(flag).join(" ");
    folder.json(&format!("render room.toml -o spelled.exr {spelled}"));
    assert!(folder.same("named.exr", "spelled.exr"));
}

#[test]
fn flags_override_the_scene_file() {
    let folder = Folder::new();
    folder.write("told.toml", ROOM.replace("frames = 2", "frames = 2\nexposure = -9\nseed = 5\ntransparent = true"));
    let told = folder.json("render told.toml -o told.png");
    assert_eq!([&told["size"], &told["exposure"], &told["seed"]], [&json!([32, 24]), &json!(-9.0), &json!(5)]);
    assert_eq!(image::open(folder.path("told.png")).unwrap().into_rgba8()[(0, 0)][3], 0);

    folder.json("render told.toml -o a.png --size 9x7 --frames 1 --exposure auto --seed 0 --transparent=false");
    folder.json("render room.toml -o b.png --size 9x7 --frames 1");
    assert!(folder.same("a.png", "b.png"));
}

#[test]
fn lamps_can_be_scaled_and_edited() {
    let folder = Folder::new();
    let job = "render room.toml --preset power --eye -3,2,-3";
    folder.json(&format!("{job} -o plain.exr --exposure -2e-1 --time -.0"));
    folder.json(&format!("{job} -o scaled.exr --light-scale 4"));
    folder.json(&format!("{job} -o red.exr --light 0=1,0,0,5 --light 1=1,1,1,0"));
    let total = |name, channel: usize| folder.light(name).iter().map(|pixel| pixel[channel]).sum::<f32>();
    assert!((total("scaled.exr", 0) / total("plain.exr", 0) - 4.0).abs() < 1e-3);
    assert!(total("red.exr", 0) > 0.0 && total("red.exr", 1) == 0.0);
}

#[test]
fn an_environment_map_can_be_scaled_and_turned() {
    let folder = Folder::new();
    // The left half of the map, which is -Z, is 1, and the right half is 0.
    let sky = |x, _| if x < 8 { (1.0_f32, 1.0_f32, 1.0_f32) } else { (0.0, 0.0, 0.0) };
    exr::prelude::write_rgb_file(folder.path("sky.exr"), 16, 8, sky).unwrap();
    let job = "render bare.obj --size 1x1 --frames 1 --env sky.exr --eye 0,9,0 --look-at -1,9,0 --fov 5";
    folder.json(&format!("{job} -o left.exr --env-rotation 90 --env-intensity 3"));
    folder.json(&format!("{job} -o right.exr --env-rotation -90"));
    assert!((folder.light("left.exr")[0][0] - 3.0).abs() < 1e-3);
    assert_eq!(folder.light("right.exr")[0][0], 0.0);
}

#[test]
fn a_real_time_picture_is_the_last_frame_at_its_own_time() {
    let folder = Folder::new();
    // With one lamp and no reuse there is no noise, so the pictures differ only if their times do.
    let job = "render room.toml --mode realtime --preset power --light 1=1,1,1,0";
    let played = folder.json(&format!("{job} -o played.exr --time 0.25 --fps 4 --frames 3"));
    let jumped = folder.json(&format!("{job} -o jumped.exr --time 0.75 --frames 1"));
    folder.json(&format!("{job} -o early.exr --time 0.25 --frames 1"));
    assert_eq!(played["exposure"], jumped["exposure"]);
    assert!(folder.same("played.exr", "jumped.exr") && !folder.same("played.exr", "early.exr"));
}

#[test]
fn a_budget_too_short_for_a_frame_still_gives_one() {
    let folder = Folder::new();
    for mode in ["still", "realtime"] {
        let report = folder.json(&format!("render room.toml -o a.png --preset power --mode {mode} --seconds 1e-9"));
        assert_eq!(report["frames"], 1);
    }
}

#[test]
fn layers_reach_the_file() {
    let folder = Folder::new();
    folder.json("render room.toml -o a.exr --layers");
    let headers = exr::meta::MetaData::read_from_file(folder.path("a.exr"), false).unwrap().headers;
    assert!(headers[0].channels.list.iter().any(|channel| channel.name.eq("depth.Z")));
}
