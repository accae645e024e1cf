//! Choosing nodes by their load, and handing spaces over to them.

use std::time::Duration;

use super::Member;
use super::spaces::Hosted;
use crate::cluster::message::{Adoption, Asker, Place, Question, Reply};
use crate::cluster::records::{Key, MemberRecord, NodeId, Stage};
use crate::entity::SpaceId;
use crate::entity::world::{SpaceContents, SpaceLabel};
use crate::node::Core;

/// A node's load counts each entity once, and these as so many entities more.
const SESSION_LOAD: usize = 10;
const SPACE_LOAD: usize = 10;

/// How often a node may give a space to one that has less to do. Its players notice that.
const BALANCING: Duration = Duration::from_secs(5);

impl Member {
    pub(super) fn own_load(&self, core: &Core) -> usize {
        core.world.entity_count()
            + SESSION_LOAD * core.session_count()
            + SPACE_LOAD * self.spaces.hosted.len()
    }

    fn load_of_space(core: &Core, space: SpaceId) -> usize {
        let members = core.world.members(space);
        let players = members.iter().filter(|entity| core.has_session(**entity)).count();
        members.len() + SESSION_LOAD * players + SPACE_LOAD
    }

    fn is_fit(&self, record: &MemberRecord) -> bool {
        record.stage == Stage::Ready
            && record.has_world
            && (record.serves_clients || self.server.is_none())
    }

    /// Whether an entity that belongs on the node may be sent there.
    pub(super) fn takes_entities(&self, node: NodeId) -> bool {
        // One that is not known yet has only just joined.
        let stage = self.roster.get(node).map(|seen| seen.record.stage);
        !self.roster.is_known_to_be_gone(node) && stage != Some(Stage::Closing)
    }

    /// Whether new work may be given to the node.
    pub(super) fn takes_work(&self, node: NodeId) -> bool {
        if node == self.me {
            return self.stage == Stage::Ready && self.settings.has_world;
        }
        self.roster.get(node).is_some_and(|seen| self.is_fit(&seen.record))
    }

    /// The other node with a world that has the least to do, and its load.
    pub(super) fn least_loaded_other(&self) -> Option<(NodeId, usize)> {
        let fit = self.roster.others().filter(|(_, seen)| self.is_fit(&seen.record));
        fit.map(|(node, seen)| (node, seen.record.load + seen.promised))
            .min_by_key(|(_, load)| *load)
    }

    /// It may be this node. Each compares the loads that they have told, so they mostly agree.
    pub(super) fn least_loaded(&self) -> Option<NodeId> {
        let Some((other, load)) = self.least_loaded_other() else {
            return if self.takes_work(self.me) { Some(self.me) } else { None };
        };
        let has_less = (self.lease.record.load, self.me) < (load, other);
        Some(if has_less && self.takes_work(self.me) { self.me } else { other })
    }

    /// Sends a new space to another node, if that has clearly less to do.
    pub(super) fn place_by_load(&mut self, core: &mut Core, space: SpaceId) {
        let Some(hosted) = self.spaces.hosted.get_mut(&space).filter(|hosted| !hosted.is_placed)
        else {
            return;
        };
        hosted.is_placed = true;
        let Some((node, load)) = self.least_loaded_other() else { return };
        let load_of_space = Self::load_of_space(core, space);
        let is_better = load + load / 8 + load_of_space < self.own_load(core);
        if is_better || self.settings.scatters || !self.takes_work(self.me) {
            self.hand_space_to(core, space, node);
        }
    }

    /// A node with no world tries again for what has found no other node, or one that then died.
    pub(super) fn shed_world(&mut self, core: &mut Core) {
        if self.settings.has_world {
            return;
        }
        for space in Vec::from_iter(self.spaces.hosted.keys().copied()) {
            if let Some((node, _)) = self.least_loaded_other() {
                self.hand_space_to(core, space, node);
            }
        }
        for entity in core.world.ids() {
            self.check_whereabouts(core, entity);
        }
    }

