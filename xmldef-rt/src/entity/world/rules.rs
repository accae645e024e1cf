//! The `<validate>` rules of properties, which hold for each value that the game writes.

use std::cell::OnceCell;

use super::World;
use super::table::{EntityIndex, Mark};
use crate::base::ValidationError;
use crate::base::error::Located;
use crate::entity::values::Values;

/// The latest write from outside any turn, if its property has rules and has not been checked yet.
///
/// `edit_bag()` hands out a plain reference, so the write can only be checked when the world is next used.
pub(super) struct UncheckedEdit {
    index: EntityIndex,
    position: usize,
    old: Vec<u8>,
    /// For [`World::get`], which cannot change the entity: its values without the edit, if that is bad.
    corrected: OnceCell<Option<Box<dyn Values>>>,
}

impl World {
    /// Checks a property that had the value `old`. One that was loaded with a bad value may keep it.
    pub(super) fn check_write(
        &self,
        index: EntityIndex,
        position: usize,
        old: &[u8],
    ) -> Result<(), ValidationError> {
        let entity = self.table.get(index);
        let entity_type = &self.model.types[entity.kind];
        let property = &entity_type.properties[position];
        if property.has_rules
            && let Some(values) = entity.values.holder(property.address.holder)
            && let Err(error) = values.check(property.address.position)
            && entity_type.get(&*entity.values, position).is_ok_and(|new| new != old)
        {
            return Err(error.within(entity_type.name()));
        }
        Ok(())
    }

    /// For a write from outside any turn.
    #[inline]
    pub(super) fn before_edit(&mut self, index: EntityIndex, position: usize) {
        let kind = self.table.mark(index, Mark::Property(position)).kind;
        if self.model.types[kind].properties[position].has_rules {
            self.remember_edit(index, position);
        } else {
            self.check_last_edit();
        }
    }

    fn remember_edit(&mut self, index: EntityIndex, position: usize) {
        // So that a loop which fills one container does not copy and check it for each item.
        if let Some(edit) = &mut self.unchecked_edit
            && (edit.index, edit.position) == (index, position)
        {
            edit.corrected.take();
            return;
        }
        self.check_last_edit();
        let entity = self.table.get(index);
        let old = self.model.types[entity.kind].get(&*entity.values, position).unwrap_or_default();
        self.unchecked_edit =
            Some(UncheckedEdit { index, position, old, corrected: OnceCell::new() });
    }

    /// Takes back the latest write from outside any turn, if it broke a rule.
    ///
    /// Whatever reads or changes values with a `&mut World` comes here first.
    #[inline]
    pub(super) fn check_last_edit(&mut self) {
        if self.unchecked_edit.is_some()
            && let Err(error) = self.take_back_bad_edit()
        {
            tracing::error!("an edit outside any turn was taken back: {error}");
        }
    }

    pub(super) fn take_back_bad_edit(&mut self) -> Result<(), ValidationError> {
        let Some(edit) = self.unchecked_edit.take() else { return Ok(()) };
        let outcome = self.check_write(edit.index, edit.position, &edit.old);
        if outcome.is_err() {
            self.stats.refused_edits += 1;
            self.restore_property(edit.index, edit.position, &edit.old);
        }
        outcome
    }

    /// The entity's values, without an edit that is going to be taken back.
    #[inline]
    pub(super) fn checked_values(&self, index: EntityIndex) -> &dyn Values {
        if let Some(edit) = &self.unchecked_edit
            && edit.index == index
            && let Some(corrected) = edit.corrected.get_or_init(|| self.corrected_copy(edit))
        {
            return &**corrected;
        }
        &*self.table.get(index).values
    }

    fn corrected_copy(&self, edit: &UncheckedEdit) -> Option<Box<dyn Values>> {
        self.check_write(edit.index, edit.position, &edit.old).err()?;
        let entity = self.table.get(edit.index);
        let entity_type = &self.model.types[entity.kind];
        let mut copy = self.model.new_values(entity.kind);
        let mut bytes = Vec::new();
        for (position, property) in entity_type.properties.iter().enumerate() {
            let address = property.address;
            entity.values.encode(address.holder, address.position, &mut bytes);
            let bytes = if position == edit.position { &edit.old } else { &bytes };
            copy.restore(address.holder, address.position, bytes);
        }
        if let Some(pose) = copy.pose_mut() {
            *pose = entity.pose();
        }
        Some(copy)
    }
}
