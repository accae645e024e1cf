//! Errors and warnings that point into the XML.

mod render;
mod report;
pub(crate) mod suggest;

use std::fmt;
use std::path::PathBuf;

pub(crate) use report::{Draft, Report};

/// One error or warning. `Display` shows it as rustc would, with the XML excerpt.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let manifest = folder.path().join("manifest.xml");
/// std::fs::write(&manifest, "<protocol-manifest>\n  <module")?;
///
/// let error = xmldef_build::load(&manifest).unwrap_err();
/// let location = error.diagnostics()[0].location().unwrap();
/// assert_eq!((location.line, location.column), (2, 3));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    location: Option<Location>,
    plain: String,
    styled: String,
}

/// Whether a [`Diagnostic`] stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It stops the run.
    Error,
    /// The run goes on.
    Warning,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, reached from the path that the compiler was given.
    pub path: PathBuf,
    /// The number of the line, from 1.
    pub line: usize,
    /// The place in the line, in characters from 1.
    pub column: usize,
}

impl Diagnostic {
    /// Whether it stops the run.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place at fault, unless the diagnostic is about no place in a file.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// What `Display` shows, with a terminal's colour codes.
    pub fn styled(&self) -> &str {
        &self.styled
    }

    pub(crate) fn error(message: String) -> Self {
        render::unlocated(Severity::Error, message)
    }

    pub(crate) fn warning(message: String) -> Self {
        render::unlocated(Severity::Warning, message)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain)
    }
}
