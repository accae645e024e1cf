//! The marks of change, for whoever saves the world.

use std::fmt;

use super::stored_timers::StoredTimer;
use super::table::{Consumer, EntityIndex, Mark};
use super::timer_table::TimerTable;
use super::{LastSpace, World};
use crate::entity::definition::Entity;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::pose::Pose;
use crate::entity::schema::EntityType;
use crate::entity::values::Values;

/// What has been written in one entity since [`World::take_changes`] last showed it.
pub struct Changes<'w> {
    id: EntityId,
    entity_type: &'w EntityType,
    pub(crate) values: &'w dyn Values,
    properties: &'w [usize],
    has_moved: bool,
    /// The space that it is in, or was in last. Entering another counts as a move.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub(crate) last_space: Option<&'w LastSpace>,
    /// Only if the entity's stored timers have changed.
    timers: Option<&'w TimerTable>,
}

impl World {
    /// Shows `save` each live entity that has been written since the last call. At first that is all of it.
    ///
    /// These are the marks that replication takes in every tick, kept apart for a caller who asks at its
    /// own pace. So the cost follows what has changed, not the size of the world. Inside a
    /// [turn](Self::turn), which may yet be undone, it shows nothing.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use game::entities::{SCHEMA, avatar::Avatar};
    ///
    /// let mut world = xmldef_rt::entity::World::new(&SCHEMA);
    /// let avatar = world.create(Avatar::default());
    /// world.take_changes(|changes| assert_eq!(changes.properties(), [0, 1, 2]));
    ///
    /// world.base(avatar).unwrap().set_gold(5);
    /// world.tick();
    /// world.take_changes(|changes| assert_eq!(changes.properties(), [2]));
    /// ```
    pub fn take_changes(&mut self, mut save: impl FnMut(Changes<'_>)) {
        if self.turn.is_open {
            return;
        }
        self.check_last_edit();
        self.list_unsaved_timers();
        let timers = self.timers.get_mut();
        let mut properties = Vec::new();
        self.table.drain_marked(Consumer::Saving, |index, entity| {
            let mut has_moved = false;
            properties.clear();
            entity.take_marks(Consumer::Saving, |mark, _| match mark {
                Mark::Pose | Mark::Teleport => has_moved = true,
                Mark::Property(position) => properties.push(position),
            });
            if !entity.has_ended() {
                let entity_type = &self.model.types[entity.kind];
                let values = &*entity.values;
                let has_other_timers = timers.unsaved.remove(&entity.id);
                save(Changes {
                    id: entity.id,
                    entity_type,
                    values,
                    properties: &properties,
                    has_moved,
                    last_space: self.space_table.last_space(index),
                    timers: has_other_timers.then_some(timers),
                });
            }
        });
    }

    /// Shows `save` all of one entity, as if all had been written.
    pub(super) fn show_whole(&self, index: EntityIndex, save: impl FnOnce(&Changes<'_>)) {
        let entity = self.table.get(index);
        let entity_type = &self.model.types[entity.kind];
        save(&Changes {
            id: entity.id,
            entity_type,
            values: &*entity.values,
            properties: &Vec::from_iter(0..entity_type.properties.len()),
            has_moved: true,
            last_space: self.space_table.last_space(index),
            timers: Some(&self.timers.borrow()),
        });
    }
}

impl Changes<'_> {
    /// The entity's id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// The entity's type, which gives the names of the positions.
    pub fn entity_type(&self) -> &EntityType {
        self.entity_type
    }

    /// The positions of the properties that were written, in order. A write may have left one as it was.
    pub fn properties(&self) -> &[usize] {
        self.properties
    }

    /// The entity's pose, if that was written.
    pub fn pose(&self) -> Option<Pose> {
        self.values.pose().copied().filter(|_| self.has_moved)
    }

    /// All the entity's stored timers, if any has started, fired or been cancelled.
    #[doc(hidden)]
    pub fn stored_timers(&self) -> Option<Vec<StoredTimer>> {
        Some(self.timers?.stored(self.id, self.entity_type))
    }

    /// The bytes that the property at `position` has now.
    pub fn get(&self, position: usize) -> Result<Vec<u8>, EntityError> {
        self.entity_type.get(self.values, position)
    }

    /// All the entity's values, if it is an `E`.
    pub fn values<E: Entity>(&self) -> Option<&E> {
        self.values.typed(0)
    }
}

impl fmt::Debug for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "changes of {} {}: {:?}", self.entity_type.name(), self.id.0, self.properties)
    }
}
