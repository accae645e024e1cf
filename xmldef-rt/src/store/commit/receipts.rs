//! Finding out whether a commit landed, when its answer was lost.
//!
//! Each store has a row in a table of ours, and each of its transactions writes a new number there.
//! The rows that it wrote could not tell: they may be gone, or someone else may have written them since.
//! SQLite needs none of this, as it always answers.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use sea_query::{ColumnDef, Expr, ExprTrait, OnConflict, Query};

use crate::descriptor::tables::sql::Database;
use crate::store::driver::Connection;
use crate::store::error::Result;

const TABLE: &str = "_xmldef_commits";
const WRITER: &str = "writer";
const NUMBER: &str = "number";
/// In seconds since 1970.
const WRITTEN_AT: &str = "written_at";

/// No commit is in doubt for this long.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Receipts {
    /// The random name of this store.
    pub writer: i64,
    last_number: i64,
}

impl Receipts {
    pub async fn open(connection: &mut Connection) -> Result<Self> {
        if connection.database != Database::Sqlite {
            let columns = [
                ColumnDef::new(WRITER).big_integer().not_null().primary_key().take(),
                ColumnDef::new(NUMBER).big_integer().not_null().take(),
                ColumnDef::new(WRITTEN_AT).big_integer().not_null().take(),
            ];
            connection.ensure_table(TABLE, columns).await?;
        }
        // A row that no store has written has 0.
        let writer = Ord::max(RandomState::new().hash_one(()), 1).cast_signed();
        Ok(Self { writer, last_number: 0 })
    }

    /// Writes the receipt of the open transaction. That holds its lock until it has ended.
    pub async fn write(&mut self, connection: &mut Connection) -> Result {
        if connection.database == Database::Sqlite {
            return Ok(());
        }
        self.last_number += 1;
        self.upsert(connection, self.last_number, &[NUMBER, WRITTEN_AT]).await
    }

    /// Whether the last transaction was committed. This fails for as long as the server is still at it.
    pub async fn has_last_landed(&self, connection: &mut Connection) -> Result<bool> {
        // Unlike a locking read, this also waits for a first receipt that is not yet visible.
        self.upsert(connection, 0, &[WRITTEN_AT]).await?;
        let select = connection.statement(
            Query::select().column(NUMBER).from(TABLE).and_where(Expr::col(WRITER).eq(self.writer)),
        );
        let rows = connection.fetch(select).await?;
        Ok(rows.iter().any(|row| row[0].integer() == self.last_number))
    }

    async fn upsert(
        &self,
        connection: &mut Connection,
        number: i64,
        updated: &[&'static str],
    ) -> Result {
        let statement = connection.statement(
            Query::insert()
                .into_table(TABLE)
                .columns([WRITER, NUMBER, WRITTEN_AT])
                .values_panic([
                    self.writer.into(),
                    number.into(),
                    seconds_ago(Duration::ZERO).into(),
                ])
                .on_conflict(
                    OnConflict::column(WRITER).update_columns(updated.to_vec()).to_owned(),
                ),
        );
        connection.execute(statement).await.map(drop)
    }
}

/// Deletes the receipts of stores that are long gone. That can wait, so a failure is of no concern.
pub(super) async fn purge(connection: &mut Connection) {
    if connection.database != Database::Sqlite {
        let is_old = Expr::col(WRITTEN_AT).lt(seconds_ago(LIFETIME));
        let delete = connection.statement(Query::delete().from_table(TABLE).and_where(is_old));
        let _ = connection.execute(delete).await;
    }
}

fn seconds_ago(age: Duration) -> i64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    now.saturating_sub(age).as_secs().cast_signed()
}
