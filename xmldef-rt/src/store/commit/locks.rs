//! The start of each write transaction: locking its rows, and finding those that cannot be written.
//!
//! No statement here waits for a row, so one that someone else has locked delays only its own writes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sea_query::{Expr, ExprTrait, LockBehavior, LockType, Query};

use super::prepared::{Change, ChangeKind, Prepared};
use super::row_state::{Standing, TableKey};
use crate::base::error::Located;
use crate::descriptor::tables::sql::{Database, name};
use crate::descriptor::tables::{ID, VERSION};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError};
use crate::store::fence;
use crate::store::row_id::RowId;
use crate::store::table::StoredTable;

const MAX_STATEMENT_IDS: usize = 1024;

/// How a row was found. One that is gone has no entry.
#[derive(Clone, Copy)]
enum Found {
    Locked { version: i64 },
    HeldByAnother,
}

/// A table that cannot be written as a whole.
pub(super) struct TableFault {
    pub table: TableKey,
    pub error: StoreError,
}

/// Sets the `obstacle` of each write that has a row in the way.
pub(super) async fn lock_rows(
    connection: &mut Connection,
    writes: &mut [Prepared],
) -> std::result::Result<(), TableFault> {
    let mut tables: BTreeMap<TableKey, (Arc<StoredTable>, Vec<RowId>)> = BTreeMap::new();
    for change in writes.iter().flat_map(|write| &write.changes) {
        let entry = tables.entry(change.row.table_key());
        let (_, ids) = entry.or_insert_with(|| (change.row.table.clone(), Vec::new()));
        if change.kind != ChangeKind::Insert {
            ids.push(change.id);
        }
    }
    let mut found = BTreeMap::new();
    for (key, (table, ids)) in tables {
        match lock_table_rows(connection, &table, &ids).await {
            Ok(rows) => found.insert(key, rows),
            Err(error) => {
                return Err(TableFault { table: key, error: error.within(&table.entity) });
            }
        };
    }
    for write in writes {
        for change in &write.changes {
            let row = found[&change.row.table_key()].get(&change.id).copied();
            let Err(error) = check(change, row, write.write.is_transaction) else { continue };
            // A conflict is final, so it counts for more than a lock.
            if write.obstacle.as_ref().is_none_or(StoreError::is_contention) {
                write.obstacle = Some(error);
            }
        }
    }
    Ok(())
}

fn check(change: &Change, found: Option<Found>, is_in_transaction: bool) -> Result {
    match (change.kind, found) {
        (ChangeKind::Insert, _) => Ok(()),
        (_, Some(Found::Locked { version })) if version == change.version => Ok(()),
        (_, Some(Found::HeldByAnother)) => {
            let reason = format!("someone else has locked row {}", change.id);
            Err(StoreError::contention(reason).within(&change.row.table.entity))
        }
        // A transaction may pay for the row that it deletes, which only one may do.
        (ChangeKind::Delete, None) if !is_in_transaction => Ok(()),
        _ => {
            change.row.lock().standing = Standing::Overtaken;
            Err(change.row.conflict(Standing::Overtaken, change.id))
        }
    }
}

/// Every write to an entity's table starts here, inside its transaction.
async fn lock_table_rows(
    connection: &mut Connection,
    table: &StoredTable,
    ids: &[RowId],
) -> Result<FxHashMap<RowId, Found>> {
    fence::hold(connection, table).await?;
    // Waiting for the whole table here, and not in a later statement, keeps it from being blamed on each row in turn.
    match connection.database {
        Database::Postgres => {
            let quoted = connection.database.quote(&table.name);
            connection.run(&format!("LOCK TABLE {quoted} IN ROW EXCLUSIVE MODE")).await?;
        }
        Database::Mysql if ids.is_empty() => {
            versions(connection, table, &[RowId(0)], true).await?;
        }
        Database::Mysql | Database::Sqlite => {}
    }
    let mut found = FxHashMap::default();
    found.reserve(ids.len());
    for ids in ids.chunks(MAX_STATEMENT_IDS) {
        let locked = versions(connection, table, ids, true).await?;
        if locked.len() < ids.len() {
            for (id, _) in versions(connection, table, ids, false).await? {
                found.insert(id, Found::HeldByAnother);
            }
        }
        for (id, version) in locked {
            found.insert(id, Found::Locked { version });
        }
    }
    Ok(found)
}

async fn versions(
    connection: &mut Connection,
    table: &StoredTable,
    ids: &[RowId],
    is_locking: bool,
) -> Result<Vec<(RowId, i64)>> {
    if connection.database == Database::Sqlite {
        return sqlite_versions(connection, table, ids).await;
    }
    let mut select = Query::select();
    select.columns([ID, VERSION]).from(name(&table.name));
    select.and_where(Expr::col(ID).is_in(ids.iter().map(|id| id.0)));
    if is_locking {
        select.lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    }
    let rows = connection.fetch(connection.statement(&select)).await?;
    Ok(rows.iter().map(|row| (RowId(row[0].integer()), row[1].integer())).collect())
}

/// SQLite's transaction has locked the whole database. The ids go as one JSON list, so that one
/// prepared statement serves any number. The rows come as one too, as the driver would hand each
/// from one thread to another, which shows in the benchmark.
async fn sqlite_versions(
    connection: &mut Connection,
    table: &StoredTable,
    ids: &[RowId],
) -> Result<Vec<(RowId, i64)>> {
    let quoted = connection.database.quote(&table.name);
    let sql = format!(
        "SELECT json_group_array(json_array({ID}, {VERSION})) \
         FROM json_each(?) AS _xmldef_ids CROSS JOIN {quoted} ON {ID} = _xmldef_ids.value"
    );
    let ids = Vec::from_iter(ids.iter().map(|id| id.0));
    let ids = serde_json::to_string(&ids).map_err(StoreError::schema)?;
    let list = connection.fetch_sql(&sql, vec![ids.into()]).await?.remove(0).remove(0);
    let pairs: Vec<(i64, serde_json::Value)> =
        serde_json::from_str(&list.text()).map_err(StoreError::schema)?;
    // A version that someone has made into something else than a number matches none of ours.
    Ok(pairs.iter().map(|(id, version)| (RowId(*id), version.as_i64().unwrap_or(-1))).collect())
}
