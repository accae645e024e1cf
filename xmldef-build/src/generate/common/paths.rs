//! Paths that stay apart, and legal, on Windows and macOS.

use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct Paths {
    /// Each path that was given out, by its lower case.
    given: HashMap<String, String>,
}

impl Paths {
    /// The path of `name` in `folder`. The same name always gets the same.
    pub fn child(&mut self, folder: &str, name: &str) -> String {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit()).to_lowercase();
        let is_device =
            matches!((&*stem, name.len()), ("con" | "prn" | "aux" | "nul", 3) | ("com" | "lpt", 4));
        let mut path = format!("{folder}/{name}{}", if is_device { "_" } else { "" });
        while *self.given.entry(path.to_lowercase()).or_insert_with(|| path.clone()) != path {
            path.push('_');
        }
        path
    }
}
