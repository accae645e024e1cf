//! Writing many rows' changes in one transaction.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::Arc;

use sea_query::{CaseStatement, Expr, ExprTrait, Query};
use tokio::sync::oneshot;

use super::driver::value::SqlValue;
use super::driver::{Connection, Statement};
use super::query::settle_version;
use super::row::Shared;
use super::{Result, RowId, StoreError, StoreErrorKind};
use crate::descriptor::storage::{ID, VERSION, WRITER};
use crate::error::Located;
use crate::sql::name;

const MAX_TRANSACTION_ROWS: usize = 2048;

/// Rows that change the same columns share a statement. It looks for each row's value in a list of all.
const MAX_STATEMENT_ROWS: usize = 32;
/// SQLite takes 32,766 parameters, and the others twice as many.
const MAX_STATEMENT_CELLS: usize = 2048;

/// The changes of one row, taken out of it while they are written.
struct Write {
    row: Arc<Shared>,
    id: RowId,
    version: i64,
    columns: Vec<usize>,
    cells: Vec<SqlValue>,
    size: usize,
    waiters: Vec<oneshot::Sender<Result>>,
}

/// Writes the rows, in order. If the database is unavailable, those that are not written stay queued.
pub(super) async fn write_all(
    connection: &mut Connection,
    queue: &mut VecDeque<Arc<Shared>>,
) -> Result {
    while !queue.is_empty() {
        let count = queue.len().min(MAX_TRANSACTION_ROWS);
        for row in queue.range(..count) {
            settle_version(connection, row).await?;
        }
        let mut parts = vec![Vec::from_iter(
            queue.drain(..count).filter_map(|row| Write::take(row, connection)),
        )];
        // A row that is at fault fails its whole transaction. Halving finds it, and lets the others through.
        while let Some(mut writes) = parts.pop() {
            match transaction(connection, &writes).await {
                Err(error) if error.kind() == StoreErrorKind::Unavailable => {
                    let unwritten =
                        parts.into_iter().chain([writes]).flat_map(|it| it.into_iter().rev());
                    unwritten
                        .filter_map(|write| write.put_back(&error))
                        .for_each(|row| queue.push_front(row));
                    return Err(error);
                }
                Err(_) if writes.len() > 1 => {
                    parts.extend([writes.split_off(writes.len() / 2), writes])
                }
                outcome => writes.into_iter().for_each(|write| write.finish(outcome.clone())),
            }
        }
    }
    Ok(())
}

async fn transaction(connection: &mut Connection, writes: &[Write]) -> Result {
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for write in writes.iter().filter(|write| !write.columns.is_empty()) {
        alike.entry((&write.row.table.name, &write.columns)).or_default().push(write);
    }
    if alike.is_empty() {
        return Ok(());
    }
    connection.begin().await?;
    let work = async {
        for mut rest in alike.values().map(Vec::as_slice) {
            while let Some(first) = rest.first() {
                let group;
                (group, rest) = rest.split_at(group_len(rest, connection.max_row_bytes));
                let (table, matched) =
                    (&first.row.table, connection.execute(update(connection, group)).await);
                if matched.map_err(|error| error.within(&table.entity))? != group.len() as u64 {
                    return Err(first.row.conflict(first.id));
                }
            }
        }
        Ok(())
    };
    let outcome = work.await;
    connection.end(outcome).await
}

fn group_len(writes: &[&Write], max_bytes: usize) -> usize {
    let sizes = writes.iter().scan(0, |total, write| {
        *total += write.size;
        Some(*total)
    });
    let most = MAX_STATEMENT_ROWS.min(MAX_STATEMENT_CELLS / writes[0].columns.len());
    sizes.take(most).take_while(|total| *total <= max_bytes).count().max(1)
}

/// `UPDATE … SET hp = CASE WHEN _id = 1 THEN 80 … END WHERE …`, which all three databases take.
fn update(connection: &Connection, group: &[&Write]) -> Statement {
    let by_row = |value: &dyn Fn(&Write) -> Expr| match group {
        [only] => value(only),
        _ => {
            let arm = |case: CaseStatement, write: &&Write| {
                case.case(Expr::col(ID).eq(write.id.0), value(write))
            };
            group.iter().fold(CaseStatement::new(), arm).into()
        }
    };
    let table = &group[0].row.table;
    let mut update = Query::update().table(name(&table.name)).to_owned();
    for (place, at) in group[0].columns.iter().enumerate() {
        let column = &table.columns[*at].column;
        let value =
            by_row(&|write| write.cells[place].clone().into_expr(column, connection.database));
        update.value(name(&column.name), value);
    }
    update
        .value(VERSION, Expr::col(VERSION).add(1_i64))
        .value(WRITER, by_row(&|it| it.row.writer.into()));
    update.and_where(Expr::col(ID).is_in(group.iter().map(|write| write.id.0)));
    connection
        .statement(update.and_where(Expr::col(VERSION).eq(by_row(&|write| write.version.into()))))
}

impl Write {
    /// A row with a value that is refused is finished here.
    fn take(row: Arc<Shared>, connection: &Connection) -> Option<Self> {
        let mut state = row.lock();
        (state.is_queued, state.is_being_written) = (false, true);
        let columns = Vec::from_iter(
            (0..state.encoded.len()).filter(|at| mem::take(&mut state.is_changed[*at])),
        );
        let encoded = Vec::from_iter(columns.iter().map(|at| state.encoded[*at].clone()));
        let (id, version) = (state.id, state.version);
        let (waiters, mut retired_keys) =
            (mem::take(&mut state.waiters), mem::take(&mut state.retired_keys));
        // The game's next save must not wait for the JSON.
        drop(state);

        let cells = columns
            .iter()
            .zip(encoded)
            .map(|(at, it)| row.table.sql_value(*at, &it, &mut retired_keys, connection.database));
        let cells = cells.collect::<Result<Vec<_>>>();
        let sized = cells
            .and_then(|cells| Ok((row.table.check_size(&cells, connection.max_row_bytes)?, cells)));
        row.lock().retired_keys = retired_keys;
        let write = Self { row, id, version, columns, cells: Vec::new(), size: 0, waiters };
        match sized {
            Ok((size, cells)) => Some(Self { size, cells, ..write }),
            Err(error) => {
                write.finish(Err(error));
                None
            }
        }
    }

    fn finish(self, outcome: Result) {
        let mut state = self.row.lock();
        state.is_being_written = false;
        let mut untold = self.row.untold_failures();
        let key = (self.row.table.name.clone(), self.id);
        untold.remove(&key);
        match &outcome {
            Ok(()) => state.version += i64::from(!self.columns.is_empty()),
            Err(error) => {
                self.columns.iter().for_each(|at| state.is_changed[*at] = true);
                if error.kind() != StoreErrorKind::Unavailable {
                    tracing::error!(row = self.id.0, %error, "a save failed");
                    // Even with a waiter, which may yet be dropped unread.
                    untold.insert(key, error.clone());
                }
            }
        }
        self.waiters.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
    }

    /// Returns the row, unless a later save has queued it already.
    fn put_back(self, error: &StoreError) -> Option<Arc<Shared>> {
        let row = self.row.clone();
        self.finish(Err(error.clone()));
        let mut state = row.lock();
        state.is_uncertain = true;
        let was_queued = mem::replace(&mut state.is_queued, true);
        drop(state);
        (!was_queued).then_some(row)
    }
}
