//! A type where a field, an alias or a container uses it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ScalarKind;

/// A type where it is used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", try_from = "TypeRefKeys")]
#[non_exhaustive]
pub enum TypeRef {
    /// A built-in type.
    Scalar {
        /// Which of the built-in types it is.
        scalar_kind: ScalarKind,
    },
    /// A struct, enum or alias.
    Named {
        /// Its [`Type::type_id`](super::Type::type_id).
        named_type_id: u32,
    },
    /// `list<T>`.
    List {
        /// The type of its items.
        item: Box<TypeRef>,
    },
    /// `map<K,V>`.
    Map {
        /// An integer, `bool`, `string`, enum or reference.
        key: Box<TypeRef>,
        /// The type of its values.
        value: Box<TypeRef>,
    },
    /// `entity[T]`.
    Entity {
        /// The name of the entity, which may be abstract.
        name: String,
    },
    /// `row[T]`.
    Row {
        /// The name of the entity.
        name: String,
    },
}

/// A number that stands for an entity, or for none if it is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    /// `entity[T]`: the id of a live entity of this name, or of an heir.
    Entity(&'a str),
    /// `row[T]`: the id of a row in the table of the entity of this name.
    Row(&'a str),
}

impl<'a> Reference<'a> {
    /// The name of the entity to which it refers.
    pub fn target(self) -> &'a str {
        match self {
            Self::Entity(name) | Self::Row(name) => name,
        }
    }

    /// What it is on the wire and in JSON.
    pub fn scalar_kind(self) -> ScalarKind {
        match self {
            Self::Entity(_) => ScalarKind::UInt32,
            Self::Row(_) => ScalarKind::Int64,
        }
    }
}

/// As a schema writes it.
impl fmt::Display for Reference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entity(name) => write!(f, "entity[{name}]"),
            Self::Row(name) => write!(f, "row[{name}]"),
        }
    }
}

impl TypeRef {
    /// The ids of the types that it names, without following aliases.
    pub fn type_ids(&self) -> Vec<u32> {
        match self {
            Self::Scalar { .. } | Self::Entity { .. } | Self::Row { .. } => Vec::new(),
            Self::Named { named_type_id } => vec![*named_type_id],
            Self::List { item } => item.type_ids(),
            Self::Map { key, value } => [key.type_ids(), value.type_ids()].concat(),
        }
    }

    /// Each `entity[T]` and `row[T]` that it holds, without following names.
    pub fn references(&self) -> Vec<Reference<'_>> {
        match self {
            Self::Scalar { .. } | Self::Named { .. } => Vec::new(),
            Self::Entity { name } => vec![Reference::Entity(name)],
            Self::Row { name } => vec![Reference::Row(name)],
            Self::List { item } => item.references(),
            Self::Map { key, value } => [key.references(), value.references()].concat(),
        }
    }
}

impl Default for TypeRef {
    fn default() -> Self {
        Self::Scalar { scalar_kind: ScalarKind::Int32 }
    }
}

/// The keys that a [`TypeRef`] of any kind may have in JSON.
///
/// serde's own reader of tagged enums buffers each value, and so is slower to run and to compile.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypeRefKeys {
    kind: String,
    scalar_kind: Option<ScalarKind>,
    named_type_id: Option<u32>,
    item: Option<Box<TypeRef>>,
    key: Option<Box<TypeRef>>,
    value: Option<Box<TypeRef>>,
    name: Option<String>,
}

impl TryFrom<TypeRefKeys> for TypeRef {
    type Error = String;

    fn try_from(keys: TypeRefKeys) -> Result<Self, String> {
        let TypeRefKeys { kind, scalar_kind, named_type_id, item, key, value, name } = keys;
        Ok(match (kind.as_str(), scalar_kind, named_type_id, item, key, value, name) {
            ("scalar", Some(scalar_kind), None, None, None, None, None) => {
                Self::Scalar { scalar_kind }
            }
            ("named", None, Some(named_type_id), None, None, None, None) => {
                Self::Named { named_type_id }
            }
            ("list", None, None, Some(item), None, None, None) => Self::List { item },
            ("map", None, None, None, Some(key), Some(value), None) => Self::Map { key, value },
            ("entity", None, None, None, None, None, Some(name)) => Self::Entity { name },
            ("row", None, None, None, None, None, Some(name)) => Self::Row { name },
            _ => return Err(format!("no `type_ref` has the kind {kind:?} and these keys")),
        })
    }
}
