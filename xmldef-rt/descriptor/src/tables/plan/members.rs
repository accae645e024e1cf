//! Matching the old and new members of one thing: the entities of a schema, the properties of an
//! entity, or the keys of a dict. The rules about names are the same for all three.

use std::collections::{BTreeSet, HashMap};

use super::pairing::{Pair, PairKind, pair_stored};
use super::renumbering::Numbering;
use super::risk::{Risk, RiskKind, StoredValues};
use crate::tables::label::Label;

/// Matches members, and gathers the risks of one migration.
#[derive(Default)]
pub(super) struct Matcher {
    /// The number of this migration.
    pub migration: u32,
    /// The migration after which the database held the new schema, if it ever did.
    pub rollback_to: Option<u32>,
    /// The places that the old schema gave up with `<Retired>`.
    pub old_retired: BTreeSet<String>,
    /// The places that the new schema gives up.
    pub new_retired: BTreeSet<String>,
    pub risks: Vec<Risk>,
    /// The places that go out of use, with a `<Retired>` or without.
    pub out_of_use: Vec<String>,
}

/// What becomes of each member. The labels are those for the new catalog.
pub(super) struct Matches {
    /// For each new member, the position of the old one that it continues.
    pub new: Vec<(Option<usize>, Label)>,
    /// The positions of the old members that none continues.
    pub retired: Vec<(usize, Label)>,
}

/// The old members of the thing at `parent`.
pub(super) struct OldMembers<'a> {
    pub parent: &'a str,
    /// Whether a module declares the new thing, so that advice is in its words.
    pub is_native: bool,
    pub labels: Vec<&'a Label>,
    /// Where a database has the values of the member at a position.
    pub values: &'a dyn Fn(usize) -> StoredValues,
}

impl OldMembers<'_> {
    fn rename_tag(&self) -> &'static str {
        if self.is_native { "`renamedFrom`" } else { "<RenamedFrom>" }
    }

    pub fn place(&self, name: &str) -> String {
        if self.parent.is_empty() { name.into() } else { format!("{}.{name}", self.parent) }
    }
}

impl Matcher {
    pub fn match_members(&mut self, old: &OldMembers<'_>, new: &[&Label]) -> Matches {
        let is_given_up = |name: &str| covers(&self.new_retired, &old.place(name));
        let pairs = pair_stored(&old.labels, new, self.rollback_to, &is_given_up);
        let mut is_continued = vec![false; old.labels.len()];
        for pair in pairs.iter().flatten() {
            is_continued[pair.old] = true;
        }
        let mut in_use = HashMap::new();
        for (at, label) in old.labels.iter().enumerate() {
            if let Some(name) = label.stored_name() {
                in_use.insert(name, at);
            }
        }

        self.check_claims(old, &in_use, new, &pairs);
        self.check_ids(old, new, &pairs);

        let mut matches = Matches { new: Vec::new(), retired: Vec::new() };
        // By the position of an old member: the name whose values take its place.
        let mut displaced_by = HashMap::new();
        for (label, pair) in new.iter().zip(pairs) {
            self.check_return(old, label, pair);
            let Some(pair) = pair else {
                matches.new.push((None, label.added(self.migration)));
                continue;
            };
            let old_label = old.labels[pair.old];
            self.check_pair(old, &in_use, label, pair);
            if pair.kind != PairKind::SameId
                && let Some(namesake) = in_use.get(&*label.spelling)
            {
                displaced_by.insert(*namesake, (&old_label.spelling, pair.kind));
            }
            matches.new.push((Some(pair.old), old_label.changed_to(label, self.migration)));
        }
        for (at, label) in old.labels.iter().enumerate().filter(|(at, _)| !is_continued[*at]) {
            match displaced_by.get(&at) {
                Some((source, kind)) => self.note_displaced(old, at, source, *kind),
                None if label.is_retired => {}
                None => self.note_removed(old, at),
            }
            matches.retired.push((at, label.retired(self.migration)));
        }
        matches
    }

    pub fn add_risk(
        &mut self,
        kind: RiskKind,
        place: String,
        reason: String,
        values: Option<StoredValues>,
    ) {
        self.risks.push(Risk { kind, place, reason, values });
    }

    /// Notes each member that starts empty, because another is renamed from the same name.
    fn check_claims(
        &mut self,
        old: &OldMembers<'_>,
        in_use: &HashMap<&str, usize>,
        new: &[&Label],
        pairs: &[Option<Pair>],
    ) {
        // By the position of an old member: the name that it is renamed to.
        let mut new_names = HashMap::new();
        for (label, pair) in new.iter().zip(pairs) {
            if let Some(Pair { old, kind: PairKind::Renamed }) = pair {
                new_names.insert(*old, &label.spelling);
            }
        }
        for (label, pair) in new.iter().zip(pairs) {
            if pair.is_some() || label.is_retired {
                continue;
            }
            for tag in &label.renamed_from {
                let Some(at) = in_use.get(&**tag) else { continue };
                let Some(rival) = new_names.get(at) else { continue };
                let reason = format!(
                    "`{rival}` is renamed from `{tag}` too, and gets its values; this would get none"
                );
                let place = old.place(&label.spelling);
                self.add_risk(RiskKind::ContestedRename, place, reason, Some((old.values)(*at)));
            }
        }
    }

