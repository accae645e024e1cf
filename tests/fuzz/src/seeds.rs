//! The inputs from which a target starts.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Puts `seed` into the folder that `run.sh` names. A target does so before libFuzzer reads that.
pub fn add(seed: &[u8]) {
    if let Some(folder) = env::var_os("XMLDEF_FUZZ_CORPUS") {
        let name = format!("seed-{:016x}", checksum(seed));
        fs::write(Path::new(&folder).join(name), seed).unwrap();
    }
}

pub fn checksum(bytes: &[u8]) -> u64 {
    use std::hash::{DefaultHasher, Hasher};

    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// The text of each file that is at or below one of the repository's `paths`, and has this `ending`.
pub fn texts(paths: &[&str], ending: &str) -> Vec<String> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut unvisited: Vec<PathBuf> = paths.iter().map(|path| repository.join(path)).collect();
    let mut texts = Vec::new();
    while let Some(path) = unvisited.pop() {
        if path.is_dir() {
            unvisited.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.to_string_lossy().ends_with(ending) {
            texts.push(String::from_utf8_lossy(&fs::read(path).unwrap()).into());
        }
    }
    assert!(!texts.is_empty(), "{paths:?} have no file that ends in {ending}");
    texts.sort();
    texts
}

/// Small documents, each with one element of `document` inside those that enclose it.
///
/// It goes by indentation, and so serves for XML and for `.proto` files.
pub fn excerpts(document: &str, max_len: usize) -> Vec<String> {
    let lines = Vec::from_iter(document.lines().filter(|line| !line.trim().is_empty()));
    let indent = |at: usize| lines[at].len() - lines[at].trim_start().len();
    // The last line of the element that starts at a line.
    let end_of = |start: usize| {
        let after = (start + 1..lines.len()).find(|at| indent(*at) <= indent(start));
        after.filter(|after| *after > start + 1).unwrap_or(start)
    };
    let mut excerpts = Vec::new();
    let mut enclosing: Vec<(usize, usize)> = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        if enclosing.pop_if(|(_, end)| *end <= at).is_some() {
            at += 1;
            continue;
        }
        let end = end_of(at);
        let mut excerpt = Vec::from_iter(enclosing.iter().map(|(start, _)| lines[*start]));
        excerpt.extend(&lines[at..=end]);
        excerpt.extend(enclosing.iter().rev().map(|(_, end)| lines[*end]));
        let excerpt = Vec::from_iter(excerpt.into_iter().map(str::trim)).join("\n") + "\n";
        if excerpt.len() <= max_len {
            excerpts.push(excerpt);
            at = end;
        } else if end > at {
            enclosing.push((at, end));
        }
        at += 1;
    }
    excerpts
}
