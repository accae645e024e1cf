//! Looking up the items of a slice by name.

use std::collections::HashMap;

/// The items of a slice, by name. Of two that have one name, the later counts.
///
/// It keeps positions, so that one hash table's code serves all types of item. A map from names to
/// references is compiled anew for each, in every user's first build.
pub struct ByName<'a, T> {
    items: &'a [T],
    positions: HashMap<&'a str, usize>,
}

impl<'a, T> ByName<'a, T> {
    /// Indexes each of `items` under what `name_of` gives for it.
    pub fn new(items: &'a [T], name_of: fn(&'a T) -> &'a str) -> Self {
        let mut positions = HashMap::with_capacity(items.len());
        for (position, item) in items.iter().enumerate() {
            positions.insert(name_of(item), position);
        }
        Self { items, positions }
    }

    /// The item called `name`.
    pub fn get(&self, name: &str) -> Option<&'a T> {
        Some(&self.items[*self.positions.get(name)?])
    }
}
