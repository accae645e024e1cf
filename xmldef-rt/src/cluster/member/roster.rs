//! Which nodes there are, and taking one that is silent for dead.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Member;
use crate::cluster::message::Message;
use crate::cluster::records::{self, Key, MemberRecord, NodeId, PROTOCOL, Stage};
use crate::node::{Core, NodeError};

#[derive(Default)]
pub(super) struct Roster {
    /// The others.
    members: BTreeMap<NodeId, Seen>,
    /// Those whose keys are gone, and those that have said goodbye. No id ever comes back.
    forgotten: FxHashSet<NodeId>,
    left: FxHashSet<NodeId>,
    /// Those of which the leader is being asked.
    doubted: BTreeSet<NodeId>,
    to_bury: VecDeque<NodeId>,
    /// This node's stage, as far as its own mirror of the keys has come.
    pub own_stage: Stage,
}

pub(super) struct Seen {
    pub record: MemberRecord,
    revision: u64,
    /// When its key last changed.
    at: Duration,
    /// The load that this node has sent it since.
    pub promised: usize,
}

impl Roster {
    /// The other nodes that are not gone.
    pub fn others(&self) -> impl Iterator<Item = (NodeId, &Seen)> {
        let members = self.members.iter().filter(|(node, _)| !self.left.contains(node));
        members.map(|(node, seen)| (*node, seen))
    }

    /// The [others](Self::others), and the nodes that have been heard of and may be among them.
    pub fn possible_others(&self) -> Vec<NodeId> {
        let mut nodes = self.doubted.clone();
        nodes.extend(self.members.keys());
        nodes.into_iter().filter(|node| !self.is_known_to_be_gone(*node)).collect()
    }

    /// A number that grows whenever a node is found to be gone.
    pub fn gone_count(&self) -> usize {
        self.left.len() + self.forgotten.len()
    }

    pub fn get(&self, node: NodeId) -> Option<&Seen> {
        self.members.get(&node).filter(|_| !self.left.contains(&node))
    }

    pub fn promise(&mut self, node: NodeId, load: usize) {
        if let Some(seen) = self.members.get_mut(&node) {
            seen.promised += load;
        }
    }

    pub fn is_known_to_be_gone(&self, node: NodeId) -> bool {
        self.forgotten.contains(&node) || self.left.contains(&node)
    }

    pub fn is_forgotten(&self, node: NodeId) -> bool {
        self.forgotten.contains(&node)
    }

    pub fn has_said_goodbye(&self, node: NodeId) -> bool {
        self.left.contains(&node)
    }

    pub fn note_goodbye(&mut self, node: NodeId) {
        self.left.insert(node);
        self.to_bury.push_back(node);
    }

    /// The next node to be [buried](Member::bury). Its last messages must have been taken.
    pub fn next_gone(&mut self) -> Option<NodeId> {
        self.to_bury.pop_front()
    }

    fn forget(&mut self, node: NodeId) {
        self.members.remove(&node);
        if self.forgotten.insert(node) {
            self.to_bury.push_back(node);
        }
    }
}

impl Member {
    pub(super) fn take_member(
        &mut self,
        core: &mut Core,
        node: NodeId,
        revision: u64,
        value: Option<&[u8]>,
    ) {
        let Some(value) = value else {
            if node == self.me && self.stage != Stage::Left {
                self.lose_lease(core);
            } else if node != self.me {
                self.roster.forget(node);
            }
            return;
        };
        if node == self.me && self.stage == Stage::Draining {
            let record = records::read::<MemberRecord>(&Key::Member(node), value);
            self.roster.own_stage = record.map_or(Stage::Draining, |record| record.stage);
            self.keys.are_changed = true;
        }
        let earlier = self.roster.members.get(&node);
        if node == self.me
            || self.roster.is_forgotten(node)
            || earlier.is_some_and(|seen| seen.revision == revision)
        {
            return;
        }
        let record: MemberRecord = records::read(&Key::Member(node), value).unwrap_or_default();
        self.keys.are_changed |= earlier.is_none_or(|seen| seen.record.stage != record.stage);
        if self.stage == Stage::Joining && earlier.is_some() {
            self.check_fellow(core, &record);
        }
        if record.stage == Stage::Left && !self.roster.has_said_goodbye(node) {
            self.roster.note_goodbye(node);
        }
        self.roster.members.insert(node, Seen { record, revision, at: core.now(), promised: 0 });
    }

