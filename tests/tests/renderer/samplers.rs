//! Chi-square tests of the shaders' own samplers.

use crate::support::{chi_square::assert_fits, kernel, stage::scatter};
use restir_sampling::AliasTable;
use std::f64::consts::PI;

const DRAWS: u32 = 200_000;

fn histogram(cells: usize, draws: impl Iterator<Item = u32>) -> Vec<u64> {
    let mut counts = vec![0; cells];
    draws.for_each(|cell| counts[cell as usize] += 1);
    counts
}

fn normalised(weights: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let sum: f64 = weights.clone().sum();
    weights.map(|weight| weight / sum).collect()
}

#[test]
fn alias_lookup_picks_what_the_host_does_and_leaves_fresh_bits() {
    const SOURCE: &str = "
        import package::alias_table::{alias_slots, look_up_alias, pick_slot};
        import package::random::random_bits;
        fn run(id: u32, rng: ptr<function, u32>) -> vec4u {
            let drawn = vec2u(random_bits(rng), random_bits(rng));
            var left = drawn.x;
            let picked = look_up_alias(pick_slot(arrayLength(&alias_slots), &left, rng), drawn.y);
            return vec4u(drawn, picked, left);
        }";
    let mut random = scatter(5);
    for count in [1, 3, 1000, 100_003] {
        let weight = |index: usize| if index % 7 == 5 { 0.0 } else { f64::from(random()).powi(4) };
        let table = AliasTable::new((0..count).map(weight)).unwrap();
        let slots: Vec<_> = (0..).zip(table.entries()).map(|(own, slot)| [slot.threshold, own, slot.alias]).collect();
        let draws = kernel::run::<u32>(SOURCE, DRAWS, &[("alias_slots", bytemuck::cast_slice(&slots))]);
        assert!(draws.iter().all(|&[bits, coin, picked, _]| table.pick(bits, coin) == picked as usize));

        // The second level picks with the high bits that are left, and the point on the light takes the lower ones.
        for shift in [30, 0] {
            let observed =
                histogram(4 * count, draws.iter().map(|&[.., picked, left]| 4 * picked + (left >> shift) % 4));
            let expected: Vec<_> = (0..4 * count).map(|cell| table.pmf(cell / 4) / 4.0).collect();
            assert_fits(&format!("{count} weights"), &observed, &expected, 8);
        }
    }
}

/// Streams the weights through reservoirs of `part` items each, and those through another.
fn assert_stream_is_fair(name: &str, weights: &[f32], part: usize, draws: u32) {
    let source = format!(
        "import package::random::random;
        import package::reservoir::{{begin_stream, offer}};
        @group(0) @binding(98) var<storage> weights: array<f32>;
        fn run(id: u32, rng: ptr<function, u32>) -> vec4u {{
            var merged = begin_stream(random(rng));
            var winner = 0u;
            for (var first = 0u; first < arrayLength(&weights); first += {part}u) {{
                var stream = begin_stream(random(rng));
                var held = 0u;
                for (var i = first; i < min(first + {part}u, arrayLength(&weights)); i++) {{
                    if offer(&stream, weights[i]) {{ held = i; }}
                }}
                if offer(&merged, stream.weight_sum) {{ winner = held; }}
            }}
            return vec4u(winner, bitcast<u32>(merged.weight_sum), 0u, 0u);
        }}"
    );
    let draws = kernel::run::<u32>(&source, draws, &[("weights", bytemuck::cast_slice(weights))]);
    let usable = weights.iter().map(|&weight| if weight.is_finite() { f64::from(weight.max(0.0)) } else { 0.0 });
    let sum = f64::from(f32::from_bits(draws[0][1]));
    assert!((sum / usable.clone().sum::<f64>() - 1.0).abs() < 1e-5, "{name}: the weights sum to {sum}");
    assert_fits(name, &histogram(weights.len(), draws.iter().map(|draw| draw[0])), &normalised(usable), 4);
}

const WHOLE: usize = 1 << 20;

#[test]
fn a_reservoir_holds_each_item_in_proportion_to_its_weight() {
    assert_stream_is_fair("uneven", &[0.0, 3.0, 0.01, 1.0, 0.0, 7.0, 2.0, 0.0], WHOLE, DRAWS);
    assert_stream_is_fair("unusable", &[f32::NAN, 1.0, f32::INFINITY, -2.0, 2.0, f32::NAN], WHOLE, DRAWS);
    assert_stream_is_fair("tiny", &[1e-30, 3e-30, 2e-30], WHOLE, DRAWS);
    assert_stream_is_fair("huge", &[1e30, 3e30, 2e30], WHOLE, DRAWS);
}

#[test]
fn one_random_number_lasts_a_long_stream() {
    let mut random = scatter(6);
    assert_stream_is_fair("even", &[1.0; 1024], WHOLE, DRAWS / 4);
    assert_stream_is_fair("random", &[(); 257].map(|()| random().powi(3)), WHOLE, DRAWS);
    // Every choice here is a coin toss, and uses up a bit of the number.
    let doubling: Vec<_> = (0..100).map(|index| 2f32.powi(index - 50)).collect();
    assert_stream_is_fair("doubling", &doubling, WHOLE, DRAWS);
}

#[test]
fn merged_streams_are_as_fair_as_one() {
    let mut random = scatter(7);
    // The second part is empty.
    let weights: Vec<_> = (0..38).map(|index| if index / 5 == 1 { 0.0 } else { random().powi(2) }).collect();
    assert_stream_is_fair("merged", &weights, 5, DRAWS);
}

