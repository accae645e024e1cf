//! Rules for entities. Clients pair their members by name.

use std::collections::HashMap;

use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::{Descriptor, EngineIds, Entities, Entity, EntityMethod, Side};

use super::methods::{MethodVersion, MethodsByName};
use super::{Diff, Hurt};

/// An entity, or the component in one of its slots, in the old and the new definitions.
struct Versions<'a> {
    place: String,
    old: &'a Entity,
    new: &'a Entity,
    /// The entity itself, or the one that has the slot.
    old_owner: &'a Entity,
    new_owner: &'a Entity,
    /// Whether old clients know of it.
    is_seen: bool,
}

impl Versions<'_> {
    fn hurts(&self, is_visible: bool) -> Hurt {
        if self.is_seen && is_visible { Hurt::OldClients } else { Hurt::SourceCode }
    }
}

/// The present name for each `<RenamedFrom>`. Of several claims, the first counts.
#[derive(Default)]
struct Renames<'a>(HashMap<&'a str, &'a str>);

impl<'a> Renames<'a> {
    fn add(&mut self, former_names: &'a [String], name: &'a str) {
        for former in former_names {
            self.0.entry(former).or_insert(name);
        }
    }

    fn get(&self, former: &str) -> Option<&'a str> {
        self.0.get(former).copied()
    }
}

impl<'a> Diff<'a> {
    pub(super) fn entities(&mut self, old: &'a Descriptor, new: &'a Descriptor) {
        let Some(before) = &old.entities else { return };
        let none = Entities::default();
        let after = new.entities.as_ref().unwrap_or(&none);
        let all = self.pair_entities(before, after);
        self.lost_durable_methods(before, after);
        // What clients see goes first, so that a type which both use counts as theirs.
        for hurts in [Hurt::OldClients, Hurt::StoredRows, Hurt::SourceCode] {
            for versions in &all {
                self.properties(versions, hurts);
                self.methods(versions, hurts);
            }
            self.compare_pending();
        }
        for versions in &all {
            self.engine_ids(versions);
        }
        self.ancestors(before, after);
        self.digest(before, after);
        self.entity_access(before, after);
        self.storage(old, new);
    }

