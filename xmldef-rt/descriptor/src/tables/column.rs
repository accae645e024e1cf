//! A column as a database holds it.

use serde_json::Value;

use super::label::Label;
use super::stored_type::StoredType;

/// The column of one property, or of one of the six numbers of a pose.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Column {
    /// Its name in the database.
    pub name: String,
    /// Its name in the definitions. A copy that a migration kept has an empty one, and is never
    /// used again.
    #[cfg_attr(feature = "sql", serde(flatten))]
    pub label: Label,
    /// What it holds.
    #[cfg_attr(feature = "sql", serde(rename = "form"))]
    pub ty: StoredType,
    /// How it holds that.
    #[cfg_attr(feature = "sql", serde(rename = "native", deserialize_with = "read_column_type"))]
    pub column_type: ColumnType,
    /// Its index.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Option::is_none"))]
    pub index: Option<ColumnIndex>,
    /// What NULL reads as in the last release that had the column. Release 0.1 did not record it.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Option::is_none"))]
    #[cfg_attr(feature = "sql", serde(deserialize_with = "read_initial"))]
    pub initial: Option<Value>,
}

/// An index on one column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct ColumnIndex {
    /// Its name in the database.
    pub name: String,
    /// Whether no two rows have one value.
    pub is_unique: bool,
}

/// The kinds of column, for which each database has a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "sql", serde(rename_all = "snake_case"))]
pub enum ColumnType {
    /// Every integer but `UINT64`.
    Integer,
    /// `UINT64`.
    Unsigned,
    /// `FLOAT`, and in release 0.1 every float.
    Real,
    /// `DOUBLE`.
    Double,
    /// A float of either width that has an index.
    IndexedReal,
    /// Text.
    Text,
    /// A `varchar` of release 0.1 that its row has no room to widen. A migration replaces it.
    Varchar,
    /// Text or a container that has an index.
    IndexedText,
    /// Bytes.
    #[cfg_attr(feature = "sql", serde(alias = "indexed_bytes"))]
    Bytes,
    /// A container.
    Json,
    /// No column of its own, but a key in the table's [`PACKED`](super::names::PACKED) column.
    Packed,
}

impl Column {
    /// A column of the store's own, which no definition names.
    pub fn internal(name: &str, column_type: ColumnType) -> Self {
        let label = Label { is_retired: true, ..Label::default() };
        let ty = StoredType::Text(None);
        Self { name: name.into(), label, ty, column_type, index: None, initial: None }
    }

    /// Whether it has a unique index.
    pub fn is_unique(&self) -> bool {
        self.index.as_ref().is_some_and(|index| index.is_unique)
    }

    /// Whether its NULLs must be written out, so that they do not come to read as `initial`.
    ///
    /// A unique column cannot hold one value in several rows.
    pub(super) fn needs_settling(&self, initial: &Value) -> bool {
        !self.is_unique() && self.initial.as_ref().is_some_and(|held| held != initial)
    }
}

impl ColumnType {
    /// The kind of column that holds values of `ty`.
    pub fn new(ty: &StoredType, is_indexed: bool) -> Self {
        match ty {
            StoredType::Integer(_, u64::MAX) => Self::Unsigned,
            StoredType::Integer(..) => Self::Integer,
            StoredType::Float | StoredType::Double if is_indexed => Self::IndexedReal,
            StoredType::Float => Self::Real,
            StoredType::Double => Self::Double,
            StoredType::ByteString(_) | StoredType::Bytes(_) => Self::Bytes,
            _ if is_indexed => Self::IndexedText,
            StoredType::Text(_) => Self::Text,
            StoredType::List(..) | StoredType::Dict(..) => Self::Json,
        }
    }

    /// Whether its values have any length, so that an index cannot hold them whole.
    pub fn is_variable(self) -> bool {
        matches!(self, Self::Text | Self::IndexedText | Self::Bytes | Self::Json)
    }
}

/// A `null` is a value too: that of a dict which is none.
#[cfg(feature = "sql")]
fn read_initial<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    serde::Deserialize::deserialize(input).map(Some)
}

/// Catalog 1 gave a text its length, as in `{"text":32}`.
#[cfg(feature = "sql")]
fn read_column_type<'de, D: serde::Deserializer<'de>>(input: D) -> Result<ColumnType, D::Error> {
    use serde::Deserialize;

    let name = match Value::deserialize(input)? {
        Value::Object(variant) => variant.keys().next().cloned().into(),
        name => name,
    };
    ColumnType::deserialize(name).map_err(serde::de::Error::custom)
}
