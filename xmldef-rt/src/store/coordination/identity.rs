//! The random id by which nodes know that they share a database.

use std::fmt;
use std::time::Duration;

use sea_query::{ColumnDef, OnConflict, Query};

use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::task::{LONG_PATIENCE, Task};

pub(in crate::store) const TABLE: &str = "_xmldef_identity";
/// It is always 1, so that the table has one row at most.
const SLOT: &str = "slot";
const ID: &str = "id";

/// Tells a database from any other but its own copies. It prints as 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DatabaseId(pub u128);

impl fmt::Display for DatabaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Reads the id from its table, which must be there.
pub(in crate::store) async fn read(connection: &mut Connection) -> Result<Option<DatabaseId>> {
    let select = connection.statement(Query::select().column(ID).from(TABLE));
    let Some(mut row) = connection.fetch(select).await?.pop() else { return Ok(None) };
    match u128::from_str_radix(&row.remove(0).text(), 16) {
        Ok(id) => Ok(Some(DatabaseId(id))),
        Err(error) => Err(damaged(error)),
    }
}

/// Gives the database this id, unless it has one.
pub(in crate::store) struct Propose(pub DatabaseId);

impl Task for Propose {
    /// The id that it has.
    type Output = DatabaseId;

    fn patience(&self) -> Duration {
        LONG_PATIENCE
    }

    async fn run(&self, connection: &mut Connection) -> Result<DatabaseId> {
        let columns = [
            ColumnDef::new(SLOT).big_integer().not_null().primary_key().take(),
            ColumnDef::new(ID).string_len(32).not_null().take(),
        ];
        connection.ensure_table(TABLE, columns).await?;
        if let Some(id) = read(connection).await? {
            return Ok(id);
        }
        let mut insert = Query::insert();
        insert.into_table(TABLE).columns([SLOT, ID]);
        insert.values_panic([1_i64.into(), self.0.to_string().into()]);
        insert.on_conflict(OnConflict::column(SLOT).update_column(SLOT).to_owned());
        connection.execute(connection.statement(&insert)).await?;
        read(connection).await?.ok_or_else(|| damaged("it keeps no row"))
    }
}

fn damaged(reason: impl fmt::Display) -> StoreError {
    StoreError::new(StoreErrorKind::Damaged, format_args!("the table {TABLE} is damaged: {reason}"))
}