/// A direction's cell, in equal steps of the angles from +Z and around it. The last cell is all below the horizon.
const CELLS: [usize; 2] = [12, 24];
/// The density is integrated over each cell at this many points to a side.
const POINTS: usize = 24;

#[test]
fn brdf_samples_follow_their_pdf() {
    // Albedo, reflectance head on and at the horizon, roughness, and the view's angle from the normal.
    let surfaces: [[f32; 5]; 5] = [
        [0.8, 0.0, 0.0, 1.0, 0.3],
        [0.0, 0.9, 1.0, 0.3, 0.0],
        [0.0, 0.9, 1.0, 0.5, 1.4],
        [0.0, 0.5, 1.0, 1.0, 0.8],
        [0.5, 0.04, 1.0, 0.4, 1.0],
    ];
    let [rows, columns] = CELLS.map(|cells| cells * POINTS);
    let source = format!(
        "import package::brdf::{{evaluate_brdf, sample_brdf}};
        import package::random::random;
        @group(0) @binding(98) var<storage> given: array<f32, 5>;
        fn run(id: u32, rng: ptr<function, u32>) -> vec4u {{
            // Any rotation will do, so long as the normal is not along an axis.
            let turn = mat3x3f(2.0, 2.0, -1.0, -1.0, 2.0, 2.0, 2.0, -1.0, 2.0) * (1.0 / 3.0);
            var surface = package::surface::Surface();
            surface.albedo = vec3f(given[0]);
            surface.f0 = vec3f(given[1]);
            surface.f90 = given[2];
            surface.roughness = given[3];
            surface.view = turn * vec3f(sin(given[4]), 0.0, cos(given[4]));
            surface.normal = turn[2];
            let angles = (vec2f(vec2u(id / {columns}u, id % {columns}u)) + 0.5) * vec2f({}, {});
            let point = vec3f(sin(angles.x) * vec2f(cos(angles.y), sin(angles.y)), cos(angles.x));
            let drawn = sample_brdf(surface, random(rng), vec2f(random(rng), random(rng))) * turn;
            return bitcast<vec4u>(vec4f(drawn, evaluate_brdf(surface, turn * point).pdf * sin(angles.x)));
        }}",
        0.5 * PI / rows as f64,
        2.0 * PI / columns as f64,
    );
    let below = CELLS[0] * CELLS[1];
    for surface in surfaces {
        let results = kernel::run::<f32>(&source, (rows * columns) as u32, &[("given", bytemuck::bytes_of(&surface))]);
        let mut expected = vec![0.0; below];
        for (index, result) in results.iter().enumerate() {
            let cell = index / columns / POINTS * CELLS[1] + index % columns / POINTS;
            expected[cell] += f64::from(result[3]) * PI * PI / results.len() as f64;
        }
        // Under a matte surface nothing is left, but for the error of the integral.
        let left = 1.0 - expected.iter().sum::<f64>();
        expected.push(if left.abs() < 1e-5 { 0.0 } else { left });
        let cell = |result: &[f32; 4]| {
            let [x, y, z, _] = result.map(f64::from);
            let [down, around] = [x.hypot(y).atan2(z) * 2.0 / PI, (0.5 * y.atan2(x) / PI).rem_euclid(1.0)];
            let cell = (down * CELLS[0] as f64) as usize * CELLS[1] + (around * CELLS[1] as f64) as usize % CELLS[1];
            cell.min(below) as u32
        };
        assert_fits(
            &format!("{surface:?}"),
            &histogram(below + 1, results.iter().map(cell)),
            &expected,
            surfaces.len(),
        );
    }
}

#[test]
fn every_aligned_run_of_sobol_points_fills_every_grid_of_its_size() {
    const SOURCE: &str = "fn run(id: u32, rng: ptr<function, u32>) -> vec4u {
        return package::random::sobol(id % 1024u, id / 1024u).xyxy;
    }";
    let points = kernel::run::<u32>(SOURCE, 16 * 1024, &[]);
    for (bits, across) in (0..=10).flat_map(|bits| (0..=bits).map(move |across| (bits, across))) {
        let top = |value: u32, bits: u32| value.checked_shr(32 - bits).unwrap_or(0);
        for run in points.chunks(1 << bits) {
            let cells = run.iter().map(|&[x, y, ..]| top(y, bits - across) << across | top(x, across));
            assert!(histogram(run.len(), cells).iter().all(|&count| count == 1), "{bits} bits, {across} across");
        }
    }
}

#[test]
fn each_sobol_point_is_uniform_over_keys_and_sequences_are_independent() {
    const SOURCE: &str = "import package::random::{random_bits, sobol};
    fn run(id: u32, rng: ptr<function, u32>) -> vec4u {
        let key = random_bits(rng);
        return vec4u(sobol(id % 4u, key), sobol(id % 4u, key + 3u));
    }";
    let points = kernel::run::<u32>(SOURCE, DRAWS, &[]);
    for index in 0..4 {
        let cells =
            points.iter().skip(index).step_by(4).map(|point| point.iter().fold(0, |cell, x| cell << 2 | x >> 30));
        assert_fits(&format!("point {index}"), &histogram(256, cells), &[1.0 / 256.0; 256], 4);
    }
}
