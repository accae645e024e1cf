//! The tables that a descriptor declares, before any database has named them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::label::Label;
use super::stored_type::{Key, StoredType};
use crate::model::{
    Descriptor, EngineType, Entities, Entity, ScalarKind, Side, Slot, Storage, Type,
};
use crate::resolved::{Field, Model, ValueType};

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

impl ColumnSchema {
    /// What NULL reads as.
    pub(super) fn initial_or_blank(&self) -> Value {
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
        let retired = all.retired.iter().cloned().collect();
        let mut builder = Builder { model: &Model::new(descriptor), all, retired };
        let entities = all.definitions.iter().filter(|entity| !entity.is_component);
        let tables = entities.map(|entity| builder.table(entity)).collect();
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
            let field = &self.model.property(property);
            let label = Label::of(field);
            let member = format!("{}.{}", entity.name, field.name);
            columns.push(ColumnSchema {
                name: field.name.into(),
                ty: self.field_type(field, &format!("{place}.{}", label.spelling)),
                label,
                is_indexed: storage != Storage::Plain,
                is_unique: matches!(storage, Storage::Unique | Storage::Identifier),
                initial: field.entity.and_then(|more| more.initial.clone()),
                origin: Origin::Property { holder, position, member },
            });
        }
        columns
    }

    fn field_type(&mut self, field: &Field<'_>, place: &str) -> StoredType {
        let engine_type = field.entity.map(|more| &more.engine_type);
        let length = field.entity.and_then(|more| more.database_length);
        match self.stored_type(&field.value_type, engine_type, length, place) {
            StoredType::Dict(keys, _) => StoredType::Dict(keys, field.is_optional()),
            ty => ty,
        }
    }

    fn stored_type(
        &mut self,
        value_type: &ValueType<'_>,
        engine_type: Option<&EngineType>,
        length: Option<u32>,
        place: &str,
    ) -> StoredType {
        match value_type {
            ValueType::Scalar(kind) => stored_scalar(*kind, length),
            ValueType::List { item, .. } => {
                let engine_item = engine_type.and_then(|array| array.item.as_deref());
                let item = self.stored_type(item, engine_item, length, &format!("{place}[]"));
                StoredType::List(item.into(), engine_type.and_then(|array| array.size))
            }
            ValueType::Struct(ty) => {
                let is_address =
                    engine_type.is_some_and(|ty| matches!(&*ty.name, "ENTITYCALL" | "MAILBOX"));
                StoredType::Dict(self.keys(ty, is_address, place), false)
            }
            ValueType::Nullable { held, .. } => {
                StoredType::Dict(self.keys(held, false, place), true)
            }
            ValueType::Wrapped(container) => {
                self.stored_type(container, engine_type, length, place)
            }
            ValueType::Reference(reference) => stored_scalar(reference.scalar_kind(), length),
            ValueType::Enum(..) | ValueType::Map { .. } => {
                unreachable!("a checked descriptor gives no entity an enum or a map")
            }
        }
    }

    fn keys(&mut self, dict: &Type, is_address: bool, place: &str) -> Vec<Key> {
        let body = self.model.structure(dict.type_id);
        self.retire(place, &body.definition.retired);
        let mut keys = Vec::new();
        for field in &body.fields {
            let is_transient = field.entity.is_some_and(|more| more.transient);
            let label = Label { is_retired: is_transient, ..Label::of(field) };
            keys.push(Key {
                name: field.name.into(),
                ty: self.field_type(field, &format!("{place}.{}", label.spelling)),
                label,
                is_transient,
                initial: field.entity.and_then(|more| more.initial.clone()),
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

fn stored_scalar(kind: ScalarKind, length: Option<u32>) -> StoredType {
    use ScalarKind as Kind;
    let integer = || {
        let range = kind.integer_range().expect("it is an integer");
        StoredType::Integer(*range.start() as i64, *range.end() as u64)
    };
    match kind {
        Kind::Float => StoredType::Float,
        Kind::Double => StoredType::Double,
        Kind::String => StoredType::Text(length),
        Kind::ByteString => StoredType::ByteString(length),
        Kind::Bytes => StoredType::Bytes(length),
        Kind::Int8 | Kind::Int16 | Kind::Int32 | Kind::Int64 | Kind::SInt32 | Kind::SInt64 => {
            integer()
        }
        Kind::UInt8 | Kind::UInt16 | Kind::UInt32 | Kind::UInt64 => integer(),
        Kind::Fixed32 | Kind::Fixed64 | Kind::SFixed32 | Kind::SFixed64 => integer(),
        Kind::Bool => unreachable!("a checked descriptor gives no entity a `bool`"),
    }
}
