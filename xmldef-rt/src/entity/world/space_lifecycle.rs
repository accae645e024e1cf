//! Creating, finding and ending spaces.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::abroad::{ForeignNews, SpaceEdit};
use super::journal::Entry;
use super::lifecycle::Change;
use super::space_error::{SpaceError, check_name};
use super::space_table::{LastSpace, OldSpaceState, SpaceKind, SpaceRow};
use super::table::EntityIndex;
use super::{HasPart, World};
use crate::entity::definition::Entity;
use crate::entity::ids::{EntityId, Ref, SpaceId};
use crate::entity::side;

impl World {
    /// Creates a space that lives until it is [destroyed](Self::destroy_space). No other may have its name.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// let mut world = xmldef_rt::entity::World::new(&game::entities::SCHEMA);
    /// let town = world.create_space("town")?;
    /// assert_eq!(world.find_space("town"), Some(town));
    /// assert!(world.create_space("town").is_err());
    /// # Ok::<(), xmldef_rt::entity::SpaceError>(())
    /// ```
    pub fn create_space(&mut self, name: &str) -> Result<SpaceId, SpaceError> {
        if self.find_space(name).is_some() {
            return Err(SpaceError::NameTaken(name.into()));
        }
        self.add_space(name, SpaceKind::Named)
    }

    pub(super) fn add_space(&mut self, name: &str, kind: SpaceKind) -> Result<SpaceId, SpaceError> {
        check_name(name)?;
        let is_occupied = |space| self.spaces.members(space).next().is_some();
        let space = if self.abroad.is_some() {
            self.new_space_id()
        } else {
            self.space_table.next_id(is_occupied).ok_or(SpaceError::OutOfIds)?
        };
        self.set_space_row(space, Some(SpaceRow::new(space, name, kind)));
        self.tell_abroad(ForeignNews::SpaceCreated(space));
        Ok(space)
    }

    /// The space that [`create_space`](Self::create_space) made with this name. Instances are not found.
    pub fn find_space(&self, name: &str) -> Option<SpaceId> {
        self.space_table.find(name)
    }

    /// The name of a created space or an instance, while it lives.
    pub fn space_name(&self, space: SpaceId) -> Option<&str> {
        let row = self.space_table.get(space)?;
        if row.kind == SpaceKind::Numbered { None } else { Some(row.info.name()) }
    }

    /// The spaces, in the order of their ids. One whose number the game chose counts while it has
    /// members or data.
    pub fn spaces(&self) -> Vec<SpaceId> {
        let occupied = self.spaces.occupied().filter(|space| !self.space_table.has_ended(*space));
        Vec::from_iter(BTreeSet::from_iter(self.space_table.ids().chain(occupied)))
    }

    /// The entities that are in the space, in the order of their ids.
    pub fn members(&self, space: SpaceId) -> Vec<EntityId> {
        let members = self.spaces.members(space);
        let mut ids = Vec::from_iter(members.map(|index| self.table.get(index).id));
        ids.sort_unstable();
        ids
    }

    /// Puts the entity into `space` as [`enter_space`](Self::enter_space) does, or says why it cannot.
    pub fn try_enter_space<E: Entity + HasPart<side::Cell>>(
        &mut self,
        entity: Ref<E>,
        space: SpaceId,
    ) -> Result<(), SpaceError> {
        let index = self.index_of(entity).ok_or(SpaceError::NoEntity(entity.id()))?;
        self.check_space(space)?;
        self.change(index, Change::Enter(space));
        Ok(())
    }

    /// Ends a space. Each entity that has ever had a client leaves it, and the others are destroyed.
    ///
    /// An entity that is running a method does so when that returns. A space whose number the game
    /// chose loses its members and its data, and may be entered again.
    pub fn destroy_space(&mut self, space: SpaceId) {
        self.edit_abroad(space, || SpaceEdit::Destroy);
        self.end_space(space);
    }

    pub(super) fn end_space(&mut self, space: SpaceId) {
        if self.space_table.get(space).is_some() {
            self.set_space_row(space, None);
        }
        let mut ids = BTreeSet::from_iter(self.members(space));
        for (index, _) in &self.postponed {
            ids.insert(self.table.get(*index).id);
        }
        let by_method = self.context.is_method;
        for id in ids {
            // The hooks of the earlier ones may have moved or destroyed it.
            let Some(index) = self.table.index(id) else { continue };
            if self.eventual_space(index) != Some(space) {
                continue;
            }
            if self.table.get(index).ownership.has_had_owner {
                self.change(index, Change::PutOut { by_method });
            } else {
                self.change(index, Change::Destroy { by_method });
            }
        }
    }

    pub(super) fn check_space(&self, space: SpaceId) -> Result<(), SpaceError> {
        let has_ended = if self.abroad.is_some() {
            !self.has_space_itself(space) && !self.is_space_abroad(space)
        } else {
            self.space_table.has_ended(space)
        };
        if has_ended {
            return Err(SpaceError::Ended(space));
        }
        Ok(())
    }

