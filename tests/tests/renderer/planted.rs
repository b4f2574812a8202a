//! The tests for bias can fail: each of these plants a well-known fault in the shaders, and expects it to be found.

use crate::{
    motion::{fast_blocker, shaking_over_a_fence},
    reuse::{fence, grazing_lights},
    support::{
        gpu_with_fault,
        trial::{Trial, Verdict},
    },
};
use restir::{Gpu, Mode, Preset};

#[track_caller]
fn assert_found(gpu: &Gpu, trial: &Trial, presets: &[Preset]) {
    for &preset in presets {
        match trial.judge(gpu, &trial.settings(Mode::Realtime, preset)) {
            Verdict::Biased(_) => {}
            Verdict::Unbiased => panic!("the fault went unnoticed under {preset:?}"),
            Verdict::TooNoisy(table) => panic!("the fault was lost in noise under {preset:?}: {table}"),
        }
    }
}

#[test]
fn one_over_m_weights() {
    let by_count = "let true_mis_weight = f32(is_canonical || !blocked) * balance(f32(held.confidence), f32(foreign.reservoir.confidence))";
    let gpu = gpu_with_fault("merge", "let true_mis_weight", by_count);
    assert_found(&gpu, &grazing_lights(), &[Preset::Paper]);
    assert_found(&gpu, &shaking_over_a_fence(), &[Preset::Default]);
}

#[test]
fn mis_weights_without_visibility() {
    let blind = "let true_mis_weight = select(mis_weight, 0.0, blocked && !is_canonical)";
    let gpu = gpu_with_fault("merge", "let true_mis_weight", blind);
    assert_found(&gpu, &Trial::of(fence()), &[Preset::Paper]);
    assert_found(&gpu, &shaking_over_a_fence(), &[Preset::Default]);
}

#[test]
fn a_deferred_ray_whose_answer_is_ignored() {
    let gpu = gpu_with_fault("merge", "stream.weight_sum *= correction", "stream.weight_sum *= 1.0");
    assert_found(&gpu, &shaking_over_a_fence(), &[Preset::Default]);
}

#[test]
fn this_frame_standing_in_for_the_last() {
    let gpu = gpu_with_fault("passes/temporal", "before.reservoir.confidence =", "before.past = false");
    assert_found(&gpu, &fast_blocker(), &[Preset::Default]);
}

#[test]
fn three_percent_too_dark() {
    let gpu = gpu_with_fault(
        "reservoir",
        "let weight = stream.weight_sum",
        "let weight = 0.97 * stream.weight_sum / chosen_target",
    );
    assert_found(&gpu, &Trial::of(fence()), &[Preset::Ris]);
}
