//! The texts of a space, which each client in it gets.

use std::sync::Arc;

use super::World;
use super::abroad::SpaceEdit;
use super::space_error::{MAX_DATA_BYTES, MAX_KEYS, SpaceError, check_name};
use crate::entity::ids::SpaceId;

impl World {
    /// Sets a text that each client in the space gets, such as the map to load.
    pub fn set_space_data(
        &mut self,
        space: SpaceId,
        key: &str,
        text: &str,
    ) -> Result<(), SpaceError> {
        self.check_space(space)?;
        check_name(key)?;
        if self.edit_abroad(space, || SpaceEdit::Data { key: key.into(), text: Some(text.into()) })
        {
            return Ok(());
        }
        if self.space_data(space, key) == Some(text) {
            return Ok(());
        }
        let mut row = self.space_row(space);
        let info = Arc::make_mut(&mut row.info);
        info.set(key, Some(text));
        if info.data().len() > MAX_KEYS || info.data_bytes() > MAX_DATA_BYTES {
            return Err(SpaceError::TooMuchData(space));
        }
        self.set_space_row(space, Some(row));
        Ok(())
    }

    /// Removes a key of the space's data, if it has that key.
    pub fn remove_space_data(&mut self, space: SpaceId, key: &str) {
        if self.edit_abroad(space, || SpaceEdit::Data { key: key.into(), text: None }) {
            return;
        }
        if self.space_data(space, key).is_some() {
            let mut row = self.space_row(space);
            Arc::make_mut(&mut row.info).set(key, None);
            self.set_space_row(space, Some(row));
        }
    }

    /// The text that [`set_space_data`](Self::set_space_data) has set under `key`.
    pub fn space_data(&self, space: SpaceId, key: &str) -> Option<&str> {
        self.space_table.get(space)?.info.get(key)
    }
}
