//! A number that stands for the whole types of an entity.
//!
//! Generated code carries it, and the store compares it with that of its descriptor.

use std::collections::HashMap;

use hmac_sha256::Hash as Sha256;

use crate::descriptor::index::{Index, Shape};
use crate::descriptor::{Entities, Entity, Field, TypeRef};

/// Hashes all that decides what the bytes of a property mean: the names, order and types of the
/// properties of `entity` and of its components, down to each key.
pub fn type_fingerprint<'a>(types: &Index<'a>, all: &'a Entities, entity: &'a Entity) -> u64 {
    let mut hasher = TypeHasher { types, structs: HashMap::new() };
    let mut text = hasher.properties(entity);
    for slot in &entity.slots {
        text += &format!("/{}/", slot.name);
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

struct TypeHasher<'t, 'a> {
    types: &'t Index<'a>,
    /// By type id, so that a struct is read once, however often it is used.
    structs: HashMap<u32, u64>,
}

impl<'a> TypeHasher<'_, 'a> {
    fn properties(&mut self, entity: &'a Entity) -> String {
        entity.properties.iter().map(|property| self.field(&property.field)).collect()
    }

    fn field(&mut self, field: &'a Field) -> String {
        let ty = self.type_ref(&field.type_ref);
        format!("{} {} {} {ty};", field.field_id, field.name, field.optional)
    }

    fn type_ref(&mut self, type_ref: &'a TypeRef) -> String {
        match self.types.shape(type_ref) {
            Shape::Scalar(kind) => kind.as_str().into(),
            Shape::Enum(ty, _) => ty.full_name.clone(),
            Shape::List(item) => format!("list<{}>", self.type_ref(item)),
            Shape::Map(key, value) => {
                format!("map<{},{}>", self.type_ref(key), self.type_ref(value))
            }
            Shape::Struct(ty, body) => self.fields(ty.type_id, &body.fields).to_string(),
        }
    }

    fn fields(&mut self, type_id: u32, fields: &'a [Field]) -> u64 {
        if let Some(known) = self.structs.get(&type_id) {
            return *known;
        }
        // A struct that holds itself meets this zero.
        self.structs.insert(type_id, 0);
        let text: String = fields.iter().map(|field| self.field(field)).collect();
        let fingerprint = hash(&text);
        self.structs.insert(type_id, fingerprint);
        fingerprint
    }
}
