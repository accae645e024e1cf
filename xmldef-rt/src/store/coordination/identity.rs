//! The random id by which nodes know that they share a database.

use std::fmt;
use std::time::Duration;

use sea_query::{ColumnDef, Expr, ExprTrait, OnConflict, Query};

use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::task::{LONG_PATIENCE, PATIENCE, Task};

pub(in crate::store) const TABLE: &str = "_xmldef_identity";
const SLOT: &str = "slot";
const ID: &str = "id";

/// What a row of the table holds.
#[derive(Clone, Copy)]
pub(in crate::store) enum Slot {
    Identity = 1,
    /// A number that the running nodes change for one that joins. In a copy of the database it stands still.
    Pulse = 2,
}

/// Tells a database from any other but its own copies. It prints as 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DatabaseId(pub u128);

impl fmt::Display for DatabaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Reads from the table, which must be there.
pub(in crate::store) async fn read(
    connection: &mut Connection,
    slot: Slot,
) -> Result<Option<DatabaseId>> {
    let is_slot = Expr::col(SLOT).eq(slot as i64);
    let select = connection.statement(Query::select().column(ID).from(TABLE).and_where(is_slot));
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
        if let Some(id) = read(connection, Slot::Identity).await? {
            return Ok(id);
        }
        insert(connection, Slot::Identity, self.0, SLOT).await?;
        read(connection, Slot::Identity).await?.ok_or_else(|| damaged("it keeps no row"))
    }
}

/// Sets the [pulse](Slot::Pulse) of a database that has an id.
pub(in crate::store) struct Beat(pub DatabaseId);

impl Task for Beat {
    type Output = ();

    fn patience(&self) -> Duration {
        PATIENCE
    }

    async fn run(&self, connection: &mut Connection) -> Result<()> {
        insert(connection, Slot::Pulse, self.0, ID).await
    }
}

/// If the slot has a row already, only the column `replaced` changes.
async fn insert(
    connection: &mut Connection,
    slot: Slot,
    id: DatabaseId,
    replaced: &'static str,
) -> Result<()> {
    let mut insert = Query::insert();
    insert.into_table(TABLE).columns([SLOT, ID]);
    insert.values_panic([(slot as i64).into(), id.to_string().into()]);
    insert.on_conflict(OnConflict::column(SLOT).update_column(replaced).to_owned());
    connection.execute(connection.statement(&insert)).await?;
    Ok(())
}

fn damaged(reason: impl fmt::Display) -> StoreError {
    StoreError::new(StoreErrorKind::Damaged, format_args!("the table {TABLE} is damaged: {reason}"))
}
