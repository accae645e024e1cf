//! Rules for what clients can now see or do, and could not before.
//!
//! None of it breaks a peer, so a slip here shows nowhere else. What is renamed with
//! `<RenamedFrom>` is followed, as it keeps its stored values.

use std::collections::HashMap;
use std::fmt::Display;

use xmldef_descriptor::{
    Callers, Direction, Entities, Entity, EntityMethod, Method, Property, Side, Type, Visibility,
};

use super::methods::MethodsByName;
use super::{Diff, Hurt};

const POSE_PARTS: [&str; 4] = ["position", "yaw", "pitch", "roll"];

/// An entity, or the component in one of its slots.
#[derive(Clone, Copy)]
struct Holder<'a> {
    definition: &'a Entity,
    entity: &'a Entity,
}

impl Holder<'_> {
    fn is_seen(self) -> bool {
        self.entity.has(Side::Client) && self.definition.has(Side::Client)
    }

    fn callers(self, method: &EntityMethod) -> Callers {
        if self.is_seen() { callers_on(self.entity, method) } else { Callers::Server }
    }
}

/// Who may call a method of `entity`, or of one of its components.
pub(super) fn callers_on(entity: &Entity, method: &EntityMethod) -> Callers {
    match method.allowed_callers() {
        Callers::OwnerOrViewers if entity.has(Side::Base) => Callers::Owner,
        callers => callers,
    }
}

impl Diff<'_> {
    fn widened(&mut self, rule: &'static str, place: &str, message: impl Display) {
        self.report(rule, place, message, Hurt::Access);
    }

    pub(super) fn route_access(&mut self, old: &Method, new: &Method) {
        let name = &old.full_name;
        if clients_send(new) && !clients_send(old) {
            self.widened("ROUTE_OPENED", name, "clients may now send it");
        } else if clients_receive(new) && old.direction == Direction::ServerToServer {
            self.widened("ROUTE_OPENED", name, "it now goes to clients");
        }
        if clients_send(new) && old.requires_auth && !new.requires_auth {
            self.widened("ROUTE_AUTH_DROPPED", name, "it no longer needs a login");
        }
    }

    /// The entities' types are left out, as they are shown along with a member.
    pub(super) fn type_access(&mut self, old: &Type, new: &Type) {
        let is_of_entities = old.module_name() == Entities::MODULE;
        let is_shown = old.client_visibility == Visibility::Server
            && new.client_visibility == Visibility::Client;
        if is_shown && !is_of_entities {
            self.widened("TYPE_SHOWN", &old.full_name, "clients now know of it");
        }
    }

    pub(super) fn entity_access(&mut self, before: &Entities, after: &Entities) {
        // A client profile tells neither what was hidden nor who saw the rest.
        if before.is_client_profile() {
            return;
        }
        let mut entities = Successors::default();
        for (position, entity) in after.definitions.iter().enumerate() {
            if !entity.is_component {
                entities.add(position, &entity.name, &entity.renamed_from);
            }
        }
        for entity in before.definitions.iter().filter(|entity| !entity.is_component) {
            let Some(position) = entities.find(&entity.name, entity.spelling.as_deref()) else {
                continue;
            };
            let successor = &after.definitions[position];
            let old = Holder { definition: entity, entity };
            let new = Holder { definition: successor, entity: successor };
            if new.is_seen() && !old.is_seen() {
                self.widened("ENTITY_SHOWN", &entity.name, "clients now see it");
            } else if new.is_seen() {
                self.pose_access(entity, successor);
            }
            self.member_access(&entity.name, old, new);

            let mut slots = Successors::default();
            for (position, slot) in successor.slots.iter().enumerate() {
                slots.add(position, &slot.name, &slot.renamed_from);
            }
            for slot in &entity.slots {
                if let Some(position) = slots.find(&slot.name, slot.spelling.as_deref())
                    && let Some(old_component) = before.find(&slot.component)
                    && let Some(new_component) = after.find(&successor.slots[position].component)
                {
                    self.member_access(
                        &format!("{}.{}", entity.name, slot.name),
                        Holder { definition: old_component, ..old },
                        Holder { definition: new_component, ..new },
                    );
                }
            }
        }
    }

    fn pose_access(&mut self, old: &Entity, new: &Entity) {
        for (at, part) in POSE_PARTS.into_iter().enumerate() {
            if new.volatile[at] > old.volatile[at] {
                let place = format!("{}.{part}", old.name);
                self.widened(
                    "PROPERTY_SHOWN",
                    &place,
                    "other clients now see it change from further away",
                );
            }
        }
    }

    fn member_access(&mut self, place: &str, old: Holder<'_>, new: Holder<'_>) {
        if !new.is_seen() {
            return;
        }
        let mut properties = Successors::default();
        for (position, property) in new.definition.properties.iter().enumerate() {
            let former = property.field.entity.as_ref().map_or(&[][..], |more| &more.renamed_from);
            properties.add(position, &property.field.name, former);
        }
        for property in &old.definition.properties {
            let name = &property.field.name;
            let spelling = property.field.entity.as_ref().and_then(|more| more.spelling.as_deref());
            if let Some(position) = properties.find(name, spelling)
                && let successor = &new.definition.properties[position]
                && let Some(message) = new_audience(property, old.is_seen(), successor)
            {
                self.widened("PROPERTY_SHOWN", &format!("{place}.{name}"), message);
            }
        }

        let methods = MethodsByName::new(new.definition);
        for method in &old.definition.methods {
            let Some(successor) = methods.get(method) else { continue };
            let place = format!("{place}.{}.{}", method.side.as_str(), method.name);
            let callers = new.callers(successor);
            if callers > old.callers(method) {
                self.widened(
                    "METHOD_OPENED",
                    &place,
                    format_args!("{} may now call it", describe(callers)),
                );
            } else if reach(successor.detail_distance) > reach(method.detail_distance) {
                self.widened("METHOD_OPENED", &place, "its calls now reach clients further away");
            }
        }
    }
}

