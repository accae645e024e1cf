//! Rules for routes, which are paired by id.

use std::collections::{HashMap, HashSet};

use xmldef_rt::descriptor::{Descriptor, Method};
use xmldef_rt::route::Direction;

use super::{Diff, Hurt};

impl<'a> Diff<'a> {
    pub(super) fn routes(&mut self, old: &'a Descriptor, new: &'a Descriptor) {
        let by_id: HashMap<_, _> =
            new.methods.iter().map(|method| (method.route_id, method)).collect();
        let by_name: HashMap<_, _> =
            new.methods.iter().map(|method| (&method.full_name, method)).collect();
        let [was_reserved, is_reserved] = [old, new].map(|it| {
            HashSet::<u32>::from_iter(
                it.modules.iter().flat_map(|it| &it.reserved_route_ids).copied(),
            )
        });
        for method in &old.methods {
            let (name, id) = (&method.full_name, method.route_id);
            let hurts = if method.direction == Direction::ServerToServer {
                Hurt::OldServers
            } else {
                Hurt::OldClients
            };
            match (by_id.get(&id), by_name.get(name).filter(|moved| moved.route_id != id)) {
                (None, _) if is_reserved.contains(&id) => self.report(
                    "ROUTE_RETIRED",
                    name,
                    "it is retired, and old callers get UNIMPLEMENTED",
                    Hurt::SourceCode,
                ),
                (_, Some(moved)) => {
                    let message = format!("its id was {id:#x}, and is now {:#x}", moved.route_id);
                    self.report("ROUTE_ID_CHANGED", name, message, hurts);
                    self.route_access(method, moved);
                }
                (None, None) => self.report(
                    "ROUTE_REMOVED",
                    name,
                    format_args!("it is gone; retire it with <reserved route=\"{id:#x}\"/>"),
                    hurts,
                ),
                (Some(new), None) => self.route(method, new, hurts),
            }
        }
        for method in new.methods.iter().filter(|method| was_reserved.contains(&method.route_id)) {
            let message = format!("it has the id {:#x}, which was reserved", method.route_id);
            self.report("RESERVED_REUSED", &method.full_name, message, Hurt::OldClients);
        }
    }

    fn route(&mut self, old: &Method, new: &Method, hurts: Hurt) {
        let name = &old.full_name;
        if *name != new.full_name {
            self.report(
                "ROUTE_RENAMED",
                name,
                format_args!("it is now called `{}`", new.full_name),
                Hurt::SourceCode,
            );
        }
        self.route_access(old, new);
        if old.kind != new.kind {
            let message =
                format!("it was a {}, and is now a {}", old.kind.as_str(), new.kind.as_str());
            return self.report("ROUTE_KIND_CHANGED", name, message, hurts);
        }
        if old.direction != new.direction {
            let is_wider = new.direction == Direction::Bidirectional && hurts == Hurt::OldClients;
            let message =
                format!("it was {}, and is now {}", old.direction.as_str(), new.direction.as_str());
            self.report(
                "ROUTE_DIRECTION_CHANGED",
                name,
                message,
                if is_wider { Hurt::SourceCode } else { hurts },
            );
        }
        let is_from_clients =
            matches!(old.direction, Direction::ClientToServer | Direction::Bidirectional);
        if is_from_clients && new.requires_auth && !old.requires_auth {
            self.report("ROUTE_AUTH_REQUIRED", name, "it now needs a login", hurts);
        }

        let bodies = |it: &Method| {
            [Some(it.request_type_id), it.response_type_id, it.item_type_id, it.error_type_id]
        };
        for pair in bodies(old).into_iter().zip(bodies(new)) {
            // Only the error can be added, taken away, or be of another kind.
            let (message, hurts) = match pair {
                (Some(old), Some(new))
                    if !self.pair(self.old.named_shape(old), self.new.named_shape(new), hurts) =>
                {
                    ("its error is now another kind of type", hurts)
                }
                (None, Some(_)) => {
                    ("it can now fail with an error that old callers cannot read", hurts)
                }
                (Some(_), None) => ("it no longer declares an error", Hurt::SourceCode),
                _ => continue,
            };
            self.report("ROUTE_ERROR_CHANGED", name, message, hurts);
        }
    }
}
