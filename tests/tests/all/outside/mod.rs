//! Tests that need outside tools or files, or that run cargo. `.ci/run` runs them all.

mod conformance;
pub mod corpus;
mod csharp;
mod new_project;
mod specification;
mod xsd;

use std::process::Command;

/// Runs `command` to success, and returns both its outputs.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let end = &text[text.floor_char_boundary(text.len().saturating_sub(20_000))..];
    assert!(output.status.success(), "{command:?}\n{end}");
    text
}

pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}