    /// A copy of the space's row, or a new one for a number that the game chose.
    pub(super) fn space_row(&self, space: SpaceId) -> SpaceRow {
        match self.space_table.get(space) {
            Some(row) => row.clone(),
            None => SpaceRow::new(space, "", SpaceKind::Numbered),
        }
    }

    pub(super) fn set_space_row(&mut self, space: SpaceId, row: Option<SpaceRow>) {
        let old = self.space_table.set_row(space, row);
        self.record_space_state(old);
        self.tally.add();
    }

    fn record_space_state(&mut self, old: OldSpaceState) {
        if self.turn.is_open {
            self.record(Entry::SpaceState(Box::new(old)));
        }
    }

    /// The space that the entity will be in once the changes that wait for it are made.
    fn eventual_space(&self, index: EntityIndex) -> Option<SpaceId> {
        let mut space = self.spaces.location(index).map(|location| location.space);
        for change in self.postponed_for(index) {
            match change {
                Change::Enter(entered) => space = Some(entered),
                Change::Leave { .. } | Change::PutOut { .. } => space = None,
                Change::Destroy { .. } => return None,
                Change::LinkLost => {}
            }
        }
        space
    }

    /// For an entity that has just been placed in `space`.
    pub(super) fn note_arrival(&mut self, index: EntityIndex, space: SpaceId) {
        self.make_shell_if_unknown(space);
        self.tell_abroad(ForeignNews::Entered(self.table.get(index).id));
        let name = self.space_name(space).map(Arc::from);
        let last = LastSpace { id: space, name, is_instance: self.is_instance(space) };
        let old = self.space_table.set_last_space(index, Some(last));
        self.record_space_state(old);
        self.set_displaced(index, false);
        self.note_visit(index);
    }

    pub(super) fn set_displaced(&mut self, index: EntityIndex, is_displaced: bool) {
        let id = self.table.get(index).id;
        if self.space_table.displaced.contains(&id) != is_displaced {
            let old = self.space_table.set_displaced(id, is_displaced);
            self.record_space_state(old);
        }
    }
}

/// For a host that brings stored entities back to their spaces.
#[cfg(feature = "node")]
impl World {
    /// The space that a live entity is in, or was in last.
    pub(crate) fn last_space_of(&self, id: EntityId) -> Option<&LastSpace> {
        self.space_table.last_space(self.table.index(id)?)
    }

    pub(crate) fn has_displaced(&self) -> bool {
        !self.space_table.displaced.is_empty()
    }

    /// The entities that [`destroy_space`](Self::destroy_space) has put out since the last call, and that
    /// still live in no space. Inside a turn, which may yet be undone, there are none.
    pub(crate) fn take_displaced(&mut self) -> Vec<EntityId> {
        if self.turn.is_open {
            return Vec::new();
        }
        Vec::from_iter(std::mem::take(&mut self.space_table.displaced))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entity::ids::ClientId;
    use game::entities::{SCHEMA, avatar::Avatar};

    mod game {
        xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml");
    }

    fn player_in(world: &mut World, space: SpaceId, client: u64) -> Ref<Avatar> {
        let avatar = world.create(Avatar::default());
        world.enter_space(avatar, space);
        world.connect(ClientId(client), SCHEMA.client_hash());
        world.give(avatar, ClientId(client));
        avatar
    }

    #[test]
    fn the_last_space_outlives_the_space_and_is_undone_with_its_turn() {
        let mut world = World::new(&SCHEMA);
        let town = world.create_space("town").unwrap();
        let cave = world.create_instance("cave").unwrap();
        let ann = player_in(&mut world, cave, 1);
        let _ = world.turn(|world| {
            world.enter_space(ann, town);
            world.abort_turn();
        });
        world.destroy_space(cave);

        let last = LastSpace { id: cave, name: Some("cave".into()), is_instance: true };
        assert_eq!(world.last_space_of(ann.id()), Some(&last));
        let mut shown = Vec::new();
        world.take_changes(|changes| shown.push(changes.last_space.cloned()));
        assert_eq!(shown, [Some(last.clone())]);

        let index = world.index_of(ann).unwrap();
        world.destroy(ann);
        assert_eq!(world.space_table.last_space(index), Some(&last));
        world.tick();
        let heir_of_the_row = world.create(Avatar::default());
        assert_eq!(world.last_space_of(heir_of_the_row.id()), None);
    }

    #[test]
    fn only_those_who_are_still_out_count_as_displaced() {
        let mut world = World::new(&SCHEMA);
        let cave = world.create_space("cave").unwrap();
        let [ann, bob, cat] = [1, 2, 3].map(|client| player_in(&mut world, cave, client));
        let _ = world.turn(|world| {
            world.destroy_space(cave);
            world.abort_turn();
        });
        assert_eq!(world.take_displaced(), []);

        world.destroy_space(cave);
        world.enter_space(bob, SpaceId(1));
        world.destroy(cat);
        assert_eq!(world.take_displaced(), [ann.id()]);
        assert_eq!(world.take_displaced(), []);
    }
}
