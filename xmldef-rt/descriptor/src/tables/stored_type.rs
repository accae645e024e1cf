//! The type of a stored value, in a form that outlives the descriptor which declared it.

use std::fmt;

use serde_json::Value;

use super::label::Label;
use super::stored_enum::{Reserved, StoredEnum};
use crate::by_name::ByName;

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
    /// `bool`.
    Bool,
    /// An enum.
    Enum(Box<StoredEnum>),
    /// `row[T]`, with the entity's name in the definitions.
    Row(String),
    /// What can be unset: an optional property or field, or a member of a oneof.
    Optional(Box<StoredType>),
    /// A map, with its key and its value.
    Map(Box<StoredType>, Box<StoredType>),
    /// The struct at this position among [those of its column](super::Column::structs).
    Struct(usize),
}

/// A module's struct. A column lists each once, so that one can hold itself.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct StoredStruct {
    /// Its fields, and then the retired ones.
    pub keys: Vec<Key>,
    /// Whether a live value holds the fields that its release does not know.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub keeps_unknown: bool,
    /// The fields that its schema gives up.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub reserved: Reserved,
    /// The keys that the dicts among its fields give up, such as `.stats.luck`.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub retired_places: Vec<String>,
    /// While a plan runs: the position of the old struct whose values it gets.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub source: Option<usize>,
}

/// A key of a dict, or a field of a struct.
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
    /// The oneof of which it is a member.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Option::is_none"))]
    pub oneof: Option<String>,
    /// After a rollback: whether it is a later release's field that live values hold as unknown.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub is_later: bool,
    /// Whether it is part of an `ENTITYCALL` or a `MAILBOX`, which means nothing after a restart.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub is_address: bool,
    /// While a plan runs: the name in the old JSON whose value it gets.
    #[cfg_attr(feature = "sql", serde(skip))]
    pub source: Option<String>,
}

impl Key {
    /// A key that is stored under the spelling of its `label`.
    pub fn new(label: Label, ty: StoredType) -> Self {
        Self {
            name: label.spelling.clone(),
            label,
            ty,
            is_transient: false,
            initial: None,
            oneof: None,
            is_later: false,
            is_address: false,
            source: None,
        }
    }
}

impl StoredType {
    /// Its name in the words of a module if `is_native`, and else in those of a `.def` file.
    pub fn name(&self, is_native: bool) -> String {
        if !is_native {
            return self.to_string();
        }
        match self {
            Self::Integer(..) | Self::Float | Self::Double => self.to_string().to_lowercase(),
            Self::Text(_) => "string".into(),
            Self::ByteString(_) | Self::Bytes(_) => "bytes".into(),
            Self::List(item, _) => format!("list[{}]", item.name(true)),
            Self::Optional(held) => format!("optional {}", held.name(true)),
            _ => self.to_string(),
        }
    }

    /// Whether it is stored as JSON.
    pub fn is_container(&self) -> bool {
        matches!(self.when_set(), Self::List(..) | Self::Dict(..) | Self::Map(..) | Self::Struct(_))
    }

    /// What an [`Optional`](Self::Optional) holds, and else this type itself.
    pub fn when_set(&self) -> &Self {
        if let Self::Optional(held) = self { held } else { self }
    }

    /// Whether it is an [`Optional`](Self::Optional).
    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Optional(_))
    }

    /// Whether `null` is one of its values.
    pub fn is_nullable(&self) -> bool {
        matches!(self, Self::Optional(_) | Self::Dict(_, true))
    }

    /// The keys of a dict, or the fields of one of the `structs`.
    pub fn keys<'a>(&'a self, structs: &'a [StoredStruct]) -> Option<&'a [Key]> {
        match self.when_set() {
            Self::Dict(keys, _) => Some(keys),
            Self::Struct(at) => Some(&structs.get(*at)?.keys),
            _ => None,
        }
    }

    /// The value of something that has no `Default`. A dict's keys are left to their own.
    pub fn blank(&self) -> Value {
        match self {
            Self::Integer(..) | Self::Row(_) => 0.into(),
            Self::Float | Self::Double => 0.0.into(),
            Self::Text(_) | Self::ByteString(_) | Self::Bytes(_) => "".into(),
            Self::Bool => false.into(),
            Self::Enum(items) => items.default_item(),
            Self::List(item, size) => vec![item.blank(); size.unwrap_or(0) as usize].into(),
            Self::Dict(_, true) | Self::Optional(_) => Value::Null,
            Self::Dict(_, false) | Self::Map(..) | Self::Struct(_) => {
                Value::Object(Default::default())
            }
        }
    }

    /// Calls `visitor` for this type and each inside it. It does not enter a struct.
    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(&mut Self)) {
        visitor(self);
        match self {
            Self::List(inner, _) | Self::Optional(inner) => inner.visit(visitor),
            Self::Map(key, value) => {
                key.visit(visitor);
                value.visit(visitor);
            }
            Self::Dict(keys, _) => {
                for key in keys {
                    key.ty.visit(visitor);
                }
            }
            _ => {}
        }
    }

    /// Makes each key that stored JSON lacks read as it does under the type `held`.
    pub(super) fn keep_initials(&mut self, held: &Self) {
        match (self, held) {
            (Self::List(inner, _), Self::List(held, _))
            | (Self::Optional(inner), Self::Optional(held))
            | (Self::Map(_, inner), Self::Map(_, held)) => inner.keep_initials(held),
            (Self::Dict(keys, _), Self::Dict(held_keys, _)) => keep_initials(keys, held_keys),
            _ => {}
        }
    }
}

/// Gives each of `keys` the initial value of its namesake among `held_keys`.
pub(super) fn keep_initials(keys: &mut [Key], held_keys: &[Key]) {
    let by_name = ByName::new(held_keys, |held| &held.name);
    for key in keys.iter_mut().filter(|key| !key.is_transient) {
        let Some(held) = by_name.get(&key.name).filter(|held| !held.is_transient) else { continue };
        key.initial.clone_from(&held.initial);
        if key.initial.is_none() && held.ty.is_container() && !held.ty.is_optional() {
            key.initial = Some(held.ty.blank());
        }
        key.ty.keep_initials(&held.ty);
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
            Self::Bool => f.write_str("bool"),
            Self::Enum(items) if items.is_closed => f.write_str("closed enum"),
            Self::Enum(_) => f.write_str("enum"),
            Self::Row(entity) => write!(f, "row[{entity}]"),
            Self::Optional(held) => write!(f, "optional {held}"),
            Self::Map(..) => f.write_str("map"),
            Self::Struct(_) => f.write_str("struct"),
        }
    }
}
