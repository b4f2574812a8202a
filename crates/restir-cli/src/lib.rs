//! The `restir` command.
//!
//! Each subcommand is a module with its arguments and a `run`. What `render` and `view` share is in `options`.

mod adapters;
mod compare;
mod failure;
mod info;
mod options;
mod output;
mod render;
mod terminal;
mod view;

use clap::{CommandFactory, Parser, Subcommand};
use failure::Result;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  restir render demo -o demo.png             Render the built-in scene
  restir render street.glb -o street.png     Render a model
  restir view street.glb                     Fly through it
  restir info street.glb                     List its cameras and animations
  restir compare golden.png street.png       Check that a picture has not changed";

/// Renders scenes with many shadow-casting lights, using unbiased ReSTIR
#[derive(Parser)]
#[command(name = "restir", bin_name = "restir", version, max_term_width = 120, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Render a scene to PNG or EXR
    Render(Box<render::Arguments>),
    /// Fly through a scene in a window
    View(Box<view::Arguments>),
    /// Say what a scene holds
    Info(info::Arguments),
    /// Say whether two pictures show the same thing
    Compare(compare::Arguments),
    /// List the graphics adapters
    Adapters(adapters::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  restir completions bash > ~/.local/share/bash-completion/completions/restir")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command line.
pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Render(arguments) => render::run(&arguments),
        Command::View(arguments) => view::run(*arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Adapters(arguments) => adapters::run(&arguments),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(failure::Failure::report)
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "restir", &mut script);
    terminal::print(&script)?;
    Ok(ExitCode::SUCCESS)
}

#[test]
fn the_arguments_are_consistent() {
    Arguments::command().debug_assert();
}
