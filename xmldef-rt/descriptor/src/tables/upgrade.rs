//! Reading the catalog of release 0.1.

use super::catalog::Catalog;
use super::column::ColumnType;
use super::history::{History, Outline};

impl Catalog {
    /// Gives a catalog of format 1 a history, stamps and today's kinds of column.
    pub fn upgrade(&mut self) {
        let mut outline = Outline::default();
        for table in self.tables_in_use() {
            outline.add_label(&table.label);
            for column in table.columns_in_use() {
                column.add_to(&mut outline);
            }
        }
        self.history = History::starting_with(&outline);
        for at in 0..self.tables.len() {
            self.tables[at].stamp = self.next_stamp();
            for column in &mut self.tables[at].columns {
                let is_copy = column.label.spelling.is_empty();
                if column.column_type == ColumnType::Real && !is_copy {
                    column.column_type = ColumnType::new(&column.ty, column.index.is_some());
                }
            }
        }
    }
}