    /// A search must ask the node's heirs too, even if their keys have not been seen yet.
    pub(super) fn take_goodbye(&mut self, from: NodeId, others: &[NodeId]) {
        self.roster.note_goodbye(from);
        for &node in others {
            self.doubt_if_new(node);
        }
    }

    /// Two nodes that start at the same moment have not seen each other in their first checks.
    fn check_fellow(&self, core: &mut Core, theirs: &MemberRecord) {
        if theirs.protocol != PROTOCOL || theirs.database != self.lease.record.database {
            let name = &theirs.name;
            let fault = format!(
                "the node {name:?} of this cluster is on another database, or of another xmldef"
            );
            core.failure.get_or_insert(NodeError::faulty(fault));
        }
    }

    /// Whether the node has died or left. Of one that is new to this node, the leader is asked, and
    /// it is [buried](Self::bury) if it is not there.
    pub(super) fn is_gone(&mut self, node: NodeId) -> bool {
        self.doubt_if_new(node);
        self.roster.is_known_to_be_gone(node)
    }

    fn doubt_if_new(&mut self, node: NodeId) {
        let is_known = node == self.me
            || self.roster.members.contains_key(&node)
            || self.roster.is_known_to_be_gone(node);
        if !is_known && self.roster.doubted.insert(node) {
            self.ask_leader_about(node);
        }
    }

    fn ask_leader_about(&mut self, node: NodeId) {
        let read = self.bus.read(&Key::Member(node).to_string());
        self.request(read, move |member, core, outcome| match outcome {
            Ok(entry) => {
                member.roster.doubted.remove(&node);
                let revision = entry.as_ref().map_or(0, |entry| entry.revision);
                let value = entry.as_ref().map(|entry| &entry.value[..]);
                member.take_member(core, node, revision, value);
            }
            Err(error) => tracing::debug!(%error, %node, "cannot tell whether a node lives"),
        });
    }

    /// Asks again about each node of which the leader has not told.
    pub(super) fn renew_doubts(&mut self) {
        for node in std::mem::take(&mut self.roster.doubted) {
            self.doubt_if_new(node);
        }
    }

    /// Whether its datagrams are taken. One that has left still needs its acknowledgements.
    pub(super) fn is_heard(&mut self, node: NodeId) -> bool {
        self.doubt_if_new(node);
        !self.roster.is_forgotten(node)
    }

    /// Whatever waits for a node that is gone is given up soon after, so callers need not check.
    /// It is `false` if the message is too large.
    pub(super) fn send(&mut self, to: NodeId, message: Message) -> bool {
        if !self.is_gone(to) {
            return self.network.send(to, message);
        }
        if !self.roster.to_bury.contains(&to) {
            self.roster.to_bury.push_back(to);
        }
        true
    }

    /// Deletes the key of each node that has been silent for its whole lease, while the broker worked.
    pub(super) fn watch_others(&mut self, core: &Core) {
        let now = core.now();
        if !self.lease.is_working(now) {
            return;
        }
        let mut silent = Vec::new();
        for (node, seen) in &mut self.roster.members {
            let silent_since = seen.at.max(self.lease.works_since);
            if now >= silent_since + seen.record.lease.max(self.settings.lease / 15) {
                // If this fails, it is tried again in a second.
                seen.at = (now + Duration::from_secs(1)).saturating_sub(seen.record.lease);
                silent.push((*node, seen.revision, seen.record.name.clone()));
            }
        }
        for (node, revision, name) in silent {
            let swap = self.bus.swap(&Key::Member(node).to_string(), Some(revision), None);
            self.request(swap, move |member, core, outcome| {
                if let Ok(Some(_)) = outcome {
                    tracing::warn!(%node, name, "the cluster has taken a node for dead, as its lease has run out");
                } else if let Ok(None) = outcome {
                    let key = Key::Member(node);
                    let expected = member.keys.revision(&key);
                    member.note_refused_write(core, key, expected);
                }
            });
        }
    }
}
