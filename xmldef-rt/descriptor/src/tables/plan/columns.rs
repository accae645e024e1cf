//! The steps for the columns and indexes of one table.

use std::sync::Arc;

use super::limits::{RowSpace, TableLimits, own_type};
use super::members::{Matcher, OldMembers};
use super::risk::{RiskKind, StoredValues};
use super::step::Step;
use super::types::TypeChange;
use crate::tables::catalog::Table;
use crate::tables::column::{Column, ColumnIndex, ColumnType};
use crate::tables::label::Label;
use crate::tables::names::{Names, PACKED, ROWID_ALIASES};
use crate::tables::schema::{ColumnSchema, TableSchema};
use crate::tables::stored_type::StoredType;

/// What the planning of one table comes to.
#[derive(Default)]
pub(super) struct TablePlan {
    /// The columns for the new catalog.
    pub columns: Vec<Column>,
    pub steps: Vec<Step>,
    pub cleanup: Vec<Step>,
    /// The old columns that are to hold no value twice.
    pub newly_unique: Vec<Column>,
    /// The old columns that are to hold no text twice, whatever its letter case.
    pub newly_caseless: Vec<Column>,
    /// The places of the unique columns that are added.
    pub added_unique: Vec<String>,
    /// The old columns whose NULLs get the value that they have read as.
    pub to_settle: Vec<Column>,
}

/// Plans one table.
pub(super) struct TablePlanner<'a> {
    /// The name that the table has while its steps run.
    table: &'a str,
    schema: &'a TableSchema,
    limits: TableLimits,
    column_names: Names,
    index_names: &'a mut Names,
    matcher: &'a mut Matcher,
    plan: TablePlan,
    /// The columns that stay, and are not in use.
    kept: Vec<Column>,
    /// The columns that are dropped at the end.
    dropped: Vec<Column>,
    has_packed_column: bool,
}

impl<'a> TablePlanner<'a> {
    pub fn new(
        table: &'a str,
        schema: &'a TableSchema,
        limits: TableLimits,
        index_names: &'a mut Names,
        matcher: &'a mut Matcher,
    ) -> Self {
        Self {
            table,
            schema,
            limits,
            column_names: Names::of_table(),
            index_names,
            matcher,
            plan: TablePlan::default(),
            kept: Vec::new(),
            dropped: Vec::new(),
            has_packed_column: false,
        }
    }

    pub fn create(mut self) -> TablePlan {
        let mut space = RowSpace::new(self.limits, &[], self.schema.columns.iter());
        for schema in &self.schema.columns {
            let column = self.new_column(schema, schema.label.clone(), space.add(schema));
            self.plan.columns.push(column);
        }
        let mut columns = self.plan.columns.clone();
        if columns.iter().any(|column| column.column_type == ColumnType::Packed) {
            self.kept.push(packed_column());
            columns.push(packed_column());
        }
        self.plan.steps.push(Step::CreateTable(self.table.into(), columns));
        self.finish()
    }

    pub fn alter(mut self, old: &Table) -> TablePlan {
        self.column_names = names_for_changes();
        for column in &old.columns {
            self.column_names.keep(&column.name);
            self.has_packed_column |= column.name == PACKED;
        }
        let values_of = |at: usize| StoredValues {
            table: old.name.clone(),
            column: Some(Arc::new(old.columns[at].clone())),
            ..StoredValues::default()
        };
        let schema = self.schema;
        let labels = old.columns.iter().map(|column| &column.label).collect();
        let old_members = OldMembers {
            parent: &schema.label.spelling,
            is_native: schema.is_native,
            labels,
            values: &values_of,
        };
        let new_labels = Vec::from_iter(schema.columns.iter().map(|column| &column.label));
        let matches = self.matcher.match_members(&old_members, &new_labels);

        for (at, label) in matches.retired {
            let mut column = Column { label, ..old.columns[at].clone() };
            self.drop_index(&mut column);
            self.kept.push(column);
        }
        let sources = schema.columns.iter().zip(&matches.new);
        let added = sources.filter(|(_, (source, _))| source.is_none()).map(|(column, _)| column);
        let mut space = RowSpace::new(self.limits, &old.columns, added);
        for (schema, (source, label)) in schema.columns.iter().zip(matches.new) {
            let column = match source {
                Some(at) => {
                    self.carry_over(&old.columns[at], schema, label, &values_of(at), &mut space)
                }
                None => self.add(schema, label, space.add(schema)),
            };
            self.plan.columns.push(column);
        }
        self.take_freed_names();
        self.finish()
    }

