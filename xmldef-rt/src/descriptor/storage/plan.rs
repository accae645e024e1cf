//! The steps from the tables that a database has to those that a descriptor wants.
//!
//! No step overwrites a value. A column whose values change gets a successor
//! beside it, and is dropped only if that is sure to hold them all. So a step
//! that was cut off can simply be run again.

use std::fmt;

use serde_json::Value;

use super::form::Passage;
use super::names::Names;
use super::{Catalog, Column, Index, Label, Pair, Table, Wanted, WantedColumn, pair};

/// A migration.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Plan {
    /// In order.
    pub steps: Vec<Step>,
    /// How values could be lost, each with its place, such as `Avatar.bag[].count`.
    pub risks: Vec<(String, String)>,
    /// The places whose stored values go out of use.
    pub retired: Vec<String>,
    /// The old tables and columns that are to hold no value twice.
    pub newly_unique: Vec<(String, Column)>,
    /// What the database holds afterwards.
    pub catalog: Catalog,
}

/// One change. Each starts with the name of its table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "sql", serde(rename_all = "snake_case"))]
pub enum Step {
    /// With these columns.
    CreateTable(String, Vec<Column>),
    /// To this name.
    RenameTable(String, String),
    /// An empty one.
    AddColumn(String, Column),
    /// Gives every row this initial value, or zero.
    Fill(String, Column, Option<Value>),
    /// Fills the second column from the first. A value that does not fit is left out.
    Convert(String, Box<[Column; 2]>),
    /// From and to.
    RenameColumn(String, String, String),
    /// By name.
    DropColumn(String, String),
    /// On this column.
    CreateIndex(String, String, Index),
    /// By name.
    DropIndex(String, String),
}

impl Plan {
    /// From `held` to `wanted`.
    pub fn new(held: &Catalog, wanted: &[Wanted]) -> Self {
        let mut planner = Planner { plan: Self::default(), names: Names::of_database() };
        for table in &held.tables {
            planner.names.keep(&table.name);
            for index in table.columns.iter().flat_map(|column| &column.index) {
                planner.names.keep(&index.name);
            }
        }
        let pairs = pair(&labels(&held.tables, |it| &it.label), &labels(wanted, |it| &it.label));
        for (wanted, pair) in wanted.iter().zip(&pairs) {
            let table = match pair {
                Some(pair) => {
                    planner.note_reversal(*pair, &wanted.name, &held.tables[pair.old].label);
                    planner.alter(&held.tables[pair.old], wanted)
                }
                None => planner.create(wanted),
            };
            planner.plan.catalog.tables.push(table);
        }
        for table in unpaired(&held.tables, &pairs) {
            let label = planner.retire(&table.label, table.label.spelling.clone());
            planner.plan.catalog.tables.push(Table { label, ..table.clone() });
        }
        planner.plan
    }
}

fn labels<T>(all: &[T], label: fn(&T) -> &Label) -> Vec<&Label> {
    all.iter().map(label).collect()
}

fn unpaired<'a, T>(
    old: &'a [T],
    pairs: &[Option<Pair>],
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let mut is_paired = vec![false; old.len()];
    pairs.iter().flatten().for_each(|pair| is_paired[pair.old] = true);
    old.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired).map(|(each, _)| each)
}

struct Planner {
    plan: Plan,
    names: Names,
}

impl Planner {
    fn step(&mut self, step: Step) {
        self.plan.steps.push(step);
    }

    fn retire(&mut self, label: &Label, place: String) -> Label {
        self.plan.retired.extend((!label.is_retired).then_some(place));
        Label { is_retired: true, ..label.clone() }
    }

    fn note_reversal(&mut self, pair: Pair, place: &str, old: &Label) {
        let risk = || {
            (
                place.into(),
                format!("it was renamed to `{}`, and gets those values back", old.spelling),
            )
        };
        self.plan.risks.extend(pair.is_reversal.then(risk));
    }

