//! What a node must not have once it is at rest, for the simulation.

use super::Member;
use crate::node::Core;

impl Member {
    /// Names each kind of thing that is still open. Clients count only if there should be none.
    pub(in crate::cluster) fn leftovers(
        &self,
        core: &Core,
        has_clients: bool,
    ) -> Vec<&'static str> {
        let shells = core.world.shells();
        let kinds = [
            ("asks", !self.asks.is_empty()),
            ("calls", !self.calls.is_empty()),
            ("routes", self.calls.route_count() > 0),
            ("held calls", self.deeds.held_ids().next().is_some()),
            ("loans", !self.loans.is_empty()),
            ("departures", !self.departures.is_empty()),
            ("arrivals", !self.arrivals.is_empty()),
            ("searches", self.directory.is_waiting() || !self.spaces.searched_for.is_empty()),
            ("rows in transit", !core.registry().in_transit.is_empty()),
            ("calls to rows", core.registry().has_waiting_calls()),
            ("steps that wait for the opening", !self.founder.waiting_for_opening.is_empty()),
            ("leaving spaces", self.spaces.hosted.values().any(|hosted| hosted.is_leaving)),
            ("partial spaces", self.spaces.hosted.values().any(|hosted| !hosted.is_whole)),
            ("members of shells", shells.iter().any(|shell| core.world.member_count(*shell) > 0)),
            ("fronts", !has_clients && self.fronts.count() > 0),
            ("lanes", !has_clients && self.lanes.count() > 0),
            ("clients of other nodes", !has_clients && !core.sessions.elsewhere.is_empty()),
        ];
        kinds.into_iter().filter(|(_, is_open)| *is_open).map(|(kind, _)| kind).collect()
    }
}
