//! Opening a database with a schema that it has held before, without changing a table.

use std::collections::HashMap;
use std::mem::discriminant;

use super::catalog::{Catalog, Table};
use super::column::Column;
use super::label::Label;
use super::schema::{ColumnSchema, DatabaseSchema, TableSchema};
use super::stored_type::{Key, StoredType};

impl Catalog {
    /// The tables and columns for `schema`, in its order, if the database has held that schema
    /// and has at most gained entities, properties, keys and indexes since.
    ///
    /// Keys that `schema` does not know count as retired, so that their values are kept.
    pub fn reopen(&mut self, schema: &DatabaseSchema) -> Option<Vec<Table>> {
        let migration = self.history.find(schema)?;
        let held = unchanged_since(migration, &self.tables, |table| &table.label);
        let mut tables = Vec::new();
        for table in &schema.tables {
            tables.push(reopen_table(held.get(&*table.label.spelling)?, table, migration)?);
        }
        self.history.record(schema, migration);
        Some(tables)
    }
}

/// By name, those of `all` that are stored now under the name that they had after `migration`.
fn unchanged_since<T>(migration: u32, all: &[T], label_of: fn(&T) -> &Label) -> HashMap<&str, &T> {
    let mut unchanged = HashMap::new();
    for member in all {
        let label = label_of(member);
        if let Some(name) = label.stored_name()
            && label.stored_name_after(migration) == Some(name)
        {
            unchanged.insert(name, member);
        }
    }
    unchanged
}

fn reopen_table(held: &Table, schema: &TableSchema, migration: u32) -> Option<Table> {
    let held_columns = unchanged_since(migration, &held.columns, |column| &column.label);
    let mut columns = Vec::new();
    for column in &schema.columns {
        columns.push(reopen_column(held_columns.get(&*column.label.spelling)?, column, migration)?);
    }
    Some(Table { name: held.name.clone(), label: held.label.clone(), columns, stamp: held.stamp })
}

fn reopen_column(held: &Column, schema: &ColumnSchema, migration: u32) -> Option<Column> {
    if (schema.is_indexed && held.index.is_none()) || (schema.is_unique && !held.is_unique()) {
        return None;
    }
    Some(Column { ty: reopen_type(&held.ty, &schema.ty, migration)?, ..held.clone() })
}

fn reopen_type(held: &StoredType, declared: &StoredType, migration: u32) -> Option<StoredType> {
    use StoredType::{ByteString, Bytes, Dict, List, Text};
    match (held, declared) {
        (List(held, held_size), List(item, size)) if held_size == size => {
            Some(List(reopen_type(held, item, migration)?.into(), *size))
        }
        (Dict(held, was_nullable), Dict(keys, is_nullable)) if was_nullable == is_nullable => {
            Some(Dict(reopen_keys(held, keys, migration)?, *is_nullable))
        }
        // Their lengths are only hints.
        (Text(_) | ByteString(_) | Bytes(_), _) if discriminant(held) == discriminant(declared) => {
            Some(declared.clone())
        }
        _ if held == declared => Some(declared.clone()),
        _ => None,
    }
}

fn reopen_keys(held: &[Key], declared: &[Key], migration: u32) -> Option<Vec<Key>> {
    let unchanged = unchanged_since(migration, held, |key| &key.label);
    let mut keys = Vec::new();
    for key in declared {
        if key.is_transient {
            keys.push(key.clone());
            continue;
        }
        let held = unchanged.get(&*key.label.spelling).filter(|held| held.name == key.name)?;
        keys.push(Key { ty: reopen_type(&held.ty, &key.ty, migration)?, ..key.clone() });
    }
    for key in held {
        if declared.iter().all(|known| known.name != key.name) {
            let label = Label { is_retired: true, ..key.label.clone() };
            keys.push(Key { label, is_transient: false, ..key.clone() });
        }
    }
    Some(keys)
}
