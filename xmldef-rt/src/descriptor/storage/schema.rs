//! The tables that a descriptor declares, before any database has named them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::label::Label;
use super::stored_type::{Key, StoredType};
use crate::descriptor::index::{Index, Shape};
use crate::descriptor::{Descriptor, EngineType, Entities, Entity, Field, ScalarKind};
use crate::descriptor::{Side, Slot, Storage, Struct, TypeRef};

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
    /// Its own persistent properties, then each slot's, and then its pose.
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
    /// Whether it has an index.
    pub is_indexed: bool,
    /// Whether that index is unique.
    pub is_unique: bool,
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
}

impl DatabaseSchema {
    /// The tables of the entities of `descriptor`.
    pub fn new(descriptor: &Descriptor) -> Self {
        let root_hash = descriptor.package.schema_root_hash.clone();
        let Some(all) = &descriptor.entities else {
            return Self { root_hash, ..Self::default() };
        };
        let retired = all.retired.iter().cloned().collect();
        let mut builder = Builder { types: Index::new(&descriptor.types), all, retired };
        let entities = all.definitions.iter().filter(|entity| !entity.is_component);
        let tables = entities.map(|entity| builder.table(entity)).collect();
        Self { tables, retired: builder.retired, root_hash }
    }
}

struct Builder<'a> {
    types: Index<'a>,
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
            // No tag can have this name.
            let spelling = format!("<{name}>");
            if entity.has(Side::Cell) {
                columns.push(ColumnSchema {
                    name: format!("_{name}"),
                    label: Label::new(&spelling, None, &[]),
                    ty: StoredType::Float,
                    is_indexed: false,
                    is_unique: false,
                    initial: None,
                    origin: Origin::Pose(at),
                });
            } else if entity.retired.iter().any(|name| name == "position") {
                self.retire(place, &[spelling]);
            }
        }
        TableSchema { name: entity.name.clone(), label, columns }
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
            let field = &property.field;
            let label = Label::of(field);
            let member = format!("{}.{}", entity.name, field.name);
            columns.push(ColumnSchema {
                name: field.name.clone(),
                ty: self.field_type(field, &format!("{place}.{}", label.spelling)),
                label,
                is_indexed: storage != Storage::Plain,
                is_unique: matches!(storage, Storage::Unique | Storage::Identifier),
                initial: field.initial().cloned(),
                origin: Origin::Property { holder, position, member },
            });
        }
        columns
    }

    fn field_type(&mut self, field: &'a Field, place: &str) -> StoredType {
        let more = field.entity.as_deref();
        let engine_type = more.map(|more| &more.engine_type);
        let length = more.and_then(|more| more.database_length);
        match self.stored_type(&field.type_ref, engine_type, length, place) {
            StoredType::Dict(keys, _) => StoredType::Dict(keys, field.optional),
            ty => ty,
        }
    }

    fn stored_type(
        &mut self,
        type_ref: &'a TypeRef,
        engine_type: Option<&EngineType>,
        length: Option<u32>,
        place: &str,
    ) -> StoredType {
        let shape = self.types.shape(type_ref);
        if let Some(field) = shape.wrapped() {
            return self.field_type(field, place);
        }
        match shape {
            Shape::Scalar(ScalarKind::Float) => StoredType::Float,
            Shape::Scalar(ScalarKind::Double) => StoredType::Double,
            Shape::Scalar(ScalarKind::String) => StoredType::Text(length),
            Shape::Scalar(ScalarKind::ByteString) => StoredType::ByteString(length),
            Shape::Scalar(kind) if let Some(range) = kind.integer_range() => {
                StoredType::Integer(*range.start() as i64, *range.end() as u64)
            }
            Shape::List(item) => {
                let engine_item = engine_type.and_then(|array| array.item.as_deref());
                let item = self.stored_type(item, engine_item, length, &format!("{place}[]"));
                StoredType::List(item.into(), engine_type.and_then(|array| array.size))
            }
            Shape::Struct(_, body) => {
                let is_address =
                    engine_type.is_some_and(|ty| matches!(&*ty.name, "ENTITYCALL" | "MAILBOX"));
                StoredType::Dict(self.keys(body, is_address, place), false)
            }
            // The engines have no bool, enum or map.
            _ => StoredType::Bytes(length),
        }
    }

    fn keys(&mut self, body: &'a Struct, is_address: bool, place: &str) -> Vec<Key> {
        self.retire(place, &body.retired);
        let mut keys = Vec::new();
        for field in &body.fields {
            let is_transient = field.entity.as_ref().is_some_and(|more| more.transient);
            let label = Label { is_retired: is_transient, ..Label::of(field) };
            keys.push(Key {
                name: field.name.clone(),
                ty: self.field_type(field, &format!("{place}.{}", label.spelling)),
                label,
                is_transient,
                initial: field.initial().cloned(),
                is_address,
                source: None,
            });
        }
        keys
    }

    fn retire(&mut self, place: &str, names: &[String]) {
        self.retired.extend(names.iter().map(|name| format!("{place}.{name}")));
    }
}
