//! The type of a stored value, in a form that outlives the descriptor which declared it.

use std::fmt;

use serde_json::Value;

use super::label::Label;

/// What values a column, a key or an item can hold.
///
/// A `DatabaseLength` is only a hint. No value is cut or refused for it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "sql", serde(rename_all = "snake_case"))]
pub enum StoredType {
    /// An integer, with its least and its greatest value.
    Integer(i64, u64),
    /// A float of 32 bits.
    Float,
    /// A float of 64 bits.
    Double,
    /// `UNICODE`, with its `DatabaseLength`.
    Text(Option<u32>),
    /// `STRING`, with its `DatabaseLength`.
    ByteString(Option<u32>),
    /// `BLOB` or `PYTHON`, with its `DatabaseLength`.
    Bytes(Option<u32>),
    /// An array, with its item and its `size`.
    List(Box<StoredType>, Option<u32>),
    /// A dict, with its keys and whether it may be none.
    Dict(Vec<Key>, bool),
}

/// A key of a dict.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Key {
    /// Its name in the JSON.
    pub name: String,
    /// Its name in the definitions. A key that is not `Persistent` counts as retired.
    #[cfg_attr(feature = "sql", serde(flatten))]
    pub label: Label,
    /// What it holds.
    #[cfg_attr(feature = "sql", serde(rename = "form"))]
    pub ty: StoredType,
    /// Whether the present definitions have it, and say that it is not stored.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_transient: bool,
    /// What it is where the JSON lacks it, unless that is zero or empty. In a catalog, a later
    /// `Default` does not change it.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Option::is_none"))]
    pub initial: Option<Value>,
    /// Whether it is part of an `ENTITYCALL` or a `MAILBOX`, which means nothing after a restart.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub is_address: bool,
    /// While a plan runs: the name in the old JSON whose value it gets.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub source: Option<String>,
}

impl StoredType {
    /// Whether it is stored as JSON.
    pub fn is_container(&self) -> bool {
        matches!(self, Self::List(..) | Self::Dict(..))
    }

    /// The value of something that has no `Default`. A dict's keys are left to their own.
    pub fn blank(&self) -> Value {
        match self {
            Self::Integer(..) => 0.into(),
            Self::Float | Self::Double => 0.0.into(),
            Self::Text(_) | Self::ByteString(_) | Self::Bytes(_) => "".into(),
            Self::List(item, size) => vec![item.blank(); size.unwrap_or(0) as usize].into(),
            Self::Dict(_, true) => Value::Null,
            Self::Dict(_, false) => Value::Object(Default::default()),
        }
    }

    /// Makes each key that stored JSON lacks read as it does under the type `held`.
    pub(super) fn keep_initials(&mut self, held: &Self) {
        match (self, held) {
            (Self::List(item, _), Self::List(held_item, _)) => item.keep_initials(held_item),
            (Self::Dict(keys, _), Self::Dict(held_keys, _)) => {
                for key in keys.iter_mut().filter(|key| !key.is_transient) {
                    let namesake = held_keys.iter().find(|held| held.name == key.name);
                    let Some(held) = namesake.filter(|held| !held.is_transient) else { continue };
                    key.initial.clone_from(&held.initial);
                    if key.initial.is_none() && held.ty.is_container() {
                        key.initial = Some(held.ty.blank());
                    }
                    key.ty.keep_initials(&held.ty);
                }
            }
            _ => {}
        }
    }
}

impl fmt::Display for StoredType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(0, max) => write!(f, "UINT{}", max.count_ones()),
            Self::Integer(_, max) => write!(f, "INT{}", max.count_ones() + 1),
            Self::Float => f.write_str("FLOAT"),
            Self::Double => f.write_str("DOUBLE"),
            Self::Text(_) => f.write_str("UNICODE"),
            Self::ByteString(_) => f.write_str("STRING"),
            Self::Bytes(_) => f.write_str("BLOB"),
            Self::List(_, None) => f.write_str("ARRAY"),
            Self::List(_, Some(size)) => write!(f, "ARRAY of {size}"),
            Self::Dict(_, true) => f.write_str("FIXED_DICT or none"),
            Self::Dict(_, false) => f.write_str("FIXED_DICT"),
        }
    }
}
