//! Reading one column of every row, a page at a time.

use sea_query::{Expr, ExprTrait, Order, Query};
use serde_json::Value;

use crate::descriptor::tables::sql::name;
use crate::descriptor::tables::{Column, ID};
use crate::store::driver::Connection;
use crate::store::error::Result;
use crate::store::table::clauses::Selection;

const PAGE_ROWS: u64 = 500;

pub(super) struct Scan<'a> {
    table: &'a str,
    column: &'a Column,
    last_id: i64,
}

impl<'a> Scan<'a> {
    pub fn new(table: &'a str, column: &'a Column) -> Self {
        Self { table, column, last_id: i64::MIN }
    }

    /// The ids and values of the next rows, without those whose NULL is a default. It is none at the end.
    pub async fn next_page(
        &mut self,
        connection: &mut Connection,
    ) -> Result<Option<Vec<(i64, Value)>>> {
        let selection = Selection::new([self.column], connection.database);
        let mut select = Query::select();
        select.column(ID).exprs(selection.exprs()).from(name(self.table));
        select.and_where(Expr::col(ID).gt(self.last_id)).order_by(ID, Order::Asc).limit(PAGE_ROWS);
        let rows = connection.fetch(connection.statement(&select)).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        let mut page = Vec::new();
        for mut row in rows {
            self.last_id = row.remove(0).integer();
            match selection.read(row).remove(0) {
                Some(json) => page.push((self.last_id, json)),
                None if self.column.ty.is_optional() => page.push((self.last_id, Value::Null)),
                None => {}
            }
        }
        Ok(Some(page))
    }
}
