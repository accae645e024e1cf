//! The tables of one store.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::error::{Result, StoreError};
use super::table::StoredTable;
use crate::entity::{Entity, EntityType};

/// Each table, by the name of its entity.
pub(super) struct TableSet(BTreeMap<String, Arc<StoredTable>>);

impl TableSet {
    pub fn new(tables: Vec<StoredTable>) -> Self {
        Self(tables.into_iter().map(|table| (table.entity.clone(), Arc::new(table))).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The table of a generated type, if that agrees with the store's descriptor.
    pub fn of<E: Entity>(&self) -> Result<Arc<StoredTable>> {
        let table = self.named(E::NAME)?;
        table.type_check.check::<E>()?;
        Ok(table)
    }

    /// The table of a schema's entity, if that agrees with the store's descriptor.
    pub fn of_type(&self, entity_type: &EntityType) -> Result<Arc<StoredTable>> {
        let table = self.named(entity_type.name())?;
        table.type_check.check_type(entity_type)?;
        Ok(table)
    }

    #[cfg(feature = "node")]
    pub fn iter(&self) -> impl Iterator<Item = &Arc<StoredTable>> {
        self.0.values()
    }

    pub fn named(&self, entity: &str) -> Result<Arc<StoredTable>> {
        self.0.get(entity).cloned().ok_or_else(|| {
            StoreError::schema(format_args!("the store's descriptor has no entity `{entity}`"))
        })
    }
}
