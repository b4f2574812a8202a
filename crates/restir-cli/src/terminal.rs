//! All printing. Names come from other people's files, so nothing is written that a terminal would act on.

use crate::failure::{Failure, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use restir::Warning;
use serde_json::{Value, json};
use std::io::{ErrorKind, Write, stderr, stdout};

/// Control characters, and those that reorder the text round them.
fn acts_on_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with such characters spelled as JSON spells them.
fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    for character in line.chars() {
        if acts_on_terminal(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    print(lines.into_iter().map(|line| escape(line.as_ref()) + "\n").collect::<String>().as_bytes())
}

pub fn print_json(value: &Value) -> Result<()> {
    print_lines(format!("{value:#}").lines())
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn say(line: &str) {
    let _ = writeln!(stderr(), "{}", escape(line));
}

/// An error may quote the lines of a file.
pub fn error(message: &str) {
    format!("error: {message}").lines().for_each(say);
}

pub fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| say(&format!("warning: {} [{}]", warning.message, warning.code)));
}

pub fn warnings_json(warnings: &[Warning]) -> Value {
    warnings.iter().map(|warning| json!({ "code": warning.code, "message": warning.message })).collect()
}

/// A number of things, such as "1 frame" or "43,818 lights".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}

/// A progress bar. It shows only on a terminal, and is gone once it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    const STEPS: u64 = 10_000;

    pub fn loading(quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(Self::STEPS) };
        let bar = Self(bar.with_finish(ProgressFinish::AndClear));
        bar.set_template("{spinner} Loading ({elapsed})");
        if !bar.0.is_hidden() {
            bar.0.enable_steady_tick(std::time::Duration::from_millis(200));
        }
        bar
    }

    pub fn start_rendering(&self) {
        self.0.reset();
        self.set_template("Rendering [{bar:36}] {percent:>3}%  {eta} left");
    }

    pub fn set(&self, fraction: f64) {
        self.0.set_position((fraction * Self::STEPS as f64) as u64);
    }

    /// Takes the bar away while `write` uses the terminal.
    pub fn suspend(&self, write: impl FnOnce()) {
        self.0.suspend(write);
    }

    fn set_template(&self, template: &str) {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        self.0.set_style(style.progress_chars("=> "));
    }
}
