//! `restir compare`.

use crate::{
    failure::{Failure, Result},
    options::values,
    output, terminal,
};
use restir::compare::{self, Comparison};
use serde_json::json;
use std::{path::PathBuf, process::ExitCode};

const EXAMPLES: &str = "\
Exits with 0 if the pictures are alike, 1 if they are different, and 2 on any error.

Examples:
  restir compare golden.png new.png --diff where.png
  restir compare golden.exr new.exr --threshold 0.02 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Arguments {
    /// The reference: a PNG or EXR
    a: PathBuf,
    /// The picture to check, of the same size and format
    b: PathBuf,
    /// The highest score of any tile that counts as alike, from 0 to 1. The default passes another seed, and fails a
    /// missing object that covers 1% of the picture
    #[arg(long, value_name = "T", value_parser = values::non_negative, default_value_t = compare::DEFAULT_THRESHOLD)]
    threshold: f32,
    /// Write a heat map, with the worst tile outlined
    #[arg(long, value_name = "MAP.png")]
    diff: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    // Status 1 is taken, so every failure has the status of wrong usage.
    let comparison = compare_and_report(arguments).map_err(|failure| Failure::usage(failure.message))?;
    Ok(ExitCode::from(u8::from(!comparison.alike())))
}

fn compare_and_report(Arguments { a, b, threshold, diff, json }: &Arguments) -> Result<Comparison> {
    if let Some(diff) = diff {
        output::check_writable(diff)?;
        output::check_not_an_input(diff, &[a.clone(), b.clone()])?;
    }
    let comparison = compare::files(a, b, Some(*threshold))?;
    if let Some(diff) = diff {
        comparison.save_heat_map(diff)?;
    }
    if *json {
        let restir::Region { origin: [x, y], size: [width, height] } = comparison.worst_tile;
        terminal::print_json(&json!({
            "alike": comparison.alike(),
            "score": comparison.score,
            "threshold": comparison.threshold,
            "worst_tile": { "x": x, "y": y, "width": width, "height": height },
            "mean_flip": comparison.mean_flip,
            "relmse": comparison.relative_mse,
            "non_finite_pixels": comparison.non_finite_pixels,
        }))?;
    } else {
        terminal::print_lines([comparison.to_string()])?;
    }
    Ok(comparison)
}
