//! Entities that go to another world under their own ids: for good, or as a copy for one turn.

use super::frozen::{Frozen, Thawing};
use super::lifecycle::Change;
use super::numbered_ids::TimerId;
use super::shells::SpaceLabel;
use super::stored_timers::StoredTimer;
use super::table::{EntityIndex, Mark};
use super::{Changes, Hook, World};
use crate::entity::error::EntityError;
use crate::entity::ids::{ClientId, EntityId, SpaceId};
use crate::entity::schema::EntityValues;
use crate::entity::side::{BASE, CELL};

/// All that a world holds of an entity.
#[derive(Clone)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Snapshot {
    pub id: u32,
    frozen: Vec<u8>,
    pub space: Option<SpaceLabel>,
    has_had_owner: bool,
    is_orphaned: bool,
}

/// What the database has of a lent entity that comes back.
pub(crate) struct StoredState {
    /// By position.
    pub properties: Vec<(usize, Vec<u8>)>,
    pub timers: Vec<StoredTimer>,
}

impl World {
    /// Runs the last of the game's code for an entity that is about to move.
    pub(crate) fn tell_leaving(&mut self, id: EntityId) {
        if let Some(index) = self.table.index(id) {
            self.empty_triggers(index);
        }
        self.tell_both_parts(id, Hook::Leaving);
    }

    pub(crate) fn tell_arrived(&mut self, id: EntityId) {
        self.tell_both_parts(id, Hook::Arrived);
    }

    fn tell_both_parts(&mut self, id: EntityId, hook: Hook) {
        if let Some(index) = self.table.index(id) {
            self.tell(index, BASE, hook);
            self.tell(index, CELL, hook);
            self.settle(index);
        }
    }

    /// The calls that wait for it must have been [taken](Self::take_calls_for).
    pub(crate) fn snapshot(&mut self, id: EntityId) -> Option<Snapshot> {
        self.check_last_edit();
        let index = self.table.index(id)?;
        let ownership = self.table.get(index).ownership;
        Some(Snapshot {
            id: id.0,
            frozen: self.write_frozen(index).ok()?,
            space: self.space_of(id).map(|space| self.label_of(space)),
            has_had_owner: ownership.has_had_owner,
            is_orphaned: ownership.is_orphaned,
        })
    }