    fn finish(mut self) -> TablePlan {
        self.add_indexes();
        self.plan.columns.append(&mut self.kept);
        for column in self.dropped {
            self.plan.cleanup.push(Step::DropColumn(self.table.into(), column));
        }
        self.plan
    }

    /// Where a table has no room for all, the unique ones go first, and then those that it has.
    fn add_indexes(&mut self) {
        let mut columns = std::mem::take(&mut self.plan.columns);
        let unique = self.schema.columns.iter().filter(|schema| schema.is_unique).count();
        let mut room = self.limits.max_indexes.saturating_sub(unique);
        for column in &mut columns {
            match &column.index {
                Some(index) if index.is_unique => {}
                Some(index) if !index.is_omitted && room > 0 => room -= 1,
                _ => self.drop_index(column),
            }
        }
        for (column, schema) in columns.iter_mut().zip(&self.schema.columns) {
            if !schema.is_indexed || column.index.is_some() {
                continue;
            }
            let is_omitted = !schema.is_unique && room == 0;
            let mut name = String::new();
            if !is_omitted {
                name = self.index_names.claim(&format!("{}_by_{}", self.table, column.name));
                room -= usize::from(!schema.is_unique);
            }
            column.index = Some(ColumnIndex { name, is_unique: schema.is_unique, is_omitted });
            if !is_omitted {
                self.plan.steps.push(Step::CreateIndex(self.table.into(), column.clone()));
            }
        }
        self.plan.columns = columns;
    }

    fn new_column(&mut self, schema: &ColumnSchema, label: Label, kind: ColumnType) -> Column {
        declared_column(self.column_names.claim(&schema.name), schema, label, kind)
    }

    fn add(&mut self, schema: &ColumnSchema, label: Label, kind: ColumnType) -> Column {
        let column = self.new_column(schema, label, kind);
        self.add_column(&column);
        let initial = schema.initial.clone();
        self.plan.steps.push(Step::Fill(self.table.into(), column.clone(), initial));
        let starts_unset = schema.ty.is_optional() && schema.initial.is_none();
        if schema.is_unique && !starts_unset {
            let place = format!("{}.{}", self.schema.label.spelling, column.label.spelling);
            self.plan.added_unique.push(place);
        }
        column
    }

    fn add_column(&mut self, column: &Column) {
        if column.column_type == ColumnType::Packed && !self.has_packed_column {
            self.has_packed_column = true;
            self.plan.steps.push(Step::AddColumn(self.table.into(), packed_column()));
            self.kept.push(packed_column());
        }
        self.plan.steps.push(Step::AddColumn(self.table.into(), column.clone()));
    }

    /// The column that gets the values of `old`: that one itself, or a successor.
    fn carry_over(
        &mut self,
        old: &Column,
        schema: &ColumnSchema,
        label: Label,
        values: &StoredValues,
        space: &mut RowSpace,
    ) -> Column {
        let place = format!("{}.{}", self.schema.label.spelling, label.spelling);
        let mut new = declared_column(old.name.clone(), schema, label, old.column_type);
        let change = TypeChange::new(self.matcher, old, &mut new, &place, values);
        let is_lossy = change.is_lossy;
        let suits = match old.column_type {
            ColumnType::Packed => !schema.is_indexed,
            column_type => column_type == own_type(schema),
        };
        let needs_successor = change.rewrites || is_lossy || !suits;
        let is_renamed = !old.label.spelling.eq_ignore_ascii_case(&new.label.spelling);
        self.check_uniqueness(old, schema, place);
        // A successor is written anew, with the values that its missing keys have read as.
        if !needs_successor {
            new.keep_initials(old);
        }
        let initial = schema.initial_or_blank();
        // A unique index does not see the value that NULL reads as.
        let becomes_unique = schema.is_unique && !old.is_unique();
        // A query makes no use of an index while its column has a NULL that reads as a value.
        let gains_index = schema.is_indexed && old.index.is_none() && !old.ty.is_optional();
        // One name may now be that of another item.
        let has_new_items = needs_successor && matches!(old.ty, StoredType::Enum(_));
        if old.needs_settling(&initial)
            || becomes_unique
            || gains_index
            || (has_new_items && !old.is_unique())
        {
            self.plan.to_settle.push(old.clone());
        }

        let mut old = old.clone();
        let keeps_index =
            old.index.is_some() == schema.is_indexed && old.is_unique() == schema.is_unique;
        if needs_successor || !keeps_index {
            self.drop_index(&mut old);
        }
        new.index.clone_from(&old.index);
        if needs_successor {
            new.column_type = space.add_successor(schema);
            self.replace(old, &mut new, schema, is_renamed, is_lossy);
        } else if is_renamed {
            let name = self.column_names.claim(&schema.name);
            self.rename(&mut new, name);
        }
        new
    }