/// The positions of members, by name and by each former name. A present name wins over another's former one.
#[derive(Default)]
struct Successors<'a>(HashMap<&'a str, usize>);

impl<'a> Successors<'a> {
    fn add(&mut self, position: usize, name: &'a str, former_names: &'a [String]) {
        self.0.insert(name, position);
        for former in former_names {
            self.0.entry(former).or_insert(position);
        }
    }

    /// The member that continues the old one with this `name` in code, or this `spelling` in the XML.
    fn find(&self, name: &str, spelling: Option<&str>) -> Option<usize> {
        self.0.get(name).or_else(|| self.0.get(spelling?)).copied()
    }
}

/// Who now sees a property that they did not see. `was_seen` is whether clients saw its holder.
fn new_audience(old: &Property, was_seen: bool, new: &Property) -> Option<&'static str> {
    let radius = |property: &Property| reach(property.detail_level.map(|level| level.radius));
    if new.other_clients && !(was_seen && old.other_clients) {
        Some("other clients now see it")
    } else if new.own_client && !(was_seen && old.own_client) {
        Some("the entity's own client now sees it")
    } else if new.other_clients && radius(new) > radius(old) {
        Some("other clients now see it change from further away")
    } else {
        None
    }
}

fn reach(distance: Option<f32>) -> f32 {
    distance.unwrap_or(f32::MAX)
}

fn describe(callers: Callers) -> &'static str {
    match callers {
        Callers::Server => "no client",
        Callers::Owner => "the entity's own client",
        Callers::OwnerOrViewers => "each client that sees the entity, if nobody owns it,",
        Callers::Viewers => "each client that sees the entity",
    }
}

pub(super) fn clients_send(route: &Method) -> bool {
    matches!(route.direction, Direction::ClientToServer | Direction::Bidirectional)
}

fn clients_receive(route: &Method) -> bool {
    matches!(route.direction, Direction::ServerToClient | Direction::Bidirectional)
}
