//! Rules for routes, which are paired by id.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::{Descriptor, Direction, Method};

use super::access::clients_send;
use super::{Diff, Hurt};

impl Diff<'_> {
    pub(super) fn routes(&mut self, old: &Descriptor, new: &Descriptor) {
        let mut positions = HashMap::new();
        for (position, method) in new.methods.iter().enumerate() {
            positions.insert(method.route_id, position);
        }
        let by_name = ByName::new(&new.methods, |method| &method.full_name);
        let now_reserved = reserved_routes(new);
        for method in &old.methods {
            let name = &method.full_name;
            let id = method.route_id;
            let is_between_servers = method.direction == Direction::ServerToServer;
            let hurts = if is_between_servers { Hurt::OldServers } else { Hurt::OldClients };
            let successor = positions.get(&id).map(|position| &new.methods[*position]);
            if successor.is_none() && now_reserved.contains(&id) {
                let message = "it is retired, and old callers get UNIMPLEMENTED";
                self.report("ROUTE_RETIRED", name, message, Hurt::SourceCode);
            } else if let Some(moved) = by_name.get(name).filter(|moved| moved.route_id != id) {
                let message = format!("its id was {id:#x}, and is now {:#x}", moved.route_id);
                self.report("ROUTE_ID_CHANGED", name, message, hurts);
                self.route_access(method, moved);
            } else if let Some(successor) = successor {
                self.route(method, successor, hurts);
            } else {
                let message = format!("it is gone; retire it with <reserved route=\"{id:#x}\"/>");
                self.report("ROUTE_REMOVED", name, message, hurts);
            }
        }
        let once_reserved = reserved_routes(old);
        for method in new.methods.iter().filter(|method| once_reserved.contains(&method.route_id)) {
            let message = format!("it has the id {:#x}, which was reserved", method.route_id);
            self.report("RESERVED_REUSED", &method.full_name, message, Hurt::OldClients);
        }
    }

    fn route(&mut self, old: &Method, new: &Method, hurts: Hurt) {
        let name = &old.full_name;
        if *name != new.full_name {
            let message = format!("it is now called `{}`", new.full_name);
            self.report("ROUTE_RENAMED", name, message, Hurt::SourceCode);
        }
        self.route_access(old, new);
        if old.kind != new.kind {
            let message =
                format!("it was a {}, and is now a {}", old.kind.as_str(), new.kind.as_str());
            self.report("ROUTE_KIND_CHANGED", name, message, hurts);
            return;
        }
        if old.direction != new.direction {
            let is_wider = new.direction == Direction::Bidirectional && hurts == Hurt::OldClients;
            let hurts = if is_wider { Hurt::SourceCode } else { hurts };
            let message =
                format!("it was {}, and is now {}", old.direction.as_str(), new.direction.as_str());
            self.report("ROUTE_DIRECTION_CHANGED", name, message, hurts);
        }
        if clients_send(old) && new.requires_auth && !old.requires_auth {
            self.report("ROUTE_AUTH_REQUIRED", name, "it now needs a login", hurts);
        }

        self.pair_bodies(old.request_type_id, new.request_type_id, hurts);
        let old_reply = old.response_type_id.or(old.item_type_id);
        let new_reply = new.response_type_id.or(new.item_type_id);
        if let (Some(old_reply), Some(new_reply)) = (old_reply, new_reply) {
            self.pair_bodies(old_reply, new_reply, hurts);
        }
        self.declared_error(
            "ROUTE_ERROR_CHANGED",
            name,
            old.error_type_id,
            new.error_type_id,
            hurts,
        );
    }

    /// Compares the `error` of a route or of an entity's method.
    pub(super) fn declared_error(
        &mut self,
        rule: &'static str,
        place: &str,
        old: Option<u32>,
        new: Option<u32>,
        hurts: Hurt,
    ) {
        let (message, hurts) = match (old, new) {
            (None, None) => return,
            (Some(old), Some(new)) if self.pair_bodies(old, new, hurts) => return,
            (Some(_), Some(_)) => ("its error is now another kind of type", hurts),
            (None, Some(_)) => {
                ("it can now fail with an error that old callers cannot read", hurts)
            }
            (Some(_), None) => ("it no longer declares an error", Hurt::SourceCode),
        };
        self.report(rule, place, message, hurts);
    }

    pub(super) fn pair_bodies(&mut self, old: u32, new: u32, hurts: Hurt) -> bool {
        self.pair(&self.old.value_type(old), &self.new.value_type(new), hurts)
    }
}

fn reserved_routes(descriptor: &Descriptor) -> HashSet<u32> {
    let mut ids = HashSet::new();
    for module in &descriptor.modules {
        for id in &module.reserved_route_ids {
            ids.insert(*id);
        }
    }
    ids
}
