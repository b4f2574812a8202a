//! Damaged files either fail with a message, or give a scene that is valid at every time.

use crate::{animation, codecs, deformation, fixture::*, geometry, materials, nodes};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};
use std::sync::LazyLock;

static FIXTURES: LazyLock<Vec<Gltf>> = LazyLock::new(|| {
    vec![
        animation::moving("CUBICSPLINE", &[1.0; 6]),
        animation::pointers(),
        codecs::basis(),
        codecs::draco(),
        codecs::meshopt(),
        codecs::webp(),
        deformation::morphing(),
        deformation::skinned(),
        geometry::mirrored_normal_map(),
        geometry::sparse(),
        materials::specular_glossiness(),
        materials::transformed_texture(),
        nodes::gpu_instancing(),
        nodes::lights_and_cameras(),
    ]
});

const OBJ: &str = "mtllib a.mtl\n v 0 0 0 1 0 0\n v 2 0 0\n v 2 2 0\n v 1 1 0\n v 0 2 0\n vt 0 0\n vt 1 1\n vn 0 0 1\n \
    usemtl m\n s 1\n f 1/1 2/2 3/1 4/2 5/1 \n usemtl n\n f -1//1 -2//1 -3//1 ";
const MTL: &str = "newmtl m\n Kd 1 1 1\n Ks 1 0 0\n Ke 1 1 1\n Ns 9\n Ni 2\n d 0.5\n illum 3\n map_Kd -s 1 2 a.png\n \
    map_d a.png\n norm -bm 1 a.png\n newmtl n\n Pr 1\n Pm 0\n map_Pr -imfchan g a.png ";
const WORDS: &[&str] = &[
    "",
    "0",
    "-1",
    "3",
    "1e38",
    "1e-44",
    "nan",
    "-inf",
    "2147483647",
    "-2147483648",
    "1/9/9",
    "/",
    "\\",
    "#",
    "\n",
    "é",
    "f",
    "v",
    "-o",
];

fn check(files: &[(&str, &[u8])]) {
    match try_open(files) {
        Ok(mut scene) => {
            for seconds in [0.4, 2.0, f64::INFINITY, f64::NAN] {
                scene.set_time(seconds);
                scene.validate().unwrap();
            }
        }
        Err(error) => assert!(!error.cause.is_empty()),
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(members) => members.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

fn awkward_number() -> impl Strategy<Value = Value> {
    let extremes = [-1.0, 0.5, 255.0, 5121.0, 5126.0, 65536.0, 4e9, 1e13, 4e18, 3e38, -3e38, 1e-44, 1e300];
    prop_oneof![(0..7).prop_map(|small| json!(small)), select(extremes.to_vec()).prop_map(|extreme| json!(extreme))]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 750, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn gltf_with_other_numbers(fixture: Index, edits in vec((any::<Index>(), awkward_number()), 1..4)) {
        let mut gltf = fixture.get(&FIXTURES).clone();
        for (place, number) in edits {
            **place.get_mut(&mut numbers(&mut gltf.json)) = number;
        }
        check(&[("model.glb", &gltf.glb())]);
    }

    #[test]
    fn gltf_with_other_data(fixture: Index, edits in vec((any::<Index>(), any::<[u8; 2]>()), 1..6)) {
        let mut gltf = fixture.get(&FIXTURES).clone();
        for (place, bytes) in edits {
            *place.get_mut(gltf.binary.as_chunks_mut().0) = bytes;
        }
        check(&[("model.glb", &gltf.glb())]);
    }

    #[test]
    fn glb_cut_short_or_with_another_header(fixture: Index, length: Index, place in 0..20usize, byte: u8) {
        let mut glb = fixture.get(&FIXTURES).glb();
        prop_assert!(try_open(&[("model.glb", &glb[..length.index(glb.len())])]).is_err());
        glb[place] = byte;
        check(&[("model.glb", &glb)]);
    }

    #[test]
    fn obj_and_mtl_with_other_words(edits in vec((0..2usize, any::<Index>(), select(WORDS)), 1..4)) {
        let mut files = [OBJ, MTL].map(|text| text.replace('\n', " \n").split(' ').map(String::from).collect::<Vec<_>>());
        for (file, place, word) in edits {
            *place.get_mut(&mut files[file]) = word.to_owned();
        }
        let [obj, mtl] = files.map(|words| words.join(" "));
        check(&[("model.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes()), ("a.png", &png(&[[9, 99, 255, 9]]))]);
    }
}
