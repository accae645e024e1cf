//! Answering a query by indexed properties with one `SELECT`.

use std::ops::Bound;
use std::sync::Arc;

use sea_query::{Asterisk, Cond, Expr, ExprTrait, Func, Query, SelectStatement};

use super::Filter;
use super::order::{Forms, Ranking, SortKey, comes_after};
use crate::base::error::Located;
use crate::descriptor::tables::ID;
use crate::descriptor::tables::sql::{Database, name};
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::Result;
use crate::store::fence;
use crate::store::row_id::RowId;
use crate::store::table::{Encoded, StoredTable};

/// The name under which a statement knows the row whose rank it counts.
const RANKED: &str = "_xmldef_ranked";

/// Which rows a query is about, and in what order. Values are in our encoding.
#[derive(Clone, Default)]
pub(in crate::store) struct Criteria {
    pub equalities: Vec<Filter>,
    pub ranges: Vec<Range>,
    pub order: Vec<Ordering>,
}

#[derive(Clone)]
pub(in crate::store) struct Range {
    pub column: usize,
    pub start: Bound<Arc<[u8]>>,
    pub end: Bound<Arc<[u8]>>,
}

#[derive(Clone, Copy)]
pub(in crate::store) struct Ordering {
    pub column: usize,
    pub is_descending: bool,
}

/// What is asked about the rows that meet some [`Criteria`].
pub(in crate::store) enum Question {
    Rows {
        columns: Vec<usize>,
        /// The id of the row after which they start, and its value in each column of the order.
        after: Option<(RowId, Encoded)>,
        limit: u64,
    },
    Count,
    /// How many come before this row.
    CountBefore(RowId),
}

pub(in crate::store) struct Select {
    pub criteria: Criteria,
    pub question: Question,
}

/// A row's id and the columns that were asked for, or a count and no columns.
pub(in crate::store) type Answer = Vec<(i64, Encoded)>;

impl Select {
    /// Each column on which the answer depends.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let chosen =
            if let Question::Rows { columns, .. } = &self.question { &columns[..] } else { &[] };
        let equal = self.criteria.equalities.iter().map(|filter| filter.column);
        self.compared_columns().chain(equal).chain(chosen.iter().copied())
    }

    fn compared_columns(&self) -> impl Iterator<Item = usize> {
        let ordered = self.criteria.order.iter().map(|ordering| ordering.column);
        self.criteria.ranges.iter().map(|range| range.column).chain(ordered)
    }

    pub async fn run(&self, connection: &mut Connection, table: &StoredTable) -> Result<Answer> {
        let database = connection.database;
        let mut writer = Writer { select: self, table, database, forms: Forms::Regular };
        if writer.has_irregular_values()? {
            writer.forms = Forms::Any;
        }
        let outcome = connection.fetch(connection.statement(&writer.statement()?)).await;
        let checked =
            fence::check_read_and_ask(connection, table, outcome, writer.has_irregular_rows());
        let (mut rows, is_irregular) =
            checked.await.map_err(|error| error.within(&table.entity))?;
        if is_irregular && writer.forms == Forms::Regular {
            writer.forms = Forms::Any;
            let statement = connection.statement(&writer.statement()?);
            rows = super::read(connection, table, statement).await?;
        }
        rows.into_iter().map(|row| self.read(table, row)).collect()
    }

    fn read(&self, table: &StoredTable, mut row: Vec<SqlValue>) -> Result<(i64, Encoded)> {
        let number = row.remove(0).integer();
        let Question::Rows { columns, .. } = &self.question else {
            return Ok((number, Vec::new()));
        };
        Ok((number, table.read_columns(RowId(number), columns, row)?.0))
    }
}

/// Writes the statement of a [`Select`].
struct Writer<'a> {
    select: &'a Select,
    table: &'a StoredTable,
    database: Database,
    forms: Forms,
}

impl<'a> Writer<'a> {
    fn statement(&self) -> Result<SelectStatement> {
        let mut statement = Query::select();
        statement.from(name(&self.table.name)).cond_where(self.condition()?);
        let keys = self.sort_keys();
        match &self.select.question {
            Question::Rows { columns, after, limit } => {
                statement.column(ID).limit(*limit);
                // PostgreSQL would name a cast after its column, and then order by the cast.
                for (at, expr) in self.table.selection(columns).exprs().into_iter().enumerate() {
                    statement.expr_as(expr, name(&format!("value${at}")));
                }
                if let Some((id, values)) = after {
                    statement.and_where(comes_after(&keys, &self.position(*id, values)?, false));
                }
                for key in &keys {
                    key.add_to(&mut statement, self.database);
                }
            }
            Question::Count => {
                statement.expr(Func::count(Expr::col(Asterisk)));
            }
            Question::CountBefore(id) => return Ok(count_before(statement, &keys, *id)),
        }
        Ok(statement)
    }

