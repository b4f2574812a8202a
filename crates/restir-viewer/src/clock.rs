//! Animation time.

use std::time::Instant;

/// It holds when it was started rather than a running count, so both threads can read it with no message.
#[derive(Clone, Copy, PartialEq)]
pub struct Clock {
    seconds: f64,
    playing_since: Option<Instant>,
}

impl Clock {
    pub fn paused(seconds: f64) -> Self {
        Self { seconds, playing_since: None }
    }

    pub fn playing(seconds: f64) -> Self {
        Self { seconds, playing_since: Some(Instant::now()) }
    }

    pub fn is_playing(&self) -> bool {
        self.playing_since.is_some()
    }

    /// The time now, in an animation that loops after `duration`.
    pub fn now(&self, duration: f64) -> f64 {
        match self.playing_since {
            Some(start) if duration > 0.0 => (self.seconds + start.elapsed().as_secs_f64()).rem_euclid(duration),
            _ => self.seconds,
        }
    }
}
