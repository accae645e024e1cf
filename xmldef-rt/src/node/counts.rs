//! Counting what is open for each key.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A count for each key. A key whose count is 0 takes no memory.
pub(crate) struct Counts<Key>(FxHashMap<Key, usize>);

impl<Key: Eq + Hash> Counts<Key> {
    pub fn add(&mut self, key: Key) {
        *self.0.entry(key).or_default() += 1;
    }

    pub fn remove(&mut self, key: Key) {
        if let Entry::Occupied(mut count) = self.0.entry(key) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    pub fn has_any(&self, key: Key) -> bool {
        self.0.contains_key(&key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<Key> Default for Counts<Key> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}
