//! Georeferenced models lie so far from the origin that single precision would tear them.
//!
//! Every measure here is a median, so that a few stray vertices decide nothing.

use super::parse::Obj;
use glam::DVec3;

/// Enough polygons for a median.
const SAMPLES: usize = 4096;
/// A typical edge must be at least this many steps of single precision long.
const LEAST_STEPS_PER_EDGE: f64 = 64.0;
/// Moving is only worth it if it makes coordinates this many times smaller.
const LEAST_GAIN: f64 = 16.0;

/// Moves a model to the origin if it would otherwise lose its detail, and returns what was added to its positions.
pub fn move_near(obj: &mut Obj) -> Option<DVec3> {
    let edges = sample_edges(obj);
    let [x, y, z] = [0, 1, 2].map(|axis| median(edges.iter().map(|[start, _]| start[axis])));
    // Whole numbers are easy to type into a scene file.
    let center = DVec3::new(x?, y?, z?).round();
    let distance = center.abs().max_element();
    let edge_length = median(edges.iter().map(|[start, end]| start.distance(*end)))?;
    let radius = median(edges.iter().map(|[_, end]| end.distance(center)))?;
    let loses_detail = edge_length < LEAST_STEPS_PER_EDGE * distance * f64::from(f32::EPSILON);
    (loses_detail && distance > LEAST_GAIN * radius).then(|| {
        obj.positions.iter_mut().for_each(|position| *position -= center);
        // Negating would print as -0.
        DVec3::ZERO - center
    })
}

/// The first edge of polygons from all over the file.
fn sample_edges(obj: &Obj) -> Vec<[DVec3; 2]> {
    let count: usize = obj.groups.iter().map(|group| group.corner_counts.len()).sum();
    let polygons = obj.groups.iter().flat_map(|group| group.polygons()).step_by(count / SAMPLES + 1);
    let edges = polygons.filter_map(|polygon| polygon.first_chunk());
    let edges = edges.map(|ends| ends.map(|corner| obj.positions[corner.position as usize]));
    edges.filter(|[start, end]| start != end && (start - end).is_finite()).collect()
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
