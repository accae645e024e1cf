//! Which of the old entities, properties or keys each new one continues.

use std::collections::HashMap;

use crate::descriptor::Field;
use crate::descriptor::order::Order;

/// How the definitions name something.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Label {
    /// As the XML spells it. A component's property starts with its slot and a dot.
    pub spelling: String,
    /// Each `<RenamedFrom>`, in the same form.
    #[cfg_attr(
        feature = "sql",
        serde(default, skip_serializing_if = "crate::descriptor::is_default")
    )]
    pub renamed_from: Vec<String>,
    /// Whether the definitions no longer have it.
    #[cfg_attr(
        feature = "sql",
        serde(default, skip_serializing_if = "crate::descriptor::is_default")
    )]
    pub is_retired: bool,
}

impl Label {
    /// From the name in code, and the XML's if that differs.
    pub fn new(name: &str, spelling: Option<&String>, renamed_from: &[String]) -> Self {
        let spelling = spelling.map_or(name, |spelling| spelling).into();
        Self { spelling, renamed_from: renamed_from.into(), is_retired: false }
    }

    /// That of a property or a key.
    pub fn of(field: &Field) -> Self {
        match &field.entity {
            Some(more) => Self::new(&field.name, more.spelling.as_ref(), &more.renamed_from),
            None => Self::new(&field.name, None, &[]),
        }
    }

    /// The same inside `slot`. Either of the two may have been renamed.
    pub fn within(&self, slot: &Self) -> Self {
        let names =
            |label: &Self| [vec![label.spelling.clone()], label.renamed_from.clone()].concat();
        let ours = names(self);
        let mut all = names(slot)
            .into_iter()
            .flat_map(|slot| ours.iter().map(move |name| format!("{slot}.{name}")));
        Self {
            spelling: all.next().unwrap_or_default(),
            renamed_from: all.collect(),
            is_retired: false,
        }
    }
}

/// The old one that a new one continues.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// Its position.
    pub old: usize,
    /// Whether the old one was itself renamed from the new one's name, as after a rollback.
    pub is_reversal: bool,
}

/// For each of `new`, the one of `old` that it continues.
///
/// A `<RenamedFrom>` applies once: the label that comes of it lists the tag, and so shows that it has.
pub fn pair(old: &[&Label], new: &[&Label]) -> Vec<Option<Pair>> {
    let (mut by_name, mut by_former_name) = (Shelf::default(), Shelf::default());
    // What is in use goes before what is retired.
    let mut order = Vec::from_iter(0..old.len());
    order.order_by_key(|at| old[*at].is_retired);
    for at in order {
        by_name.put(&old[at].spelling, at);
        old[at].renamed_from.iter().for_each(|name| by_former_name.put(name, at));
    }
    let is_applied = |label: &Label, former: &String| {
        by_name
            .0
            .get(&*label.spelling)
            .into_iter()
            .flatten()
            .any(|at| old[*at].renamed_from.contains(former))
    };
    let pending = new
        .iter()
        .map(|label| Vec::from_iter(label.renamed_from.iter().filter(|it| !is_applied(label, it))));
    let pending = Vec::from_iter(pending);

    let (mut pairs, mut taken) = (vec![None; new.len()], vec![false; old.len()]);
    for pass in 0..3 {
        for (at, label) in new.iter().enumerate() {
            let found = match pass {
                _ if pairs[at].is_some() => continue,
                // The name that is in use wins, if there were several.
                0 => {
                    let formers = pending[at].iter().filter_map(|name| by_name.peek(name, &taken));
                    formers.min_by_key(|at| old[*at].is_retired)
                }
                1 => by_name.peek(&label.spelling, &taken),
                _ => by_former_name.peek(&label.spelling, &taken),
            };
            pairs[at] = found
                .inspect(|old| taken[*old] = true)
                .map(|old| Pair { old, is_reversal: pass == 2 });
        }
    }
    pairs
}

#[derive(Default)]
struct Shelf<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> Shelf<'a> {
    fn put(&mut self, name: &'a str, at: usize) {
        self.0.entry(name).or_default().push(at);
    }

    fn peek(&self, name: &str, taken: &[bool]) -> Option<usize> {
        self.0.get(name)?.iter().copied().find(|at| !taken[*at])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `b<a` is `b`, renamed from `a`.
    fn olds(old: &str, new: &str) -> Vec<Option<usize>> {
        let labels = |list: &str| {
            let label = |text: &str| {
                let names = Vec::from_iter(text.split('<').map(String::from));
                Label::new(&names[0], None, &names[1..])
            };
            Vec::from_iter(list.split(' ').map(label))
        };
        let (old, new) = (labels(old), labels(new));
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
    }
}
