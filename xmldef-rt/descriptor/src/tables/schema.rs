//! The tables that a descriptor declares, before any database has named them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::declared_type::TypeReader;
use super::label::Label;
use super::stored_type::{StoredStruct, StoredType};
use crate::model::{Descriptor, Entities, Entity, Side, Slot, Storage};
use crate::resolved::Model;

const POSE: [&str; 6] = ["position_x", "position_y", "position_z", "yaw", "pitch", "roll"];

/// All that a descriptor asks of a database.
#[derive(Clone, Debug, Default)]
pub struct DatabaseSchema {
    /// One table for each entity, in name order.
    pub tables: Vec<TableSchema>,
    /// The places that `<Retired>` gives up, such as `Avatar.bag[].luck`.
    pub retired: BTreeSet<String>,
    /// The descriptor's root hash, by which a database knows a release that it has held.
    pub root_hash: String,
}

/// The table that an entity declares.
#[derive(Clone, Debug)]
pub struct TableSchema {
    /// The entity's name in code.
    pub name: String,
    /// Its name in the definitions.
    pub label: Label,
    /// Whether a module declares it, and no `.def` file.
    pub is_native: bool,
    /// Its own persistent properties, then each slot's, then its pose, and last the node's note.
    pub columns: Vec<ColumnSchema>,
}

/// The column that a persistent property declares.
#[derive(Clone, Debug)]
pub struct ColumnSchema {
    /// Its name in code, such as `hp` or `combat.power`.
    pub name: String,
    /// Its name in the definitions.
    pub label: Label,
    /// What it holds.
    pub ty: StoredType,
    /// The structs that its type names, at any depth.
    pub structs: Vec<StoredStruct>,
    /// Whether a module declares it, and no `.def` file.
    pub is_native: bool,
    /// Whether it has an index.
    pub is_indexed: bool,
    /// Whether that index is unique.
    pub is_unique: bool,
    /// Whether that index takes texts that differ only in letter case for one.
    pub ignores_case: bool,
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
        holder: usize,
        /// Its position among the properties of that holder.
        position: usize,
        /// Its definition and its name, such as `Combat.power`.
        member: String,
    },
    /// One of the six numbers of the pose.
    Pose(usize),
    /// What a node keeps beside the properties: the entity's space and its stored timers.
    Note,
}

/// No tag can have this name.
fn our_spelling(name: &str) -> String {
    format!("<{name}>")
}

impl ColumnSchema {
    /// A column that no property declares.
    fn ours(name: &str, ty: StoredType, origin: Origin) -> Self {
        Self {
            name: format!("_{name}"),
            label: Label::new(&our_spelling(name), None, &[]),
            ty,
            structs: Vec::new(),
            is_native: false,
            is_indexed: false,
            is_unique: false,
            ignores_case: false,
            initial: None,
            origin,
        }
    }

    /// Whether it holds the node's note, which is in no entity's values.
    pub fn is_note(&self) -> bool {
        matches!(self.origin, Origin::Note)
    }

    /// What NULL reads as.
    pub(super) fn initial_or_blank(&self) -> Value {
        if self.ty.is_optional() {
            return Value::Null;
        }
        self.initial.clone().unwrap_or_else(|| self.ty.blank())
    }
}

impl DatabaseSchema {
    /// The tables of the entities of `descriptor`.
    pub fn new(descriptor: &Descriptor) -> Self {
        let root_hash = descriptor.package.schema_root_hash.clone();
        let Some(all) = &descriptor.entities else {
            return Self { root_hash, ..Self::default() };
        };
        let mut builder = Builder { model: &Model::new(descriptor), all, retired: BTreeSet::new() };
        for name in &all.retired {
            builder.retired.insert(name.clone());
        }
        let mut tables = Vec::new();
        for entity in &all.definitions {
            if !entity.is_component {
                tables.push(builder.table(entity));
            }
        }
        Self { tables, retired: builder.retired, root_hash }
    }
}

struct Builder<'a> {
    model: &'a Model<'a>,
    all: &'a Entities,
    retired: BTreeSet<String>,
}

impl<'a> Builder<'a> {
    fn table(&mut self, entity: &'a Entity) -> TableSchema {
        let label = Label::new(&entity.name, entity.spelling.as_ref(), &entity.renamed_from);
        let place = &label.spelling;
        self.retire(place, &entity.retired);
        let mut columns = self.properties(entity, 0, place);
        for (position, slot) in entity.slots.iter().enumerate() {
            if slot.persistent {
                columns.extend(self.slot(slot, position + 1, place));
            }
        }
        for (at, name) in POSE.iter().enumerate() {
            if entity.has(Side::Cell) {
                columns.push(ColumnSchema::ours(name, StoredType::Float, Origin::Pose(at)));
            } else if entity.retired.iter().any(|name| name == "position") {
                self.retire(place, &[our_spelling(name)]);
            }
        }
        columns.push(ColumnSchema::ours("node", StoredType::Text(None), Origin::Note));
        TableSchema { name: entity.name.clone(), label, is_native: entity.is_native, columns }
    }

    fn slot(&mut self, slot: &Slot, holder: usize, entity_place: &str) -> Vec<ColumnSchema> {
        let Some(component) = self.all.find(&slot.component) else { return Vec::new() };
        let label = Label::new(&slot.name, slot.spelling.as_ref(), &slot.renamed_from);
        for name in label.names() {
            self.retire(&format!("{entity_place}.{name}"), &component.retired);
        }
        let place = format!("{entity_place}.{}", label.spelling);
        let mut columns = self.properties(component, holder, &place);
        for column in &mut columns {
            column.name = format!("{}.{}", slot.name, column.name);
            column.label = column.label.within(&label);
        }
        columns
    }

    fn properties(&mut self, entity: &'a Entity, holder: usize, place: &str) -> Vec<ColumnSchema> {
        let mut columns = Vec::new();
        for (position, property) in entity.properties.iter().enumerate() {
            let Some(storage) = property.storage else { continue };
            let field = &self.model.property(property);
            let label = Label::of(field);
            let member = format!("{}.{}", entity.name, field.name);
            let place = format!("{place}.{}", label.spelling);
            let mut reader = TypeReader::new(self.model);
            let ty = if entity.is_native {
                reader.native_type(field, &place)
            } else {
                reader.engine_type(field, &place)
            };
            for place in &reader.retired {
                self.retired.insert(place.clone());
            }
            columns.push(ColumnSchema {
                name: field.name.into(),
                label,
                ty,
                structs: reader.into_structs(),
                is_native: entity.is_native,
                ignores_case: property.ignore_case,
                is_indexed: storage != Storage::Plain,
                is_unique: matches!(storage, Storage::Unique | Storage::Identifier),
                initial: field.entity.and_then(|more| more.initial.clone()),
                origin: Origin::Property { holder, position, member },
            });
        }
        columns
    }

    fn retire(&mut self, place: &str, names: &[String]) {
        for name in names {
            self.retired.insert(format!("{place}.{name}"));
        }
    }
}
