//! Keeping a schema's names apart from a language's keywords, and from one another.

use std::collections::{HashMap, HashSet};

/// The words that a language keeps for itself.
pub(crate) struct Keywords(pub &'static [&'static str]);

impl Keywords {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(&name)
    }
}

/// `name` with as many `_` after it as make it free.
///
/// Recasing drops trailing underscores, so such a name can never meet another of the schema's.
pub(crate) fn underscored(mut name: String, is_taken: impl Fn(&str) -> bool) -> String {
    while is_taken(&name) {
        name.push('_');
    }
    name
}

/// The names of one scope, in a language where any name may already be taken.
#[derive(Default)]
pub(crate) struct UniqueNames {
    taken: HashSet<String>,
    /// The last number that was tried after each name, so that no search is repeated.
    last_numbers: HashMap<String, usize>,
}

impl UniqueNames {
    /// `wanted`, with a number after it if it is taken.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.last_numbers.entry(wanted.into()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}
