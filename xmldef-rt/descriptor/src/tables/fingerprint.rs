//! A number that stands for the whole types of an entity.
//!
//! Generated code carries it, and the store compares it with that of its descriptor.

use std::collections::HashMap;

use hmac_sha256::Hash as Sha256;

use crate::model::{Entities, Entity, Side, Type};
use crate::resolved::{Field, Model, ValueType};

/// Hashes all that decides what the bytes of a property mean: the names, order and types of the
/// properties of `entity` and of its components, down to each key. It also hashes which of them are
/// stored, as a store would drop what its descriptor does not call persistent.
pub fn type_fingerprint(model: &Model<'_>, all: &Entities, entity: &Entity) -> u64 {
    let mut hasher = TypeHasher { model, structs: HashMap::new() };
    let mut text = hasher.properties(entity);
    text += &format!("pose {}", entity.has(Side::Cell));
    for slot in &entity.slots {
        text += &format!("/{} {}/", slot.name, slot.persistent);
        if let Some(component) = all.find(&slot.component) {
            text += &hasher.properties(component);
        }
    }
    hash(&text)
}

/// The first 64 bits of the SHA-256 of `text`.
pub(super) fn hash(text: &str) -> u64 {
    let digest = Sha256::hash(text.as_bytes());
    u64::from_be_bytes(std::array::from_fn(|at| digest[at]))
}

struct TypeHasher<'a> {
    model: &'a Model<'a>,
    /// By type id, so that a struct is read once, however often it is used.
    structs: HashMap<u32, u64>,
}

impl TypeHasher<'_> {
    fn properties(&mut self, entity: &Entity) -> String {
        let mut text = String::new();
        for property in &entity.properties {
            text += &self.field(&self.model.property(property));
            text += &format!("{};", property.storage.is_some());
        }
        text
    }

    fn field(&mut self, field: &Field<'_>) -> String {
        let ty = self.value_type(&field.value_type);
        let is_transient = field.entity.is_some_and(|facts| facts.transient);
        format!("{} {} {} {is_transient} {ty};", field.id, field.name, field.is_optional())
    }

    fn value_type(&mut self, value_type: &ValueType<'_>) -> String {
        match value_type {
            ValueType::Scalar(kind) => kind.as_str().into(),
            ValueType::Reference(reference) => reference.to_string(),
            ValueType::Enum(ty, _) => ty.full_name.clone(),
            ValueType::Struct(ty) | ValueType::Nullable { wrapper: ty, .. } => {
                self.structure(ty).to_string()
            }
            ValueType::List { item, .. } => format!("list<{}>", self.value_type(item)),
            ValueType::Map { key, value } => {
                format!("map<{},{}>", self.value_type(key), self.value_type(value))
            }
            ValueType::Wrapped(container) => self.value_type(container),
        }
    }

    fn structure(&mut self, ty: &Type) -> u64 {
        if let Some(known) = self.structs.get(&ty.type_id) {
            return *known;
        }
        // A struct that holds itself meets this zero.
        self.structs.insert(ty.type_id, 0);
        let fields = &self.model.structure(ty.type_id).fields;
        let text: String = fields.iter().map(|field| self.field(field)).collect();
        let fingerprint = hash(&text);
        self.structs.insert(ty.type_id, fingerprint);
        fingerprint
    }
}
