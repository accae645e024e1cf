//! The failure of a whole run.

use std::path::Path;
use std::{fmt, io};

use super::Diagnostic;

/// The result of compiling or generating.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Everything that a run found wrong.
///
/// Both `Display` and `Debug` show the diagnostics as rustc would, so a build
/// script can simply return it from `main`.
///
/// ```
/// let error = xmldef_build::load("no/such/manifest.xml").unwrap_err();
/// let message = error.diagnostics()[0].message();
/// assert_eq!(message, "cannot read `no/such/manifest.xml`: it does not exist");
/// ```
#[derive(Clone)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The errors, and the warnings found along with them, in file order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn new(messages: impl IntoIterator<Item = String>) -> Self {
        let mut diagnostics = Vec::new();
        for message in messages {
            diagnostics.push(Diagnostic::error(message));
        }
        Self { diagnostics }
    }

    /// A failure to `verb` the file at `path`.
    pub(crate) fn io(verb: &str, path: &Path, error: &io::Error) -> Self {
        Self::new([format!("cannot {verb} `{}`: {}", path.display(), cause(error))])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `main` prints "Error: " and then this.
        write!(f, "xmldef failed\n\n{self}")
    }
}

impl std::error::Error for Error {}

/// The cause of a failed file operation, in the same words on every system.
pub(crate) fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "it does not exist".into(),
        _ => error.to_string(),
    }
}
