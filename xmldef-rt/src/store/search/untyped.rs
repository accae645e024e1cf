//! A query whose properties are names, and whose values are bytes.

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use tokio::sync::oneshot;

use super::page::{Cursor, Page};
use crate::base::error::Located;
use crate::store::error::{Result, StoreError};
use crate::store::query::Filter;
use crate::store::query::select::{Answer, Criteria, Ordering, Question, Range, Select};
use crate::store::row_id::RowId;
use crate::store::table::{Encoded, StoredTable};
use crate::store::worker::queue::Sender;
use crate::store::worker::request::{Read, ReadReply, Request, Target, receive};

/// The most conditions and properties of the order that one query has together.
const MAX_CRITERIA: usize = 32;
/// The most bytes of one value that a query compares with.
const MAX_VALUE_BYTES: usize = 16 << 10;

/// A [`Query`](super::Query) on an entity that has no generated type.
///
/// A property is named as in `gold` or `combat.power`. A value is encoded as field 1 of a message,
/// as [`EntityValues::get`](crate::entity::EntityValues::get) gives it. A mistake is reported when
/// the query is run.
#[derive(Clone)]
#[must_use = "nothing is read until `fetch`, `count` or `rank`"]
pub struct UntypedQuery {
    queue: Sender,
    /// Or the first mistake.
    table: Result<Arc<StoredTable>>,
    criteria: Criteria,
    /// The columns that each row is to have. They include those of the order.
    columns: Vec<usize>,
    after: Option<Cursor>,
}

/// A row that an [`UntypedQuery`] has found.
#[derive(Clone, Debug)]
pub struct UntypedFound {
    id: RowId,
    properties: Arc<[String]>,
    values: Encoded,
}

impl UntypedQuery {
    pub(in crate::store) fn new(queue: Sender, table: Result<Arc<StoredTable>>) -> Self {
        Self { queue, table, criteria: Criteria::default(), columns: Vec::new(), after: None }
    }

    /// Keeps the rows that have this value of an indexed property.
    pub fn equal(self, property: &str, value: &[u8]) -> Self {
        self.change(|query, table| {
            let column = table.indexed_column(property)?;
            query
                .criteria
                .equalities
                .push(Filter { column, value: checked(table, column, value)? });
            Ok(())
        })
    }

    /// Keeps the rows whose value of an indexed property is set, and lies within `range`.
    pub fn range(self, property: &str, range: impl RangeBounds<Vec<u8>>) -> Self {
        self.change(|query, table| {
            let column = table.indexed_column(property)?;
            let start = checked_bound(table, column, range.start_bound())?;
            let end = checked_bound(table, column, range.end_bound())?;
            query.criteria.ranges.push(Range { column, start, end });
            Ok(())
        })
    }

    /// Orders the rows that are equal so far by an indexed property, with the least value first.
    pub fn ascending(self, property: &str) -> Self {
        self.order(property, false)
    }

    /// Orders the rows that are equal so far by an indexed property, with the greatest value first.
    pub fn descending(self, property: &str) -> Self {
        self.order(property, true)
    }

    /// Makes each row that is found have a persistent property, which needs no index.
    pub fn select(self, property: &str) -> Self {
        self.change(|query, table| {
            let column = table.column_of(property)?;
            if !query.columns.contains(&column) {
                query.columns.push(column);
            }
            Ok(())
        })
    }

    /// Makes [`fetch`](Self::fetch) go on where a page of a query with the same order has ended.
    pub fn after(self, cursor: Cursor) -> Self {
        Self { after: Some(cursor), ..self }
    }

    /// Reads at most `limit` rows.
    pub fn fetch(
        &self,
        limit: u32,
    ) -> impl Future<Output = Result<Page<UntypedFound>>> + Send + use<> {
        let query = self.clone().change(|query, table| query.check_cursor(table));
        let after = self.after.clone().map(|cursor| (cursor.id, cursor.values));
        // One more row tells whether there is another page.
        let question =
            Question::Rows { columns: self.columns.clone(), after, limit: u64::from(limit) + 1 };
        let answer = query.ask(question);
        async move { query.page(answer.await?, limit as usize) }
    }

    /// Counts the rows.
    pub fn count(&self) -> impl Future<Output = Result<u64>> + Send + use<> {
        let answer = self.ask(Question::Count);
        async move { Ok(answer.await?.first().map_or(0, |(count, _)| count.unsigned_abs())) }
    }