    fn create(&mut self, wanted: &Wanted) -> Table {
        let (name, mut names) = (self.names.claim(&wanted.name), Names::of_table());
        let columns =
            Vec::from_iter(wanted.columns.iter().map(|it| column(it, names.claim(&it.name))));
        self.step(Step::CreateTable(name.clone(), columns.clone()));
        let mut table = Table { name, label: wanted.label.clone(), columns };
        self.create_indexes(&mut table, wanted);
        table
    }

    fn create_indexes(&mut self, table: &mut Table, wanted: &Wanted) {
        for (column, wanted) in table.columns.iter_mut().zip(&wanted.columns) {
            if let (None, Some(is_unique)) = (&column.index, wanted.index) {
                let name = self.names.claim(&format!("{}_by_{}", table.name, column.name));
                let index = column.index.insert(Index { name, is_unique }).clone();
                self.step(Step::CreateIndex(table.name.clone(), column.name.clone(), index));
            }
        }
    }

    fn alter(&mut self, old: &Table, wanted: &Wanted) -> Table {
        let mut table =
            Table { name: old.name.clone(), label: wanted.label.clone(), columns: Vec::new() };
        if !old.label.spelling.eq_ignore_ascii_case(&wanted.label.spelling) {
            table.name = self.names.claim(&wanted.name);
            self.step(Step::RenameTable(old.name.clone(), table.name.clone()));
        }
        let mut editor = Editor {
            planner: self,
            old,
            wanted,
            table,
            names: Names::of_table(),
            kept: Vec::new(),
        };
        old.columns.iter().for_each(|column| _ = editor.names.keep(&column.name));
        let pairs =
            pair(&labels(&old.columns, |it| &it.label), &labels(&wanted.columns, |it| &it.label));
        unpaired(&old.columns, &pairs).for_each(|column| editor.retire(column));
        for (wanted, pair) in wanted.columns.iter().zip(pairs) {
            let column = match pair {
                Some(pair) => editor.carry_over(pair, wanted),
                None => editor.add(wanted),
            };
            editor.table.columns.push(column);
        }
        editor.take_freed_names();
        let Editor { mut table, kept, .. } = editor;
        self.create_indexes(&mut table, wanted);
        table.columns.extend(kept);
        table
    }
}

fn column(wanted: &WantedColumn, name: String) -> Column {
    let (label, form) = (wanted.label.clone(), wanted.form.clone());
    Column { name, label, form, native: wanted.native, index: None }
}

/// Plans the columns of one table that exists.
struct Editor<'a> {
    planner: &'a mut Planner,
    old: &'a Table,
    wanted: &'a Wanted,
    table: Table,
    names: Names,
    /// The columns that stay and are not used.
    kept: Vec<Column>,
}