    /// Reports each entity and slot that is gone, and returns the rest.
    fn pair_entities<'e>(
        &mut self,
        before: &'e Entities,
        after: &'e Entities,
    ) -> Vec<Versions<'e>> {
        let mut renames = Renames::default();
        for entity in &after.definitions {
            renames.add(&entity.renamed_from, &entity.name);
        }
        let mut all = Vec::new();
        for old in before.definitions.iter().filter(|entity| !entity.is_component) {
            let place = &old.name;
            let is_seen = old.has(Side::Client);
            let hurts = if is_seen { Hurt::OldClients } else { Hurt::SourceCode };
            let Some(new) = after.find(place).filter(|entity| !entity.is_component) else {
                let new_name = renames.get(old.spelling.as_ref().unwrap_or(place));
                self.gone(["ENTITY_REMOVED", "ENTITY_RENAMED"], place, new_name, hurts);
                continue;
            };
            if is_seen && !new.has(Side::Client) {
                self.report("ENTITY_REMOVED", place, "clients no longer see it", hurts);
            }
            let versions = Versions {
                place: place.clone(),
                old,
                new,
                old_owner: old,
                new_owner: new,
                is_seen,
            };
            all.append(&mut self.pair_slots(&versions, before, after));
            all.push(versions);
        }
        all
    }

    fn pair_slots<'e>(
        &mut self,
        owner: &Versions<'e>,
        before: &'e Entities,
        after: &'e Entities,
    ) -> Vec<Versions<'e>> {
        let by_name = ByName::new(&owner.new.slots, |slot| &slot.name);
        let mut renames = Renames::default();
        for slot in &owner.new.slots {
            renames.add(&slot.renamed_from, &slot.name);
        }
        let mut all = Vec::new();
        for slot in &owner.old.slots {
            let Some(old) = before.find(&slot.component) else { continue };
            let place = format!("{}.{}", owner.place, slot.name);
            let is_seen = owner.is_seen && old.has(Side::Client);
            let successor = by_name.get(&slot.name).and_then(|new| after.find(&new.component));
            match successor.filter(|component| component.has(Side::Client) || !is_seen) {
                Some(new) => all.push(Versions { place, old, new, is_seen, ..*owner }),
                None => self.gone(
                    ["PROPERTY_REMOVED", "PROPERTY_RENAMED"],
                    &place,
                    renames.get(&slot.name),
                    owner.hurts(is_seen),
                ),
            }
        }
        all
    }

    fn gone(
        &mut self,
        [removed, renamed]: [&'static str; 2],
        place: &str,
        new_name: Option<&str>,
        hurts: Hurt,
    ) {
        match new_name {
            Some(name) => {
                self.report(renamed, place, format_args!("it is now called `{name}`"), hurts)
            }
            None => self.report(removed, place, "it is gone", hurts),
        }
    }

    /// Compares the properties whose changes hurt as `hurts` says.
    fn properties(&mut self, versions: &Versions<'_>, hurts: Hurt) {
        let by_name = ByName::new(&versions.new.properties, |property| &property.field.name);
        let mut renames = Renames::default();
        for property in &versions.new.properties {
            if let Some(more) = &property.field.entity {
                renames.add(&more.renamed_from, &property.field.name);
            }
        }
        for old in &versions.old.properties {
            if versions.hurts(old.is_client_visible()) != hurts {
                continue;
            }
            let name = &old.field.name;
            let place = &format!("{}.{name}", versions.place);
            let Some(new) = by_name.get(name) else {
                self.gone(
                    ["PROPERTY_REMOVED", "PROPERTY_RENAMED"],
                    place,
                    renames.get(name),
                    hurts,
                );
                continue;
            };
            let before = self.old.property(old);
            let mut after = self.new.property(new);
            // A native property's rules bind only the server's code, and no client profile has them.
            if versions.new.is_native {
                if !self.is_old_for_clients() {
                    self.validation_rules(place, &before, &after, Hurt::SourceCode);
                }
                after.rules = &[];
            }
            self.field("PROPERTY_TYPE_CHANGED", place, &before, &after, hurts);
            let is_narrower =
                old.own_client && !new.own_client || old.other_clients && !new.other_clients;
            if hurts == Hurt::OldClients && (is_narrower || !new.is_client_visible()) {
                self.report(
                    "PROPERTY_HIDDEN",
                    place,
                    "some clients that saw it no longer do",
                    hurts,
                );
            }
        }
    }

    /// Compares the methods whose changes hurt as `hurts` says.
    fn methods(&mut self, versions: &Versions<'_>, hurts: Hurt) {
        let by_name = MethodsByName::new(versions.new);
        for old in &versions.old.methods {
            let concerns = if old.is_durable {
                Hurt::StoredRows
            } else {
                versions.hurts(old.is_client_visible())
            };
            if concerns != hurts {
                continue;
            }
            let place = &format!("{}.{}", versions.place, method_name(old));
            let Some(new) = by_name.get(old) else {
                if old.is_durable {
                    // `lost_durable_methods` has reported it.
                    continue;
                }
                // No client misses a call that the server no longer makes.
                self.report(
                    "METHOD_REMOVED",
                    place,
                    "it is gone",
                    versions.hurts(old.exposure.is_some()),
                );
                continue;
            };
            let old = MethodVersion { method: old, owner: versions.old_owner };
            let new = MethodVersion { method: new, owner: versions.new_owner };
            self.method(place, old, new, hurts);
        }
    }

    fn engine_ids(&mut self, versions: &Versions<'_>) {
        if versions.new.is_native && !versions.old.is_native {
            let message = "a module now declares it, so it has none of the engine's ids or bytes";
            self.report("ENGINE_FORM_DROPPED", &versions.place, message, Hurt::EnginePeers);
        }
        let mut shifted = Vec::new();
        if let (Some(old), Some(new)) = (versions.old.engine_id, versions.new.engine_id)
            && old != new
        {
            shifted.push("its own type id".into());
        }
        let new_members = numbered_members(versions.new);
        let by_name = ByName::new(&new_members, |(name, _)| name);
        for (name, old_ids) in numbered_members(versions.old) {
            if by_name.get(&name).is_some_and(|(_, ids)| *ids != old_ids) {
                shifted.push(name);
            }
        }
        if !shifted.is_empty() {
            let message = format!("the engine's ids have shifted for {}", shifted.join(", "));
            self.report("ENGINE_IDS_SHIFTED", &versions.place, message, Hurt::EnginePeers);
        }
    }

    fn digest(&mut self, before: &Entities, after: &Entities) {
        if let (Some(old), Some(new)) = (engine_digest(before), engine_digest(after))
            && old != new
        {
            let message = format!("the digest was {old}, and is now {new}");
            self.report("ENGINE_DIGEST_CHANGED", Entities::MODULE, message, Hurt::EnginePeers);
        }
    }
}

fn engine_digest(entities: &Entities) -> Option<&str> {
    entities.engine_tables.as_ref()?["md5"].as_str()
}

/// Such as `cell.say`.
fn method_name(method: &EntityMethod) -> String {
    format!("{}.{}", method.side.as_str(), method.name)
}

fn numbered_members(entity: &Entity) -> Vec<(String, EngineIds)> {
    let mut members = Vec::new();
    for property in &entity.properties {
        if let Some(ids) = property.engine_ids {
            members.push((property.field.name.clone(), ids));
        }
    }
    for slot in &entity.slots {
        if let Some(ids) = slot.engine_ids {
            members.push((slot.name.clone(), ids));
        }
    }
    for method in &entity.methods {
        if let Some(ids) = method.engine_ids {
            members.push((method_name(method), ids));
        }
    }
    members
}
