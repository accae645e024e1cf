//! How a command fails, and how that is shown.

use std::io::Write;
use std::process::ExitCode;

use xmldef_build::Diagnostic;

pub enum Failure {
    Schema(xmldef_build::Error),
    Input(String),
    Usage(String),
    /// Whoever read the output has gone, as `head` does. That ends the command, but is no fault.
    ReaderGone,
}

impl From<xmldef_build::Error> for Failure {
    fn from(error: xmldef_build::Error) -> Self {
        Self::Schema(error)
    }
}

impl Failure {
    pub fn input(error: impl ToString) -> Self {
        Self::Input(error.to_string())
    }

    pub fn report(self) -> ExitCode {
        match &self {
            Self::ReaderGone => return ExitCode::SUCCESS,
            Self::Schema(error) => show(error.diagnostics()),
            Self::Input(message) | Self::Usage(message) => {
                _ = writeln!(anstream::stderr(), "error: {message}");
            }
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

pub fn warn(message: &str) {
    _ = writeln!(anstream::stderr(), "warning: {message}");
}

/// In colour on a terminal. If stderr is closed, there is nobody to tell.
pub fn show(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        _ = writeln!(anstream::stderr(), "{}\n", diagnostic.styled());
    }
}
