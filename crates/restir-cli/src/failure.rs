//! Why a command stopped, and the exit status that says so.

use crate::terminal;
use restir::LoadError;
use std::{path::PathBuf, process::ExitCode};

pub type Result<T> = std::result::Result<T, Failure>;

/// What shells report for a program that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

#[derive(Debug)]
pub struct Failure {
    pub message: String,
    status: u8,
    /// Files whose mending may help.
    pub files: Vec<PathBuf>,
}

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), status: 1, files: Vec::new() }
    }

    /// The command line is wrong, whatever the files hold.
    pub fn usage(message: impl ToString) -> Self {
        Self { status: 2, ..Self::new(message) }
    }

    pub fn unreadable(error: LoadError) -> Self {
        Self { files: [&error.named_files[..], std::slice::from_ref(&error.path)].concat(), ..Self::new(error) }
    }

    /// Names the file that the failure is about.
    pub fn about(self, path: &std::path::Path) -> Self {
        Self { message: format!("{}: {}", path.display(), self.message), ..self }
    }

    pub fn report(self) -> ExitCode {
        terminal::error(&self.message);
        ExitCode::from(self.status)
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
