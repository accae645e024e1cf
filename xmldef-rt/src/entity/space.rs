//! What clients are told of the space that they are in.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ids::SpaceId;

/// A space's name and data, as the world holds them and as a client in it has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpaceInfo {
    id: SpaceId,
    name: Arc<str>,
    data: BTreeMap<Arc<str>, Arc<str>>,
    /// Of all keys and texts.
    data_bytes: usize,
}

impl SpaceInfo {
    pub(super) fn new(id: SpaceId, name: &str) -> Self {
        Self { id, name: name.into(), data: BTreeMap::new(), data_bytes: 0 }
    }

    /// The space's id, which tells two instances of one name apart.
    pub fn id(&self) -> SpaceId {
        self.id
    }

    /// The space's name. It is empty if the game has chosen the space's number.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that the space has under `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.data.get(key).map(|text| &**text)
    }

    /// Each key with its text, in the order of the keys.
    pub fn data(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.data.iter().map(|(key, text)| (&**key, &**text))
    }

    pub(super) fn data_bytes(&self) -> usize {
        self.data_bytes
    }

    /// With no text, the key is removed.
    pub(super) fn set(&mut self, key: &str, text: Option<&str>) {
        if let Some(old) = self.data.remove(key) {
            self.data_bytes -= key.len() + old.len();
        }
        if let Some(text) = text {
            self.data_bytes += key.len() + text.len();
            self.data.insert(key.into(), text.into());
        }
    }
}
