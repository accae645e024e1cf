//! A script that cannot serve.

use std::fmt;

/// Everything that is wrong with a script.
#[derive(Clone, PartialEq, Eq)]
pub struct LuaError {
    script: String,
    faults: Vec<String>,
}

impl LuaError {
    pub(crate) fn new(script: &str, fault: impl fmt::Display) -> Self {
        Self::with_faults(script, vec![fault.to_string()])
    }

    pub(in crate::lua) fn with_faults(script: &str, faults: Vec<String>) -> Self {
        Self { script: script.into(), faults: faults.into_iter().map(explained).collect() }
    }

    /// The faults of the script, each as one text.
    pub fn faults(&self) -> &[String] {
        &self.faults
    }
}

/// Lua shows a character that it cannot read as its first byte, and an editor may not show it at all.
fn explained(fault: String) -> String {
    let Some((before, rest)) = fault.split_once("near '<\\") else { return fault };
    let Some((byte, after)) = rest.split_once(">'") else { return fault };
    let character = match byte.parse::<u8>() {
        Ok(byte) if byte.is_ascii() => "a control character",
        Ok(_) => "a character outside ASCII, such as a no-break space or a curly quote",
        Err(_) => return fault,
    };
    format!("{before}near {character}{after}")
}

impl fmt::Display for LuaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load {}:\n  {}", self.script, self.faults.join("\n  "))
    }
}

/// As `Display`, so that it reads well when `main` returns it.
impl fmt::Debug for LuaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LuaError {}