    /// Finds the place of the row `id` in the order, from 1. It has none unless it is among the rows.
    pub fn rank(&self, id: RowId) -> impl Future<Output = Result<Option<u64>>> + Send + use<> {
        let answer = self.ask(Question::CountBefore(id));
        async move { Ok(answer.await?.first().map(|(count, _)| count.unsigned_abs() + 1)) }
    }

    fn order(self, property: &str, is_descending: bool) -> Self {
        let ordered = self.change(|query, table| {
            let column = table.indexed_column(property)?;
            query.criteria.order.push(Ordering { column, is_descending });
            Ok(())
        });
        ordered.select(property)
    }

    fn change(mut self, change: impl FnOnce(&mut Self, &StoredTable) -> Result) -> Self {
        let Ok(table) = self.table.clone() else { return self };
        if let Err(error) = change(&mut self, &table) {
            self.table = Err(error);
        }
        let Criteria { equalities, ranges, order } = &self.criteria;
        if equalities.len() + ranges.len() + order.len() > MAX_CRITERIA {
            let reason =
                format!("a query has at most {MAX_CRITERIA} conditions and keys of its order");
            self.table = Err(StoreError::refused(reason).within(&table.entity));
        }
        self
    }

    fn check_cursor(&self, table: &StoredTable) -> Result {
        let Some(cursor) = &self.after else { return Ok(()) };
        if cursor.values.len() != self.criteria.order.len() {
            let reason = "the cursor is that of a query with another order";
            return Err(StoreError::refused(reason).within(&table.entity));
        }
        for (ordering, value) in self.criteria.order.iter().zip(&cursor.values) {
            checked(table, ordering.column, value)?;
        }
        Ok(())
    }

    fn ask(&self, question: Question) -> impl Future<Output = Result<Answer>> + Send + use<> {
        let queued = self.table.clone().map(|table| {
            let (reply, answer) = oneshot::channel();
            let target =
                Target::Select(Box::new(Select { criteria: self.criteria.clone(), question }));
            self.queue.send(Request::Read(Read::new(table, target, ReadReply::Answer(reply))));
            answer
        });
        async move { receive(queued?).await }
    }

    fn page(self, answer: Answer, limit: usize) -> Result<Page<UntypedFound>> {
        let table = self.table?;
        let names = self.columns.iter().map(|at| table.columns[*at].property().to_owned());
        let properties: Arc<[String]> = names.collect();
        let has_more = answer.len() > limit;
        let mut rows = Vec::new();
        for (id, values) in answer.into_iter().take(limit) {
            rows.push(UntypedFound { id: RowId(id), properties: properties.clone(), values });
        }
        let next = rows.last().filter(|_| has_more).map(|last| {
            let names = self.criteria.order.iter().map(|key| table.columns[key.column].property());
            let values = names.map(|name| last.get(name).unwrap_or_default().to_vec());
            Cursor { id: last.id, values: values.collect() }
        });
        Ok(Page { rows, next })
    }
}

fn checked(table: &StoredTable, column: usize, value: &[u8]) -> Result<Arc<[u8]>> {
    if value.len() > MAX_VALUE_BYTES {
        let reason =
            format!("a query compares with at most {MAX_VALUE_BYTES} bytes, not {}", value.len());
        return Err(StoreError::refused(reason)
            .within(table.columns[column].property())
            .within(&table.entity));
    }
    table.json(column, value)?;
    Ok(value.into())
}

fn checked_bound(
    table: &StoredTable,
    column: usize,
    bound: Bound<&Vec<u8>>,
) -> Result<Bound<Arc<[u8]>>> {
    let (Bound::Included(value) | Bound::Excluded(value)) = bound else {
        return Ok(Bound::Unbounded);
    };
    let value = checked(table, column, value)?;
    if table.json(column, &value)?.is_null() {
        let error = StoreError::refused("a range cannot start or end at a value that is unset");
        return Err(error.within(table.columns[column].property()).within(&table.entity));
    }
    Ok(bound.map(|_| value))
}

impl UntypedFound {
    /// The row's id.
    pub fn id(&self) -> RowId {
        self.id
    }

    /// The encoded value of a property, if the query selects it or is ordered by it.
    pub fn get(&self, property: &str) -> Option<&[u8]> {
        let at = self.properties.iter().position(|name| name == property)?;
        Some(&self.values[at])
    }
}

impl fmt::Debug for UntypedQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.table {
            Ok(table) => write!(f, "Query on {}", table.entity),
            Err(error) => write!(f, "Query that fails with: {error}"),
        }
    }
}
