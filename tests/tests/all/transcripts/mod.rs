//! Whole connections, byte for byte, against the files in `tests/transcripts`, whose README has the format.
//!
//! After a change that is meant, run these with `XMLDEF_TRANSCRIPTS=overwrite` and read the diff.

mod asks;
mod entities;
mod interpolation;
mod manual;
mod player;
mod recorder;
mod replay;
mod replicas;
mod reports;
mod routes;
mod wire;

use std::fs;
use std::path::PathBuf;

use crate::support::repository;

pub fn folder() -> PathBuf {
    repository().join("tests/transcripts")
}

fn path_of(name: &str) -> PathBuf {
    folder().join(format!("{name}.txt"))
}

/// The path of each transcript, in the order of their names.
pub fn paths() -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder()).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "txt") {
            paths.push(path);
        }
    }
    assert!(!paths.is_empty());
    paths.sort();
    paths
}

/// The first word of `text`, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
