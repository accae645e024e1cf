//! Which node has a space, and bringing changes to it.

use super::Member;
use crate::cluster::message::{Call, Deed, Message, Place, Reply};
use crate::cluster::records::{NodeId, SpaceKey};
use crate::entity::world::SpaceEdit;
use crate::entity::{EntityId, SpaceId};
use crate::node::Core;

pub(super) enum Home {
    Here,
    /// It is being searched for, or waits for a new node.
    Undecided,
    Node(NodeId),
}

impl Member {
    pub(super) fn home_of(&mut self, core: &mut Core, space: SpaceId) -> Home {
        if core.world.has_space_itself(space) {
            // One whose number the game has chosen is new when it is first entered.
            self.take_new_space(core, space);
            return Home::Here;
        }
        let key = self.spaces.shell_keys.get(&space);
        let by_key = key.and_then(|key| self.spaces.records.get(key)).map(|record| record.node);
        match self.spaces.homes.get(&space).copied().or(by_key) {
            Some(node) if node != self.me && !self.is_gone(node) => Home::Node(node),
            Some(_) => Home::Undecided,
            None => {
                self.search_for_home(space);
                Home::Undecided
            }
        }
    }

    fn search_for_home(&mut self, space: SpaceId) {
        let Some(serial) = space.serial() else { return };
        if !self.spaces.searched_for.insert(space) {
            return;
        }
        // As a step, since the answer may come at once, in the midst of the caller's work.
        self.steps.push(move |member, core| {
            member.ask_for_deed(core, serial, Deed::TellHome, move |member, core, reply| {
                match reply {
                    Reply::Place(Place::At { node, .. }) if node != member.me => {
                        member.spaces.searched_for.remove(&space);
                        member.spaces.homes.insert(space, node);
                        return;
                    }
                    Reply::Undelivered if !member.spaces.shell_keys.contains_key(&space) => {
                        core.world.destroy_shell(space)
                    }
                    _ => {}
                }
                // A lent entity stays in a space that has ended, and would search for it without a pause.
                member.retry_later(move |member, _| _ = member.spaces.searched_for.remove(&space));
            });
        });
    }

    /// An entity that arrives for a space that is not here was sent by old news, and ours may be as old.
    pub(super) fn doubt_home_of(&mut self, core: &Core, entity: EntityId) {
        if let Some(space) = core.world.space_of(entity)
            && core.world.is_instance(space)
        {
            self.spaces.homes.remove(&space);
        }
    }

    pub(super) fn forget_homes_on(&mut self, node: NodeId) {
        self.spaces.homes.retain(|_, home| *home != node);
    }

    pub(super) fn send_edit(&mut self, core: &mut Core, space: SpaceId, edit: SpaceEdit) {
        if let Some(serial) = space.serial() {
            let call =
                Call { target: serial.0, sender: None, asker: None, deed: Deed::EditSpace(edit) };
            return self.post(core, call, false);
        }
        let by_key = self.spaces.records.get(&SpaceKey::Number(space.0)).map(|record| record.node);
        let home = self.spaces.homes.get(&space).copied().or(by_key);
        if let Some(node) = home.filter(|node| *node != self.me) {
            self.send(node, Message::EditSpace(space.0, edit));
        }
        self.keys.are_changed = true;
    }
}