    /// Notes each field whose values go to another, as when one is put in or taken out and those
    /// after it are numbered anew.
    fn check_ids(&mut self, old: &OldMembers<'_>, new: &[&Label], pairs: &[Option<Pair>]) {
        let numbering = Numbering::new(ids_in_use(&old.labels), ids_in_use(new));
        for (label, pair) in new.iter().zip(pairs) {
            if let Some(Pair { old: at, kind: PairKind::SameId }) = *pair
                && let Some(name) = old.labels[at].stored_name()
                && let Some(reason) = numbering.shift(name, &label.spelling)
            {
                let values = Some((old.values)(at));
                self.add_risk(RiskKind::Renumbered, old.place(name), reason, values);
            }
        }
    }

    /// Notes a member that would load values from before it went out of use.
    fn check_return(&mut self, old: &OldMembers<'_>, label: &Label, pair: Option<Pair>) {
        let continues_one_in_use = pair.is_some_and(|pair| !old.labels[pair.old].is_retired);
        if label.is_retired || continues_one_in_use {
            return;
        }
        let retired_name = label.names().find(|name| covers(&self.old_retired, &old.place(name)));
        let (kind, name) = match (retired_name, pair) {
            (Some(name), _) => (RiskKind::Returned, name),
            (None, Some(pair)) => (RiskKind::Revived, &old.labels[pair.old].spelling),
            (None, None) => return,
        };
        let identity = if label.id.is_some() { "id" } else { "name" };
        let reason = format!(
            "`{name}` went out of use, and its values from before that would be loaded again; \
             to start afresh, choose another {identity}"
        );
        let values = pair.map(|pair| (old.values)(pair.old));
        self.add_risk(kind, old.place(&label.spelling), reason, values);
    }

    fn check_pair(
        &mut self,
        old: &OldMembers<'_>,
        in_use: &HashMap<&str, usize>,
        label: &Label,
        pair: Pair,
    ) {
        let old_label = old.labels[pair.old];
        let place = old.place(&label.spelling);
        if label.is_retired {
            if !old_label.is_retired {
                self.note_removed(old, pair.old);
            }
            return;
        }
        if pair.kind == PairKind::Reversed {
            let name = &old_label.spelling;
            let reason = format!(
                "it was renamed to `{name}`, and gets those values back; if this is no rollback, \
                 keep the {}, or retire `{name}`",
                old.rename_tag()
            );
            let values = Some((old.values)(pair.old));
            self.add_risk(RiskKind::ReversedRename, place, reason, values);
        } else if pair.kind == PairKind::SameName && self.rollback_to.is_none() {
            for tag in label.renamed_from.iter().filter(|tag| !old_label.renamed_from.contains(tag))
            {
                if !old_label.has_had_tag(tag) {
                    let reason = format!(
                        "its {} comes after the name was in use, so the values of `{tag}` would \
                         replace what was stored since",
                        old.rename_tag()
                    );
                    self.add_risk(RiskKind::LateRename, place.clone(), reason, None);
                } else if let Some(successor) = in_use.get(&**tag) {
                    let reason = format!(
                        "its {} was applied once and then dropped; it is not applied again, so \
                         `{tag}` keeps its values",
                        old.rename_tag()
                    );
                    let values = Some((old.values)(*successor));
                    self.add_risk(RiskKind::RestoredRename, place.clone(), reason, values);
                }
            }
        }
    }

    /// Notes an old member whose name stays, and gets the values of `source`.
    fn note_displaced(&mut self, old: &OldMembers<'_>, at: usize, source: &str, why: PairKind) {
        let place = old.place(&old.labels[at].spelling);
        let (kind, reason) = if why == PairKind::Renamed {
            let reason = format!(
                "its {} comes after the name was in use, so the values of `{source}` would \
                 replace what was stored since",
                old.rename_tag()
            );
            (RiskKind::LateRename, reason)
        } else {
            let reason = format!("what was stored under this name gives way to `{source}`");
            (RiskKind::ReversedRename, reason)
        };
        self.out_of_use.push(place.clone());
        self.add_risk(kind, place, reason, Some((old.values)(at)));
    }

    fn note_removed(&mut self, old: &OldMembers<'_>, at: usize) {
        let name = &old.labels[at].spelling;
        let place = old.place(name);
        self.out_of_use.push(place.clone());
        if covers(&self.new_retired, &place) {
            return;
        }
        // The tag names a property without its slot, and a pose as a whole.
        let is_pose = name.starts_with('<');
        let tag = if is_pose { "position" } else { name.rsplit('.').next().unwrap_or(name) };
        let advice = match old.labels[at].id {
            Some(id) if old.is_native => format!("to give them up, write <reserved id=\"{id}\"/>"),
            _ if old.is_native => format!(
                "for a rename use `renamedFrom`, and to give them up <reserved name=\"{tag}\"/>"
            ),
            _ => format!(
                "for a rename use <RenamedFrom>, and to give them up <Retired>{tag}</Retired>"
            ),
        };
        let reason = format!("its stored values would no longer be loaded; {advice}");
        self.add_risk(RiskKind::Removed, place, reason, Some((old.values)(at)));
    }
}

fn ids_in_use<'a>(labels: &'a [&'a Label]) -> impl Iterator<Item = (i64, &'a str)> {
    labels.iter().filter_map(|label| Some((label.id?.into(), label.stored_name()?)))
}

/// Whether `place` is one of `places`, or lies in a slot that is.
fn covers(places: &BTreeSet<String>, place: &str) -> bool {
    let slot = place.rsplit_once('.').map(|(slot, _)| slot).filter(|slot| slot.contains('.'));
    places.contains(place) || slot.is_some_and(|slot| places.contains(slot))
}
