//! Giving protobuf's names a form that the schema language takes.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use xmldef_descriptor::limits::{MAX_NAME_LEN, is_identifier};

/// The names of one scope. They differ even once a generator has recased them.
#[derive(Default)]
pub(super) struct Scope {
    snake_case: HashSet<String>,
    camel_case: HashSet<String>,
    /// Names that are refused only as they are spelled.
    forbidden: HashSet<String>,
    /// The last number that was tried after each name, so that no search is repeated.
    last_numbers: HashMap<String, usize>,
}

impl Scope {
    pub fn without(forbidden: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { forbidden: forbidden.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// A name for each of `wanted`. Of two that collide the first is kept, and a name
    /// that is made up never displaces one that is wanted.
    pub fn claim_all(&mut self, wanted: &[impl AsRef<str>]) -> Vec<String> {
        let kept: Vec<_> = wanted.iter().map(|name| self.try_claim(name.as_ref())).collect();
        let mut names = Vec::new();
        for (name, is_kept) in wanted.iter().zip(kept) {
            let name = name.as_ref();
            names.push(if is_kept { name.into() } else { self.claim_similar(name) });
        }
        names
    }

    fn try_claim(&mut self, name: &str) -> bool {
        let snake = name.to_snake_case();
        let camel = name.to_upper_camel_case();
        let is_free = name.len() <= MAX_NAME_LEN
            && name.split('.').all(is_identifier)
            && !self.forbidden.contains(name)
            && !self.snake_case.contains(&snake)
            && !self.camel_case.contains(&camel);
        if is_free {
            self.snake_case.insert(snake);
            self.camel_case.insert(camel);
        }
        is_free
    }

    fn claim_similar(&mut self, wanted: &str) -> String {
        let stem = legal(wanted);
        let mut name = stem.clone();
        while !self.try_claim(&name) {
            let number = self.last_numbers.entry(stem.to_upper_camel_case()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// `name` with a letter first in each of its parts, and short enough to take a number.
pub(super) fn legal(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split('.') {
        let part = part.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let part = part.trim_start_matches('_');
        let has_letter = part.starts_with(char::is_alphabetic);
        parts.push(if has_letter { part.to_owned() } else { format!("x{part}") });
    }
    let mut name = parts.join(".");
    name.truncate(MAX_NAME_LEN - "_4294967295".len());
    name.trim_end_matches(['.', '_']).into()
}