impl Editor<'_> {
    fn step(&mut self, step: impl FnOnce(String) -> Step) {
        self.planner.step(step(self.table.name.clone()));
    }

    fn place(&self, label: &Label) -> String {
        format!("{}.{}", self.wanted.name, label.spelling)
    }

    fn drop_index(&mut self, column: &mut Column) {
        if let Some(index) = column.index.take() {
            self.step(|table| Step::DropIndex(table, index.name));
        }
    }

    fn rename(&mut self, column: &mut Column, wanted: &str) {
        let from = std::mem::replace(&mut column.name, self.names.claim(wanted));
        self.step(|table| Step::RenameColumn(table, from, column.name.clone()));
    }

    fn retire(&mut self, old: &Column) {
        let label = self.planner.retire(&old.label, self.place(&old.label));
        let mut column = Column { label, ..old.clone() };
        self.drop_index(&mut column);
        self.kept.push(column);
    }

    fn add(&mut self, wanted: &WantedColumn) -> Column {
        let column = column(wanted, self.names.claim(&wanted.name));
        self.step(|table| Step::AddColumn(table, column.clone()));
        // One value in every row would not be unique. NULL reads as the initial value too.
        if wanted.index != Some(true) {
            self.step(|table| Step::Fill(table, column.clone(), wanted.initial.clone()));
        }
        column
    }

    fn carry_over(&mut self, pair: Pair, wanted: &WantedColumn) -> Column {
        let (mut old, place) = (self.old.columns[pair.old].clone(), self.place(&wanted.label));
        let (mut new, mut passage) = (column(wanted, old.name.clone()), Passage::default());
        new.form.succeed(&old.form, &place, &mut passage);
        self.planner.note_reversal(pair, &place, &old.label);
        let most_bytes = |column: &Column| {
            column.native.max_bytes().or(column.form.max_bytes()).unwrap_or(usize::MAX)
        };
        if let Some(limit) = new.native.max_bytes().filter(|limit| most_bytes(&old) > *limit) {
            passage
                .risks
                .push((place.clone(), format!("an index takes no value of over {limit} bytes")));
        }
        let had_index = old.index.as_ref().map(|index| index.is_unique);
        if wanted.index == Some(true) && had_index != Some(true) {
            self.planner.plan.newly_unique.push((self.old.name.clone(), old.clone()));
        }

        let is_replaced =
            passage.rewrites || !passage.retired.is_empty() || old.native != new.native;
        if is_replaced || had_index != wanted.index {
            self.drop_index(&mut old);
        }
        new.index.clone_from(&old.index);
        let is_renamed = !old.label.spelling.eq_ignore_ascii_case(&wanted.label.spelling);
        if is_replaced {
            self.rename(&mut old, &format!("{}_old", new.name));
            new.name = if is_renamed { self.names.claim(&wanted.name) } else { new.name };
            self.replace(old, &new, !passage.retired.is_empty() || !passage.risks.is_empty());
        } else if is_renamed {
            self.rename(&mut new, &wanted.name);
        }
        self.planner.plan.retired.append(&mut passage.retired);
        self.planner.plan.risks.append(&mut passage.risks);
        new
    }

    /// A column whose name another had at first gets it now, if that one has moved on.
    fn take_freed_names(&mut self) {
        let mut names = Names::of_table();
        self.table.columns.iter().chain(&self.kept).for_each(|column| _ = names.keep(&column.name));
        for (at, wanted) in self.wanted.columns.iter().enumerate() {
            let best = Names::of_table().claim(&wanted.name);
            if names.keep(&best) {
                let from = std::mem::replace(&mut self.table.columns[at].name, best.clone());
                self.step(|table| Step::RenameColumn(table, from, best));
            }
        }
    }

    fn replace(&mut self, old: Column, new: &Column, keeps_old: bool) {
        self.step(|table| Step::AddColumn(table, new.clone()));
        self.step(|table| Step::Convert(table, [old.clone(), new.clone()].into()));
        match keeps_old {
            true => self
                .kept
                .push(Column { label: Label { is_retired: true, ..Label::default() }, ..old }),
            false => self.step(|table| Step::DropColumn(table, old.name)),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CreateTable(table, _) => write!(f, "create the table {table}"),
            Self::RenameTable(from, to) => write!(f, "rename the table {from} to {to}"),
            Self::AddColumn(table, Column { name, form, .. }) => {
                write!(f, "add {table}.{name}, for {form}")
            }
            Self::Fill(table, column, _) => {
                write!(f, "fill {table}.{} with its initial value", column.name)
            }
            Self::Convert(table, pair) => {
                write!(f, "fill {table}.{} from {}", pair[1].name, pair[0].name)
            }
            Self::RenameColumn(table, from, to) => write!(f, "rename {table}.{from} to {to}"),
            Self::DropColumn(table, name) => write!(f, "drop {table}.{name}"),
            Self::CreateIndex(table, column, _) => write!(f, "index {table}.{column}"),
            Self::DropIndex(_, name) => write!(f, "drop the index {name}"),
        }
    }
}
