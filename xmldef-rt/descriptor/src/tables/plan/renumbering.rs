//! Telling a rename of a field or an item from a shift of the numbers.
//!
//! Both give a number another name. After a shift, one of the two names is also at another number.

use std::collections::HashMap;

/// The numbers of the names of one struct or enum, before and after.
pub(super) struct Numbering {
    old: HashMap<String, i64>,
    new: HashMap<String, i64>,
}

impl Numbering {
    pub fn new<'a>(
        old: impl Iterator<Item = (i64, &'a str)>,
        new: impl Iterator<Item = (i64, &'a str)>,
    ) -> Self {
        let mut numbering = Self { old: HashMap::new(), new: HashMap::new() };
        for (number, name) in old {
            numbering.old.insert(folded(name), number);
        }
        for (number, name) in new {
            numbering.new.insert(folded(name), number);
        }
        numbering
    }

    /// What is wrong, if the values of `old_name` going to `new_name` is no plain rename.
    pub fn shift(&self, old_name: &str, new_name: &str) -> Option<String> {
        if folded(old_name) == folded(new_name) {
            return None;
        }
        let cause = if let Some(number) = self.new.get(&folded(old_name)) {
            format!("`{old_name}` now has the number {number}")
        } else {
            let number = self.old.get(&folded(new_name))?;
            format!("`{new_name}` had the number {number}")
        };
        Some(format!("{cause}, so a stored `{old_name}` would be loaded as `{new_name}`"))
    }
}

/// `item_id` and `itemId` are one name.
fn folded(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}
