//! Tests that need outside tools or files, or that run cargo. `.ci/run` runs them all.

mod conformance;
pub mod corpus;
mod csharp;
mod lua_server;
mod new_project;
mod released_game;
mod specification;
pub mod typescript;
mod xsd;

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;

use crate::support::repository;

/// Runs `command` to success, and returns both its outputs.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let end = &text[text.floor_char_boundary(text.len().saturating_sub(20_000))..];
    assert!(output.status.success(), "{command:?}\n{end}");
    text
}

fn cargo_in(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).env("CARGO_TERM_COLOR", "never");
    command
}

/// A program of another package, up to date.
fn workspace_program(name: &str) -> Command {
    // `cargo run` would choose fewer features than the tests did, and build every library again.
    let build = ["build", "--workspace", "--all-features", "--tests", "--bins"];
    run(cargo_in(repository()).args(build));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug");
    Command::new(folder.join(format!("{name}{EXE_SUFFIX}")))
}

pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}
