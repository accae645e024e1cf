//! Whether a row can hold an entity's values. Most writes need no more than a sum to tell.

use crate::base::error::Located;
use crate::descriptor::tables::{Column, StoredType};
use crate::entity::values::Values;
use crate::store::error::{Result, StoreError};
use crate::store::table::{RetiredKeys, StoredTable};

/// One byte of a text takes at most this many as `\u0001`, or with a folded copy beside it.
const TEXT_GROWTH: usize = 8;

/// The share of a row that is kept for the node's note.
const NOTE_SHARE: usize = 4;

pub(super) struct Room {
    /// What the properties of one row may take together.
    pub max_bytes: usize,
    pub max_note_bytes: usize,
    pub columns: Vec<ColumnRoom>,
}

pub(super) struct ColumnRoom {
    /// The most stored bytes for each encoded one. It is 0 for a number.
    pub growth: usize,
    /// Whether a small value can be refused too: for its depth, or for the `size` of an array.
    pub has_shape: bool,
}

impl Room {
    pub fn new(table: &StoredTable, max_row_bytes: usize) -> Self {
        let columns = table.columns.iter().map(|stored| ColumnRoom::new(&stored.column)).collect();
        let max_note_bytes = max_row_bytes / NOTE_SHARE;
        Self { max_bytes: max_row_bytes - max_note_bytes, max_note_bytes, columns }
    }

    /// Makes each value as it would be stored.
    pub fn measure(&self, table: &StoredTable, values: &dyn Values) -> Result {
        let mut bytes = Vec::new();
        let mut sizes = Vec::new();
        for (at, stored) in table.columns.iter().enumerate() {
            stored.encode(values, &mut bytes);
            let value = table.sql_value(at, &bytes, &mut RetiredKeys::default())?;
            sizes.push((stored.sent_bytes(&value), stored.property()));
        }
        let total: usize = sizes.iter().map(|(size, _)| size).sum();
        if total > self.max_bytes
            && let Some((_, largest)) = sizes.into_iter().max()
        {
            let reason = format!("a row takes {} bytes, not {total}", self.max_bytes);
            return Err(StoreError::refused(reason).within(largest).within(&table.entity));
        }
        Ok(())
    }
}

impl ColumnRoom {
    fn new(column: &Column) -> Self {
        let growth = match column.ty.when_set() {
            StoredType::Text(_) | StoredType::ByteString(_) | StoredType::Bytes(_) => TEXT_GROWTH,
            // An encoded byte brings each name and default at most once, and this lists them all.
            ty if ty.is_container() => {
                serde_json::to_string(column).map_or(usize::MAX, |text| text.len())
            }
            _ => 0,
        };
        let mut has_shape = has_shape(&column.ty, None);
        for (place, structure) in column.structs.iter().enumerate() {
            has_shape |= structure.keys.iter().any(|key| self::has_shape(&key.ty, Some(place)));
        }
        Self { growth, has_shape }
    }
}

/// A struct can only come to hold itself through one that is not listed after it.
fn has_shape(ty: &StoredType, within_struct: Option<usize>) -> bool {
    match ty {
        StoredType::List(item, size) => size.is_some() || has_shape(item, within_struct),
        StoredType::Dict(keys, _) => keys.iter().any(|key| has_shape(&key.ty, within_struct)),
        StoredType::Optional(held) | StoredType::Map(_, held) => has_shape(held, within_struct),
        StoredType::Struct(place) => within_struct.is_some_and(|holder| *place <= holder),
        _ => false,
    }
}