    /// Gives away the one space that evens the load out best. An instance ends soon enough by itself.
    pub(super) fn balance(&mut self, core: &mut Core) {
        if self.stage != Stage::Ready || core.now() < self.spaces.balanced_at + BALANCING {
            return;
        }
        self.spaces.balanced_at = core.now();
        let Some((node, load)) = self.least_loaded_other() else { return };
        let own_load = self.own_load(core);
        let excess = own_load.saturating_sub(load);
        if excess <= own_load / 4 {
            return;
        }
        let mut best = None;
        for (&space, hosted) in &self.spaces.hosted {
            if hosted.key.is_some() && hosted.run.is_none() && !hosted.is_leaving {
                let load_of_space = Self::load_of_space(core, space);
                // It must not just make the other node the busier one.
                if load_of_space <= excess / 2 {
                    best = best.max(Some((load_of_space, space)));
                }
            }
        }
        if let Some((_, space)) = best {
            self.hand_space_to(core, space, node);
        }
    }

    /// The space stays here until the node has it. Its members then follow, each by its own move.
    pub(in crate::cluster) fn hand_space_to(
        &mut self,
        core: &mut Core,
        space: SpaceId,
        node: NodeId,
    ) {
        if !self.holds_key_of(space) {
            return;
        }
        let Some(hosted) = self.spaces.hosted.get_mut(&space).filter(|hosted| !hosted.is_leaving)
        else {
            return;
        };
        if node == self.me || !hosted.is_whole || !core.world.has_space_itself(space) {
            return;
        }
        hosted.is_leaving = true;
        let label = core.world.label_of(space);
        let moves = space.serial().map_or(0, |serial| self.directory.moves_of(serial) + 1);
        let contents = core.world.contents_of(space);
        let revision = hosted.key.clone().and_then(|key| self.keys.revision(&Key::Space(key)));
        let adoption = Adoption {
            label: label.clone(),
            contents: contents.clone(),
            revision: revision.unwrap_or(0),
            moves,
            run: hosted.run,
        };
        self.roster.promise(node, Self::load_of_space(core, space));
        self.ask(node, Question::Adopt(Box::new(adoption)), move |member, core, reply| {
            member.keys.are_changed = true;
            if !matches!(reply, Reply::Done) {
                if let Some(hosted) = member.spaces.hosted.get_mut(&space) {
                    hosted.is_leaving = false;
                }
                return;
            }
            member.let_space_go(core, &label, &contents, node, moves);
        });
    }

    /// Keeps a shell of a space that `node` has adopted with these `contents`, and sends the rest after it.
    fn let_space_go(
        &mut self,
        core: &mut Core,
        label: &SpaceLabel,
        contents: &SpaceContents,
        node: NodeId,
        moves: u32,
    ) {
        let space = SpaceId(label.id);
        let key = self.spaces.hosted.remove(&space).and_then(|hosted| hosted.key);
        let edits = core.world.edits_since(space, contents);
        if core.world.has_space_itself(space) {
            core.world.keep_shell(label);
        }
        let record = key.as_ref().and_then(|key| self.spaces.records.get(key));
        if record.is_none_or(|record| record.node == self.me) {
            self.spaces.homes.insert(space, node);
        }
        if let Some(key) = key {
            self.spaces.shell_keys.insert(space, key);
        }
        if let Some(serial) = space.serial() {
            self.note_departure(core, serial);
            self.learn(core, serial, Place::At { node, moves });
        }
        for edit in edits {
            self.send_edit(core, space, edit);
        }
        self.begin_to_follow(core, space, node);
        self.send_members_after(core, space);
    }

    pub(super) fn adopt(&mut self, core: &mut Core, asker: Asker, adoption: Adoption) {
        // It has come round faster than the answer of the node that this one has given it to.
        let hosted = self.spaces.hosted.get(&SpaceId(adoption.label.id));
        if self.stage != Stage::Ready || hosted.is_some_and(|hosted| hosted.is_leaving) {
            // The other node has old news of this one, and must not ask again and again at once.
            return self
                .retry_later(move |member, core| member.answer(core, asker, Reply::Undelivered));
        }
        let Adoption { label, contents, revision, moves, run } = adoption;
        let space = SpaceId(label.id);
        core.world.adopt_space(&label, &contents);
        self.spaces.shell_keys.remove(&space);
        self.spaces.homes.remove(&space);
        let hosted = Hosted {
            taken_from: Some(asker.node),
            taken_at: revision,
            is_whole: false,
            is_placed: true,
            ..Hosted::new(&label, run, core.now())
        };
        self.keys.are_changed |= hosted.key.is_some();
        self.spaces.hosted.insert(space, hosted);
        if let Some(serial) = space.serial() {
            self.note_arrival(core, serial, moves);
            self.wake_calls_to(core, serial);
        }
        self.answer(core, asker, Reply::Done);
    }
}
