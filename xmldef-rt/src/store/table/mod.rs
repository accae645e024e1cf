//! The table of one entity, joined to the entity's properties.

mod carry;
pub(super) mod clauses;
mod column;
mod column_bytes;
pub(super) mod convert;
mod json;
pub(super) mod row_list;
pub(super) mod scalar;
pub(super) mod shape;
#[cfg(test)]
mod tests;
mod type_check;
mod unknown;
pub(super) mod value;

use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;
use sea_query::{Expr, ExprTrait};
use serde_json::Value;

use self::clauses::Selection;
pub(super) use self::column::StoredColumn;
pub(super) use self::column_bytes::ColumnBytes;
use self::type_check::TypeCheck;
use super::driver::value::SqlValue;
use super::error::{Result, StoreError, StoreErrorKind};
use super::row_id::RowId;
use crate::base::error::Located;
use crate::descriptor::resolved::Model;
use crate::descriptor::tables::sql::Database;
use crate::descriptor::tables::{DatabaseSchema, StoredType, Table};
use crate::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use crate::entity::values::Values;

/// A row's columns, each in our encoding.
pub(in crate::store) type Encoded = Vec<Vec<u8>>;

/// By column, the stored JSON that holds values of retired keys.
pub(in crate::store) type RetiredKeys = FxHashMap<usize, Value>;

pub(in crate::store) struct StoredTable {
    pub entity: String,
    pub name: String,
    pub columns: Vec<StoredColumn>,
    pub type_check: TypeCheck,
    /// The stamp that the table had when the store was opened.
    pub stamp: i64,
    /// Whether the stamp was gone when the store last looked.
    pub is_fenced: AtomicBool,
    database: Database,
}

impl StoredTable {
    /// Joins each entity of `schema` to the one of `tables` at the same position.
    pub fn all(
        registry: &DescriptorRegistry,
        schema: DatabaseSchema,
        tables: Vec<Table>,
        database: Database,
    ) -> Vec<Self> {
        let descriptor = registry.descriptor();
        let Some(all) = &descriptor.entities else { return Vec::new() };
        let model = Model::new(descriptor);
        let codec = XmldefBodyCodec::with_unknown_fields(registry);
        let entities = all.definitions.iter().filter(|entity| !entity.is_component);
        let mut joined = Vec::new();
        for (entity, (schema, table)) in entities.zip(schema.tables.into_iter().zip(tables)) {
            let columns = schema.columns.into_iter().zip(table.columns);
            let columns = columns.map(|(schema, column)| StoredColumn::new(schema, column, &codec));
            joined.push(Self {
                entity: schema.name,
                name: table.name,
                columns: columns.collect(),
                type_check: TypeCheck::new(&model, all, entity),
                stamp: table.stamp,
                is_fenced: AtomicBool::new(false),
                database,
            });
        }
        joined
    }

    /// The position of a persistent property, such as `hp` or `combat.power`.
    pub fn column_of(&self, property: &str) -> Result<usize> {
        let is_it =
            |stored: &StoredColumn| stored.message_type.is_some() && stored.property() == property;
        self.columns.iter().position(is_it).ok_or_else(|| {
            StoreError::schema("it is no persistent property").within(property).within(&self.entity)
        })
    }

    /// The position of a property that can be searched for.
    pub fn searchable_column(&self, property: &str) -> Result<usize> {
        self.column_of(property)
            .ok()
            .filter(|at| !self.columns[*at].column.ty.is_container())
            .ok_or_else(|| {
                let reason = "only a persistent number, text or blob can be searched for";
                StoreError::schema(reason).within(property).within(&self.entity)
            })
    }

    /// The position of a property by which a query can filter and order.
    pub fn indexed_column(&self, property: &str) -> Result<usize> {
        let at = self.searchable_column(property)?;
        let stored = &self.columns[at];
        if !stored.schema.is_indexed {
            let remedy =
                if stored.schema.is_native { "index=\"plain\"" } else { "<Index>INDEX</Index>" };
            let reason = format!(
                "a query cannot filter or order by it, as it has no index; give it `{remedy}`"
            );
            return Err(self.locate(StoreError::schema(reason), stored));
        }
        Ok(at)
    }

    pub fn decode(&self, encoded: &[Vec<u8>], values: &mut dyn Values) -> Result {
        for (stored, bytes) in self.columns.iter().zip(encoded) {
            stored.decode(bytes, values).map_err(|error| error.within(&self.entity))?;
        }
        Ok(())
    }

