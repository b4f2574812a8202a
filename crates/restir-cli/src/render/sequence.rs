//! A range of animation frames, written to numbered files.
//!
//! Nothing about a still frame may depend on the range that it is rendered in, or a job could not be shared out.

use super::job::{Job, interrupted};
use crate::{
    failure::{Failure, Result},
    options::values::Parsed,
    output,
    terminal::Bar,
};
use restir::{Budget, Mode, Show};
use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Instant,
};

/// Exposure is measured at this many moments, on pictures with this longer side and this many frames.
const METER_MOMENTS: u32 = 5;
const METER_SIDE: u32 = 192;
const METER_FRAMES: u32 = 4;

/// Over nine hours at 30 frames a second. Every name in the range is looked up before the work starts.
const LAST_FRAME: u32 = 999_999;

/// `FIRST-LAST`, or one frame's number.
pub fn range(text: &str) -> Parsed<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (_, Ok(last)) if last > LAST_FRAME => Err(format!("frame numbers stop at {LAST_FRAME}")),
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err("the last frame must not come before the first".into()),
        _ => Err("expected frame numbers, such as 0-119".into()),
    }
}

pub struct Sequence {
    frames: RangeInclusive<u32>,
    /// The output, whose name is `prefix`, then `digits` times `#`, then `suffix`.
    pattern: PathBuf,
    prefix: String,
    digits: usize,
    suffix: String,
}

impl Sequence {
    pub fn new(frames: RangeInclusive<u32>, pattern: &Path) -> Result<Self> {
        let name = pattern.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let (head, suffix) = name.rsplit_once('#').ok_or_else(|| {
            Failure::usage("--sequence needs #### in the output's name, for the frame's number").about(pattern)
        })?;
        let prefix = head.trim_end_matches('#');
        let digits = head.len() - prefix.len() + 1;
        Ok(Self { frames, pattern: pattern.to_owned(), prefix: prefix.to_owned(), digits, suffix: suffix.to_owned() })
    }

    fn path(&self, frame: u32) -> PathBuf {
        self.pattern.with_file_name(format!("{}{frame:0digits$}{}", self.prefix, self.suffix, digits = self.digits))
    }

    pub fn first_path(&self) -> PathBuf {
        self.path(*self.frames.start())
    }

    pub fn check_inputs(&self, inputs: &[PathBuf]) -> Result<()> {
        let mut taken = self.frames.clone().map(|frame| self.path(frame)).filter(|path| path.exists());
        taken.try_for_each(|path| output::check_writable(&path).and(output::check_not_an_input(&path, inputs)))
    }

    /// After Ctrl-C no unfinished frame is written, so that `--skip-existing` can trust what it finds.
    pub fn render(&self, job: &mut Job, bar: &Bar) -> Result<()> {
        let skip_existing = job.arguments.skip_existing;
        let wanted = |frame: &u32| !(skip_existing && self.path(*frame).is_file());
        let count = u64::from(self.frames.end() - self.frames.start()) + 1;
        let Some(last) = self.frames.clone().rfind(wanted) else {
            job.account.skipped = count;
            return Ok(());
        };
        job.account.skipped = u64::from(self.frames.end() - last);
        if job.stage.settings.exposure.is_none() && output::has_extension(&self.pattern, "png") {
            job.stage.settings.exposure = Some(meter(job)?);
        }

        let (realtime, first) = (job.arguments.mode == Mode::Realtime, *self.frames.start());
        let start = match job.budget {
            Budget::Frames(frames) if realtime => first.saturating_sub(frames - 1),
            _ => first,
        };
        if realtime {
            job.restart_at(job.time_of(start))?;
        }
        for frame in (start..=last).take_while(|_| !interrupted()) {
            let progress = |part| bar.set((f64::from(frame - start) + part) / (f64::from(last - start) + 1.0));
            progress(0.0);
            if frame < first || !wanted(&frame) {
                job.account.skipped += u64::from(frame >= first);
                if realtime {
                    job.play(frame)?;
                }
                continue;
            }
            let picture = if realtime {
                job.play_and_read(frame)?
            } else {
                job.restart_at(job.time_of(frame))?;
                job.still(progress)?
            };
            if !interrupted() {
                job.save(&picture, &self.path(frame))?;
            }
        }
        Ok(())
    }
}

/// One exposure for the whole animation, whatever part of it is asked for: the median of a few moments.
fn meter(job: &mut Job) -> Result<f32> {
    let mut small = job.stage.settings.clone();
    let shrink = small.size[0].max(small.size[1]).div_ceil(METER_SIDE);
    (small.size, small.mode, small.show) = (small.size.map(|side| side.div_ceil(shrink)), Mode::Still, Show::Light);
    let full = std::mem::replace(&mut job.stage.settings, small);

    let start = job.time_of(0);
    let length = (job.stage.scene.duration() - start).max(0.0);
    let moments = if length > 0.0 { METER_MOMENTS } else { 1 };
    let mut stops = Vec::new();
    for moment in 0..moments {
        job.restart_at(start + length * (f64::from(moment) + 0.5) / f64::from(moments))?;
        let began = Instant::now();
        let picture = job.renderer.render(METER_FRAMES);
        stops.push(picture.map_err(|error| Failure::from(error).about(&job.arguments.scene))?.exposure_stops);
        job.account.load_time += began.elapsed();
        job.renderer.take_times();
    }
    job.stage.settings = full;
    stops.sort_by(f32::total_cmp);
    Ok(stops[stops.len() / 2])
}
