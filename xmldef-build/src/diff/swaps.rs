//! Rules for renames whose old name stays in use, as in a swap. The rules that pair by name miss them.

use std::collections::HashSet;

use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::tables::{DatabaseSchema, Label, PairKind, StoredType, pair};

use super::{Diff, Hurt};

/// A stored entity, property or key.
struct Member<'a> {
    label: &'a Label,
    /// What stands between its place and the name of one of its members, such as `[].`.
    separator: String,
    members: Vec<Member<'a>>,
}

impl<'a> Member<'a> {
    fn name(&self) -> &str {
        &self.label.spelling
    }

    fn entities(schema: &'a DatabaseSchema) -> Vec<Self> {
        let mut entities = Vec::new();
        for table in &schema.tables {
            let mut members = Vec::new();
            for column in &table.columns {
                members.push(Self::value(&column.label, &column.ty));
            }
            entities.push(Self { label: &table.label, separator: ".".into(), members });
        }
        entities
    }

    fn value(label: &'a Label, mut ty: &'a StoredType) -> Self {
        let mut separator = String::new();
        while let StoredType::List(item, _) = ty {
            separator += "[]";
            ty = item;
        }
        separator.push('.');
        let mut members = Vec::new();
        if let StoredType::Dict(keys, _) = ty {
            for key in keys.iter().filter(|key| !key.is_transient) {
                members.push(Self::value(&key.label, &key.ty));
            }
        }
        Self { label, separator, members }
    }
}

impl Diff<'_> {
    pub(super) fn swaps(&mut self, old: &DatabaseSchema, new: &DatabaseSchema) {
        self.swaps_among("", &Member::entities(old), &Member::entities(new));
    }

    fn swaps_among(&mut self, prefix: &str, old: &[Member<'_>], new: &[Member<'_>]) {
        let pairs = pair(&labels(old), &labels(new));
        let old_by_name = ByName::new(old, Member::name);
        let new_by_name = ByName::new(new, Member::name);
        let mut continued = HashSet::new();
        for pair in pairs.iter().flatten() {
            continued.insert(old[pair.old].name());
        }
        for (after, pair) in new.iter().zip(&pairs) {
            let Some(pair) = pair else { continue };
            let before = &old[pair.old];
            let name = &after.label.spelling;
            let place = format!("{prefix}{}", before.label.spelling);
            // That has a rule of its own.
            let is_late = old_by_name.get(name).is_some() && !continued.contains(name.as_str());
            let old_name_stays = new_by_name.get(before.name()).is_some();
            if pair.kind == PairKind::Renamed && old_name_stays && !is_late {
                let message = format!("its stored values now belong to `{name}`");
                self.report("STORED_VALUE_RENAMED", &place, message, Hurt::SourceCode);
            }
            if pair.kind == PairKind::SameName
                && let Some(tag) = dropped_swap(before.label, after.label, &old_by_name)
            {
                let message = format!(
                    "its swap with `{tag}` is gone, so a rollback gives each name its former \
                     values; if this is no rollback, keep the <RenamedFrom>"
                );
                self.report("STORED_RENAME_REVERSED", &place, message, Hurt::StoredRows);
            }
            let prefix = format!("{place}{}", before.separator);
            self.swaps_among(&prefix, &before.members, &after.members);
        }
    }
}

fn labels<'a>(members: &[Member<'a>]) -> Vec<&'a Label> {
    members.iter().map(|member| member.label).collect()
}

/// A `<RenamedFrom>` that only `old` has, and from which the old tags lead back to `old`.
fn dropped_swap<'a>(
    old: &'a Label,
    new: &Label,
    old_by_name: &ByName<'_, Member<'a>>,
) -> Option<&'a String> {
    for tag in old.renamed_from.iter().filter(|tag| !new.renamed_from.contains(tag)) {
        let mut seen = HashSet::new();
        let mut pending = vec![tag];
        while let Some(name) = pending.pop() {
            let Some(&Member { label, .. }) = old_by_name.get(name) else { continue };
            if *name == old.spelling || !seen.insert(name.as_str()) {
                continue;
            }
            if label.renamed_from.contains(&old.spelling) {
                return Some(tag);
            }
            for former in &label.renamed_from {
                pending.push(former);
            }
        }
    }
    None
}