    /// The JSON of the value for the column `at` that is encoded in `bytes`.
    pub fn json(&self, at: usize, bytes: &[u8]) -> Result<Value> {
        let stored = &self.columns[at];
        stored.to_json(bytes).map_err(|error| self.locate(error, stored))
    }

    /// What to store for the column `at`. It brings `retired_keys` up to date.
    pub fn sql_value(
        &self,
        at: usize,
        bytes: &[u8],
        retired_keys: &mut RetiredKeys,
    ) -> Result<SqlValue> {
        let stored = &self.columns[at];
        if !retired_keys.contains_key(&at)
            && let Some(text) = stored.verbatim_text(bytes)
        {
            return Ok(SqlValue::Text(text));
        }
        let mut json = self.json(at, bytes)?;
        if let Some(old) = retired_keys.get_mut(&at) {
            carry::carry(old, &mut json, &stored.column.ty, &stored.column.structs);
            old.clone_from(&json);
        }
        Ok(value::to_sql(&json, &stored.column, self.database))
    }

    /// The condition that the column `at` holds the value that is encoded in `bytes`.
    pub fn holds(&self, at: usize, bytes: &[u8]) -> Result<Expr> {
        let stored = &self.columns[at];
        let column = &stored.column;
        let json = self.json(at, bytes)?;
        let sql_value = |json: &Value| value::to_sql(json, column, self.database);
        let key = |json: &Value| value::to_key(sql_value(json), column);
        let is_default = key(&json) == key(&stored.default_json());
        let mut condition = clauses::holds(column, sql_value(&json), self.database);
        // An item was stored as its number for as long as it had no name.
        if let StoredType::Enum(items) = column.ty.when_set()
            && let Some(number) = items.number(&json)
        {
            condition =
                condition.or(clauses::holds(column, sql_value(&number.into()), self.database));
        }
        // A row that an older release made has NULL here, and loads as the default. But a unique
        // value must not find one of the many rows that were never given one.
        if is_default && !column.is_unique() {
            return Ok(condition.or(clauses::is_empty(column, self.database)));
        }
        Ok(condition)
    }

    /// What to select for [`read`](Self::read).
    pub fn selected(&self) -> Vec<Expr> {
        self.selection(&self.all_columns()).exprs()
    }

    /// A stored row in our encoding.
    pub fn read(&self, id: RowId, row: Vec<SqlValue>) -> Result<(Encoded, RetiredKeys)> {
        self.read_columns(id, &self.all_columns(), row)
    }

    /// What a [`selection`](Self::selection) of these `columns` gave, in our encoding.
    pub fn read_columns(
        &self,
        id: RowId,
        columns: &[usize],
        row: Vec<SqlValue>,
    ) -> Result<(Encoded, RetiredKeys)> {
        let mut encoded = Vec::new();
        let mut retired_keys = RetiredKeys::default();
        for (&at, held) in columns.iter().zip(self.selection(columns).read(row)) {
            let stored = &self.columns[at];
            let mut json = held.clone().unwrap_or_else(|| stored.default_json());
            if let Some(held) = held
                && json::restore(&mut json, &stored.column.ty, &stored.column.structs)
            {
                retired_keys.insert(at, held);
            }
            let bytes = stored.to_bytes(&json).map_err(|reason| {
                let column = &stored.column.name;
                let reason =
                    format!("row {id} has a bad value in {}.{column}: {reason}", self.name);
                self.locate(StoreError::new(StoreErrorKind::Damaged, reason), stored)
            })?;
            encoded.push(bytes);
        }
        Ok((encoded, retired_keys))
    }

    pub fn selection(&self, columns: &[usize]) -> Selection<'_> {
        Selection::new(columns.iter().map(|at| &self.columns[*at].column), self.database)
    }

    fn all_columns(&self) -> Vec<usize> {
        (0..self.columns.len()).collect()
    }

    /// What would be loaded if `snapshot` were stored. That lacks the keys that are not persistent.
    #[cfg(feature = "node")]
    pub fn as_loaded(&self, snapshot: &[ColumnBytes]) -> Result<Encoded> {
        let mut encoded = Vec::new();
        for (stored, bytes) in self.columns.iter().zip(snapshot) {
            let mut json = stored.to_json(bytes)?;
            json::restore(&mut json, &stored.column.ty, &stored.column.structs);
            encoded.push(stored.to_bytes(&json).map_err(StoreError::refused)?);
        }
        Ok(encoded)
    }

    #[cfg(feature = "node")]
    pub fn note_column(&self) -> usize {
        self.columns.len() - 1
    }

    fn locate(&self, error: StoreError, stored: &StoredColumn) -> StoreError {
        error.within(&stored.schema.name).within(&self.entity)
    }
}
