//! The changes of which a migration is made.

use std::fmt;

use serde_json::Value;

use crate::tables::column::Column;

/// One change to a database. Each starts with the name of its table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "sql", serde(rename_all = "snake_case"))]
pub enum Step {
    /// Creates the table with these columns, and no index.
    CreateTable(String, Vec<Column>),
    /// Drops the table. Only an undoing does that.
    DropTable(String),
    /// Gives the table this name.
    RenameTable(String, String),
    /// Adds an empty column.
    AddColumn(String, Column),
    /// Gives every row this initial value, or zero.
    Fill(String, Column, Option<Value>),
    /// Fills the second column from the first.
    Convert(String, Box<[Column; 2]>),
    /// Gives the column this name.
    RenameColumn(String, Column, String),
    /// Drops the column.
    DropColumn(String, Column),
    /// Creates the index that the column names.
    CreateIndex(String, Column),
    /// Drops the index that the column names.
    DropIndex(String, Column),
}

impl Step {
    /// The step that undoes it. One that only fills a new column needs none.
    pub fn inverse(&self) -> Option<Self> {
        Some(match self.clone() {
            Self::CreateTable(table, _) => Self::DropTable(table),
            Self::RenameTable(from, to) => Self::RenameTable(to, from),
            Self::AddColumn(table, column) => Self::DropColumn(table, column),
            Self::RenameColumn(table, mut column, to) => {
                let from = std::mem::replace(&mut column.name, to);
                Self::RenameColumn(table, column, from)
            }
            Self::CreateIndex(table, column) => Self::DropIndex(table, column),
            Self::DropIndex(table, column) => Self::CreateIndex(table, column),
            Self::Fill(..) | Self::Convert(..) | Self::DropTable(_) | Self::DropColumn(..) => {
                return None;
            }
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CreateTable(table, _) => write!(f, "create the table {table}"),
            Self::DropTable(table) => write!(f, "drop the table {table}"),
            Self::RenameTable(from, to) => write!(f, "rename the table {from} to {to}"),
            Self::AddColumn(table, column) => {
                write!(f, "add {table}.{}, for {}", column.name, column.ty.name(column.is_native))
            }
            Self::Fill(table, column, _) => {
                write!(f, "fill {table}.{} with its initial value", column.name)
            }
            Self::Convert(table, columns) => {
                write!(f, "fill {table}.{} from {}", columns[1].name, columns[0].name)
            }
            Self::RenameColumn(table, column, to) => {
                write!(f, "rename {table}.{} to {to}", column.name)
            }
            Self::DropColumn(table, column) => write!(f, "drop {table}.{}", column.name),
            Self::CreateIndex(table, column) => write!(f, "index {table}.{}", column.name),
            Self::DropIndex(table, column) => {
                write!(f, "drop the index on {table}.{}", column.name)
            }
        }
    }
}
