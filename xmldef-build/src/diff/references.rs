//! Rules for `entity[T]` and `row[T]`. Their bytes are a number, so what counts is what it may stand for.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::resolved::ValueType;
use xmldef_descriptor::{Descriptor, Entities, Reference, Side, Visibility};

use super::{Diff, Hurt};

/// The entities that both schemas have, by their old names, that each `T` stands for.
#[derive(Default)]
pub(super) struct Referents<'a> {
    /// Each entity is given by its position among the old definitions, and those rise.
    old: HashMap<&'a str, Vec<usize>>,
    new: HashMap<&'a str, Vec<usize>>,
    /// The new name of each old entity, also if `renamedFrom` is what links them.
    successors: HashMap<&'a str, &'a str>,
}

impl<'a> Referents<'a> {
    pub fn new(old: &'a Descriptor, new: &'a Descriptor) -> Self {
        let mut this = Self::default();
        for entity in new.definitions() {
            this.successors.insert(&entity.name, &entity.name);
            for former in &entity.renamed_from {
                this.successors.entry(former).or_insert(&entity.name);
            }
        }
        let Some(all) = &new.entities else { return this };
        for (position, before) in old.definitions().iter().enumerate() {
            let Some(after) = this.successors.get(&*before.name).and_then(|name| all.find(name))
            else {
                continue;
            };
            for target in before.ancestors.iter().chain([&before.name]) {
                this.old.entry(target).or_default().push(position);
            }
            for target in after.ancestors.iter().chain([&after.name]) {
                this.new.entry(target).or_default().push(position);
            }
        }
        this
    }

    /// Whether only the name of the target has changed.
    fn are_the_same(&self, old: Reference<'_>, new: Reference<'_>) -> bool {
        if self.successors.get(old.target()) == Some(&new.target()) {
            return true;
        }
        // A row is of one table, whatever heirs its entity has.
        let before = self.old.get(old.target());
        matches!(old, Reference::Entity(_))
            && before.is_some()
            && before == self.new.get(new.target())
    }
}

impl Diff<'_> {
    /// Compares the references in two types that have the same bytes.
    pub(super) fn references(
        &mut self,
        place: &str,
        old: &ValueType<'_>,
        new: &ValueType<'_>,
        hurts: Hurt,
    ) {
        let (message, hurts) = match (old.unwrapped(), new.unwrapped()) {
            (ValueType::List { item: old, .. }, ValueType::List { item: new, .. }) => {
                return self.references(place, old, new, hurts);
            }
            (
                ValueType::Map { key: old_key, value: old },
                ValueType::Map { key: new_key, value: new },
            ) => {
                self.references(place, old_key, new_key, hurts);
                return self.references(place, old, new, hurts);
            }
            (ValueType::Reference(old), ValueType::Reference(new)) if old != new => {
                let is_renamed = self.referents.are_the_same(*old, *new);
                let hurts = if is_renamed { Hurt::SourceCode } else { hurts };
                (format!("it held {old}, and now holds {new}"), hurts)
            }
            (ValueType::Scalar(old), ValueType::Reference(new)) => {
                (format!("it held {}, and now holds {new}", old.as_str()), Hurt::SourceCode)
            }
            (ValueType::Reference(old), ValueType::Scalar(new)) => {
                (format!("it held {old}, and now holds {}", new.as_str()), Hurt::SourceCode)
            }
            _ => return,
        };
        self.report("REFERENCE_CHANGED", place, message, hurts);
    }

    /// An heir that stops extending `T` is no `entity[T]` any more, though old clients take it for one.
    pub(super) fn ancestors(&mut self, before: &Entities, after: &Entities) {
        let known_to_clients = targets_for_clients(self.old.descriptor());
        let still_known = targets_for_clients(self.new.descriptor());
        for old in &before.definitions {
            let Some(new) = after.find(&old.name) else { continue };
            for ancestor in old.ancestors.iter().filter(|name| !new.ancestors.contains(name)) {
                let is_breaking = old.has(Side::Client)
                    && known_to_clients.contains(&**ancestor)
                    && still_known.contains(&**ancestor);
                // A client profile has only the ancestors that a reference names.
                if is_breaking || !after.is_client_profile() {
                    let hurts = if is_breaking { Hurt::OldClients } else { Hurt::SourceCode };
                    let message = format!("it no longer extends `{ancestor}`");
                    self.report("ENTITY_ANCESTOR_REMOVED", &old.name, message, hurts);
                }
            }
        }
    }
}

/// The `T` of each `entity[T]` that clients see.
fn targets_for_clients(descriptor: &Descriptor) -> HashSet<&str> {
    let mut references = Vec::new();
    for ty in descriptor.types.iter().filter(|ty| ty.client_visibility == Visibility::Client) {
        for type_ref in ty.type_refs() {
            references.append(&mut type_ref.references());
        }
    }
    for entity in descriptor.definitions().iter().filter(|entity| entity.has(Side::Client)) {
        for property in &entity.properties {
            if property.is_client_visible() {
                references.append(&mut property.field.type_ref.references());
            }
        }
    }
    let mut targets = HashSet::new();
    for reference in references {
        if let Reference::Entity(target) = reference {
            targets.insert(target);
        }
    }
    targets
}
