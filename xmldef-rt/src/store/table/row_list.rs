//! The new values of many rows, as a `VALUES` list that an `UPDATE` on SQLite joins.

use sea_query::{Alias, Expr, ExprTrait, IntoIden, TableRef, UpdateStatement, Value, ValueTuple};

use crate::descriptor::tables::ID;
use crate::store::driver::value::SqlValue;
use crate::store::row_id::RowId;

const ALIAS: &str = "_xmldef_rows";

/// It has at least one row, and each starts with its id.
pub(in crate::store) struct RowList {
    rows: Vec<Vec<Value>>,
}

impl RowList {
    /// Each row has room for `columns` values after its id.
    pub fn new(ids: impl Iterator<Item = RowId>, columns: usize) -> Self {
        let mut rows = Vec::new();
        for id in ids {
            let mut row = Vec::with_capacity(1 + columns);
            row.push(id.0.into());
            rows.push(row);
        }
        Self { rows }
    }

    /// Adds a value to each row, and returns the expression that reads it.
    pub fn add_column(&mut self, values: Vec<SqlValue>) -> Expr {
        for (row, value) in self.rows.iter_mut().zip(values) {
            row.push(match value {
                SqlValue::Null => Value::BigInt(None),
                SqlValue::Integer(number) => number.into(),
                SqlValue::Real(number) => number.into(),
                SqlValue::Text(text) => text.into(),
                SqlValue::Bytes(bytes) => bytes.into(),
            });
        }
        column(self.rows[0].len())
    }

    /// Lengthens the list to `count` rows. The new ones have NULL for an id, and so match nothing.
    pub fn pad(&mut self, count: usize) {
        let blank = vec![Value::BigInt(None); self.rows[0].len()];
        self.rows.resize(count.max(self.rows.len()), blank);
    }

    /// Has `update` read the list, and change only its rows.
    pub fn join(self, update: &mut UpdateStatement) {
        let rows = self.rows.into_iter().map(ValueTuple::Many).collect();
        update.from(TableRef::ValuesList(rows, ALIAS.into_iden()));
        update.and_where(Expr::col(ID).eq(column(1)));
    }
}

/// SQLite names the columns of a list from `column1` on.
fn column(number: usize) -> Expr {
    Expr::col((ALIAS, Alias::new(format!("column{number}"))))
}
