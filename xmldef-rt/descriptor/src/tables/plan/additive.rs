//! Migrations beside which the servers of the release before can go on.
//!
//! Those name each column that they read or write, and a new one is NULL in the rows that they
//! create, which reads as its default. So their tables can keep their stamps.

use super::Plan;
use super::step::Step;
use crate::tables::catalog::{Catalog, Table};
use crate::tables::column::Column;
use crate::tables::history::Outline;

impl Plan {
    /// What it would do to the `held` tables beyond adding tables, columns and plain indexes.
    ///
    /// Each is a clause such as "rename hero.gold to coins".
    pub fn changes_beyond_additions(&self, held: &Catalog) -> Vec<String> {
        let mut changes = Vec::new();
        for old in held.tables_in_use() {
            match self.catalog.tables_in_use().find(|table| table.name == old.name) {
                Some(new) if new.label.spelling == old.label.spelling => {
                    compare_tables(old, new, &mut changes);
                }
                _ => changes.push(format!("stop storing {} in {}", old.label.spelling, old.name)),
            }
        }
        for step in self.steps.iter().chain(&self.cleanup) {
            match step {
                Step::CreateTable(..) | Step::AddColumn(..) | Step::Fill(..) => {}
                Step::CreateIndex(table, column) => {
                    if column.is_unique() && held.tables_in_use().any(|old| old.name == *table) {
                        changes.push(format!("make {table}.{} unique", column.name));
                    }
                }
                Step::DropTable(_)
                | Step::RenameTable(..)
                | Step::Convert(..)
                | Step::RenameColumn(..)
                | Step::DropColumn(..)
                | Step::DropIndex(..) => changes.push(step.to_string()),
            }
        }
        changes
    }

    /// Leaves the `held` tables their stamps, so that it fences nobody. That is safe only if it has
    /// no [changes beyond additions](Self::changes_beyond_additions).
    pub fn keep_stamps(&mut self, held: &Catalog) {
        for old in held.tables_in_use() {
            if let Some(table) = self.catalog.tables.iter_mut().find(|new| new.name == old.name) {
                table.stamp = old.stamp;
            }
        }
    }
}

fn compare_tables(old: &Table, new: &Table, changes: &mut Vec<String>) {
    for column in old.columns_in_use() {
        let spelling = &column.label.spelling;
        let place = format!("{}.{spelling}", old.label.spelling);
        match new.columns_in_use().find(|other| other.label.spelling == *spelling) {
            None => changes.push(format!("stop storing {place}")),
            Some(other) if other.name != column.name || !other.has_type_of(column) => {
                changes.push(format!("change how {place} is stored"));
            }
            Some(_) => {}
        }
    }
    for place in &new.unknown_keys - &old.unknown_keys {
        changes.push(format!("go back to a release that lacks {place}"));
    }
    for place in &old.unknown_keys - &new.unknown_keys {
        changes.push(format!("store {place} again"));
    }
}

impl Column {
    /// Whether the two hold the same values in the same way, whatever their indexes are.
    fn has_type_of(&self, other: &Self) -> bool {
        self.column_type == other.column_type && self.type_outline() == other.type_outline()
    }

    fn type_outline(&self) -> String {
        let mut outline = Outline::default();
        outline.add_column(&self.label, &self.ty, false, false);
        outline.add_native_parts(&self.structs, false);
        outline.members
    }
}
