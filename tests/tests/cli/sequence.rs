use crate::Folder;
use serde_json::json;

#[test]
fn still_frames_are_the_same_however_the_range_is_split() {
    let folder = Folder::new();
    let job = "render room.toml --fps 4";
    let whole = folder.json(&format!("{job} -o whole-##.png --sequence 0-2"));
    let part = folder.json(&format!("{job} -o part-##.png --sequence 2"));
    assert_eq!(whole["written"], json!(["whole-00.png", "whole-01.png", "whole-02.png"]));
    assert_eq!(whole["exposure"], part["exposure"]);
    assert!(folder.same("whole-02.png", "part-02.png") && !folder.same("whole-01.png", "whole-02.png"));

    folder.json(&format!("render room.toml -o single.png --time 0.25 --exposure {}", whole["exposure"]));
    assert!(folder.same("whole-01.png", "single.png"));
}

#[test]
fn a_scene_at_rest_gives_equal_frames() {
    let folder = Folder::new();
    folder.json("render bare.obj -o #.exr --size 32x24 --frames 3 --sequence 9-10");
    assert!(folder.same("9.exr", "10.exr"));
}

#[test]
fn finished_frames_are_skipped_on_request() {
    let folder = Folder::new();
    folder.write("1.exr", "finished");
    let report = folder.json("render room.toml -o #.exr --sequence 0-2 --skip-existing");
    assert_eq!((&report["written"], &report["skipped"]), (&json!(["0.exr", "2.exr"]), &json!(1)));
    assert_eq!(folder.read("1.exr"), b"finished");
}

#[test]
fn a_real_time_sequence_leads_in_to_its_first_frame() {
    let folder = Folder::new();
    folder.json("render room.toml --mode realtime --frames 4 -o #.exr --sequence 3-4");
    folder.json("render room.toml --mode realtime --frames 5 -o last.exr");
    assert!(folder.same("4.exr", "last.exr") && !folder.path("2.exr").exists());
}

#[test]
fn an_edited_light_stays_edited_though_it_is_animated() {
    let folder = Folder::new();
    folder.write("flicker.toml", format!("{}flicker = {{ amount = 0.9 }}", super::ROOM));
    let job = "render flicker.toml --light 1=0,1,0,5";
    folder.json(&format!("{job} -o one.exr --time 0.5"));
    folder.json(&format!("{job} -o #.exr --sequence 15"));
    assert!(folder.same("one.exr", "15.exr"));
}
