//! The steps from the tables that a database has to those that a descriptor declares.
//!
//! No step overwrites a value. A column whose values change gets a successor beside it, and is
//! dropped only at the very end, if that is sure to hold them all. So every step can be undone.

#[cfg(feature = "sql")]
mod additive;
mod columns;
mod limits;
mod members;
pub(super) mod pairing;
mod renumbering;
pub(super) mod risk;
pub(super) mod step;
mod types;

use std::collections::{BTreeSet, HashMap};

use self::columns::{TablePlan, TablePlanner};
pub use self::limits::TableLimits;
use self::members::{Matcher, Matches, OldMembers};
use self::risk::{Risk, StoredValues};
use self::step::Step;
use self::types::TypeChange;
use super::catalog::{Catalog, Table};
use super::column::Column;
use super::label::Label;
use super::names::Names;
use super::schema::{DatabaseSchema, TableSchema};
use super::stored_type::StoredType;

/// A migration.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The old tables and columns whose NULLs first get the value that they have read as.
    pub to_settle: Vec<(String, Column)>,
    /// The changes, in order.
    pub steps: Vec<Step>,
    /// The columns to drop once the new catalog is recorded.
    pub cleanup: Vec<Step>,
    /// How values could be lost.
    pub risks: Vec<Risk>,
    /// The places whose stored values go out of use.
    pub out_of_use: Vec<String>,
    /// The old tables and columns that are to hold no value twice.
    pub newly_unique: Vec<(String, Column)>,
    /// The old tables and columns that are to hold no text twice, whatever its letter case.
    pub newly_caseless: Vec<(String, Column)>,
    /// The entities whose tables the database cannot hold, each with the reason.
    pub excesses: Vec<(String, String)>,
    /// The old tables that gain a unique column, with the place of that. All their rows would have
    /// one value there.
    pub added_unique: Vec<(String, String)>,
    /// What the database holds afterwards.
    pub catalog: Catalog,
}

impl Plan {
    /// The migration of a database that has the `held` tables to `schema`.
    pub fn new(held: &Catalog, schema: &DatabaseSchema, limits: TableLimits) -> Self {
        let migration =
            if held.tables.is_empty() { 0 } else { held.history.migration.saturating_add(1) };
        let matcher = Matcher {
            migration,
            rollback_to: held.history.find(schema),
            old_retired: held.retired.clone(),
            new_retired: schema.retired.clone(),
            ..Matcher::default()
        };
        let mut catalog = Catalog {
            tables: Vec::new(),
            history: held.history.clone(),
            last_stamp: held.last_stamp,
            retired: schema.retired.clone(),
        };
        catalog.history.record(schema, migration);
        let plan = Self { catalog, ..Self::default() };
        Planner { plan, limits, names: taken_names(held), matcher }.run(held, schema)
    }
}

/// Ties each key of `new` to the key of `old` whose values it gets, as a [`Plan`] does.
pub fn link_keys(old: &Column, new: &mut Column) {
    TypeChange::new(&mut Matcher::default(), old, new, "", &StoredValues::default());
}

/// The `held` tables, in which each `row[T]` names its entity as the new schema does.
fn with_new_row_targets(held: &[Table], matches: &Matches) -> Vec<Table> {
    let mut targets = HashMap::new();
    // Rows of a table that is given up must not pass for those of one that takes its name.
    for (_, label) in &matches.new {
        targets.insert(label.spelling.clone(), format!("former {}", label.spelling));
    }
    for (source, label) in &matches.new {
        let Some(old) = source.map(|at| &held[at].label) else { continue };
        let is_namesake = |other: &Table| other.label.stored_name() == Some(&old.spelling);
        if !old.is_retired || !held.iter().any(is_namesake) {
            targets.insert(old.spelling.clone(), label.spelling.clone());
        }
    }
    let mut tables = held.to_vec();
    for column in tables.iter_mut().flat_map(|table| &mut table.columns) {
        column.visit_types(&mut |ty| {
            if let StoredType::Row(entity) = ty
                && let Some(target) = targets.get(entity)
            {
                entity.clone_from(target);
            }
        });
    }
    tables
}

