//! Rules for entities. Clients pair their members by name.

use std::collections::HashMap;

use xmldef_rt::EngineIds;
use xmldef_rt::descriptor::{Definition, Descriptor, Entities, Entity, Exposure, Side};

use super::access::callers_on;
use super::{Diff, Hurt};

/// The entity in the old and the new definitions, or the component in one of its slots.
struct Nodes<'a> {
    place: String,
    old: &'a Entity,
    new: &'a Entity,
    /// Whether old clients know of it.
    is_seen: bool,
    /// The entity itself, or the one that has the slot.
    old_owner: &'a Entity,
    new_owner: &'a Entity,
    is_client_profile: bool,
}

impl Nodes<'_> {
    fn hurts(&self, is_visible: bool) -> Hurt {
        if self.is_seen && is_visible { Hurt::OldClients } else { Hurt::SourceCode }
    }
}

impl<'a> Diff<'a> {
    pub(super) fn entities(&mut self, old: &'a Descriptor, new: &'a Descriptor) {
        let Some(before) = &old.entities else { return };
        let mut all = Vec::new();
        for entity in before.definitions.iter().filter(|entity| !entity.is_component) {
            let (place, is_seen) = (&entity.name, entity.has(Side::Client));
            let hurts = if is_seen { Hurt::OldClients } else { Hurt::SourceCode };
            let after = new.entities.as_ref();
            match after
                .and_then(|after| Some((after, after.find(place).filter(|it| !it.is_component)?)))
            {
                Some((after, successor)) => {
                    if is_seen && !successor.has(Side::Client) {
                        self.report("ENTITY_REMOVED", place, "clients no longer see it", hurts);
                    }
                    let nodes = Nodes {
                        place: place.clone(),
                        old: entity,
                        new: successor,
                        is_seen,
                        old_owner: entity,
                        new_owner: successor,
                        is_client_profile: before.is_client_profile(),
                    };
                    all.extend(self.slots(&nodes, before, after));
                    all.push(nodes);
                }
                None => {
                    let mut others = after.into_iter().flat_map(|after| &after.definitions);
                    let renamed = others.find(|it| {
                        it.renamed_from.contains(entity.spelling.as_ref().unwrap_or(place))
                    });
                    self.gone(
                        ["ENTITY_REMOVED", "ENTITY_RENAMED"],
                        place,
                        renamed.map(|it| &it.name),
                        hurts,
                    );
                }
            }
        }
        // What clients see goes first, so that a type which both use counts as theirs.
        for is_for_clients in [true, false] {
            for nodes in &all {
                self.properties(nodes, is_for_clients);
                self.methods(nodes, is_for_clients);
            }
            self.compare_pending();
        }
        all.iter().for_each(|nodes| self.engine_ids(nodes));
        self.digest(before, new.entities.as_ref());
        self.entity_access(before, new.entities.as_ref());
        self.storage(old, new);
    }

    fn gone(
        &mut self,
        [removed, renamed]: [&'static str; 2],
        place: &str,
        now: Option<&String>,
        hurts: Hurt,
    ) {
        match now {
            Some(name) => {
                self.report(renamed, place, format_args!("it is now called `{name}`"), hurts)
            }
            None => self.report(removed, place, "it is gone", hurts),
        }
    }

    fn slots(
        &mut self,
        owner: &Nodes<'a>,
        before: &'a Entities,
        after: &'a Entities,
    ) -> Vec<Nodes<'a>> {
        let pairs = owner.old.slots.iter().filter_map(|slot| {
            let (place, old) =
                (format!("{}.{}", owner.place, slot.name), before.find(&slot.component)?);
            let is_seen = owner.is_seen && old.has(Side::Client);
            let successor = owner.new.slots.iter().find(|it| it.name == slot.name);
            let new = successor
                .and_then(|it| after.find(&it.component))
                .filter(|it| it.has(Side::Client) || !is_seen);
            if new.is_none() {
                let renamed =
                    owner.new.slots.iter().find(|it| it.renamed_from.contains(&slot.name));
                self.gone(
                    ["PROPERTY_REMOVED", "PROPERTY_RENAMED"],
                    &place,
                    renamed.map(|it| &it.name),
                    owner.hurts(is_seen),
                );
            }
            Some(Nodes { place, old, new: new?, is_seen, ..*owner })
        });
        pairs.collect()
    }

