//! The worked examples of the manual are frames that were really written.

use std::fs;

use super::wire::{from_hex, split_frames, to_hex};
use super::{first_word, path_of};
use crate::support::snippets;

/// The frames of an example, as a transcript has them.
///
/// A row is a sender, bytes, and after two spaces their meaning. One with no sender goes on from the last.
fn frames_of(rows: &str) -> Vec<String> {
    let mut runs: Vec<(&str, Vec<u8>)> = Vec::new();
    for row in rows.lines().filter(|row| !row.is_empty()) {
        let (sender, rest) = first_word(row);
        if !sender.is_empty() {
            runs.push((sender, Vec::new()));
        }
        let bytes = rest.trim_start().split("  ").next().unwrap();
        runs.last_mut().unwrap().1.extend(from_hex(bytes));
    }
    let mut frames = Vec::new();
    for (sender, bytes) in runs {
        for frame in split_frames(&bytes) {
            frames.push(format!("{sender} {}", to_hex(&frame)));
        }
    }
    frames
}

#[test]
fn each_example_has_frames_of_the_transcript_that_it_names_in_their_order() {
    for page in ["docs/frames.md", "docs/replication.md"] {
        let examples = snippets(page, "hex");
        assert!(!examples.is_empty(), "{page} has no examples");
        for example in examples {
            let (name, rows) = example.split_once('\n').unwrap();
            let transcript = fs::read_to_string(path_of(name)).unwrap();
            let mut lines = transcript.lines();
            for frame in frames_of(rows) {
                assert!(lines.any(|line| line == frame), "{page}: {name}.txt lacks {frame}");
            }
        }
    }
}
