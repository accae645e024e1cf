//! From the type of a property in a descriptor to the type that is stored.

use std::collections::{BTreeSet, HashMap};

use super::label::Label;
use super::stored_enum::{Reserved, StoredEnum};
use super::stored_type::{Key, StoredStruct, StoredType};
use crate::model::{EngineType, Entities, Reference, ScalarKind, Type};
use crate::resolved::{Constant, Field, Model, Presence, ValueType};

/// The structs that stand for an engine's `ENTITYCALL` and `MAILBOX`.
const ADDRESSES: [&str; 2] = ["entities.EntityCall", "entities.Mailbox"];

/// Reads the type of one property.
pub(super) struct TypeReader<'a> {
    model: &'a Model<'a>,
    /// The places that its dicts give up with `<Retired>`.
    pub retired: BTreeSet<String>,
    /// The type id of each struct that it has met.
    type_ids: Vec<u32>,
    /// By type id, the position in `type_ids`.
    positions: HashMap<u32, usize>,
}

impl<'a> TypeReader<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        Self { model, retired: BTreeSet::new(), type_ids: Vec::new(), positions: HashMap::new() }
    }

    /// The type of a module's property or field.
    pub fn native_type(&mut self, field: &Field<'_>, place: &str) -> StoredType {
        let ty = self.stored_type(&field.value_type, None, None, place);
        if field.can_be_unset() { StoredType::Optional(ty.into()) } else { ty }
    }

    /// The type of a `.def` file's property or key.
    pub fn engine_type(&mut self, field: &Field<'_>, place: &str) -> StoredType {
        let engine_type = field.entity.map(|more| &more.engine_type);
        let length = field.entity.and_then(|more| more.database_length);
        match self.stored_type(&field.value_type, engine_type, length, place) {
            StoredType::Dict(keys, _) => StoredType::Dict(keys, field.is_optional()),
            ty => ty,
        }
    }

    /// Each struct that the types which were read can hold.
    pub fn into_structs(mut self) -> Vec<StoredStruct> {
        let mut structs = Vec::new();
        while let Some(&type_id) = self.type_ids.get(structs.len()) {
            structs.push(self.structure(type_id));
        }
        structs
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
            ValueType::Reference(Reference::Row(entity)) => StoredType::Row(self.spelling(entity)),
            ValueType::Reference(live) => stored_scalar(live.scalar_kind(), None),
            ValueType::Enum(_, definition) => StoredType::Enum(StoredEnum::new(definition).into()),
            ValueType::List { item, .. } => {
                let engine_item = engine_type.and_then(|array| array.item.as_deref());
                let item = self.stored_type(item, engine_item, length, &format!("{place}[]"));
                StoredType::List(item.into(), engine_type.and_then(|array| array.size))
            }
            ValueType::Map { key, value } => {
                let key = self.stored_type(key, None, None, place);
                let value = self.stored_type(value, None, None, &format!("{place}[]"));
                StoredType::Map(key.into(), value.into())
            }
            ValueType::Struct(ty) if engine_type.is_some() || is_dict(ty) => {
                let is_address = match engine_type {
                    Some(engine_type) => matches!(&*engine_type.name, "ENTITYCALL" | "MAILBOX"),
                    None => ADDRESSES.contains(&&*ty.full_name),
                };
                StoredType::Dict(self.keys(ty, is_address, place), false)
            }
            ValueType::Struct(ty) => StoredType::Struct(self.position(ty.type_id)),
            ValueType::Nullable { held, .. } => {
                StoredType::Dict(self.keys(held, false, place), true)
            }
            ValueType::Wrapped(container) => {
                self.stored_type(container, engine_type, length, place)
            }
        }
    }

    fn spelling(&self, entity: &str) -> String {
        let all = self.model.descriptor().entities.as_ref();
        let spelling = all.and_then(|all| all.find(entity)?.spelling.clone());
        spelling.unwrap_or_else(|| entity.into())
    }

    fn position(&mut self, type_id: u32) -> usize {
        *self.positions.entry(type_id).or_insert_with(|| {
            self.type_ids.push(type_id);
            self.type_ids.len() - 1
        })
    }

    fn keys(&mut self, dict: &Type, is_address: bool, place: &str) -> Vec<Key> {
        let body = self.model.structure(dict.type_id);
        for name in &body.definition.retired {
            self.retired.insert(format!("{place}.{name}"));
        }
        let mut keys = Vec::new();
        for field in &body.fields {
            let is_transient = field.entity.is_some_and(|more| more.transient);
            let label = Label { is_retired: is_transient, ..Label::of(field) };
            let ty = self.engine_type(field, &format!("{place}.{}", label.spelling));
            keys.push(Key {
                name: field.name.into(),
                is_transient,
                initial: field.entity.and_then(|more| more.initial.clone()),
                is_address,
                ..Key::new(label, ty)
            });
        }
        keys
    }

    fn structure(&mut self, type_id: u32) -> StoredStruct {
        let body = self.model.structure(type_id);
        self.retired.clear();
        let mut keys = Vec::new();
        for field in &body.fields {
            let label = Label { id: Some(field.id), ..Label::of(field) };
            let mut key = Key::new(label, self.native_type(field, &format!(".{}", field.name)));
            // A zero is recorded too, as a later release may have another `default`.
            if !field.can_be_unset() {
                key.initial = Some(field.default().map_or(key.ty.blank(), Constant::to_json));
            }
            if let Presence::Oneof(at) = field.presence {
                key.oneof = Some(body.oneofs[at].name.into());
            }
            keys.push(key);
        }
        let numbers = body.definition.reserved_ids();
        StoredStruct {
            keys,
            keeps_unknown: body.definition.keep_unknown,
            reserved: Reserved { numbers, names: body.definition.reserved_field_names.clone() },
            retired_places: self.retired.iter().cloned().collect(),
            source: None,
        }
    }
}

/// Whether it is an engine's dict or vector, whose keys have no ids that last.
fn is_dict(ty: &Type) -> bool {
    ty.module_name() == Entities::MODULE && ty.fields().iter().any(|field| field.entity.is_some())
}

fn stored_scalar(kind: ScalarKind, length: Option<u32>) -> StoredType {
    use ScalarKind as Kind;
    let integer = || {
        let range = kind.integer_range().expect("it is an integer");
        StoredType::Integer(*range.start() as i64, *range.end() as u64)
    };
    match kind {
        Kind::Bool => StoredType::Bool,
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
    }
}