    fn properties(&mut self, nodes: &Nodes<'a>, is_for_clients: bool) {
        let by_name: HashMap<_, _> =
            nodes.new.properties.iter().map(|it| (&it.field.name, it)).collect();
        for old in &nodes.old.properties {
            let (name, hurts) = (&old.field.name, nodes.hurts(old.is_client_visible()));
            if is_for_clients != (hurts == Hurt::OldClients) {
                continue;
            }
            let place = &format!("{}.{name}", nodes.place);
            let Some(new) = by_name.get(name) else {
                let mut fields = nodes.new.properties.iter().map(|it| &it.field);
                let renamed = fields
                    .find(|it| it.entity.as_ref().is_some_and(|it| it.renamed_from.contains(name)));
                self.gone(
                    ["PROPERTY_REMOVED", "PROPERTY_RENAMED"],
                    place,
                    renamed.map(|it| &it.name),
                    hurts,
                );
                continue;
            };
            self.field("PROPERTY_TYPE_CHANGED", place, &old.field, &new.field, hurts);
            let is_narrower =
                old.own_client && !new.own_client || old.other_clients && !new.other_clients;
            if is_for_clients && (is_narrower || !new.is_client_visible()) {
                self.report(
                    "PROPERTY_HIDDEN",
                    place,
                    "some clients that saw it no longer do",
                    hurts,
                );
            }
        }
    }

    fn methods(&mut self, nodes: &Nodes<'a>, is_for_clients: bool) {
        let by_name: HashMap<_, _> =
            nodes.new.methods.iter().map(|it| ((it.side, &it.name), it)).collect();
        for old in &nodes.old.methods {
            let hurts = nodes.hurts(old.is_client_visible());
            if is_for_clients != (hurts == Hurt::OldClients) {
                continue;
            }
            let place = &format!("{}.{}.{}", nodes.place, old.side.as_str(), old.name);
            let Some(new) = by_name.get(&(old.side, &old.name)) else {
                // No client misses a call that the server no longer makes.
                self.report(
                    "METHOD_REMOVED",
                    place,
                    "it is gone",
                    nodes.hurts(old.exposure.is_some()),
                );
                continue;
            };
            // A client profile does not say whom the server lets call.
            let is_narrower = if nodes.is_client_profile {
                engine_reach(new.exposure) < engine_reach(old.exposure)
            } else {
                callers_on(nodes.new_owner, new) < callers_on(nodes.old_owner, old)
            };
            if is_narrower {
                self.report(
                    "METHOD_HIDDEN",
                    place,
                    "some clients that could call it no longer can",
                    hurts,
                );
            }
            let [before, after] =
                [self.old.get(old.arguments_type_id), self.new.get(new.arguments_type_id)];
            if let (Definition::Struct(before), Definition::Struct(after)) =
                (&before.definition, &after.definition)
            {
                self.structs(place, before, after, hurts);
            }
        }
    }

    fn engine_ids(&mut self, nodes: &Nodes<'_>) {
        let (old, new) =
            (numbered_members(nodes.old), HashMap::<_, _>::from_iter(numbered_members(nodes.new)));
        let shifted =
            old.into_iter().filter(|(name, ids)| new.get(name).is_some_and(|now| now != ids));
        let mut shifted = Vec::from_iter(shifted.map(|(name, _)| name));
        if nodes.old.engine_id.zip(nodes.new.engine_id).is_some_and(|(old, new)| old != new) {
            shifted.insert(0, "its own type id".into());
        }
        if !shifted.is_empty() {
            let message = format!("the engine's ids have shifted for {}", shifted.join(", "));
            self.report("ENGINE_IDS_SHIFTED", &nodes.place, message, Hurt::EnginePeers);
        }
    }

    fn digest(&mut self, old: &Entities, new: Option<&Entities>) {
        let digests = [Some(old), new].map(|all| all?.engine_tables.as_ref()?["md5"].as_str());
        if let [Some(old), Some(new)] = digests
            && old != new
        {
            self.report(
                "ENGINE_DIGEST_CHANGED",
                Entities::MODULE,
                format_args!("the digest was {old}, and is now {new}"),
                Hurt::EnginePeers,
            );
        }
    }
}

fn engine_reach(exposure: Option<Exposure>) -> u8 {
    match exposure {
        None => 0,
        Some(Exposure::AllClients) => 2,
        Some(_) => 1,
    }
}

fn numbered_members(entity: &Entity) -> Vec<(String, EngineIds)> {
    let properties = entity.properties.iter().map(|it| (it.field.name.clone(), it.engine_ids));
    let slots = entity.slots.iter().map(|it| (it.name.clone(), it.engine_ids));
    let methods = entity
        .methods
        .iter()
        .map(|it| (format!("{}.{}", it.side.as_str(), it.name), it.engine_ids));
    properties.chain(slots).chain(methods).filter_map(|(name, ids)| Some((name, ids?))).collect()
}
