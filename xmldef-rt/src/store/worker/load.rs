//! Loading one row, and claiming it if the read asks for that.

use super::request::{Claim, Lookup, Read};
use crate::base::error::Located;
use crate::store::commit::Committer;
use crate::store::commit::row_state::{RowState, SharedRow, Standing, TableKey, snapshot_of};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::query::{self, Ownership, StoredRow};
use crate::store::row_id::RowId;

/// How often a claim starts again, when the row's earlier owner writes it at the same moment.
const CLAIM_ATTEMPTS: usize = 8;

pub(super) async fn load(
    connection: &mut Connection,
    committer: &mut Committer,
    read: &mut Read,
    id: RowId,
) -> Result<Lookup> {
    let table = read.table.clone();
    let writer = committer.writer();
    for _ in 0..CLAIM_ATTEMPTS {
        let Some(mut row) = query::load(connection, &table, id).await? else {
            return Ok(Lookup::Missing);
        };
        let found = row.ownership;
        let is_ours = found.writer == writer;
        let needs_claim = match read.claim {
            None => false,
            // Nobody else can have claimed it, so a player who comes back costs no write.
            Some(Claim::Forced) => !is_ours,
            // Even our own row needs the write, as someone may hold a permit for it.
            Some(Claim::Permitted(permit)) if is_ours || permit == Some(found) => true,
            Some(Claim::Permitted(_)) => return Ok(Lookup::Theirs(found)),
        };
        let is_copy = committer.writers.has(TableKey::of(&table), id);
        if needs_claim && !is_copy {
            let outcome = query::claim(connection, &table, id, found.version, writer).await;
            if let Some(Claim::Permitted(_)) = read.claim {
                read.is_in_doubt |= outcome.as_ref().is_err_and(StoreError::is_outage);
            }
            if !outcome? {
                continue;
            }
            row.ownership = Ownership { writer, version: found.version + 1 };
        }
        let standing = if is_copy { Standing::Copy } else { Standing::Writer };
        return adopt(committer, read, id, row, standing);
    }
    let reason = format!("row {id} has changed each time that it was to be claimed");
    Err(StoreError::new(StoreErrorKind::Conflict, reason).within(&table.entity))
}

fn adopt(
    committer: &mut Committer,
    read: &Read,
    id: RowId,
    row: StoredRow,
    standing: Standing,
) -> Result<Lookup> {
    let (encoded, retired_keys) = read.table.read(id, row.values)?;
    let state = RowState {
        standing,
        id,
        version: row.ownership.version,
        writer: row.ownership.writer,
        stored: snapshot_of(&encoded),
        retired_keys,
        ..RowState::default()
    };
    let shared = SharedRow::new(read.table.clone(), state);
    if standing == Standing::Writer {
        committer.writers.add(&shared, id);
    }
    Ok(Lookup::Loaded((shared, encoded)))
}
