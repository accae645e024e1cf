//! An entity's table, by the positions of its properties.

use std::sync::Arc;

use super::room::Room;
use crate::base::error::Located;
use crate::descriptor::tables::Origin;
use crate::entity::EntityType;
use crate::entity::values::Values;
use crate::store::commit::row_state::TableKey;
use crate::store::coordination::keys;
use crate::store::error::{Result, StoreError};
use crate::store::table::StoredTable;
use crate::store::table_set::TableSet;

/// It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Table(Arc<Layout>);

struct Layout {
    stored: Arc<StoredTable>,
    /// By the position of a property.
    columns: Vec<Option<usize>>,
    unique_columns: Vec<usize>,
    paths: Vec<String>,
    room: Room,
}

/// A value of a unique property, in the form that its index compares.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct UniqueKey(TableKey, usize, Arc<[u8]>);

impl UniqueKey {
    /// The name of its reservation, which is the same in every process and release.
    pub(super) fn name(&self, tables: &TableSet) -> Result<String> {
        let Self(table, column, key) = self;
        let Some(table) = tables.iter().find(|stored| TableKey::of(stored) == *table) else {
            return Err(StoreError::refused("a unique value belongs to another store"));
        };
        keys::name(table, *column, key)
    }
}

impl Table {
    pub(super) fn new(
        stored: Arc<StoredTable>,
        entity_type: &EntityType,
        max_row_bytes: usize,
    ) -> Self {
        let path = |name| format!("{}.{name}", entity_type.name());
        let paths = Vec::from_iter(entity_type.property_names().map(path));
        let mut columns = vec![None; paths.len()];
        let mut unique_columns = Vec::new();
        for (at, column) in stored.columns.iter().enumerate() {
            if let Origin::Property { holder, position, .. } = *column.origin() {
                columns[entity_type.property_position(holder, position)] = Some(at);
            }
            if column.is_unique() {
                unique_columns.push(at);
            }
        }
        let room = Room::new(&stored, max_row_bytes);
        Self(Arc::new(Layout { stored, columns, unique_columns, paths, room }))
    }

    pub(super) fn stored(&self) -> &Arc<StoredTable> {
        &self.0.stored
    }

    pub(super) fn room(&self) -> &Room {
        &self.0.room
    }

    pub(super) fn column(&self, position: usize) -> Option<usize> {
        self.0.columns[position]
    }

    pub(super) fn unique_column(&self, position: usize) -> Result<usize> {
        let column = self.column(position).filter(|at| self.0.unique_columns.contains(at));
        let reason = "only a unique property can find an entity, or be set with `set_unique`";
        column.ok_or_else(|| StoreError::refused(reason).within(self.property_path(position)))
    }

    pub fn max_note_bytes(&self) -> usize {
        self.0.room.max_note_bytes
    }

    pub fn stores(&self, position: usize) -> bool {
        self.column(position).is_some()
    }

    /// Such as `Avatar.name`.
    pub fn property_path(&self, position: usize) -> &str {
        &self.0.paths[position]
    }

    /// Where a property is among the [`unique_keys`](Self::unique_keys).
    pub fn unique_place(&self, position: usize) -> Option<usize> {
        let column = self.column(position)?;
        self.0.unique_columns.iter().position(|unique| *unique == column)
    }

    /// One for each unique property. One that is unset has none.
    pub fn unique_keys(&self, values: &dyn Values) -> Vec<Option<UniqueKey>> {
        Vec::from_iter(self.0.unique_columns.iter().map(|at| self.key_in(*at, values)))
    }

    pub fn unique_key(&self, position: usize, values: &dyn Values) -> Option<UniqueKey> {
        self.key_in(self.column(position)?, values)
    }

    /// The key of an encoded `value`. It fails unless the property is unique.
    pub fn key_of(&self, position: usize, value: &[u8]) -> Result<Option<UniqueKey>> {
        Ok(self.key(self.unique_column(position)?, value))
    }

    /// Fails if no row could hold these values.
    pub fn check_row(&self, values: &dyn Values) -> Result {
        self.0.room.measure(&self.0.stored, values)
    }

    fn key_in(&self, column: usize, values: &dyn Values) -> Option<UniqueKey> {
        let mut bytes = Vec::new();
        self.0.stored.columns[column].encode(values, &mut bytes);
        self.key(column, &bytes)
    }

    fn key(&self, column: usize, value: &[u8]) -> Option<UniqueKey> {
        let key = self.0.stored.columns[column].unique_key(value)?;
        Some(UniqueKey(TableKey::of(&self.0.stored), column, key))
    }
}
