//! Times every path through restir, at the usual size and at ten times that, and prints the costs as Markdown.
//!
//! Each measurement is made by a fresh copy of this program, so that its peak memory is its own. Input files are
//! written by yet another copy: a child starts with its parent's peak, so the parent has to stay small.

mod cases;
mod claims;
mod cost;
mod files;
mod jobs;
mod report;
mod scenes;

use cases::{CASES, Case, Growth, Input};
use claims::CLAIMS;
use clap::Parser;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    env,
    path::PathBuf,
    process::{Command, ExitCode},
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times every path through restir, at the usual size and at ten times that.
#[derive(Parser)]
struct Options {
    /// Run only the cases and claims with this in their name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Also open the real Draco, meshopt, WebP and KTX2 files of the test corpus
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// The binary to time [default: this checkout's, built afresh]
    #[arg(long, value_name = "BINARY")]
    restir: Option<PathBuf>,
    /// Also time this checkout's viewer, which needs Xvfb and xdotool
    #[arg(long)]
    viewer: bool,
    #[arg(long, hide = true)]
    task: Option<String>,
}

/// What a child is asked to do. The numbers are indices into [`CASES`] and [`CLAIMS`].
#[derive(Serialize, Deserialize)]
enum Task {
    Adapter,
    Prepare(usize, Input),
    Measure(usize, Input),
    Claim(usize),
}

impl Task {
    fn perform(self) -> Result<String> {
        Ok(match self {
            Self::Adapter => {
                let adapter = restir::Gpu::headless()?.device().adapter_info();
                serde_json::to_string(&format!("{}, {}", adapter.name, adapter.driver_info))?
            }
            Self::Prepare(case, input) => serde_json::to_string(&(CASES[case].prepare)(&input)?)?,
            Self::Measure(case, input) => serde_json::to_string(&(CASES[case].measure)(&input)?)?,
            Self::Claim(claim) => serde_json::to_string(&(CLAIMS[claim].1)()?)?,
        })
    }

    fn in_child<T: DeserializeOwned>(&self) -> Result<T> {
        let answer = run(Command::new(env::current_exe()?).arg("--task").arg(serde_json::to_string(self)?))?;
        Ok(serde_json::from_slice(&answer)?)
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let answer = |task: &str| serde_json::from_str::<Task>(task)?.perform().map(|answer| println!("{answer}"));
    if let Err(error) = options.task.as_deref().map_or_else(|| benchmark(&options), answer) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn benchmark(options: &Options) -> Result {
    let wanted = |name: &str| name.to_lowercase().contains(&options.filter.to_lowercase());
    let can_run = |case: &Case| case.growth != Growth::Corpus || options.corpus.is_some();
    let cases: Vec<_> = CASES.iter().enumerate().filter(|(_, case)| wanted(case.name) && can_run(case)).collect();
    let claims: Vec<_> = CLAIMS.iter().enumerate().filter(|(_, (name, _))| wanted(name)).collect();
    if cases.is_empty() && claims.is_empty() && !options.viewer {
        return Err(format!("no case or claim has {:?} in its name", options.filter).into());
    }
    let restir = options.restir.clone().map_or_else(build_binary, Ok)?;
    let corpus = options.corpus.clone().unwrap_or_default();
    println!("{}; {} cores", Task::Adapter.in_child::<String>()?, std::thread::available_parallelism()?);

    let mut failures = 0;
    let mut print_row = |name: &str, cells: Result<String>| {
        let cells = cells.unwrap_or_else(|error| {
            eprintln!("{name}: {error}");
            failures += 1;
            "**failed**".into()
        });
        println!("| {name} | {cells} |");
    };
    if !cases.is_empty() {
        println!("\n{}", report::CASES_HEADING);
    }
    for (index, case) in cases {
        let cost = |factor: &usize| {
            let folder = tempfile::tempdir()?;
            let (restir, corpus) = (restir.clone(), corpus.clone());
            let input = Input { size: case.usual * factor, folder: folder.path().into(), restir, corpus };
            Task::Prepare(index, input.clone()).in_child::<()>()?;
            Task::Measure(index, input).in_child()
        };
        let factors = if case.growth == Growth::Corpus { &[1][..] } else { &[1, 10] };
        let costs: Result<Vec<_>> = factors.iter().map(cost).collect();
        print_row(case.name, costs.map(|costs| report::case_cells(case, &costs)));
    }
    if !claims.is_empty() {
        println!("\n{}", report::CLAIMS_HEADING);
    }
    for (index, (name, _)) in claims {
        match Task::Claim(index).in_child::<Vec<claims::Ratio>>() {
            Ok(ratios) => ratios.iter().for_each(|ratio| print_row(name, Ok(report::claim_cells(ratio)))),
            Err(error) => print_row(name, Err(error)),
        }
    }
    if options.viewer {
        println!("\n{}", viewer_table()?);
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} could not be measured").into()) }
}

/// Builds the `restir` binary, which then lies beside this one.
fn build_binary() -> Result<PathBuf> {
    eprintln!("Building the restir binary");
    run(&mut cargo("build --release -p restir-cli"))?;
    Ok(env::current_exe()?.with_file_name("../release/restir"))
}

/// The window tests know how to drive the viewer, so their measurement is given scenes of two sizes.
fn viewer_table() -> Result<String> {
    let folder = tempfile::tempdir()?;
    let scene = |size| {
        let path = folder.path().join(format!("{size} lit shapes.toml"));
        files::toml(&path, size).map(|()| path)
    };
    let mut measurement = cargo("test --release -p restir-tests --test window -- --ignored --nocapture");
    let printed =
        String::from_utf8(run(measurement.env("RESTIR_SCENES", env::join_paths([scene(100)?, scene(1000)?])?))?)?;
    Ok(printed.lines().filter(|line| line.starts_with('|')).collect::<Vec<_>>().join("\n"))
}

fn cargo(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(words.split(' '));
    command
}

/// Runs a program to its end, and returns what it printed.
fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{} ({program}, {})", String::from_utf8_lossy(&output.stderr).trim(), output.status).into());
    }
    Ok(output.stdout)
}