    /// Shows `save` all of a live entity, as if all had been written.
    pub(crate) fn show_all_of(&mut self, id: EntityId, save: impl FnOnce(&Changes<'_>)) {
        self.check_last_edit();
        if let Some(index) = self.table.index(id) {
            self.show_whole(index, save);
        }
    }

    /// Takes an entity out with no hook, as it goes on in another world.
    pub(crate) fn send_off(&mut self, id: EntityId) {
        self.abroad_mut().lent.remove(&id);
        self.abroad_mut().borrowed.take_if(|borrowed| *borrowed == id);
        if let Some(index) = self.table.index(id) {
            self.postponed.retain(|(waiting, _)| *waiting != index);
            self.remove_unended(index);
        }
    }

    /// Starts an entity from another world, with no hook. What it lacks comes from `stored`, so
    /// that a stay on a node of an earlier release costs it no stored property.
    pub(crate) fn receive_entity(
        &mut self,
        snapshot: &Snapshot,
        stored: Option<EntityValues>,
    ) -> Result<(), EntityError> {
        let id = EntityId(snapshot.id);
        if self.is_here(id) {
            return Err(EntityError::Busy);
        }
        let space = snapshot.space.as_ref().map(|label| self.make_room_for(label));
        self.thaw_as(&snapshot.frozen, Thawing::Traveller { id, space, stored })?;
        if let Some(index) = self.table.index(id) {
            let ownership = &mut self.table.get_mut(index).ownership;
            ownership.has_had_owner = snapshot.has_had_owner;
            ownership.is_orphaned = snapshot.is_orphaned;
            self.note_visit(index);
        }
        Ok(())
    }

    fn make_room_for(&mut self, label: &SpaceLabel) -> SpaceId {
        let space = SpaceId(label.id);
        if space.serial().is_some() && self.space_table.get(space).is_none() {
            // It may have ended, so it takes no name until the host has found its key.
            self.keep_shell(&SpaceLabel { is_instance: true, ..label.clone() });
        }
        space
    }

    pub(crate) fn is_connected(&self, client: ClientId) -> bool {
        self.links.contains_key(&client)
    }

    /// Tells a player's entity that its link is lost, though its client is not this world's to disconnect.
    pub(crate) fn orphan(&mut self, id: EntityId) {
        if let Some(index) = self.table.index(id) {
            self.disown(index);
            self.table.get_mut(index).ownership.is_orphaned = true;
            self.change(index, Change::LinkLost);
        }
    }

    /// Until [`end_loan`](Self::end_loan), a turn that changes the entity is undone, and its timers,
    /// ticks, calls and changes of space wait.
    pub(crate) fn begin_loan(&mut self, id: EntityId) {
        self.abroad_mut().lent.insert(id);
    }

    pub(crate) fn set_borrowed(&mut self, id: Option<EntityId>) {
        self.abroad_mut().borrowed = id;
    }

    /// Gives a lent entity what has changed from the snapshot `lent` to the one that has come back.
    pub(crate) fn apply_loan(
        &mut self,
        lent: &Snapshot,
        returned: &Snapshot,
    ) -> Result<(), EntityError> {
        let id = EntityId(lent.id);
        let Some(index) = self.table.index(id) else { return Ok(()) };
        let before = Frozen::parse(&lent.frozen)?;
        let after = Frozen::parse(&returned.frozen)?;
        let mut values = EntityValues::new(&self.model, before.type_name)
            .ok_or_else(|| EntityError::Unknown(format!("`{}`", before.type_name)))?;
        for (name, bytes) in &after.properties {
            if let Some(position) = values.entity_type().property(name) {
                values.set(position, bytes)?;
                self.replace_property(index, position, bytes);
            }
        }
        self.apply_timers(index, &before, &after)?;
        if before.hooks.ticking_parts != after.hooks.ticking_parts {
            let hooks = self.thaw_hooks(values.kind, &after.hooks)?;
            self.stop_ticking(index, &[BASE, CELL]);
            self.start_thawed_tickers(id, &hooks);
        }
        if before.pose != after.pose
            && let Some(mut entity) = self.untyped(id)
        {
            entity.teleport(after.pose);
        }
        let id_of = |snapshot: &Snapshot| snapshot.space.as_ref().map(|label| label.id);
        if id_of(lent) != id_of(returned) {
            let change = match &returned.space {
                Some(label) => Change::Enter(self.make_room_for(label)),
                None => Change::Leave { by_method: false },
            };
            self.change(index, change);
        }
        Ok(())
    }

    /// Gives a lent entity what its row has, which the borrower may have written before it died.
    pub(crate) fn apply_stored(&mut self, id: EntityId, stored: &StoredState) {
        let Some(index) = self.table.index(id) else { return };
        for (position, bytes) in &stored.properties {
            self.replace_property(index, *position, bytes);
        }
        if self.stored_timers_at(index) != stored.timers {
            for timer in self.stored_timers_at(index) {
                self.put_timer(TimerId::new(id, timer.id), None);
            }
            self.restore_timers(id, &stored.timers);
        }
        // It may have been moved while it had no row to be saved in.
        self.table.mark(index, Mark::Pose);
    }

    pub(crate) fn end_loan(&mut self, id: EntityId) {
        self.abroad_mut().lent.remove(&id);
        if let Some(index) = self.table.index(id) {
            self.settle(index);
        }
    }

    fn replace_property(&mut self, index: EntityIndex, position: usize, bytes: &[u8]) {
        let entity = self.table.get(index);
        let present = self.model.types[entity.kind].get(&*entity.values, position);
        if present.is_ok_and(|present| present != bytes) {
            self.restore_property(index, position, bytes);
            self.table.mark(index, Mark::Property(position));
        }
    }

    fn apply_timers(
        &mut self,
        index: EntityIndex,
        before: &Frozen<'_>,
        after: &Frozen<'_>,
    ) -> Result<(), EntityError> {
        let entity = self.table.get(index);
        let id = entity.id;
        let started = self.thaw_timers(entity.kind, &after.timers.without(&before.timers))?;
        for number in before.timers.without(&after.timers).numbers() {
            self.put_timer(TimerId::new(id, number), None);
        }
        self.start_thawed_timers(id, started);
        Ok(())
    }
}
