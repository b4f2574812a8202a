use crate::{folder_with, seeded};
use proptest::prelude::*;
use restir_scene::{LightProfile, LoadError};

fn file(vertical: &str, horizontal: &str, candela: &str) -> String {
    let [rows, planes] = [vertical, horizontal].map(|angles| angles.split(' ').count());
    format!(
        "IESNA:LM-63-2002\n[TEST] x\nTILT=NONE\n1 -1 1 {rows} {planes} 1 2 0 0 0\n1 1 5\n{vertical}\n{horizontal}\n{candela}\n"
    )
}

fn open(bytes: impl AsRef<[u8]>) -> Result<LightProfile, LoadError> {
    LightProfile::open(folder_with(&[("lamp.ies", bytes.as_ref())]).path().join("lamp.ies"))
}

fn at(profile: &LightProfile, vertical_degrees: u32, horizontal_degrees: u32) -> f32 {
    let (row, column) = (vertical_degrees * (profile.rows - 1) / 180, horizontal_degrees * profile.columns / 360);
    profile.values[(row * profile.columns + column) as usize]
}

#[test]
fn every_symmetry_is_unfolded() {
    for (planes, candela, expected) in [
        ("0", "1 1", [1.0; 8]),
        ("0 90", "1 1 3 3", [1.0, 2.0, 3.0, 2.0, 1.0, 2.0, 3.0, 2.0]),
        ("0 180", "1 1 5 5", [1.0, 2.0, 3.0, 4.0, 5.0, 4.0, 3.0, 2.0]),
        ("90 270", "1 1 5 5", [3.0, 2.0, 1.0, 2.0, 3.0, 4.0, 5.0, 4.0]),
        ("0 90 180 270 360", "1 1 3 3 5 5 7 7 1 1", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 4.0]),
        ("0 90 180 270", "1 1 3 3 5 5 7 7", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 4.0]),
    ] {
        let profile = open(file("0 180", planes, candela)).unwrap();
        assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(|eighth| at(&profile, 90, 45 * eighth)), expected, "planes {planes}");
    }
}

#[test]
fn what_was_not_measured_is_dark() {
    let [down, up] = ["0 90", "90 180"].map(|angles| open(file(angles, "0", "100 20")).unwrap());
    assert_eq!([0, 45, 90, 135].map(|angle| at(&down, angle, 0)), [100.0, 60.0, 20.0, 0.0]);
    assert_eq!([45, 90, 135, 180].map(|angle| at(&up, angle, 0)), [0.0, 100.0, 60.0, 20.0]);
}

#[test]
fn the_multiplier_and_ballast_factor_apply() {
    let text = file("0 90", "0", "100 20").replace("1 -1 1 ", "1 -1 3 ").replace("1 1 5", "0.5 1 5");
    assert_eq!(at(&open(text).unwrap(), 0, 0), 150.0);
}

#[test]
fn files_as_programs_write_them_are_the_same() {
    let clean = file("0 90", "0", "100 20");
    for variant in [
        format!("\u{feff}{}\x1a", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("100 20", "1e2,\n\n\t20.,\nEND").into_bytes(),
        clean.replace("TILT=NONE", "TILT = INCLUDE\n1\n2\n0 90\n1 .9").into_bytes(),
        [b"Latin-1: 30\xb0\n", clean.as_bytes()].concat(),
    ] {
        assert_eq!(open(variant).unwrap(), open(&clean).unwrap());
    }
}

#[test]
fn mistakes_are_named() {
    let clean = file("0 90", "0", "100 20");
    for (text, expected) in [
        (String::new(), "no `TILT=` line"),
        (clean.replace("100 20", "100"), "ends where a candela value should be"),
        (clean.replace("100 20", "100 nan"), "line 8: a candela value must be"),
        (clean.replace("100 20", "100 nan").replace('\n', "\r\n"), "line 8: a candela value must be"),
        (clean.replace("0 90", "90 0"), "line 6: a vertical angle must be a number from 90 to 180"),
        (clean.replace("2 1 1 2", "2 1 2 2"), "type B"),
        (clean.replace("2 1 1 2", "4000000000 1 1 2"), "from 1 to 3601"),
    ] {
        let message = open(text).unwrap_err().to_string();
        assert!(message.contains("lamp.ies") && message.contains(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_gives_an_error_or_a_whole_profile(
        edits in prop::collection::vec((4..30_usize, "-?[0-9]{1,3}(\\.5|e30)?|0|90|180|360|"), 1..3),
    ) {
        let clean = file("0 45 90", "0 90", "9 8 7 6 5 4").replace('\n', " \n");
        let mut words: Vec<&str> = clean.split(' ').collect();
        let last = words.len() - 1;
        edits.iter().for_each(|(index, word)| words[last.min(*index)] = word);
        if let Ok(profile) = open(words.join(" ")) {
            prop_assert_eq!(profile.values.len() as u32, profile.rows * profile.columns);
            prop_assert!(profile.values.iter().all(|value| value.is_finite() && *value >= 0.0));
        }
    }
}
