//! Durable calls, each from its sender's checkpoint until its receiver's.
//!
//! A call names entities by their tables. So an entity that takes the name of a retired one gets
//! none of its calls.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sea_query::{ColumnDef, Expr, ExprTrait, Index, Order, Query};

use super::MAX_LIST_LEN;
use crate::base::error::Located;
use crate::descriptor::tables::sql::{Database, name};
use crate::descriptor::tables::{ColumnType, Step};
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::fence;
use crate::store::row_id::RowId;
use crate::store::table::StoredTable;
use crate::store::task::{LONG_PATIENCE, Subject, Task};

pub(in crate::store) const TABLE: &str = "_xmldef_calls";
const ID: &str = "id";
const RECEIVER: &str = "receiver";
const RECEIVER_ROW: &str = "receiver_row";
const SENDER: &str = "sender";
const SENDER_ROW: &str = "sender_row";
const METHOD: &str = "method";
const ARGUMENTS: &str = "arguments";
const STATE: &str = "state";
const ERROR: &str = "error";
/// In milliseconds since 1970.
const STORED_AT: &str = "stored_at";

/// The columns of a [`CallRow`], in order.
const CONTENT: [&str; 8] =
    [RECEIVER, RECEIVER_ROW, SENDER, SENDER_ROW, METHOD, ARGUMENTS, STATE, ERROR];

const CALL: &str = "call";
const FAILED: &str = "failed";
const DEAD: &str = "dead";

const MAX_INSERT_ROWS: usize = 128;

/// What a row of the table of durable calls stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CallState {
    /// The receiver is to run the method.
    Call,
    /// The receiver made this call, and is to hear that it has failed. Its `sender` was called.
    Failed {
        /// The method's declared error, if that was the cause.
        error: Option<Vec<u8>>,
    },
    /// It has failed with nobody to tell, and is kept for the operator.
    Dead,
}

/// A table's name, and a row of it.
pub(in crate::store) type TableRow = (String, RowId);

pub(in crate::store) struct CallRow {
    pub receiver: TableRow,
    pub sender: Option<TableRow>,
    pub method: String,
    pub arguments: Vec<u8>,
    pub state: CallState,
}

pub(in crate::store) struct NewCall {
    pub row: CallRow,
    /// The tables that it names. A migration that has renamed one must not be followed by the old name.
    pub tables: Vec<Arc<StoredTable>>,
}

impl CallRow {
    fn error(&self) -> Option<&Vec<u8>> {
        match &self.state {
            CallState::Failed { error } => error.as_ref(),
            CallState::Call | CallState::Dead => None,
        }
    }

    fn size(&self) -> usize {
        self.method.len() + self.arguments.len() + self.error().map_or(0, Vec::len)
    }

    fn values(&self) -> Vec<Expr> {
        let state = match self.state {
            CallState::Call => CALL,
            CallState::Failed { .. } => FAILED,
            CallState::Dead => DEAD,
        };
        vec![
            Expr::val(&self.receiver.0),
            Expr::val(self.receiver.1.0),
            Expr::val(self.sender.as_ref().map(|(table, _)| table.clone())),
            Expr::val(self.sender.as_ref().map(|(_, row)| row.0)),
            Expr::val(&self.method),
            Expr::val(self.arguments.clone()),
            Expr::val(state),
            Expr::val(self.error().cloned()),
        ]
    }

    /// Reads the [`CONTENT`] of a call that is not dead.
    fn read(values: Vec<SqlValue>) -> Self {
        let mut values = values.into_iter();
        let mut next = || values.next().unwrap_or(SqlValue::Null);
        let receiver = (next().text(), RowId(next().integer()));
        let sender = match (next(), next()) {
            (SqlValue::Null, _) => None,
            (table, row) => Some((table.text(), RowId(row.integer()))),
        };
        let method = next().text();
        let arguments = next().bytes().unwrap_or_default();
        let state = match next().text().as_str() {
            FAILED => CallState::Failed { error: next().bytes() },
            _ => CallState::Call,
        };
        Self { receiver, sender, method, arguments, state }
    }
}

pub(in crate::store) struct CreateTable;

impl Task for CreateTable {
    type Output = ();

    fn patience(&self) -> Duration {
        LONG_PATIENCE
    }

    async fn run(&self, connection: &mut Connection) -> Result {
        let database = connection.database;
        let mut create = database.new_table(TABLE);
        create.col(ColumnDef::new(ID).big_integer().not_null().primary_key().auto_increment());
        create.col(ColumnDef::new(RECEIVER).string_len(64).not_null());
        create.col(ColumnDef::new(RECEIVER_ROW).big_integer().not_null());
        create.col(ColumnDef::new(SENDER).string_len(64));
        create.col(ColumnDef::new(SENDER_ROW).big_integer());
        create.col(ColumnDef::new(METHOD).text().not_null());
        create.col(bytes_column(database, ARGUMENTS));
        create.col(ColumnDef::new(STATE).string_len(8).not_null());
        create.col(bytes_column(database, ERROR));
        create.col(ColumnDef::new(STORED_AT).big_integer().not_null());
        // Only a unique index can be made with its table on every database.
        create.index(Index::create().unique().col(RECEIVER).col(RECEIVER_ROW).col(ID));
        connection.ensure_created(TABLE, create).await
    }
}

