use crate::Folder;
use serde_json::json;

#[test]
fn info_says_what_a_scene_holds() {
    let folder = Folder::new();
    let info = folder.json("info room.toml");
    assert_eq!([&info["triangles"], &info["instances"], &info["lights"]], [14, 2, 2]);
    assert_eq!((&info["cameras"][1]["name"], &info["duration_seconds"]), (&json!("side"), &json!(2.0)));
    assert!(folder.run("info room.toml").stdout.contains("\"side\""));
    assert_eq!(folder.json("info bare.obj")["needs_studio_lighting"], true);
}

#[test]
fn the_word_demo_means_the_built_in_scene_unless_it_names_a_file() {
    let folder = Folder::new();
    assert!(folder.json("info demo")["lights"].as_u64().unwrap() > 1000);
    folder.write("demo", "");
    folder.fails("info demo", 1, &["unknown scene format"]);
}

#[test]
fn a_listed_adapter_can_be_chosen() {
    let folder = Folder::new();
    let listed = folder.json("adapters");
    assert_eq!(folder.json("render room.toml -o a.png --adapter 0")["adapter"], listed["adapters"][0]["name"]);
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let folder = Folder::new();
    for command in ["", "render", "view", "info", "compare"] {
        assert!(folder.run(&format!("{command} --help")).stdout.contains(&format!("\n  restir {command}")));
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).stdout.contains("spatial-radius"));
    }
}
