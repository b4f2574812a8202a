//! How far to lower the resolution in motion.

/// What the sides of the picture may be divided by. They are far apart, since each change forgets the history.
const DIVISORS: [f32; 9] = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0];
/// No picture is lowered to fewer pixels than this: it would be quick, but of nothing.
const FEWEST_PIXELS: f32 = 28_000.0;

pub struct Pace {
    /// What a pixel cost in the last few frames, in seconds.
    costs: [f32; 3],
    divisor: f32,
}

impl Pace {
    /// It starts from a guess, which the first frames correct.
    pub fn new(slow_adapter: bool) -> Self {
        Self { costs: [if slow_adapter { 2e-6 } else { 0.0 }; 3], divisor: 1.0 }
    }

    pub fn record(&mut self, [width, height]: [u32; 2], seconds: f32) {
        self.costs = [self.costs[1], self.costs[2], seconds / (width * height) as f32];
    }

    /// What a frame should take.
    pub fn seconds(&self, [width, height]: [u32; 2]) -> f32 {
        // The least cost, since a frame that compiles or learns afresh says nothing of the next.
        self.costs.into_iter().fold(f32::INFINITY, f32::min) * (width * height) as f32
    }

    /// The size at which a frame should take no longer than `budget_seconds`.
    pub fn size(&mut self, full: [u32; 2], budget_seconds: f32) -> [u32; 2] {
        let cost = self.seconds([1, 1]);
        let pixels = |divisor: f32| (full[0] * full[1]) as f32 / (divisor * divisor);
        let allowed = DIVISORS.into_iter().filter(|&divisor| divisor == 1.0 || pixels(divisor) >= FEWEST_PIXELS);
        let fits = |&divisor: &f32| {
            let leeway = if divisor == self.divisor { 1.5 } else { 1.0 };
            cost * pixels(divisor) <= budget_seconds * leeway
        };
        self.divisor = allowed.clone().find(fits).or(allowed.clone().next_back()).unwrap_or(1.0);
        full.map(|side| (side as f32 / self.divisor).ceil() as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(seconds_per_pixel: f32) -> Vec<[u32; 2]> {
        let mut pace = Pace::new(false);
        let frame = |index| {
            let size = pace.size([1920, 1080], 0.04);
            let stall = if index == 8 { 2.0 } else { 0.0 };
            pace.record(size, stall + seconds_per_pixel * (size[0] * size[1]) as f32);
            size
        };
        (0..12).map(frame).skip(4).collect()
    }

    #[test]
    fn the_size_settles_on_what_the_adapter_can_do_and_ignores_a_stall() {
        assert_eq!(settle(5e-9), [[1920, 1080]; 8]);
        assert_eq!(settle(6e-8), [[960, 540]; 8]);
        assert_eq!(settle(1e-4), [[240, 135]; 8]);
    }
}
