//! For tests whose schemas are edited as they run, and so have no generated types. Each column is in our encoding.

use super::Store;
use super::commit::row_state::{RowState, SharedRow, snapshot_of};
use super::commit::write::{Action, Write};
use super::error::Result;
use super::row::Saving;
use super::row_id::RowId;
use super::table::Encoded;
use super::worker::request::Target;

/// Creates a row of the entity with this name, as [`Store::create`] does.
pub async fn create_encoded(store: &Store, entity: &str, encoded: Encoded) -> Result<RowId> {
    let row = SharedRow::new(store.tables.named(entity)?, RowState::default());
    let write = Write::lone(row.clone(), Action::Create(snapshot_of(&encoded)));
    Saving::queue(&store.queue, write).await?;
    Ok(row.lock().id)
}

/// Loads a row of the entity with this name, as [`Store::load`] does.
pub async fn load_encoded(store: &Store, entity: &str, id: RowId) -> Result<Option<Encoded>> {
    let loaded = store.read_row(store.tables.named(entity)?, Target::Row(id)).await?;
    Ok(loaded.map(|(_, encoded)| encoded))
}
