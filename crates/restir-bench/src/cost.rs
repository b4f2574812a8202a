//! What a piece of work takes.

use crate::Result;
use serde::{Deserialize, Serialize};
use std::{process::Command, time::Instant};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub wall_ms: f64,
    /// Of all threads and child processes.
    pub cpu_ms: f64,
    /// The most that the process or a child has ever had resident, so it counts the driver and the input too.
    pub peak_mb: f64,
}

impl Cost {
    /// Runs `work` once. Dropping its result is not counted.
    pub fn of<T, E: Into<Box<dyn std::error::Error>>>(
        work: impl FnOnce() -> std::result::Result<T, E>,
    ) -> Result<Self> {
        let ((cpu_before, _), start) = (usage()?, Instant::now());
        let _result = std::hint::black_box(work().map_err(Into::into)?);
        let (wall_ms, (cpu_after, peak_mb)) = (start.elapsed().as_secs_f64() * 1e3, usage()?);
        Ok(Self { wall_ms, cpu_ms: cpu_after - cpu_before, peak_mb })
    }

    /// The middle times, and the highest peak.
    pub fn median(runs: &[Self]) -> Self {
        let ranked = |value: fn(&Self) -> f64, rank: usize| {
            *runs.iter().map(value).collect::<Vec<_>>().select_nth_unstable_by(rank, f64::total_cmp).1
        };
        Self {
            wall_ms: ranked(|cost| cost.wall_ms, runs.len() / 2),
            cpu_ms: ranked(|cost| cost.cpu_ms, runs.len() / 2),
            peak_mb: ranked(|cost| cost.peak_mb, runs.len() - 1),
        }
    }
}

/// The memory that the process has resident now.
pub fn resident_mb() -> Result<f64> {
    let kibibytes = crate::run(Command::new("ps").args(["-o", "rss=", "-p", &std::process::id().to_string()]))?;
    Ok(String::from_utf8(kibibytes)?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// CPU milliseconds so far, and peak megabytes.
#[cfg(unix)]
fn usage() -> Result<(f64, f64)> {
    use nix::sys::{
        resource::{UsageWho, getrusage},
        time::TimeValLike,
    };
    let [own, children] = [getrusage(UsageWho::RUSAGE_SELF)?, getrusage(UsageWho::RUSAGE_CHILDREN)?];
    let cpu = own.user_time() + own.system_time() + children.user_time() + children.system_time();
    let bytes_per_unit = if cfg!(target_vendor = "apple") { 1.0 } else { 1024.0 };
    Ok((cpu.num_microseconds() as f64 / 1e3, own.max_rss().max(children.max_rss()) as f64 * bytes_per_unit / 1e6))
}

#[cfg(not(unix))]
fn usage() -> Result<(f64, f64)> {
    Err("the benchmark needs a Unix system, to read CPU time and peak memory".into())
}