    fn condition(&self) -> Result<Cond> {
        let criteria = &self.select.criteria;
        let mut condition = Cond::all();
        for filter in &criteria.equalities {
            condition = condition.add(self.table.holds(filter.column, &filter.value)?);
        }
        for range in &criteria.ranges {
            let ranking = self.ranking(range.column);
            if ranking.stored.column.ty.is_optional() {
                condition = condition.add(ranking.of_row().remove(0).is_not_null());
            }
            for (bound, is_descending) in [(&range.start, false), (&range.end, true)] {
                let (Bound::Included(bytes) | Bound::Excluded(bytes)) = bound else { continue };
                let key = |expr| SortKey { expr, is_descending, is_nullable: false };
                let keys = Vec::from_iter(ranking.of_row().into_iter().map(key));
                let position = ranking.of_value(&self.table.json(range.column, bytes)?);
                let is_inclusive = matches!(bound, Bound::Included(_));
                condition = condition.add(comes_after(&keys, &position, is_inclusive));
            }
        }
        Ok(condition)
    }

    /// The last is the id, in the direction of the one before, so that an index serves both.
    fn sort_keys(&self) -> Vec<SortKey> {
        let mut keys = Vec::new();
        let mut is_descending = false;
        for ordering in &self.select.criteria.order {
            is_descending = ordering.is_descending;
            let ranking = self.ranking(ordering.column);
            let is_nullable = ranking.stored.column.ty.is_optional();
            for expr in ranking.of_row() {
                keys.push(SortKey { expr: ranking.sortable(expr), is_descending, is_nullable });
            }
        }
        keys.push(SortKey { expr: Expr::col(ID), is_descending, is_nullable: false });
        keys
    }

    /// What each sort key is for a row with this id and these values.
    fn position(&self, id: RowId, values: &Encoded) -> Result<Vec<Expr>> {
        let mut position = Vec::new();
        for (ordering, bytes) in self.select.criteria.order.iter().zip(values) {
            let ranking = self.ranking(ordering.column);
            for expr in ranking.of_value(&self.table.json(ordering.column, bytes)?) {
                position.push(ranking.sortable(expr));
            }
        }
        position.push(Expr::val(id.0));
        Ok(position)
    }

    /// Whether a value that the query gives is held in a form that is out of place.
    fn has_irregular_values(&self) -> Result<bool> {
        let criteria = &self.select.criteria;
        let mut values: Vec<(usize, &[u8])> = Vec::new();
        for range in &criteria.ranges {
            for bound in [&range.start, &range.end] {
                if let Bound::Included(bytes) | Bound::Excluded(bytes) = bound {
                    values.push((range.column, bytes));
                }
            }
        }
        if let Question::Rows { after: Some((_, position)), .. } = &self.select.question {
            for (ordering, bytes) in criteria.order.iter().zip(position) {
                values.push((ordering.column, bytes));
            }
        }
        for (column, bytes) in values {
            if self.ranking(column).is_irregular(&self.table.json(column, bytes)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The condition that some row has a compared value in a form that is out of place.
    fn has_irregular_rows(&self) -> Expr {
        let mut any = Expr::Constant(false.into());
        for column in self.select.compared_columns() {
            for condition in self.ranking(column).irregularities() {
                let mut rows = Query::select();
                rows.column(ID).from(name(&self.table.name)).and_where(condition);
                any = any.or(Expr::exists(rows));
            }
        }
        any
    }

    fn ranking(&self, column: usize) -> Ranking<'a> {
        Ranking { stored: &self.table.columns[column], database: self.database, forms: self.forms }
    }
}

/// Counts those of the `matching` rows that come before the row `id`. It gives nothing unless that matches.
fn count_before(mut matching: SelectStatement, keys: &[SortKey], id: RowId) -> SelectStatement {
    let mut ranked = matching.clone();
    ranked.and_where(Expr::col(ID).eq(id.0));
    let mut position = Vec::new();
    for (at, key) in keys.iter().enumerate() {
        let alias = name(&format!("key${at}"));
        ranked.expr_as(key.expr.clone(), alias.clone());
        position.push(Expr::col((RANKED, alias)));
    }
    let reversed = Vec::from_iter(keys.iter().map(SortKey::reversed));
    matching
        .expr(Func::count(Expr::col(Asterisk)))
        .and_where(comes_after(&reversed, &position, false));
    Query::select().expr(matching).from_subquery(ranked, RANKED).take()
}
