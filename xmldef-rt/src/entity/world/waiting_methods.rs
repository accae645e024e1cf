//! Which entities have a callback or a script's method that waits. It cannot travel, so a move waits for it.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::World;
use crate::entity::ids::EntityId;

#[derive(Clone, Default)]
pub(super) struct WaitingMethods(Arc<Mutex<FxHashMap<EntityId, usize>>>);

/// Counts as one waiting method until it is dropped.
pub(crate) struct WaitingMethod {
    all: WaitingMethods,
    entity: EntityId,
}

impl WaitingMethods {
    pub fn add(&self, entity: EntityId) -> WaitingMethod {
        *self.lock().entry(entity).or_default() += 1;
        WaitingMethod { all: self.clone(), entity }
    }

    pub fn has_any_of(&self, entity: EntityId) -> bool {
        self.lock().contains_key(&entity)
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<EntityId, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WaitingMethod {
    pub fn entity(&self) -> EntityId {
        self.entity
    }

    /// Runs the callback that has waited. If the entity is lent, that is put off until it is back.
    pub fn finish(self, world: &mut World, callback: impl FnOnce(&mut World) + Send + 'static) {
        if world.is_lent(self.entity) {
            world.after_loan(self.entity, move |world| self.finish(world, callback));
        } else {
            self.finish_now(world, callback);
        }
    }

    /// Runs the callback in the open turn. The entity also stays for whatever that waits for.
    pub fn finish_now(self, world: &mut World, callback: impl FnOnce(&mut World)) {
        let outer = world.abroad_mut().resumed.replace(self.entity);
        callback(world);
        world.abroad_mut().resumed = outer;
    }
}

impl Drop for WaitingMethod {
    fn drop(&mut self) {
        if let Entry::Occupied(mut count) = self.all.lock().entry(self.entity) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}
