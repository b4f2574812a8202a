//! The cells of the Markdown tables.

use crate::{
    cases::{Case, Growth},
    claims::Ratio,
    cost::Cost,
};

pub const CASES_HEADING: &str = "\
| Case | Usual size | Wall ms | CPU ms | Peak MB | 10x: wall ms | CPU ms | Peak MB | Growth: wall | CPU | Peak | |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|";

pub const CLAIMS_HEADING: &str = "\
| Claim | Measure | First | Second | Ratio | Goal | |
|---|---|--:|--:|--:|--:|---|";

/// Below this, a time says more about caches and the clock than about growth.
const LEAST_TELLING_MS: f64 = 2.0;

pub fn case_cells(case: &Case, costs: &[Cost]) -> String {
    let values = |cost: &Cost| [cost.wall_ms, cost.cpu_ms, cost.peak_mb];
    let mut cells = vec![format!("{} {}", case.usual, case.unit)];
    cells.extend(costs.iter().flat_map(values).map(number));
    if let [usual, large] = costs {
        let growth = [0, 1, 2].map(|index| values(large)[index] / values(usual)[index]);
        cells.extend(growth.map(|ratio| format!("{ratio:.1}")));
        // Both leave room for a logarithm.
        let most = if case.growth == Growth::Flat { 2.0 } else { 15.0 };
        let outgrows = (growth[1] > most && large.cpu_ms > LEAST_TELLING_MS) || growth[2] > 11.0;
        cells.extend(outgrows.then(|| "**outgrows the job**".into()));
    }
    cells.resize(11, String::new());
    cells.join(" | ")
}

pub fn claim_cells(Ratio { measure, values: [first, second], goal }: &Ratio) -> String {
    let ratio = second / first;
    let verdict = if ratio <= *goal { "met" } else { "**missed**" };
    format!("{measure} | {} | {} | {ratio:.2} | {goal} | {verdict}", number(*first), number(*second))
}

fn number(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::CASES;

    #[test]
    fn a_case_is_flagged_when_its_time_or_memory_grows_faster_than_its_job() {
        let flagged = |growth, time: f64, memory: f64| {
            let cost = |time: f64, memory: f64| Cost { wall_ms: 5.0, cpu_ms: 5.0 * time, peak_mb: 20.0 * memory };
            case_cells(&Case { growth, ..CASES[0] }, &[cost(1.0, 1.0), cost(time, memory)]).contains("outgrows")
        };
        assert!(!flagged(Growth::Linear, 10.0, 10.0));
        assert!(flagged(Growth::Linear, 30.0, 10.0));
        assert!(flagged(Growth::Linear, 10.0, 30.0));
        assert!(flagged(Growth::Flat, 10.0, 1.0));
        assert!(!flagged(Growth::Flat, 1.2, 10.0));
    }
}
