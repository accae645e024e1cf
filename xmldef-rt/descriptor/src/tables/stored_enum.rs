//! An enum, whose items are stored by name and matched across releases by number.

use serde_json::Value;

use crate::model::{Enum, NumberRange};

/// The numbers and names that a `<reserved>` of a struct or an enum gives up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reserved {
    pub(super) numbers: Vec<NumberRange>,
    pub(super) names: Vec<String>,
}

impl Reserved {
    pub(super) fn has_number(&self, number: i32) -> bool {
        self.numbers.iter().any(|range| (range.start..=range.end).contains(&number))
    }

    pub(super) fn has(&self, number: i32, name: &str) -> bool {
        self.has_number(number) || self.names.iter().any(|reserved| reserved == name)
    }
}

/// The items of a stored enum.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct StoredEnum {
    /// The number and the name of each, in the order of the numbers.
    pub items: Vec<(i32, String)>,
    /// Whether it holds no other number.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_closed: bool,
    /// After a rollback: those of the items that the release in use knows only as numbers.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub later_items: Vec<(i32, String)>,
    /// What its schema gives up.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub reserved: Reserved,
}

impl StoredEnum {
    pub(super) fn new(definition: &Enum) -> Self {
        Self {
            items: definition.values.iter().map(|item| (item.value, item.name.clone())).collect(),
            is_closed: definition.closed,
            later_items: Vec::new(),
            reserved: Reserved {
                numbers: definition.reserved_value_ranges.clone(),
                names: definition.reserved_value_names.clone(),
            },
        }
    }

    /// The name of the item with this number.
    pub fn name(&self, number: i32) -> Option<&str> {
        let at = self.items.binary_search_by_key(&number, |(number, _)| *number).ok()?;
        Some(&self.items[at].1)
    }

    /// The number for which a stored value stands. It is an item's name, or a number itself.
    pub fn number(&self, json: &Value) -> Option<i32> {
        let Some(text) = json.as_str() else { return json.as_i64()?.try_into().ok() };
        match self.items.iter().find(|(_, name)| name == text) {
            Some((number, _)) => Some(*number),
            None => text.parse().ok(),
        }
    }

    /// How `number` is stored, if it can be.
    pub fn to_json(&self, number: i32) -> Option<Value> {
        match self.name(number) {
            Some(name) => Some(name.into()),
            None if self.is_closed => None,
            None => Some(number.into()),
        }
    }

    /// The item that is 0, or else the lowest.
    pub(super) fn default_item(&self) -> Value {
        self.name(0).or(self.items.first().map(|(_, name)| name.as_str())).into()
    }
}
