//! `restir render`.

mod job;
mod report;
mod sequence;

use crate::{
    adapters,
    failure::{Failure, INTERRUPTED, Result},
    options::{
        Options, Stage,
        values::{self, Parsed},
    },
    output,
    terminal::{self, Bar},
};
use job::Job;
use restir::{Gpu, Mode, Show};
use sequence::Sequence;
use std::{
    ops::RangeInclusive,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

const EXAMPLES: &str = "\
Examples:
  restir render street.glb -o street.png
  restir render street.glb -o street.exr --size 1920x1080 --seconds 60 --layers
  restir render chair.obj -o chair.png --env sky.hdr --transparent --eye 2,1,-3
  restir render demo -o frame.png --mode realtime --preset paper --json
  restir render demo -o 'shot-####.png' --sequence 0-119 --denoise --skip-existing

Flags override a scene file's [render] table.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true, args_override_self = true)]
pub struct Arguments {
    /// A glTF, GLB, OBJ or TOML file, or `demo`
    scene: PathBuf,
    /// A .png, which is exposed and tone-mapped, or an .exr, which holds linear light
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many frames to run [default: 32]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "seconds")]
    frames: Option<u32>,
    /// Run frames until this much time has passed, loading apart
    #[arg(long, value_name = "S", value_parser = duration)]
    seconds: Option<Duration>,
    /// `still` averages frames of one moment. `realtime` advances the time, and writes the last frame alone
    #[arg(long, value_parser = values::choice::<Mode>(), default_value = "still")]
    mode: Mode,
    /// Frames for each second of animation, in real-time mode and in sequences
    #[arg(long, value_parser = values::positive, default_value_t = 30.0)]
    fps: f64,
    /// Write these frames of the animation, counted from 0. Their numbers replace #### in the output's name
    #[arg(long, value_name = "FIRST-LAST", value_parser = sequence::range)]
    sequence: Option<RangeInclusive<u32>>,
    /// Leave out the frames of a sequence that are already there
    #[arg(long, requires = "sequence")]
    skip_existing: bool,
    /// Add albedo, normal, depth, diffuse and specular layers to an EXR
    #[arg(long)]
    layers: bool,
    /// Print one JSON object, with times, warnings and the flags that repeat what was chosen
    #[arg(long)]
    json: bool,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
    /// Say nothing of warnings with this code, and let them pass --strict. May be repeated
    #[arg(long, value_name = "CODE")]
    allow: Vec<String>,
    /// Print no progress and no summary, only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    options: Options,
}

fn duration(text: &str) -> Parsed<Duration> {
    Duration::try_from_secs_f64(values::positive(text)?).map_err(|_| "it is too long".into())
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let launched = Instant::now();
    arguments.check()?;
    let sequence = arguments.sequence.clone().map(|frames| Sequence::new(frames, &arguments.output)).transpose()?;
    output::check_writable(&sequence.as_ref().map_or_else(|| arguments.output.clone(), Sequence::first_path))?;

    let bar = Bar::loading(arguments.quiet);
    let (gpu, adapter, stage) = load(arguments, &bar)?;
    match &sequence {
        Some(sequence) => sequence.check_inputs(&stage.scene.source_files)?,
        None => output::check_not_an_input(&arguments.output, &stage.scene.source_files)?,
    }
    let mut job = Job::new(arguments, gpu, stage, launched)?;
    job::catch_interrupt()?;
    bar.start_rendering();
    match &sequence {
        Some(sequence) => sequence.render(&mut job, &bar)?,
        None => {
            let picture = match arguments.mode {
                Mode::Still => job.still(|fraction| bar.set(fraction))?,
                Mode::Realtime => job.realtime(|fraction| bar.set(fraction))?,
            };
            job.save(&picture, &arguments.output)?;
        }
    }
    drop(bar);

    if job::interrupted() || !arguments.quiet {
        terminal::say(&report::summary(&job));
    }
    if arguments.json {
        terminal::print_json(&report::json(&job, &adapter))?;
    }
    Ok(if job::interrupted() { INTERRUPTED.into() } else { ExitCode::SUCCESS })
}

/// Reads the scene while the device opens. Returns the adapter's name too.
fn load(arguments: &Arguments, bar: &Bar) -> Result<(Gpu, String, Stage)> {
    let options = &arguments.options;
    let open_gpu = || -> Result<_> {
        let adapter = Gpu::choose_adapter(&adapters::instance(), options.adapter.as_deref())?;
        Ok((Gpu::open(&adapter, options.rays)?, adapter.get_info().name))
    };
    let (stage, opened) = std::thread::scope(|scope| {
        let opening = scope.spawn(open_gpu);
        (options.stage(Some(&arguments.scene), arguments.mode), opening.join())
    });
    let mut stage = stage?;
    stage.settings.layers = arguments.layers;

    stage.scene.warnings.retain(|warning| !arguments.allow.iter().any(|code| code == warning.code));
    let warnings = &stage.scene.warnings;
    bar.suspend(|| terminal::warn(warnings));
    if arguments.strict && !warnings.is_empty() {
        let count = terminal::count(warnings.len() as u64, "warning");
        return Err(Failure::new(format!("{count}, and --strict allows none but those given to --allow"))
            .about(&arguments.scene));
    }
    let (gpu, adapter) = opened.map_err(|_| Failure::new("the graphics driver failed to start"))??;
    Ok((gpu, adapter, stage))
}

impl Arguments {
    fn check(&self) -> Result<()> {
        let [png, exr] = ["png", "exr"].map(|extension| output::has_extension(&self.output, extension));
        let mistake = if !png && !exr {
            "the output's name must end in .png or .exr"
        } else if png && self.layers {
            "--layers needs an .exr"
        } else if exr && self.options.picture.show != Show::Light {
            "--show needs a .png, since an .exr always holds light. See --layers"
        } else if self.sequence.is_some() && self.mode == Mode::Realtime && self.seconds.is_some() {
            "a real-time sequence takes one frame for each file, so --seconds does not apply"
        } else {
            return self.options.check(self.mode);
        };
        Err(Failure::usage(mistake).about(&self.output))
    }
}