fn taken_names(held: &Catalog) -> Names {
    let mut names = Names::of_database();
    for table in &held.tables {
        names.keep(&table.name);
        for column in &table.columns {
            if let Some(index) = &column.index {
                names.keep(&index.name);
            }
        }
    }
    names
}

struct Planner {
    plan: Plan,
    limits: TableLimits,
    /// The names of tables and indexes.
    names: Names,
    matcher: Matcher,
}

impl Planner {
    fn run(mut self, held: &Catalog, schema: &DatabaseSchema) -> Plan {
        let values_of = |at: usize| StoredValues {
            table: held.tables[at].name.clone(),
            ..StoredValues::default()
        };
        let labels = held.tables.iter().map(|table| &table.label).collect();
        let is_native = schema.tables.iter().all(|table| table.is_native);
        let old_members = OldMembers { parent: "", is_native, labels, values: &values_of };
        let new_labels = Vec::from_iter(schema.tables.iter().map(|table| &table.label));
        let matches = self.matcher.match_members(&old_members, &new_labels);
        let old_tables = with_new_row_targets(&held.tables, &matches);
        for (schema, (source, label)) in schema.tables.iter().zip(matches.new) {
            if let Some(reason) = limits::excess(self.limits, &schema.columns) {
                self.plan.excesses.push((schema.name.clone(), reason));
            }
            let table = match source {
                Some(at) => self.alter(&old_tables[at], schema, label),
                None => self.create(schema, label),
            };
            self.plan.catalog.tables.push(table);
        }
        for (at, label) in matches.retired {
            self.plan.catalog.tables.push(Table { label, ..old_tables[at].clone() });
        }
        Plan { risks: self.matcher.risks, out_of_use: self.matcher.out_of_use, ..self.plan }
    }

    fn create(&mut self, schema: &TableSchema, label: Label) -> Table {
        let name = self.names.claim(&schema.name);
        let TablePlan { columns, steps, .. } = self.table_planner(&name, schema).create();
        self.plan.steps.extend(steps);
        let stamp = self.plan.catalog.next_stamp();
        Table { name, label, columns, stamp, unknown_keys: BTreeSet::new() }
    }

    fn alter(&mut self, old: &Table, schema: &TableSchema, label: Label) -> Table {
        let earlier_steps = self.plan.steps.len();
        let mut name = old.name.clone();
        if !old.label.spelling.eq_ignore_ascii_case(&label.spelling) {
            name = self.names.claim(&schema.name);
            self.plan.steps.push(Step::RenameTable(old.name.clone(), name.clone()));
        }
        let plan = self.table_planner(&name, schema).alter(old);
        self.plan.steps.extend(plan.steps);
        self.plan.cleanup.extend(plan.cleanup);
        for column in plan.newly_unique {
            self.plan.newly_unique.push((old.name.clone(), column));
        }
        for column in plan.newly_caseless {
            self.plan.newly_caseless.push((old.name.clone(), column));
        }
        for place in plan.added_unique {
            self.plan.added_unique.push((old.name.clone(), place));
        }
        for column in plan.to_settle {
            self.plan.to_settle.push((old.name.clone(), column));
        }
        let unknown_keys = BTreeSet::new();
        let mut table =
            Table { name, label, columns: plan.columns, stamp: old.stamp, unknown_keys };
        let ends_rollback = !old.unknown_keys.is_empty();
        let has_steps = self.plan.steps.len() > earlier_steps;
        if has_steps || ends_rollback || old.label.is_retired || !table.has_members_of(old) {
            table.stamp = self.plan.catalog.next_stamp();
        }
        table
    }

    fn table_planner<'a>(&'a mut self, name: &'a str, schema: &'a TableSchema) -> TablePlanner<'a> {
        TablePlanner::new(name, schema, self.limits, &mut self.names, &mut self.matcher)
    }
}
