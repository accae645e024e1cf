//! A column as a database holds it.

use serde_json::Value;

use super::label::Label;
use super::stored_type::{StoredStruct, StoredType, keep_initials};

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
    /// The structs that its type names, at any depth.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub structs: Vec<StoredStruct>,
    /// Whether a module declares its property, and no `.def` file.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_native: bool,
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
    /// Whether the table has no room for it, so that a search reads every row. No unique one is.
    #[cfg_attr(feature = "sql", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_omitted: bool,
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
    /// Text that has a column beside it with its case folded, and an index on that.
    CaselessText,
    /// `bool`.
    Boolean,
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
        Self {
            name: name.into(),
            label,
            ty: StoredType::Text(None),
            structs: Vec::new(),
            is_native: false,
            column_type,
            index: None,
            initial: None,
        }
    }

    /// Whether its index ignores letter case.
    pub fn ignores_case(&self) -> bool {
        self.column_type == ColumnType::CaselessText
    }

    /// Makes each key that stored JSON lacks read as it does in `held`.
    pub(super) fn keep_initials(&mut self, held: &Self) {
        self.ty.keep_initials(&held.ty);
        for structure in &mut self.structs {
            if let Some(source) = structure.source {
                keep_initials(&mut structure.keys, &held.structs[source].keys);
            }
        }
    }

    /// Calls `visitor` for each type in it, those of its structs' fields too.
    pub(super) fn visit_types(&mut self, visitor: &mut dyn FnMut(&mut StoredType)) {
        self.ty.visit(visitor);
        for key in self.structs.iter_mut().flat_map(|structure| &mut structure.keys) {
            key.ty.visit(visitor);
        }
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
            StoredType::Integer(..) | StoredType::Row(_) => Self::Integer,
            StoredType::Optional(held) => Self::new(held, is_indexed),
            StoredType::Bool => Self::Boolean,
            StoredType::Float | StoredType::Double if is_indexed => Self::IndexedReal,
            StoredType::Float => Self::Real,
            StoredType::Double => Self::Double,
            StoredType::ByteString(_) | StoredType::Bytes(_) => Self::Bytes,
            _ if is_indexed => Self::IndexedText,
            StoredType::Text(_) | StoredType::Enum(_) => Self::Text,
            StoredType::List(..) | StoredType::Dict(..) => Self::Json,
            StoredType::Map(..) | StoredType::Struct(_) => Self::Json,
        }
    }

    /// Whether its values have any length, so that an index cannot hold them whole.
    pub fn is_variable(self) -> bool {
        matches!(
            self,
            Self::Text | Self::IndexedText | Self::CaselessText | Self::Bytes | Self::Json
        )
    }
}

/// Refuses a column that names a struct which it does not list, so that all else may index those.
#[cfg(feature = "sql")]
pub(super) fn read_columns<'de, D: serde::Deserializer<'de>>(
    input: D,
) -> Result<Vec<Column>, D::Error> {
    let mut columns: Vec<Column> = serde::Deserialize::deserialize(input)?;
    for column in &mut columns {
        let count = column.structs.len();
        let mut is_whole = true;
        column.visit_types(&mut |ty| {
            is_whole &= !matches!(ty, StoredType::Struct(at) if *at >= count)
        });
        if !is_whole {
            let message =
                format!("the column `{}` names a struct that it does not list", column.name);
            return Err(serde::de::Error::custom(message));
        }
    }
    Ok(columns)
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

#[cfg(all(test, feature = "sql"))]
mod tests {
    use serde_json::json;

    use crate::tables::Catalog;

    #[test]
    fn a_catalog_whose_column_lacks_a_struct_is_refused() {
        let read = |own: usize, held: usize| {
            let key = json!({"name": "k", "spelling": "k", "form": {"optional": {"struct": held}}});
            let column = json!({
                "name": "p", "spelling": "p", "native": "json",
                "form": {"struct": own}, "structs": [{"keys": [key]}],
            });
            let catalog = json!({"tables": [{"name": "a", "spelling": "A", "columns": [column]}]});
            serde_json::from_value::<Catalog>(catalog).map(drop).map_err(|error| error.to_string())
        };
        assert_eq!(read(0, 0), Ok(()));
        for (own, held) in [(1, 0), (0, 1)] {
            assert_eq!(
                read(own, held).unwrap_err(),
                "the column `p` names a struct that it does not list"
            );
        }
    }
}
