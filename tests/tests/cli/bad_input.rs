use crate::{BARE_MODEL, Folder, ROOM};

#[test]
fn a_bad_file_is_named_and_the_output_is_left_alone() {
    let folder = Folder::new();
    folder.write("out.png", "precious");
    folder.write("cut.glb", b"glTF\x02\0\0\0\xff\0\0\0\x80\0\0\0JSON{");
    folder.write("malformed.gltf", "{\"asset\": [}");
    folder.write("typo.toml", "[render]\nframs = 3\n");
    for (name, cause) in [
        ("missing.glb", "os error 2"),
        ("cut.glb", "truncated"),
        ("malformed.gltf", "line 1"),
        ("typo.toml", "frames"),
        ("out.png", "unknown scene format"),
    ] {
        folder.fails(&format!("render {name} -o out.png"), 1, &[name, cause]);
        folder.fails(&format!("info {name} --json"), 1, &[name, cause]);
    }
    folder.fails("render room.toml -o out.png --env missing.hdr", 1, &["missing.hdr"]);
    folder.fails("view missing.glb", 1, &["missing.glb"]);
    assert_eq!(folder.read("out.png"), b"precious");
}

#[test]
fn wrong_usage_is_found_before_any_file_is_read() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("--size 0x10", "from 1 to 16384"),
        ("--size 100000x100000", "from 1 to 16384"),
        ("--size 640", "1280x720"),
        ("--frames 0", "--frames"),
        ("--frames 2 --seconds 1", "cannot be used with"),
        ("--seconds -1", "above 0"),
        ("--seconds 1e30", "too long"),
        ("--fps 0", "above 0"),
        ("--time nan", "finite"),
        ("--exposure 1000", "exposure"),
        ("--candidates 0", "candidates"),
        ("--spatial-radius nan", "radius"),
        ("--preset papr", "paper"),
        ("--eye 1,2", "3 numbers"),
        ("--fov 180", "below 180"),
        ("--clip 2,1", "beyond"),
        ("--light 0=1,1,-1,1", "negative"),
        ("--layers", ".exr"),
        ("-o out.jpg", ".png or .exr"),
        ("--sequence 0-3", "####"),
        ("--sequence 3-0", "before the first"),
        ("--sequence 0-4000000000", "999999"),
        ("--skip-existing", "--sequence"),
    ] {
        folder.fails(&format!("render missing.glb -o out.png {flags}"), 2, &[cause]);
    }
}

#[test]
fn what_the_scene_or_machine_lacks_is_explained() {
    let folder = Folder::new();
    let job = "render room.toml -o out.png";
    folder.fails(&format!("{job} --camera top"), 1, &["room.toml", "0 \"front\", 1 \"side\""]);
    folder.fails(&format!("{job} --animation walk"), 1, &["room.toml", "no animation \"walk\""]);
    folder.fails(&format!("{job} --light 2=1,1,1,1"), 1, &["slot 2", "2 lamps"]);
    folder.fails(&format!("{job} --emission 9=1,1,1"), 1, &["no material in slot 9"]);
    folder.fails(&format!("{job} --adapter abacus"), 1, &["abacus"]);
    folder.fails(&format!("{job} --eye 1,1,1 --look-at 1,1,1"), 2, &["--look-at"]);
    folder.fails(&format!("{job} --eye 0,5,0 --look-at 0,0,0 --up 0,1,0"), 2, &["--up"]);
}

#[test]
fn an_output_that_cannot_be_written_is_found_first() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.png")).unwrap();
    folder.fails("render missing.glb -o nowhere/out.png", 1, &["no folder nowhere"]);
    folder.fails("render missing.glb -o folder.png", 1, &["not a regular file"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    exr::prelude::write_rgb_file(folder.path("sky1.exr"), 2, 1, |_, _| (1.0_f32, 1.0_f32, 1.0_f32)).unwrap();
    image::RgbImage::new(1, 1).save(folder.path("paint.png")).unwrap();
    folder.write("painted.mtl", "newmtl paint\nmap_Kd paint.png\n");
    folder.write("painted.obj", format!("mtllib painted.mtl\nusemtl paint\n{BARE_MODEL}"));
    for job in [
        "render bare.obj --env sky1.exr -o ./sky1.exr",
        "render bare.obj --env sky1.exr -o sky#.exr --sequence 0-1",
        "render painted.obj -o paint.png",
    ] {
        folder.fails(job, 1, &["will not overwrite"]);
    }
    folder.fails("compare paint.png paint.png --diff paint.png", 2, &["will not overwrite"]);
}

#[test]
fn control_characters_from_files_never_reach_the_terminal() {
    let folder = Folder::new();
    folder.write("named.toml", ROOM.replace("front", r"\u001b[2J\u009b\u202e"));
    folder.write("warns.obj", format!("mtllib \u{1b}[2J\u{9b}.mtl\n{BARE_MODEL}"));
    folder.write("fails.toml", "[[model]]\nfile = \"\\u001b[2J.glb\"\n");
    for job in ["info named.toml", "info named.toml --json", "info warns.obj", "info fails.toml"] {
        let outcome = folder.run(job);
        let printed = outcome.stdout + &outcome.stderr;
        assert!(printed.contains("[2J") && !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{job}: {printed:?}");
    }
    assert_eq!(folder.json("info named.toml")["cameras"][0]["name"], "\u{1b}[2J\u{9b}\u{202e}");
}

#[test]
fn closed_pipes_are_no_error() {
    let folder = Folder::new();
    for job in ["render room.toml -o out.png --json", "info room.toml", "completions bash"] {
        let (_, writer) = std::io::pipe().unwrap();
        let status = folder.command(job).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert!(status.success(), "{job}: {status}");
    }
    assert!(folder.path("out.png").exists());
}
