//! Opening a database with a schema that it has held before, without changing a table.

use std::collections::HashMap;
use std::mem::discriminant;

use super::catalog::{Catalog, Table};
use super::column::Column;
use super::label::Label;
use super::plan::Plan;
use super::plan::risk::{PathStep, Risk, RiskKind, StoredValues};
use super::schema::{ColumnSchema, DatabaseSchema, TableSchema};
use super::stored_type::{Key, StoredType};

const UNKNOWN_KEY: &str = "this release does not know the key, so a value is lost for good, or \
                           passes to a like item, when its dict is moved, split or replaced";

/// How a schema runs on the tables that a database has.
#[derive(Clone, Debug)]
pub struct Reopening {
    /// The tables and columns for the schema, in its order. Keys that it does not know count as
    /// retired.
    pub tables: Vec<Table>,
    /// What must happen first. It has no steps.
    pub plan: Plan,
}

impl Catalog {
    /// How `schema` runs on these tables, if the database has held that schema and has at most
    /// gained entities, properties, keys and indexes since.
    pub fn reopen(&self, schema: &DatabaseSchema) -> Option<Reopening> {
        let migration = self.history.find(schema)?;
        let positions = unchanged_since(migration, &self.tables, |table| &table.label);
        let mut plan = Plan { catalog: self.clone(), ..Plan::default() };
        let mut tables = Vec::new();
        for table in &schema.tables {
            let at = *positions.get(&*table.label.spelling)?;
            tables.push(reopen_table(&self.tables[at], at, table, migration, &mut plan)?);
        }
        plan.catalog.history.record(schema, migration);
        Some(Reopening { tables, plan })
    }
}

/// By name, the positions of those of `all` that are stored now under the name that they had after `migration`.
fn unchanged_since<T>(
    migration: u32,
    all: &[T],
    label_of: fn(&T) -> &Label,
) -> HashMap<&str, usize> {
    let mut unchanged = HashMap::new();
    for (at, member) in all.iter().enumerate() {
        let label = label_of(member);
        if let Some(name) = label.stored_name()
            && label.stored_name_after(migration) == Some(name)
        {
            unchanged.insert(name, at);
        }
    }
    unchanged
}

/// `held` is at the position `table_at` in the catalog of `plan`.
fn reopen_table(
    held: &Table,
    table_at: usize,
    schema: &TableSchema,
    migration: u32,
    plan: &mut Plan,
) -> Option<Table> {
    let positions = unchanged_since(migration, &held.columns, |column| &column.label);
    let recorded = &mut plan.catalog.tables[table_at];
    let mut columns = Vec::new();
    let mut risks = Vec::new();
    for declared in &schema.columns {
        let at = *positions.get(&*declared.label.spelling)?;
        let held_column = &held.columns[at];
        let column = reopen_column(held_column, declared, migration)?;

        let initial = declared.initial_or_blank();
        if held_column.needs_settling(&initial) {
            plan.to_settle.push((held.name.clone(), held_column.clone()));
        }
        recorded.columns[at].initial = Some(initial);

        let place = format!("{}.{}", held.label.spelling, column.label.spelling);
        let values = StoredValues {
            table: held.name.clone(),
            column: Some(held_column.clone()),
            ..StoredValues::default()
        };
        find_unknown_keys(&held_column.ty, &column.ty, &place, &values, &mut risks);
        columns.push(column);
    }

    // A server that writes a key must not run beside one that can lose its values.
    recorded.unknown_keys = risks.iter().map(|risk| risk.place.clone()).collect();
    if recorded.unknown_keys != held.unknown_keys {
        plan.catalog.last_stamp += 1;
        recorded.stamp = plan.catalog.last_stamp;
    }
    risks.retain(|risk| !held.unknown_keys.contains(&risk.place));
    plan.risks.append(&mut risks);
    Some(Table { columns, ..recorded.clone() })
}

/// Adds a risk for each key that is in use in `held`, and not in `reopened`.
fn find_unknown_keys(
    held: &StoredType,
    reopened: &StoredType,
    place: &str,
    values: &StoredValues,
    risks: &mut Vec<Risk>,
) {
    match (held, reopened) {
        (StoredType::List(held_item, _), StoredType::List(item, _)) => {
            let items = values.inside(PathStep::Items);
            find_unknown_keys(held_item, item, &format!("{place}[]"), &items, risks);
        }
        (StoredType::Dict(held_keys, _), StoredType::Dict(keys, _)) => {
            for held in held_keys.iter().filter(|held| !held.label.is_retired) {
                let place = format!("{place}.{}", held.label.spelling);
                let values = values.inside(PathStep::Key(held.name.clone()));
                match keys.iter().find(|key| key.name == held.name && !key.label.is_retired) {
                    Some(key) => find_unknown_keys(&held.ty, &key.ty, &place, &values, risks),
                    None => risks.push(Risk {
                        kind: RiskKind::UnknownKey,
                        place,
                        reason: UNKNOWN_KEY.into(),
                        values: Some(values),
                    }),
                }
            }
        }
        _ => {}
    }
}

fn reopen_column(held: &Column, schema: &ColumnSchema, migration: u32) -> Option<Column> {
    if (schema.is_indexed && held.index.is_none()) || (schema.is_unique && !held.is_unique()) {
        return None;
    }
    let mut ty = reopen_type(&held.ty, &schema.ty, migration)?;
    ty.keep_initials(&held.ty);
    Some(Column { ty, ..held.clone() })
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
        let held = &held[*unchanged.get(&*key.label.spelling)?];
        if held.name != key.name {
            return None;
        }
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
