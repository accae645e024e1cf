//! The entities that follow a space to another node, one by one.
//!
//! If either node dies before the last has arrived, the space counts as having died whole: what is
//! left of it ends, and it is filled anew. So nothing that it starts with is missing, or there twice.
//! Players are no followers, as they outlive a space.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::Member;
use crate::cluster::message::Message;
use crate::cluster::records::NodeId;
use crate::entity::{EntityId, SpaceId};
use crate::node::Core;

#[derive(Default)]
pub(super) struct Followers {
    /// Those that have yet to arrive, each with its space.
    waiting: BTreeMap<EntityId, SpaceId>,
    /// The spaces that they follow, each with its new node.
    handovers: BTreeMap<SpaceId, NodeId>,
    /// Those whose space has died meanwhile.
    outlived: BTreeSet<EntityId>,
}

impl Followers {
    pub fn note_members(&mut self, core: &Core, space: SpaceId) {
        for entity in core.world.members(space) {
            if !core.has_session(entity) {
                self.waiting.insert(entity, space);
            }
        }
    }

    /// For a space that is filled anew.
    pub fn outlive(&mut self, space: SpaceId) {
        self.handovers.remove(&space);
        let followers = self.waiting.extract_if(.., |_, followed| *followed == space);
        self.outlived.extend(followers.map(|(entity, _)| entity));
    }
}

/// At the node that the space has left.
impl Member {
    pub(super) fn begin_to_follow(&mut self, core: &Core, space: SpaceId, to: NodeId) {
        self.followers.note_members(core, space);
        self.followers.handovers.insert(space, to);
        self.finish_handovers();
    }

    pub(super) fn note_followed(&mut self, entity: EntityId) {
        if self.followers.waiting.remove(&entity).is_some() && self.followers.waiting.is_empty() {
            self.finish_handovers();
        }
    }

    fn finish_handovers(&mut self) {
        let unfinished = BTreeSet::from_iter(self.followers.waiting.values().copied());
        for (space, node) in mem::take(&mut self.followers.handovers) {
            if unfinished.contains(&space) {
                self.followers.handovers.insert(space, node);
            } else {
                self.send(node, Message::Followed(space.0));
            }
        }
    }

    /// Forgets those that have ended, or have gone elsewhere.
    pub(super) fn sweep_followers(&mut self, core: &Core) {
        let mut followers = mem::take(&mut self.followers);
        followers.waiting.retain(|entity, space| {
            self.deeds.is_held(*entity)
                || self.is_moving(*entity)
                || (core.world.space_of(*entity) == Some(*space) && core.world.is_shell(*space))
        });
        followers.outlived.retain(|entity| self.has(core, *entity) || self.is_moving(*entity));
        self.followers = followers;
        self.finish_handovers();
    }

    pub(super) fn end_outlived(&mut self, core: &mut Core) {
        for entity in self.followers.outlived.clone() {
            self.end_if_outlived(core, entity);
        }
    }

    /// Ends an entity that is here and whose space has died, and says whether it was one.
    pub(super) fn end_if_outlived(&mut self, core: &mut Core, entity: EntityId) -> bool {
        let is_outlived = core.world.is_here(entity)
            && !core.world.is_lent(entity)
            && self.followers.outlived.remove(&entity)
            && !core.has_session(entity);
        if is_outlived {
            core.world.destroy(entity);
        }
        is_outlived
    }
}

/// At the node that has taken the space.
impl Member {
    pub(super) fn take_followed(&mut self, from: NodeId, space: SpaceId) {
        if let Some(hosted) = self.spaces.hosted.get_mut(&space)
            && hosted.taken_from == Some(from)
        {
            hosted.is_whole = true;
        }
    }

    /// A space that nothing would fill anew stays as it is.
    pub(super) fn end_handovers_from(&mut self, core: &mut Core, node: NodeId, has_left: bool) {
        let mut broken = Vec::new();
        for (space, hosted) in &mut self.spaces.hosted {
            if hosted.taken_from != Some(node)
                || mem::replace(&mut hosted.is_whole, true)
                || has_left
            {
                continue;
            }
            self.founder.broken_run = self.founder.broken_run.max(hosted.run);
            if hosted.key.as_ref().is_some_and(|key| Self::is_declared(core, key)) {
                broken.push(*space);
            }
        }
        for space in broken {
            let key = self.spaces.hosted.remove(&space).and_then(|hosted| hosted.key);
            self.spaces.shell_keys.extend(key.map(|key| (space, key)));
            core.world.keep_shell(&core.world.label_of(space));
            self.followers.note_members(core, space);
        }
    }
}
