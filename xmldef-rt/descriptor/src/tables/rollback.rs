//! Opening a database with a schema that it has held before, without changing a table.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem::discriminant;
use std::sync::Arc;

use super::catalog::{Catalog, Table};
use super::column::Column;
use super::label::Label;
use super::plan::Plan;
use super::plan::risk::{PathStep, Risk, RiskKind, StoredValues};
use super::schema::{ColumnSchema, DatabaseSchema, TableSchema};
use super::stored_enum::StoredEnum;
use super::stored_type::{Key, StoredStruct, StoredType};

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
        let at = if declared.is_note() {
            held.columns
                .iter()
                .position(|column| column.label.spelling == declared.label.spelling)?
        } else {
            *positions.get(&*declared.label.spelling)?
        };
        let held_column = &held.columns[at];
        let place = format!("{}.{}", held.label.spelling, declared.label.spelling);
        let values = StoredValues {
            table: held.name.clone(),
            column: Some(Arc::new(held_column.clone())),
            ..StoredValues::default()
        };
        let reopener = TypeReopener {
            migration,
            risks: &mut risks,
            paired: HashMap::new(),
            pending: VecDeque::new(),
        };
        columns.push(reopener.column(held_column, declared, &place, &values)?);

        let initial = declared.initial_or_blank();
        if held_column.needs_settling(&initial) {
            plan.to_settle.push((held.name.clone(), held_column.clone()));
        }
        recorded.columns[at].initial = Some(initial);
    }

    // A server that writes a key must not run beside one that can lose its values.
    recorded.unknown_keys = risks.iter().map(|risk| risk.place.clone()).collect();
    if recorded.unknown_keys != held.unknown_keys {
        plan.catalog.tables[table_at].stamp = plan.catalog.next_stamp();
    }
    risks.retain(|risk| !held.unknown_keys.contains(&risk.place));
    plan.risks.append(&mut risks);
    Some(Table { columns, ..plan.catalog.tables[table_at].clone() })
}

/// Finds the type with which a schema reads and writes a column as it is held.
struct TypeReopener<'a> {
    migration: u32,
    /// One for each key that the schema lacks.
    risks: &'a mut Vec<Risk>,
    /// By the position of a held struct, that of the declared one.
    paired: HashMap<usize, usize>,
    /// The held structs whose fields are still to be compared, with their places.
    pending: VecDeque<(usize, String)>,
}

impl TypeReopener<'_> {
    fn column(
        mut self,
        held: &Column,
        schema: &ColumnSchema,
        place: &str,
        values: &StoredValues,
    ) -> Option<Column> {
        let has_index = held.index.is_some() && held.ignores_case() == schema.ignores_case;
        if (schema.is_indexed && !has_index) || (schema.is_unique && !held.is_unique()) {
            return None;
        }
        let mut column = held.clone();
        column.ty = self.stored_type(&held.ty, &schema.ty, place, values)?;
        while let Some((at, place)) = self.pending.pop_front() {
            let declared = &schema.structs[self.paired[&at]];
            let values = values.inside(PathStep::Struct(at));
            let keeps_unknown = declared.keeps_unknown;
            let held_keys = &held.structs.get(at)?.keys;
            let keys = self.keys(held_keys, &declared.keys, keeps_unknown, &place, &values)?;
            column.structs[at] = StoredStruct { keys, source: Some(at), ..declared.clone() };
        }
        column.keep_initials(held);
        Some(column)
    }

    fn stored_type(
        &mut self,
        held: &StoredType,
        declared: &StoredType,
        place: &str,
        values: &StoredValues,
    ) -> Option<StoredType> {
        use StoredType::{ByteString, Bytes, Dict, Enum, List, Map, Optional, Struct, Text};
        let items = format!("{place}[]");
        Some(match (held, declared) {
            (List(held, held_size), List(item, size)) if held_size == size => {
                let item = self.stored_type(held, item, &items, &values.inside(PathStep::Items))?;
                List(item.into(), *size)
            }
            (Map(held_key, held), Map(key, value)) => {
                let key = self.stored_type(held_key, key, place, values)?;
                let value =
                    self.stored_type(held, value, &items, &values.inside(PathStep::Items))?;
                Map(key.into(), value.into())
            }
            (Optional(held), Optional(inner)) => {
                Optional(self.stored_type(held, inner, place, values)?.into())
            }
            (Dict(held, was_nullable), Dict(keys, is_nullable)) if was_nullable == is_nullable => {
                Dict(self.keys(held, keys, false, place, values)?, *is_nullable)
            }
            (Struct(held_at), Struct(at)) => {
                match self.paired.insert(*held_at, *at) {
                    None => self.pending.push_back((*held_at, place.into())),
                    Some(other) if other != *at => return None,
                    Some(_) => {}
                }
                held.clone()
            }
            (Enum(held), Enum(items)) => Enum(reopen_enum(held, items)?.into()),
            // Their lengths are only hints.
            (Text(_) | ByteString(_) | Bytes(_), _)
                if discriminant(held) == discriminant(declared) =>
            {
                declared.clone()
            }
            _ if held == declared => declared.clone(),
            _ => return None,
        })
    }

    fn keys(
        &mut self,
        held: &[Key],
        declared: &[Key],
        keeps_unknown: bool,
        place: &str,
        values: &StoredValues,
    ) -> Option<Vec<Key>> {
        let unchanged = unchanged_since(self.migration, held, |key| &key.label);
        let place_of = |key: &Key| format!("{place}.{}", key.label.spelling);
        let values_of = |key: &Key| values.inside(PathStep::Key(key.name.clone()));
        let mut keys = Vec::new();
        let mut in_use = HashSet::new();
        for key in declared {
            if key.is_transient {
                keys.push(key.clone());
                continue;
            }
            let held = &held[*unchanged.get(&*key.label.spelling)?];
            if held.name != key.name || held.label.id != key.label.id || held.oneof != key.oneof {
                return None;
            }
            let ty = self.stored_type(&held.ty, &key.ty, &place_of(key), &values_of(key))?;
            keys.push(Key { ty, ..key.clone() });
            in_use.insert(&key.name);
        }
        for key in held.iter().filter(|key| !in_use.contains(&key.name)) {
            let is_later = !key.label.is_retired;
            if is_later && !keeps_unknown {
                self.risks.push(Risk {
                    kind: RiskKind::UnknownKey,
                    place: place_of(key),
                    reason: UNKNOWN_KEY.into(),
                    values: Some(values_of(key)),
                });
            }
            if declared.iter().all(|transient| transient.name != key.name) {
                keys.push(Key {
                    label: Label { is_retired: true, ..key.label.clone() },
                    is_transient: false,
                    is_later: is_later && keeps_unknown,
                    ..key.clone()
                });
            }
        }
        Some(keys)
    }
}

/// An open enum holds the items that were added since as unrecognized numbers.
fn reopen_enum(held: &StoredEnum, declared: &StoredEnum) -> Option<StoredEnum> {
    let has_all = declared.items.iter().all(|(number, name)| held.name(*number) == Some(name));
    let mut later_items = held.items.clone();
    later_items.retain(|(number, _)| declared.name(*number).is_none());
    let holds_later_items = later_items.is_empty() || !declared.is_closed;
    if !has_all || !holds_later_items || held.is_closed != declared.is_closed {
        return None;
    }
    Some(StoredEnum { later_items, ..held.clone() })
}
