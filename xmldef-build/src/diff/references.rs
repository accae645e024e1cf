//! Rules for `entity[T]` and `row[T]`. Their bytes are a number, so what counts is what it may stand for.

use std::collections::{BTreeSet, HashMap, HashSet};

use xmldef_descriptor::resolved::ValueType;
use xmldef_descriptor::{Descriptor, Entities, Entity, Reference, Side, Visibility};

use super::{Diff, Hurt};

/// The entities that both schemas have, by their old names, that each `T` stands for.
#[derive(Default)]
pub(super) struct Referents<'a> {
    old: HashMap<&'a str, BTreeSet<&'a str>>,
    new: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The new version of each old entity, also if `renamedFrom` is what links them.
    successors: HashMap<&'a str, &'a Entity>,
}

impl<'a> Referents<'a> {
    pub fn new(old: &'a Descriptor, new: &'a Descriptor) -> Self {
        let mut this = Self::default();
        for entity in definitions(new) {
            this.successors.insert(&entity.name, entity);
            for former in &entity.renamed_from {
                this.successors.entry(former).or_insert(entity);
            }
        }
        for before in definitions(old) {
            let Some(after) = this.successors.get(&*before.name) else { continue };
            for target in before.ancestors.iter().chain([&before.name]) {
                this.old.entry(target).or_default().insert(&before.name);
            }
            for target in after.ancestors.iter().chain([&after.name]) {
                this.new.entry(target).or_default().insert(&before.name);
            }
        }
        this
    }

    /// Whether only the name of the target has changed.
    fn are_the_same(&self, old: Reference<'_>, new: Reference<'_>) -> bool {
        if self.successors.get(old.target()).is_some_and(|entity| entity.name == new.target()) {
            return true;
        }
        // A row is of one table, whatever heirs its entity has.
        let before = self.old.get(old.target());
        matches!(old, Reference::Entity(_))
            && before.is_some()
            && before == self.new.get(new.target())
    }
}

fn definitions(descriptor: &Descriptor) -> impl Iterator<Item = &Entity> {
    descriptor.entities.iter().flat_map(|all| &all.definitions)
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
    let mut type_refs = Vec::new();
    for ty in descriptor.types.iter().filter(|ty| ty.client_visibility == Visibility::Client) {
        type_refs.extend(ty.type_refs());
    }
    for entity in definitions(descriptor).filter(|entity| entity.has(Side::Client)) {
        let seen = entity.properties.iter().filter(|property| property.is_client_visible());
        type_refs.extend(seen.map(|property| &property.field.type_ref));
    }
    let mut targets = HashSet::new();
    for reference in type_refs.into_iter().flat_map(|type_ref| type_ref.references()) {
        if let Reference::Entity(target) = reference {
            targets.insert(target);
        }
    }
    targets
}
