//! A golden-image test: `golden [GOLDEN.png] [--accept]`. In your own crate, put the same lines in a `#[test]`.
//!
//! The comparison forgives noise and another driver's rounding, but not a missing object or a changed light.

use restir::{Gpu, Renderer, Settings, compare};
use restir_examples::Courtyard;
use std::{error::Error, path::PathBuf, process::ExitCode};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args_os().skip(1).partition(|argument| argument == "--accept");
    let golden =
        paths.first().map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/golden/courtyard.png").into(), PathBuf::from);

    let mut settings = Settings::still(96, 64);
    // Automatic exposure would hide a change in the brightness of every light.
    settings.exposure = Some(-3.0);
    let picture = Renderer::new(&Gpu::headless()?, &Courtyard::build().scene, settings)?.render(32)?;
    if !flags.is_empty() {
        picture.save(&golden)?;
        return Ok(ExitCode::SUCCESS);
    }

    let (new, heat_map) = (golden.with_extension("new.png"), golden.with_extension("diff.png"));
    picture.save(&new)?;
    let comparison = compare::files(&golden, &new, None)?;
    println!("{comparison}");
    if comparison.alike() {
        std::fs::remove_file(new)?;
        return Ok(ExitCode::SUCCESS);
    }
    comparison.save_heat_map(&heat_map)?;
    println!("Look at {} and {}. If the change is meant, run again with --accept.", new.display(), heat_map.display());
    Ok(ExitCode::FAILURE)
}
