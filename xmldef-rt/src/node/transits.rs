//! In a cluster, the rows that are on their way to or from this node, each with its live entity.

use rustc_hash::FxHashMap;

use super::job::RowKey;
use crate::entity::EntityId;

#[derive(Default)]
pub(crate) struct Transits {
    entities: FxHashMap<RowKey, EntityId>,
    rows: FxHashMap<EntityId, RowKey>,
}

impl Transits {
    pub fn entity(&self, row: RowKey) -> Option<EntityId> {
        self.entities.get(&row).copied()
    }

    pub fn row(&self, entity: EntityId) -> Option<RowKey> {
        self.rows.get(&entity).copied()
    }
}

#[cfg(feature = "cluster")]
impl Transits {
    pub fn begin(&mut self, row: RowKey, entity: EntityId) {
        self.end(row);
        self.entities.insert(row, entity);
        self.rows.insert(entity, row);
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn end(&mut self, row: RowKey) {
        if let Some(entity) = self.entities.remove(&row) {
            self.rows.remove(&entity);
        }
    }
}