fn bytes_column(database: Database, column: &'static str) -> ColumnDef {
    let type_name = database.type_name(ColumnType::Bytes).unwrap_or("blob");
    ColumnDef::new(column).custom(name(type_name)).take()
}

/// Reads the first calls to some rows.
pub(in crate::store) struct CallsTo {
    /// The rows, by the name of their table.
    pub receivers: BTreeMap<String, Vec<i64>>,
    pub limit: usize,
}

impl Task for CallsTo {
    type Output = BTreeMap<i64, CallRow>;

    fn subject(&self) -> Option<Subject> {
        Some(Subject::Calls)
    }

    async fn run(&self, connection: &mut Connection) -> Result<Self::Output> {
        let mut calls = BTreeMap::new();
        for (table, rows) in &self.receivers {
            for group in rows.chunks(MAX_LIST_LEN) {
                let mut select = Query::select();
                select.column(ID).columns(CONTENT).from(TABLE);
                select.and_where(Expr::col(RECEIVER).eq(table));
                select.and_where(Expr::col(RECEIVER_ROW).is_in(group.to_vec()));
                select.and_where(is_alive()).order_by(ID, Order::Asc).limit(sql_limit(self.limit));
                for mut values in connection.fetch(connection.statement(&select)).await? {
                    calls.insert(values.remove(0).integer(), CallRow::read(values));
                    if calls.len() > self.limit {
                        calls.pop_last();
                    }
                }
            }
        }
        Ok(calls)
    }
}

/// Lists the rows of some tables for which calls wait, from the longest wait on.
pub(in crate::store) struct CalledRows {
    pub tables: Vec<String>,
    pub older_than: Duration,
    pub limit: usize,
}

impl Task for CalledRows {
    type Output = Vec<TableRow>;

    fn subject(&self) -> Option<Subject> {
        Some(Subject::Calls)
    }

    async fn run(&self, connection: &mut Connection) -> Result<Vec<TableRow>> {
        let mut select = Query::select();
        select.columns([RECEIVER, RECEIVER_ROW]).from(TABLE).and_where(is_alive());
        select.and_where(Expr::col(RECEIVER).is_in(self.tables.clone()));
        select.and_where(Expr::col(STORED_AT).lte(millis_ago(self.older_than)));
        select.group_by_columns([RECEIVER, RECEIVER_ROW]);
        select.order_by_expr(Expr::col(ID).min(), Order::Asc).limit(sql_limit(self.limit));
        let mut rows = Vec::new();
        for mut values in connection.fetch(connection.statement(&select)).await? {
            let row = RowId(values[1].integer());
            rows.push((values.remove(0).text(), row));
        }
        Ok(rows)
    }
}

/// Inserts the calls. Their ids rise in this order.
pub(super) async fn add(connection: &mut Connection, calls: &[&NewCall]) -> Result {
    let mut tables = BTreeMap::new();
    for call in calls {
        for table in &call.tables {
            tables.insert(table.stamp, table);
        }
    }
    for table in tables.into_values() {
        fence::hold(connection, table).await.map_err(|error| error.within(&table.entity))?;
    }

    let now = millis_ago(Duration::ZERO);
    let mut rest = calls;
    while !rest.is_empty() {
        let mut insert = Query::insert();
        insert.into_table(TABLE).columns(CONTENT.into_iter().chain([STORED_AT]));
        let mut count = 0;
        let mut bytes = 0;
        for call in rest.iter().take(MAX_INSERT_ROWS) {
            bytes += call.row.size();
            if count > 0 && bytes > connection.max_row_bytes {
                break;
            }
            insert.values_panic(call.row.values().into_iter().chain([Expr::val(now)]));
            count += 1;
        }
        connection.execute(connection.statement(&insert)).await?;
        rest = &rest[count..];
    }
    Ok(())
}

/// Fails unless each of the calls is there, and is named once.
pub(super) async fn remove(connection: &mut Connection, ids: &[i64]) -> Result {
    for group in ids.chunks(MAX_LIST_LEN) {
        let mut delete = Query::delete();
        delete.from_table(TABLE).and_where(Expr::col(ID).is_in(group.to_vec()));
        let deleted = connection.execute(connection.statement(&delete)).await?;
        if deleted != group.len() as u64 {
            let reason = "a durable call has been removed already";
            return Err(StoreError::new(StoreErrorKind::Conflict, reason));
        }
    }
    Ok(())
}

/// Gives the calls the new names of the tables that a migration's `steps` rename.
pub(in crate::store) async fn follow_renames(
    connection: &mut Connection,
    steps: &[Step],
) -> Result {
    for step in steps {
        let Step::RenameTable(from, to) = step else { continue };
        for column in [RECEIVER, SENDER] {
            let mut update = Query::update();
            update.table(TABLE).value(column, to).and_where(Expr::col(column).eq(from));
            connection.execute(connection.statement(&update)).await?;
        }
    }
    Ok(())
}

fn is_alive() -> Expr {
    Expr::col(STATE).ne(DEAD)
}

/// The databases take a signed number.
fn sql_limit(limit: usize) -> u64 {
    Ord::min(limit as u64, i64::MAX.cast_unsigned())
}

fn millis_ago(age: Duration) -> i64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(now.saturating_sub(age).as_millis()).unwrap_or(i64::MAX)
}
