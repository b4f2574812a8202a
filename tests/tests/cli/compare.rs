use crate::Folder;
use image::{Rgba, RgbaImage};

/// A grey ball in front of the back wall of the Cornell box.
const BALL: &str = "\n[[shape]]\ntype = \"sphere\"\nradius = 0.15\nat = [0.45, 1.3, 0]\nshadows = false\n";

#[test]
fn by_default_another_seed_passes_and_a_missing_object_fails() {
    let folder = Folder::new();
    let cornell = include_str!("../../../scenes/cornell.toml");
    folder.write("without.toml", cornell);
    folder.write("with.toml", [cornell, BALL].concat());
    for format in ["png", "exr"] {
        for (scene, seed, name) in [("with", 0, "golden"), ("with", 1, "reseeded"), ("without", 1, "missing")] {
            folder.json(&format!("render {scene}.toml --size 80x80 --seed {seed} -o {name}.{format}"));
        }
        let reseeded = folder.json(&format!("compare golden.{format} reseeded.{format}"));
        assert!(reseeded["alike"] == true && reseeded["score"].as_f64().unwrap() > 0.0);
        assert_eq!(folder.run(&format!("compare golden.{format} reseeded.{format} --threshold 0")).status, Some(1));

        let missing = folder.run(&format!("compare golden.{format} missing.{format} --json --diff map.png"));
        assert_eq!(missing.status, Some(1), "{missing:?}");
        let tile = &serde_json::from_str::<serde_json::Value>(&missing.stdout).unwrap()["worst_tile"];
        let [x, y] = ["x", "y"].map(|axis| tile[axis].as_u64().unwrap() as u32 + 4);
        assert!(x.abs_diff(53) <= 3 && y.abs_diff(31) <= 3, "{tile}");
        let map = image::open(folder.path("map.png")).unwrap().into_luma8();
        assert!(map[(x, y)][0] > 2 * map[(20, 30)][0]);
    }
}

#[test]
fn a_png_is_judged_by_what_shows() {
    let folder = Folder::new();
    for (name, pixel) in [("red", [255, 0, 0, 0]), ("blue", [0, 0, 255, 0]), ("black", [0, 0, 0, 255])] {
        RgbaImage::from_pixel(9, 9, Rgba(pixel)).save(folder.path(&format!("{name}.png"))).unwrap();
    }
    image::ImageBuffer::<image::Luma<u16>, _>::new(9, 9).save(folder.path("deep-grey.png")).unwrap();
    assert_eq!(folder.json("compare red.png blue.png")["score"], 0.0);
    assert_eq!(folder.json("compare black.png deep-grey.png")["score"], 0.0);
    let outcome = folder.run("compare red.png black.png");
    assert!(outcome.status == Some(1) && outcome.stdout.starts_with("different: the worst tile"), "{outcome:?}");
}

#[test]
fn every_error_has_status_2() {
    let folder = Folder::new();
    RgbaImage::new(9, 9).save(folder.path("a.png")).unwrap();
    RgbaImage::new(9, 8).save(folder.path("short.png")).unwrap();
    exr::prelude::write_rgb_file(folder.path("a.exr"), 9, 9, |_, _| (1.0_f32, 1.0_f32, 1.0_f32)).unwrap();
    for format in ["png", "exr"] {
        let whole = folder.read(&format!("a.{format}"));
        folder.write(&format!("cut.{format}"), &whole[..whole.len() - 24]);
        folder.fails(&format!("compare a.{format} cut.{format}"), 2, &["cut."]);
    }
    folder.fails("compare a.png missing.png", 2, &["missing.png"]);
    folder.fails("compare room.toml a.png", 2, &["room.toml", "not a PNG or EXR"]);
    folder.fails("compare a.png short.png", 2, &["a.png is 9x9, but short.png is 9x8"]);
    folder.fails("compare a.png a.exr", 2, &["a.exr is an EXR"]);
    folder.fails("compare a.png a.png --threshold 2", 2, &["from 0 to 1"]);
    folder.fails("compare a.png a.png --diff nowhere/map.png", 2, &["nowhere"]);
}
