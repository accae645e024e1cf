//! Rules for durable methods. A stored call names its method and its slot, and follows a table that is renamed.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::{Entities, Entity, EntityMethod, Side};

use super::{Diff, Hurt};

impl Diff<'_> {
    /// Reports each durable method that a stored call would no longer find.
    pub(super) fn lost_durable_methods(&mut self, before: &Entities, after: &Entities) {
        let mut by_former_name = HashMap::new();
        for new in &after.definitions {
            for former in &new.renamed_from {
                by_former_name.entry(former).or_insert(new);
            }
        }
        for old in before.definitions.iter().filter(|entity| !entity.is_component) {
            let mut durable = base_methods(before, old);
            durable.retain(|(_, method)| method.is_durable);
            if durable.is_empty() {
                continue;
            }
            let spelling = old.spelling.as_ref().unwrap_or(&old.name);
            let renamed = by_former_name.get(spelling).copied();
            let mut kept = HashSet::new();
            if let Some(new) = after.find(&old.name).or(renamed) {
                for (name, _) in base_methods(after, new) {
                    kept.insert(name);
                }
            }
            for (name, _) in durable.iter().filter(|(name, _)| !kept.contains(name)) {
                let place = format!("{}.{name}", old.name);
                let message = "it is gone, and stored calls may name it";
                self.report("DURABLE_METHOD_REMOVED", &place, message, Hurt::StoredRows);
            }
        }
    }

    pub(super) fn durability(&mut self, place: &str, old: &EntityMethod, new: &EntityMethod) {
        if old.is_durable != new.is_durable && !self.is_old_for_clients() {
            let message = if new.is_durable {
                "it is now durable, so its failure no longer undoes its sender's turn"
            } else {
                "it is no longer durable, so its sender no longer hears of a failure"
            };
            self.report("METHOD_DURABILITY_CHANGED", place, message, Hurt::SourceCode);
        }
        // A failed call holds its error until its sender has heard.
        if old.is_durable && old.error_type_id.is_some() {
            let rule = "METHOD_ERROR_CHANGED";
            self.declared_error(
                rule,
                place,
                old.error_type_id,
                new.error_type_id,
                Hurt::StoredRows,
            );
        }
    }
}

/// The base methods of an entity and its components, by names such as `base.pay` and `purse.base.pay`.
fn base_methods<'a>(all: &'a Entities, entity: &'a Entity) -> Vec<(String, &'a EntityMethod)> {
    let mut holders = vec![(String::new(), entity)];
    for slot in &entity.slots {
        if let Some(component) = all.find(&slot.component) {
            holders.push((format!("{}.", slot.name), component));
        }
    }
    let mut methods = Vec::new();
    for (prefix, holder) in holders {
        for method in holder.methods.iter().filter(|method| method.side == Side::Base) {
            methods.push((format!("{prefix}base.{}", method.name), method));
        }
    }
    methods
}
