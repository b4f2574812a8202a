use super::*;
use glam::Vec3;

fn picture([width, height]: [u32; 2], pixel: impl Fn(u32, u32) -> [f32; 4]) -> Picture {
    let linear = (0..width * height).map(|index| pixel(index % width, index / width)).collect();
    Picture { size: [width, height], linear, ..Picture::default() }
}

fn grey(level: impl Fn(u32, u32) -> f32) -> Picture {
    picture([100, 100], |x, y| Vec3::splat(level(x, y)).extend(1.0).to_array())
}

/// The expected values are from NVIDIA's flip-evaluator package.
#[test]
fn flip_agrees_with_its_authors_program() {
    let pattern = |k: usize| {
        let color = |x, y| Vec3::from([(x * k + y) % 16, (x + y * k) % 16, (x / 4 + y / k) % 2 * 15].map(|c| c as f32));
        Plane { size: [32, 24], values: (0..32 * 24).map(|index| color(index % 32, index / 32) / 15.0).collect() }
    };
    let errors = flip::flip(&pattern(2), &pattern(3));
    assert!((errors.mean_of([0, 0], errors.size) - 0.54334).abs() < 1e-4);
    for (x, y, expected) in [(0, 0, 0.39036), (5, 7, 0.72419), (16, 12, 0.50841), (31, 23, 0.96360), (20, 1, 0.29325)] {
        let error = errors.values[y * 32 + x];
        assert!((error - expected).abs() < 1e-4, "{error} at {x}, {y}");
    }
}

#[test]
fn equal_pictures_pass_a_threshold_of_zero_at_any_size() {
    for size in [[1, 1], [1, 40], [9, 3], [33, 17]] {
        for brightness in [0.0, 1e-20, 1.0, f32::MAX / 64.0] {
            let picture = picture(size, |x, y| [brightness * x as f32, brightness * y as f32, brightness, 1.0]);
            let comparison = pictures(&picture, &picture, Some(0.0)).unwrap();
            assert!(comparison.alike() && comparison.relative_mse == 0.0, "{comparison}");
        }
    }
}

#[test]
fn a_small_patch_is_found_wherever_it_lies() {
    for [left, top] in [[0, 0], [45, 35], [90, 90]] {
        let inside = |x, y| (left..left + 10).contains(&x) && (top..top + 10).contains(&y);
        let patched = grey(|x, y| if inside(x, y) { 0.6 } else { 1.0 });
        let comparison = pictures(&grey(|_, _| 1.0), &patched, None).unwrap();
        assert!(!comparison.alike() && comparison.mean_flip < 0.01, "{comparison}");
        let [x, y] = comparison.worst_tile.origin;
        assert!(x.abs_diff(left) <= 1 && y.abs_diff(top) <= 1, "{comparison}");
    }
}

#[test]
fn both_pictures_get_one_exposure() {
    for scale in [1e-6, 1.0, 1e6] {
        let comparison = pictures(&grey(|_, _| scale), &grey(|_, _| 2.0 * scale), None).unwrap();
        assert!(!comparison.alike(), "{comparison}");
        assert!((comparison.relative_mse - 1.0 / 1.01).abs() < 1e-6, "{comparison}");
    }
}

#[test]
fn alpha_counts_where_colour_is_equal() {
    let [opaque, clear] = [1.0, 0.0].map(|alpha| picture([16, 16], |_, _| [0.0, 0.0, 0.0, alpha]));
    assert_eq!(pictures(&opaque, &clear, None).unwrap().score, 1.0);
}

#[test]
fn one_undefined_pixel_fails_any_threshold() {
    let broken = grey(|x, y| if (x, y) == (3, 4) { f32::NAN } else { 1.0 });
    let comparison = pictures(&grey(|_, _| 1.0), &broken, Some(1.0)).unwrap();
    assert!(!comparison.alike() && comparison.non_finite_pixels == 1 && comparison.score.is_finite());
}

#[test]
fn slight_noise_passes_and_heavy_noise_fails() {
    let dice = |x: u32, y: u32| ((x * 7919 + y * 104_729).wrapping_pow(3).wrapping_mul(0x9e37_79b9) >> 16) % 1000;
    let alike = |one_in: u32, floor: f32| {
        let spike = 1.0 + (1.0 - floor) * (one_in - 1) as f32;
        let noisy = grey(|x, y| if dice(x, y) < 1000 / one_in { spike } else { floor });
        pictures(&grey(|_, _| 1.0), &noisy, None).unwrap().alike()
    };
    assert!(alike(2, 0.7));
    assert!(!alike(20, 0.0));
}
