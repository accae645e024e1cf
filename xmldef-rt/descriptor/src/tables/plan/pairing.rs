//! Which of the old entities, properties or keys each new one continues.

use std::collections::{HashMap, HashSet};

use crate::tables::label::Label;

/// The old entity, property or key that a new one continues.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// The position of the old one.
    pub old: usize,
    /// Why the two belong together.
    pub kind: PairKind,
}

/// What ties a new entity, property or key to an old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairKind {
    /// They are fields of a struct, and have one id.
    SameId,
    /// They have one name.
    SameName,
    /// The new one has a `<RenamedFrom>` with the name of the old one.
    Renamed,
    /// The old one was itself renamed from the name of the new one, as after a rollback.
    Reversed,
}

/// For each of `new`, the one of `old` that it continues.
///
/// A `<RenamedFrom>` applies once: the label that comes of it lists the tag, and so shows that it has.
pub fn pair(old: &[&Label], new: &[&Label]) -> Vec<Option<Pair>> {
    pair_stored(old, new, None, &|_| false)
}

/// Pairs as [`pair`] does, with what a database and a schema know besides.
///
/// `rollback_to` is the migration after which the database held the new schema. `is_given_up`
/// says whether the new schema retires a name.
pub(super) fn pair_stored(
    old: &[&Label],
    new: &[&Label],
    rollback_to: Option<u32>,
    is_given_up: &dyn Fn(&str) -> bool,
) -> Vec<Option<Pair>> {
    let mut pairing = Pairing::new(old, new);
    pairing.pair_by_id();
    if let Some(migration) = rollback_to {
        pairing.pair_by_history(migration);
    }
    pairing.pair_by_tag();
    pairing.pair_reversals(is_given_up);
    pairing.pair_by_name();
    pairing.pairs
}

struct Pairing<'a> {
    old: &'a [&'a Label],
    new: &'a [&'a Label],
    /// The positions of the old labels with each spelling.
    by_name: HashMap<&'a str, Vec<usize>>,
    is_taken: Vec<bool>,
    pairs: Vec<Option<Pair>>,
}

impl<'a> Pairing<'a> {
    fn new(old: &'a [&'a Label], new: &'a [&'a Label]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (at, label) in old.iter().enumerate() {
            by_name.entry(label.spelling.as_str()).or_default().push(at);
        }
        Self { old, new, by_name, is_taken: vec![false; old.len()], pairs: vec![None; new.len()] }
    }

    fn pair_by_id(&mut self) {
        let mut by_id: HashMap<u32, Vec<usize>> = HashMap::new();
        for (at, label) in self.old.iter().enumerate() {
            if let Some(id) = label.id {
                by_id.entry(id).or_default().push(at);
            }
        }
        for (at, label) in self.new.iter().enumerate() {
            if let Some(candidates) = label.id.and_then(|id| by_id.get(&id)) {
                self.join(at, self.best_free(candidates), PairKind::SameId);
            }
        }
    }

    fn pair_by_history(&mut self, migration: u32) {
        let mut by_name_then = HashMap::new();
        for (at, label) in self.old.iter().enumerate() {
            if let Some(name) = label.stored_name_after(migration) {
                by_name_then.insert(name, at);
            }
        }
        for (at, label) in self.new.iter().enumerate() {
            let Some(&old) = by_name_then.get(&*label.spelling) else { continue };
            let old_name = &self.old[old].spelling;
            let kind = if *old_name == label.spelling {
                PairKind::SameName
            } else if label.renamed_from.contains(old_name) {
                PairKind::Renamed
            } else {
                PairKind::Reversed
            };
            self.join(at, Some(old), kind);
        }
    }

    fn pair_by_tag(&mut self) {
        for (at, label) in self.new.iter().enumerate() {
            let namesakes = self.named(&label.spelling);
            let mut candidates = Vec::new();
            for tag in &label.renamed_from {
                let is_applied =
                    namesakes.iter().any(|namesake| self.old[*namesake].has_had_tag(tag));
                if !is_applied {
                    candidates.extend_from_slice(self.named(tag));
                }
            }
            self.join(at, self.best_free(&candidates), PairKind::Renamed);
        }
    }

    /// A renamed one that has vanished, while its former name is there, has been rolled back.
    fn pair_reversals(&mut self, is_given_up: &dyn Fn(&str) -> bool) {
        let new_names: HashSet<&str> = self.new.iter().map(|label| &*label.spelling).collect();
        let mut by_former_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (at, label) in self.old.iter().enumerate() {
            let Some(name) = label.stored_name() else { continue };
            if !new_names.contains(name) && !is_given_up(name) {
                for tag in &label.renamed_from {
                    by_former_name.entry(tag).or_default().push(at);
                }
            }
        }
        for (at, label) in self.new.iter().enumerate() {
            if let Some(renamed) = by_former_name.get(&*label.spelling) {
                self.join(at, self.best_free(renamed), PairKind::Reversed);
            }
        }
    }

    fn pair_by_name(&mut self) {
        for (at, label) in self.new.iter().enumerate() {
            self.join(at, self.best_free(self.named(&label.spelling)), PairKind::SameName);
        }
    }

    fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// One that is in use goes before one that is retired.
    fn best_free(&self, candidates: &[usize]) -> Option<usize> {
        let mut first_retired = None;
        for &at in candidates {
            if self.is_taken[at] {
                continue;
            }
            if !self.old[at].is_retired {
                return Some(at);
            }
            first_retired.get_or_insert(at);
        }
        first_retired
    }

    fn join(&mut self, new: usize, old: Option<usize>, kind: PairKind) {
        let Some(old) = old else { return };
        let has_other_id = self.old[old].id.zip(self.new[new].id).is_some_and(|(a, b)| a != b);
        if self.pairs[new].is_none() && !self.is_taken[old] && !has_other_id {
            self.is_taken[old] = true;
            self.pairs[new] = Some(Pair { old, kind });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `b<a` is `b`, renamed from `a`.
    fn labels(list: &str) -> Vec<Label> {
        let label = |text: &str| {
            let names = Vec::from_iter(text.split('<').map(String::from));
            Label::new(&names[0], None, &names[1..])
        };
        list.split(' ').map(label).collect()
    }

    fn olds(old: &str, new: &str) -> Vec<Option<usize>> {
        let old = labels(old);
        let new = labels(new);
        let pairs = pair(&Vec::from_iter(&old), &Vec::from_iter(&new));
        pairs.into_iter().map(|pair| pair.map(|pair| pair.old)).collect()
    }

    #[test]
    fn a_rename_applies_once() {
        assert_eq!(olds("a", "a b<a"), [None, Some(0)]);
        assert_eq!(olds("a b<a", "a b<a"), [Some(0), Some(1)]);
        assert_eq!(olds("a b", "a<b b<a"), [Some(1), Some(0)]);
        assert_eq!(olds("a<b b<a", "a<b b<a"), [Some(0), Some(1)]);
    }

    #[test]
    fn versions_can_be_skipped_or_rolled_back() {
        assert_eq!(olds("a", "c<a<b"), [Some(0)]);
        assert_eq!(olds("b<a", "c<a<b"), [Some(0)]);
        assert_eq!(olds("b<a", "a"), [Some(0)]);
        assert_eq!(olds("a b<a", "a"), [Some(1)]);
    }
}
