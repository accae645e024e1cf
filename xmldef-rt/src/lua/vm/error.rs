//! A script that cannot serve.

use std::fmt;

/// Everything that is wrong with a script.
#[derive(Clone, PartialEq, Eq)]
pub struct LuaError {
    pub(in crate::lua) script: String,
    pub(in crate::lua) faults: Vec<String>,
}

impl LuaError {
    pub(crate) fn new(script: &str, fault: impl fmt::Display) -> Self {
        Self { script: script.into(), faults: vec![fault.to_string()] }
    }

    /// The faults of the script, each as one text.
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
