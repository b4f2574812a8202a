//! Real files by other people. They are not ours to ship, so they are read from beside the checkout if they are there.

use restir_scene::Scene;
use std::path::Path;

/// Models with emitters, by part of their path, and whether they need the studio all the same.
const STUDIO: [(&str, bool); 11] = [
    ("AnisotropyBarnLamp", true),
    ("LittlestTokyo", true),
    ("SpecGlossVsMetalRough", true),
    ("TextureEncodingTest", true),
    ("TransmissionTest", true),
    ("space_exploration", true),
    ("EmissiveStrengthTest", false),
    ("cornell-box", false),
    ("love-neon-sign", false),
    ("night_default", false),
    ("room-transformed", false),
];

#[test]
fn every_model_has_the_triangles_that_its_catalogue_says_and_suitable_light() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let Ok(catalogue) = std::fs::read_to_string(corpus.join("README.md")) else {
        eprintln!("no corpus at {}", corpus.display());
        return;
    };
    let mut checked = 0;
    for row in catalogue.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let Some((count, _)) = cells[3].split_once(" triangles") else { continue };
        let name = cells[1].trim_matches('`');

        let mut scene = Scene::open(corpus.join(name)).unwrap();
        let warning = |code| scene.warnings.iter().find(|warning| warning.code == code);
        let dropped =
            warning("dropped-triangles").map_or(0, |w| w.message.rsplit(' ').next().unwrap().parse().unwrap());
        assert_eq!(scene.triangle_count() + dropped, count.replace(',', "").parse::<u64>().unwrap(), "{name}");
        assert_eq!(warning("missing-texture"), None);
        assert_eq!(warning("toon-outlines").is_some(), name.contains("LittlestTokyo"), "{name}");
        if let Some(&(_, needed)) = STUDIO.iter().find(|(part, _)| name.contains(part)) {
            assert_eq!(scene.needs_studio_lighting(), needed, "{name}");
        }
        scene.set_time(scene.duration() / 2.0);
        scene.validate().unwrap();
        checked += 1;
    }
    assert!(checked > 0, "the catalogue lists no models");
}
