use glam::Quat;
use std::sync::Arc;

/// How a track gets from one keyframe to the next, as in glTF's Appendix C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each keyframe holds an incoming tangent, a value and an outgoing tangent.
    CubicSpline,
}

impl Interpolation {
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// A vector that changes with time.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// Seconds, finite and never falling. There is at least one.
    pub times: Arc<[f32]>,
    /// `width` numbers for each value of each keyframe.
    pub values: Arc<[f32]>,
    pub width: usize,
    pub interpolation: Interpolation,
}

/// A moment between two keyframes, which are the same beyond the ends.
struct Span {
    from: usize,
    to: usize,
    fraction: f32,
}

impl Track {
    pub fn end(&self) -> f64 {
        self.times.last().map_or(0.0, |&time| f64::from(time))
    }

    /// The components of the value at a time.
    pub fn sample(&self, seconds: f64) -> impl Iterator<Item = f32> {
        let Span { from, to, fraction: t } = self.span(seconds);
        (0..self.width).map(move |component| {
            let at = |value: usize| self.values[value * self.width + component];
            match self.interpolation {
                Interpolation::Step => at(from),
                Interpolation::Linear => at(from) + (at(to) - at(from)) * t,
                Interpolation::CubicSpline => {
                    let (start, end) = (at(3 * from + 1), at(3 * to + 1));
                    let slopes = (1.0 - t) * at(3 * from + 2) - t * at(3 * to);
                    let length = self.times[to] - self.times[from];
                    start + (end - start) * t * t * (3.0 - 2.0 * t) + length * t * (1.0 - t) * slopes
                }
            }
        })
    }

    /// The value at a time, of a track of width `N`.
    pub fn sample_array<const N: usize>(&self, seconds: f64) -> [f32; N] {
        let mut components = self.sample(seconds);
        std::array::from_fn(|_| components.next().unwrap_or_default())
    }

    /// The value at a time, of a track of quaternions.
    pub fn sample_rotation(&self, seconds: f64) -> Quat {
        if self.interpolation != Interpolation::Linear {
            return unit_rotation(self.sample_array(seconds));
        }
        let span = self.span(seconds);
        let [from, to] =
            [span.from, span.to].map(|key| unit_rotation(std::array::from_fn(|i| self.values[4 * key + i])));
        if from == to { from } else { from.slerp(to, span.fraction).normalize() }
    }

    fn span(&self, seconds: f64) -> Span {
        // Keys are single precision: frame 1 of 24 must reach a key at 1/24 s, whichever way that was rounded.
        let passed = self.times.partition_point(|&time| time <= seconds as f32);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let [start, end] = [from, to].map(|key| f64::from(self.times[key]));
        let fraction = if end > start { ((seconds - start) / (end - start)).clamp(0.0, 1.0) as f32 } else { 0.0 };
        Span { from, to, fraction }
    }
}

/// The rotation nearest to a quaternion that may be rounded, or zero.
pub(crate) fn unit_rotation(components: [f32; 4]) -> Quat {
    glam::Vec4::from(components).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