    fn check_uniqueness(&mut self, old: &Column, schema: &ColumnSchema, place: String) {
        if schema.is_unique && schema.ignores_case && !(old.is_unique() && old.ignores_case()) {
            self.plan.newly_caseless.push(old.clone());
        } else if schema.is_unique && !old.is_unique() {
            self.plan.newly_unique.push(old.clone());
        }
        if old.is_unique() && !schema.is_unique && self.matcher.rollback_to.is_some() {
            let reason = "the rollback drops its unique index".into();
            self.matcher.add_risk(RiskKind::UniqueDropped, place, reason, None);
        }
    }

    /// Adds `new` beside `old`, and fills it from that. The old one stays if it holds more.
    fn replace(
        &mut self,
        mut old: Column,
        new: &mut Column,
        schema: &ColumnSchema,
        is_renamed: bool,
        is_lossy: bool,
    ) {
        let old_name = self.column_names.claim(&format!("{}_old", old.name));
        self.rename(&mut old, old_name);
        if is_renamed || old.name == new.name {
            new.name = self.column_names.claim(&schema.name);
        }
        self.add_column(new);
        self.plan.steps.push(Step::Convert(self.table.into(), [old.clone(), new.clone()].into()));
        if is_lossy || ROWID_ALIASES.contains(&&*old.name) {
            old.label = Label { is_retired: true, ..Label::default() };
            self.kept.push(old);
        } else {
            self.dropped.push(old);
        }
    }

    fn drop_index(&mut self, column: &mut Column) {
        if column.index.as_ref().is_some_and(|index| !index.is_omitted) {
            self.plan.steps.push(Step::DropIndex(self.table.into(), column.clone()));
        }
        column.index = None;
    }

    fn rename(&mut self, column: &mut Column, name: String) {
        // A packed key keeps its name, as every row would have to be written anew.
        if column.column_type == ColumnType::Packed || ROWID_ALIASES.contains(&&*column.name) {
            return;
        }
        // MySQL renames no column from which it computes a hash.
        if column.is_unique() && column.column_type.is_variable() {
            self.drop_index(column);
        }
        self.plan.steps.push(Step::RenameColumn(self.table.into(), column.clone(), name.clone()));
        column.name = name;
    }

    /// A column whose name another had at first gets it now, if that one has moved on.
    fn take_freed_names(&mut self) {
        let mut columns = std::mem::take(&mut self.plan.columns);
        let mut names = names_for_changes();
        for column in columns.iter().chain(&self.kept).chain(&self.dropped) {
            names.keep(&column.name);
        }
        for (column, schema) in columns.iter_mut().zip(&self.schema.columns) {
            let best = Names::of_table().claim(&schema.name);
            if names.keep(&best) {
                self.rename(column, best);
            }
        }
        self.plan.columns = columns;
    }
}

/// The column for `schema`, with no index yet.
fn declared_column(name: String, schema: &ColumnSchema, label: Label, kind: ColumnType) -> Column {
    Column {
        name,
        label,
        ty: schema.ty.clone(),
        structs: schema.structs.clone(),
        is_native: schema.is_native,
        column_type: kind,
        index: None,
        initial: Some(schema.initial_or_blank()),
    }
}

/// The names for the columns of a table that exists already.
fn names_for_changes() -> Names {
    let mut names = Names::of_table();
    for alias in ROWID_ALIASES {
        names.keep(alias);
    }
    names
}

fn packed_column() -> Column {
    Column::internal(PACKED, ColumnType::Json)
}
