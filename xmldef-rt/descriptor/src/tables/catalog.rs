//! The tables that a database holds.
//!
//! A [`Catalog`] is stored as JSON, so what a release wrote must stay readable.

use std::collections::{BTreeSet, HashSet};

use super::column::Column;
use super::history::{History, Outline};
use super::label::Label;

/// Every table that was ever made, with every column that was kept.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Catalog {
    /// First those of the last migration's schema, in its order, and then the retired ones.
    pub tables: Vec<Table>,
    /// The schemas that the database has held.
    #[cfg_attr(feature = "sql", serde(default))]
    pub history: History,
    /// The greatest stamp that a table has had.
    #[cfg_attr(feature = "sql", serde(default))]
    pub last_stamp: i64,
    /// The places that its schema gave up with `<Retired>`. A database has the retired columns
    /// themselves, so only a comparison of two descriptors needs this.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub retired: BTreeSet<String>,
}

/// The table of one entity.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Table {
    /// Its name in the database.
    pub name: String,
    /// Its name in the definitions.
    #[cfg_attr(feature = "sql", serde(flatten))]
    pub label: Label,
    /// First those that are in use, in the schema's order, and then the retired ones.
    #[cfg_attr(feature = "sql", serde(deserialize_with = "super::column::read_columns"))]
    pub columns: Vec<Column>,
    /// A number that it has for as long as no migration changes it. A server that knows another
    /// is fenced from the table.
    #[cfg_attr(feature = "sql", serde(default))]
    pub stamp: i64,
    /// The places of the stored keys that the release in use lacks, after a rollback.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "BTreeSet::is_empty"))]
    pub unknown_keys: BTreeSet<String>,
}

impl Catalog {
    /// A stamp that no table has had. Only damage can bring the count to its end, where it stays.
    pub(super) fn next_stamp(&mut self) -> i64 {
        self.last_stamp = self.last_stamp.saturating_add(1);
        self.last_stamp
    }
}

#[cfg(feature = "sql")]
impl Catalog {
    /// The stamps of the tables that are in use.
    pub fn stamps(&self) -> BTreeSet<i64> {
        self.tables_in_use().map(|table| table.stamp).collect()
    }

    pub(super) fn tables_in_use(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.label.is_retired)
    }
}

impl Table {
    /// Whether the two store the same properties with the same types, in whatever order.
    pub(super) fn has_members_of(&self, other: &Self) -> bool {
        self.members() == other.members()
    }

    fn members(&self) -> HashSet<String> {
        let mut members = HashSet::new();
        for column in self.columns_in_use() {
            let mut outline = Outline::default();
            column.add_to(&mut outline);
            members.insert(outline.members);
        }
        members
    }

    pub(super) fn columns_in_use(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| !column.label.is_retired)
    }
}

impl Column {
    pub(super) fn add_to(&self, outline: &mut Outline) {
        outline.add_column(&self.label, &self.ty, self.index.is_some(), self.is_unique());
        outline.add_native_parts(&self.structs, self.ignores_case());
    }
}
