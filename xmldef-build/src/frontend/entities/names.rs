//! From the engines' names, which can be anything, to names that every language can use.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use xmldef_descriptor::limits::MAX_NAME_LEN;

use super::markup::Word;
use crate::source::diagnostic::Report;

/// Room for a number at the end.
const MAX_STEM_LEN: usize = MAX_NAME_LEN - 8;

/// Identifiers that stay apart however they are recased.
#[derive(Default)]
pub(crate) struct Names {
    taken: HashSet<String>,
    /// The last number that made a name unique. It only rises, so no search is repeated.
    last_number: usize,
}

impl Names {
    /// A name for `word`, with a warning if it cannot be its own.
    pub fn claim(&mut self, word: &Word, report: &mut Report) -> String {
        let name = self.invent(&word.text);
        if name != word.text {
            let draft = report.warning(
                word.span,
                format!("`{}` is called `{name}` in generated code and JSON", word.text),
            );
            draft.help("names there are ASCII, and must differ in more than letter case and `_`");
        }
        name
    }

    pub fn invent(&mut self, wanted: &str) -> String {
        let stem = identifier(wanted);
        let mut name = stem.clone();
        while self.is_taken(&name) {
            self.last_number = self.last_number.max(1) + 1;
            name = format!("{stem}_{}", self.last_number);
        }
        for recased in recasings(&name) {
            self.taken.insert(recased);
        }
        name
    }

    pub fn is_taken(&self, name: &str) -> bool {
        recasings(name).iter().any(|recased| self.taken.contains(recased))
    }
}

/// Whether every language can use `name` as it is.
pub(super) fn is_identifier(name: &str) -> bool {
    identifier(name) == name
}

/// What generators make of `name`. Two names that share one of these collide.
pub(crate) fn recasings(name: &str) -> [String; 2] {
    [name.to_snake_case(), name.to_upper_camel_case()]
}

pub(crate) fn identifier(name: &str) -> String {
    let mut spelled = String::new();
    for character in name.chars() {
        match character {
            _ if character.is_ascii_alphanumeric() => spelled.push(character),
            _ if character.is_ascii() => spelled.push('_'),
            _ => spelled += &format!("u{:x}", u32::from(character)),
        }
    }
    if !spelled.trim_start_matches('_').starts_with(|first: char| first.is_ascii_alphabetic()) {
        spelled.insert(0, 'x');
    }
    spelled.truncate(MAX_STEM_LEN);
    spelled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_becomes_an_identifier_of_its_own() {
        let mut names = Names::default();
        let given = ["roomId", "room_id", "名字", "a.b", "_", "_1", "roomId"]
            .map(|name| names.invent(name));
        assert_eq!(given, ["roomId", "room_id_2", "u540du5b57", "a_b", "x_", "x_1", "roomId_3"]);
    }
}
