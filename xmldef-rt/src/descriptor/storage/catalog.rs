//! The tables that a database holds, and those that a descriptor wants.
//!
//! A [`Catalog`] is stored as JSON, so what a release wrote must stay readable.

use serde_json::Value;

use super::{Form, Label, MAX_INDEXED_BYTES};
use crate::descriptor::{Descriptor, Entities, Entity, Side, Storage, index};

const POSE: [&str; 6] = ["position_x", "position_y", "position_z", "yaw", "pitch", "roll"];

/// Every table that was ever made, with every column that was kept.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Catalog {
    /// First those that are wanted, in that order, and then the retired ones.
    pub tables: Vec<Table>,
}

/// The table of one entity.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Table {
    /// In the database.
    pub name: String,
    /// In the definitions.
    #[cfg_attr(feature = "sql", serde(flatten))]
    pub label: Label,
    /// In the same order as tables.
    pub columns: Vec<Column>,
}

/// The column of one property, or of a sixth of a pose.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Column {
    /// In the database.
    pub name: String,
    /// In the definitions. A copy that a migration kept has an empty one, and is never used again.
    #[cfg_attr(feature = "sql", serde(flatten))]
    pub label: Label,
    /// What it holds.
    pub form: Form,
    /// How.
    pub native: Native,
    /// Its index.
    #[cfg_attr(
        feature = "sql",
        serde(default, skip_serializing_if = "crate::descriptor::is_default")
    )]
    pub index: Option<Index>,
}

/// An index on one column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Index {
    /// In the database.
    pub name: String,
    /// Whether no two rows have one value.
    pub is_unique: bool,
}

/// The kinds of column, for which each database has a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "sql", serde(rename_all = "snake_case"))]
pub enum Native {
    /// Every integer but `UINT64`.
    Integer,
    /// `UINT64`.
    Unsigned,
    /// Both floats.
    Real,
    /// Text of at most so many characters.
    Text(Option<u32>),
    /// The same with an index.
    IndexedText(Option<u32>),
    /// Bytes.
    Bytes,
    /// The same with an index.
    IndexedBytes,
    /// A container.
    Json,
}

impl Native {
    fn new(form: &Form, is_indexed: bool) -> Self {
        match (form, is_indexed) {
            (Form::Integer(_, u64::MAX), _) => Self::Unsigned,
            (Form::Integer(..), _) => Self::Integer,
            (Form::Float | Form::Double, _) => Self::Real,
            (Form::Text(length), false) => Self::Text(*length),
            (Form::Text(length), true) => Self::IndexedText(*length),
            (Form::ByteString(_) | Form::Bytes(_), false) => Self::Bytes,
            (Form::ByteString(_) | Form::Bytes(_), true) => Self::IndexedBytes,
            (Form::List(..) | Form::Dict(..), false) => Self::Json,
            (Form::List(..) | Form::Dict(..), true) => Self::IndexedText(None),
        }
    }

    /// The most bytes that it holds, where its index sets a limit.
    pub fn max_bytes(self) -> Option<usize> {
        matches!(self, Self::IndexedText(_) | Self::IndexedBytes).then_some(MAX_INDEXED_BYTES)
    }
}

/// The table that an entity wants.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// The entity's name in code.
    pub name: String,
    /// In the definitions.
    pub label: Label,
    /// Its own persistent properties, then each slot's, and then its pose.
    pub columns: Vec<WantedColumn>,
}

/// A column that it wants.
#[derive(Clone, Debug)]
pub struct WantedColumn {
    /// In code, such as `hp` or `combat.power`.
    pub name: String,
    /// In the definitions.
    pub label: Label,
    /// What it holds.
    pub form: Form,
    /// How.
    pub native: Native,
    /// Whether it has an index, and whether that is unique.
    pub index: Option<bool>,
    /// What rows get that are older than the column, unless that is zero or empty.
    pub initial: Option<Value>,
    /// Where its value is in a live entity.
    pub origin: Origin,
}

/// A value of a live entity.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A property.
    Property {
        /// 0 for the entity, and `n + 1` for its slot `n`.
        node: usize,
        /// Among the properties of that.
        position: usize,
        /// Such as `Combat.power`.
        member: String,
    },
    /// One of the six numbers of the pose.
    Pose(usize),
}

impl Wanted {
    /// One for each entity, in name order.
    pub fn all(descriptor: &Descriptor) -> Vec<Self> {
        let (index, Some(all)) = (index::Index::new(&descriptor.types), &descriptor.entities)
        else {
            return Vec::new();
        };
        let entities = all.definitions.iter().filter(|entity| !entity.is_component);
        entities.map(|entity| Self::new(&index, all, entity)).collect()
    }

    fn new<'a>(index: &index::Index<'a>, all: &'a Entities, entity: &'a Entity) -> Self {
        let mut columns = properties(index, entity, 0);
        for (node, slot) in (1..).zip(&entity.slots).filter(|(_, slot)| slot.persistent) {
            let label = Label::new(&slot.name, slot.spelling.as_ref(), &slot.renamed_from);
            let held = all.find(&slot.component).map(|it| properties(index, it, node));
            columns.extend(held.into_iter().flatten().map(|column| WantedColumn {
                name: format!("{}.{}", slot.name, column.name),
                label: column.label.within(&label),
                ..column
            }));
        }
        let pose = POSE.iter().enumerate().filter(|_| entity.has(Side::Cell));
        columns.extend(pose.map(|(at, name)| WantedColumn {
            name: format!("_{name}"),
            // No tag can have this name.
            label: Label::new(&format!("<{name}>"), None, &[]),
            form: Form::Float,
            native: Native::Real,
            index: None,
            initial: None,
            origin: Origin::Pose(at),
        }));
        let label = Label::new(&entity.name, entity.spelling.as_ref(), &entity.renamed_from);
        Self { name: entity.name.clone(), label, columns }
    }
}

fn properties<'a>(index: &index::Index<'a>, entity: &'a Entity, node: usize) -> Vec<WantedColumn> {
    let stored = entity.properties.iter().enumerate().filter_map(|(position, property)| {
        let (field, storage) = (&property.field, property.storage?);
        let (form, is_indexed) = (Form::of(index, field), storage != Storage::Plain);
        Some(WantedColumn {
            name: field.name.clone(),
            label: Label::of(field),
            native: Native::new(&form, is_indexed),
            form,
            index: is_indexed.then_some(storage != Storage::Indexed),
            initial: field.initial().cloned(),
            origin: Origin::Property {
                node,
                position,
                member: format!("{}.{}", entity.name, field.name),
            },
        })
    });
    stored.collect()
}
