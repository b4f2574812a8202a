use crate::{open_first, seeded};
use proptest::prelude::*;

fn message(text: &str) -> String {
    open_first(&[("scene.toml", text)]).unwrap_err().to_string()
}

#[test]
fn a_misspelt_key_is_shown_in_place() {
    let expected = "scene.toml: line 3, column 1: unknown key `colour`
  |
3 | colour = 0.5
  | ^^^^^^
  |
  = help: did you mean `color`?";
    let message = message("[[light]]\nintensity = 1\ncolour = 0.5\n");
    assert!(message.ends_with(expected), "{message}");
}

#[test]
fn each_mistake_is_named() {
    for (text, expected) in [
        ("[[lights]]", "did you mean `light`?"),
        ("[[light]]\nintensty = 1", "did you mean `intensity`?"),
        ("[[light]]", "this `light` needs `intensity`"),
        ("light = { intensity = 1, size = 2 }", "unknown key `size`"),
        ("light = { intensity = -1 }", "column 23: `intensity` must be zero or"),
        ("light = { intensity = nan }", "`intensity` must be"),
        ("light = { intensity = 1e99 }", "no larger than"),
        ("light = { intensity = 1, type = 'Spot' }", "did you mean `spot`?"),
        ("light = { intensity = 1, at = [1, 2] }", "`at` must be a list of 3 numbers"),
        ("light = { intensity = 1, color = 'red' }", "must be a colour"),
        ("light = { intensity = 1, repeat = { row = 2, ring = 2 } }", "`row` or `ring`, not both"),
        ("light = { intensity = 1, repeat = { row = 2.5, step = [1, 0, 0] } }", "a whole number"),
        ("material.a.color = [255, 128, 0]", "#rrggbb"),
        ("material.brass = {}\nshape = { type = 'box', size = 1, material = 'bras' }", "did you mean `brass`?"),
        ("shape = { type = 'box', size = 1, scale = [1, 0, 1] }", "other than zero"),
        ("shape = { type = 'lathe', profile = [[0, 0], [0, 1]] }", "no surface"),
        ("group.unused.light = { intensity = 'x' }", "`intensity` must be"),
        ("camera = { near = 2, far = 1 }", "beyond `near`"),
        ("render.tone_map = 'filmic'", "one of `agx`, `neutral`, `none`"),
        ("model.file = 'absent.glb'", "absent.glb"),
        ("model.file = 'https://example.com/a.glb'", "not a network address"),
        ("model.file = \"models\\table.glb\"", "write / instead"),
        ("version = 2\nnew_key = 1", "needs a later release"),
        ("\n[[light]\n", "line 2"),
    ] {
        let message = message(text);
        assert!(message.contains("scene.toml: line ") && message.contains(expected), "{text}\n{message}");
    }
}

#[test]
fn an_empty_file_is_refused() {
    assert!(message("").ends_with("scene.toml: the file is empty"));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    for text in ["\"\\u001b[2J\" = 1", "\x1b[2J = 1", "group.\"\\u001b\" = 1"] {
        assert!(!message(text).contains('\x1b'));
    }
}

#[test]
fn loops_and_huge_counts_are_refused() {
    let nest = |levels: u32, keys: &str| -> String {
        let groups =
            (0..levels).map(|level| format!("group.g{}.place = {{ group = 'g{level}', {keys} }}\n", level + 1));
        format!("group.g0 = {{}}\n{}place.group = 'g{levels}'", groups.collect::<String>())
    };
    for (text, expected) in [
        ("model.file = './scene.toml'".to_owned(), "includes itself"),
        ("group.a.place.group = 'b'\ngroup.b.place.group = 'a'".to_owned(), "contains itself"),
        ("light = { intensity = 1, repeat = { grid = [4000000, 4000000, 9], step = 1 } }".to_owned(), "the limit is"),
        (nest(10, "repeat = { ring = 10, radius = 1 }"), "the limit is"),
        (nest(20, "seed = 1"), "nested more than 16 deep"),
        (nest(4, "scale = 1e12"), "too large or too small"),
    ] {
        assert!(message(&text).contains(expected), "{}", message(&text));
    }
    let error = open_first(&[("a.toml", "model.file = 'b.toml'"), ("b.toml", "model.file = 'a.toml'")]).unwrap_err();
    assert!(error.to_string().contains("a.toml includes itself"), "{error}");
}

/// Its words are separated by single spaces.
const EVERYTHING: &str = "material.m = { color = 0.5 , emission = 2 , alpha = 0.5 , ior = 1.5 }
environment = { gradient = [ 1 , '#102030' ] , rotate = 9 , intensity = 2 }
camera = { at = [ 1 , 2 , 3 ] , look_at = [ 0 , 0 , 0 ] , fov = 40 , near = 1 , far = 2 }
group.g.shape = [ { type = 'lathe' , profile = [ [ 0 , 0 ] , [ 1 , 1 ] ] , material = 'm' , scale = 2 , tiles = 2 } ,
{ type = 'wire' , to = [ 1 , 0 , 0 ] , sag = 1 , radius = 1 , palette = [ '3000K' , 2 ] } ]
group.g.light = { type = 'spot' , angle = 9 , inner_angle = 3 , intensity = 1 , orbit = { period = 2 } ,
flicker = { rate = 2 } , cycle = { colors = [ 1 ] , period = 1 , spread = 1 } , repeat = { ring = 3 , radius = 1 } }
place = { group = 'g' , scale = 2 , repeat = [ { row = 2 , step = [ 1 , 0 , 0 ] , grow = [ 1 , 2 ] } ] }";

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_value_anywhere_gives_a_located_error_or_a_valid_scene(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "0|-1|3|1e12|1e-30|inf|\\[\\]|\\{\\}|'é'|\\PC{0,3}"), 1..3),
    ) {
        let mut words: Vec<&str> = EVERYTHING.split(' ').collect();
        let numbers: Vec<_> = (0..words.len()).filter(|&index| words[index].parse::<f32>().is_ok()).collect();
        edits.iter().for_each(|(index, word)| words[*index.get(&numbers)] = word);
        match open_first(&[("scene.toml", &words.join(" "))]) {
            Err(error) => prop_assert!(error.cause.starts_with("line "), "{error}"),
            Ok(mut scene) => {
                scene.set_time(12.3);
                prop_assert_eq!(scene.validate(), Ok(()));
            }
        }
    }
}

#[test]
fn the_file_that_gets_damaged_is_sound_to_begin_with() {
    assert_eq!(crate::scene(EVERYTHING).lights.len(), 6);
}

#[test]
fn every_kind_of_file_is_checked_for_being_a_git_lfs_pointer() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    for text in [pointer, "light.ies = 'a'", "material.m.color_texture = 'a'", "environment.map = 'a'"] {
        let error = open_first(&[("scene.toml", text), ("a", pointer)]).unwrap_err();
        assert!(error.cause.contains("Git LFS pointer"), "{error}");
    }
}
