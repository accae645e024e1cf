//! For tests that know entities only from a descriptor: each column in our encoding.

use super::table::Encoded;
use super::{Result, RowId, Store};

/// [`Store::create`] with no generated type.
pub async fn create_encoded(store: &Store, entity: &str, encoded: Encoded) -> Result<RowId> {
    Ok(store.insert::<()>(store.table(entity)?, encoded).await?.id())
}

/// [`Store::load`], likewise.
pub async fn load_encoded(store: &Store, entity: &str, id: RowId) -> Result<Option<Encoded>> {
    Ok(store.fetch::<()>(store.table(entity)?, id).await?.map(|(_, encoded)| encoded))
}
