//! Instances: spaces that end by themselves once no player is in them.

use super::space_table::{SpaceKind, SpaceRow};
use super::table::EntityIndex;
use super::{SpaceError, World};
use crate::entity::ids::{EntityId, SpaceId};

impl World {
    /// Creates a space that ends by itself, such as a party's dungeon. Any number may share a name.
    ///
    /// A tick [destroys](Self::destroy_space) it when the last player's entity has left it, or when none
    /// has come within [`instance_wait`](super::Settings::instance_wait). An entity whose client has
    /// disconnected still counts.
    pub fn create_instance(&mut self, name: &str) -> Result<SpaceId, SpaceError> {
        let deadline = self.clock.now().saturating_add(self.settings.instance_wait);
        self.add_space(name, SpaceKind::WaitingInstance(deadline))
    }

    /// Whether the space is an [instance](Self::create_instance) that lives.
    pub fn is_instance(&self, space: SpaceId) -> bool {
        self.space_table.get(space).is_some_and(SpaceRow::is_instance)
    }

    /// If this is the first player's entity in an instance, that now lives only while one is in it.
    pub(super) fn note_visit(&mut self, index: EntityIndex) {
        if self.is_played(index)
            && let Some(location) = self.spaces.location(index)
            && let Some(row) = self.space_table.get(location.space)
            && matches!(row.kind, SpaceKind::WaitingInstance(_))
        {
            let row = SpaceRow { kind: SpaceKind::VisitedInstance, ..row.clone() };
            self.set_space_row(location.space, Some(row));
        }
    }

    fn is_played(&self, index: EntityIndex) -> bool {
        let ownership = self.table.get(index).ownership;
        ownership.owner.is_some() || ownership.is_orphaned
    }

    pub(super) fn end_empty_instances(&mut self) {
        for (space, known_player) in Vec::from_iter(self.space_table.instances.clone()) {
            if self.is_instance_over(space, known_player) {
                self.destroy_space(space);
            }
        }
    }

    /// The members are searched only when the player who was found last is gone.
    fn is_instance_over(&mut self, space: SpaceId, known_player: Option<EntityId>) -> bool {
        if let Some(index) = known_player.and_then(|id| self.table.index(id))
            && self.is_played(index)
            && self.spaces.location(index).is_some_and(|location| location.space == space)
        {
            return false;
        }
        let Some(row) = self.space_table.get(space) else { return false };
        if let SpaceKind::WaitingInstance(deadline) = row.kind {
            return self.clock.now() >= deadline;
        }
        let Some(player) = self.spaces.members(space).find(|index| self.is_played(*index)) else {
            return true;
        };
        self.space_table.instances.insert(space, Some(self.table.get(player).id));
        false
    }
}
