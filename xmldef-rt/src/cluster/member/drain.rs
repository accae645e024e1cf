//! Leaving a cluster: handing the world to the others, saying goodbye, and giving up the lease.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Member;
use crate::cluster::message::Message;
use crate::cluster::records::{self, Key, NodeId, Stage};
use crate::entity::SpaceId;
use crate::node::Core;

#[derive(Default)]
pub(super) struct Drain {
    /// The node that gets what must stay together: all that is in no space, and the founder's key.
    heir: Option<NodeId>,
    /// When the entities were last looked through, and since when only handlers have been left.
    checked_at: Option<Duration>,
    empty_since: Option<Duration>,
    /// Whether its key says that it has left, and when it last failed to change that key.
    is_marked: bool,
    failed_at: Option<Duration>,
    pub has_left: bool,
}

impl Member {
    pub(super) fn heir(&mut self) -> Option<NodeId> {
        if self.drain.heir.is_none_or(|heir| !self.takes_work(heir)) {
            self.drain.heir = self.least_loaded_other().map(|(node, _)| node);
        }
        self.drain.heir
    }

    pub(super) fn go_on_draining(&mut self, core: &mut Core) {
        if self.stage != Stage::Draining || self.heir().is_none() {
            return;
        }
        let staying = self.spaces.hosted.iter().filter(|(_, hosted)| !hosted.is_leaving);
        for (space, run) in Vec::from_iter(staying.map(|(space, hosted)| (*space, hosted.run))) {
            // What `on_start` has made follows the founder's key, so that it is made anew if that node dies.
            let to = match run {
                Some(_) => self.founder.node().filter(|founder| self.takes_work(*founder)),
                None => self.least_loaded_other().map(|(node, _)| node),
            };
            if let Some(node) = to {
                self.hand_space_to(core, space, node);
            }
        }
        if self.drain.checked_at.replace(core.now()) != Some(core.now())
            || self.departures.is_empty()
        {
            let mut entities = core.world.ids();
            entities.sort_unstable();
            for entity in entities {
                self.check_whereabouts(core, entity);
            }
        }
        if core.world.entity_count() > 0 {
            self.drain.empty_since = None;
        } else {
            self.drain.empty_since.get_or_insert(core.now());
        }
    }

    pub(super) fn has_drained(&self, core: &Core) -> bool {
        if core.is_cut_off {
            return true;
        }
        let is_quiet = self.departures.has_none_under_way()
            && self.arrivals.is_empty()
            && self.loans.is_empty()
            && self.calls.is_empty()
            && self.asks.is_empty()
            && self.data.is_idle()
            && self.founder.running.is_none();
        if self.least_loaded_other().is_none() {
            return is_quiet;
        }
        let has_handed_over = core.world.entity_count() == 0
            && self.spaces.hosted.is_empty()
            && self.spaces.records.values().all(|record| {
                record.node != self.me || !self.spaces.homes.contains_key(&SpaceId(record.id))
            })
            && !self.may_become_founder();
        let empty_for = self.drain.empty_since.map(|since| core.now().saturating_sub(since));
        let is_grace_over = empty_for.is_some_and(|time| time >= core.settings.grace);
        let is_idle = self.lanes.are_idle() && self.server_links.are_idle();
        is_quiet && has_handed_over && (is_grace_over || is_idle)
    }

    /// A founder chooses its heir only once it has seen its own key say that it drains. So if it still
    /// takes this node for ready, this node has seen that key by the time that it sees its own.
    fn may_become_founder(&self) -> bool {
        let Some(founder) = self.founder.node() else { return false };
        let is_choosing =
            self.roster.get(founder).is_some_and(|seen| seen.record.stage == Stage::Draining);
        founder == self.me || is_choosing || self.roster.own_stage != Stage::Draining
    }

    pub(super) fn say_goodbye(&mut self, core: &mut Core) {
        self.flush_lanes(core);
        self.flush_server_links();
        self.finish_calls(core);
        let others = self.roster.possible_others();
        let mut receivers = BTreeSet::from_iter(self.network.peers());
        receivers.extend(&others);
        let goodbye = Message::Goodbye { others };
        for node in receivers {
            if !self.roster.is_known_to_be_gone(node) {
                self.network.send_last(node, &goodbye);
            }
        }
        self.stage = Stage::Left;
        self.finish_leaving(core);
    }

    /// The key goes only once the others have had the goodbye, or they would take this for a death.
    pub(super) fn finish_leaving(&mut self, core: &Core) {
        while let Some((from, message)) = self.network.next_message() {
            if let Message::Goodbye { .. } = message {
                self.roster.note_goodbye(from);
            }
        }
        let has_heard =
            |node: NodeId| self.network.is_settled(node) || self.roster.is_known_to_be_gone(node);
        if self.drain.has_left
            || self.lease.is_in_flight
            || !self.network.peers().into_iter().all(has_heard)
        {
            return;
        }
        if self.drain.failed_at != Some(core.now()) {
            self.give_up_lease();
        }
    }

    /// The key first says that the node has left, for one that has joined too late for the goodbye.
    /// If this never succeeds, the key runs out instead.
    fn give_up_lease(&mut self) {
        self.lease.is_in_flight = true;
        self.lease.record.stage = Stage::Left;
        let key = Key::Member(self.me).to_string();
        let value =
            if self.drain.is_marked { None } else { Some(records::write(&self.lease.record)) };
        let swap = self.bus.swap(&key, Some(self.lease.revision), value);
        self.request(swap, move |member, core, outcome| {
            let Ok(Some(revision)) = outcome else {
                member.drain.failed_at = Some(core.now());
                return member.settle_renewal(&key);
            };
            member.lease.revision = revision;
            member.lease.is_in_flight = false;
            member.drain.has_left = member.drain.is_marked;
            member.drain.is_marked = true;
        });
    }
}
