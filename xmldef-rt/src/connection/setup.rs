//! Faults in what a server or a client is set up with.

use std::fmt;
use std::path::Path;

/// Why a secret, a certificate or a network cannot be used. It names the file, if there is one.
#[derive(Clone, PartialEq, Eq)]
pub struct SetupError(pub(crate) String);

impl SetupError {
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self(format!("cannot use `{}`: {cause}", path.display()))
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, so that it reads well when `main` returns it.
impl fmt::Debug for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SetupError {}

/// Reads a file in UTF-8, or in UTF-16 with a byte order mark, as PowerShell's `>` writes it.
pub(crate) fn read_text(path: &Path) -> Result<String, SetupError> {
    let bytes = std::fs::read(path).map_err(|error| SetupError::in_file(path, error))?;
    let text = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    let text = text.ok_or_else(|| SetupError::in_file(path, "it is a binary file, not text"))?;
    // Files that were joined may have a mark each.
    Ok(text.replace('\u{feff}', ""))
}

fn decode_utf16(bytes: &[u8], read_unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    String::from_utf16(&Vec::from_iter(units.iter().copied().map(read_unit))).ok()
}
