//! Making a migration all or nothing on MySQL, which commits each change of a table by itself.
//!
//! The steps are recorded first, and then the count of those that have begun. A migration that
//! fails is undone at once, and one that is cut off by the next opening, whichever release that is.

use std::collections::BTreeSet;

use super::record::{self, CatalogRecord, CatalogRow, Journal};
use super::steps::{has_taken_effect, take};
use crate::descriptor::tables::{Catalog, Step};
use crate::store::driver::Connection;
use crate::store::error::Result;
use crate::store::fence;

/// Records the steps, and suspends the stamps of the tables that they change.
pub(super) async fn begin(
    connection: &mut Connection,
    previous: &CatalogRow,
    steps: &[Step],
    stamps: &BTreeSet<i64>,
) -> Result {
    let journal = Journal { previous: previous.json.clone(), steps: steps.into() };
    let record = CatalogRecord { journal: Some(journal), ..CatalogRecord::new(Catalog::default()) };
    record::write(connection, &record.to_json()).await?;
    fence::suspend(connection, stamps).await
}

/// Undoes the migration that is under way, if there is one.
pub(super) async fn undo(connection: &mut Connection) -> Result {
    let row = CatalogRow::read(connection).await?;
    let Some(journal) = row.record()?.journal else { return Ok(()) };
    tracing::warn!("undoing a migration that did not finish");
    for (number, step) in journal.steps.iter().enumerate().take(row.step_count).rev() {
        // The last step may not have been taken, and an earlier undoing may have been cut off.
        if let Some(inverse) = step.inverse()
            && has_taken_effect(connection, step).await? != Some(false)
        {
            take(connection, &inverse).await?;
        }
        record::write_step_count(connection, number).await?;
    }
    fence::resume(connection).await?;
    record::write(connection, &journal.previous).await
}
