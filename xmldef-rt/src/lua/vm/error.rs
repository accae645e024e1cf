//! A script that cannot serve.

use std::fmt;

/// Everything that is wrong with a script.
#[derive(Clone, PartialEq, Eq)]
pub struct LuaError {
    pub(super) script: String,
    pub(super) faults: Vec<String>,
}

impl LuaError {
    pub(super) fn new(script: &str, fault: impl fmt::Display) -> Self {
        Self { script: script.into(), faults: vec![fault.to_string()] }
    }

    /// One text for each fault.
    pub fn faults(&self) -> &[String] {
        &self.faults
    }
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
