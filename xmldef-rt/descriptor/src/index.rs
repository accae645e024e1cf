//! Looking types up by id and seeing through aliases, for checking a schema.
//!
//! Unlike the [resolved model](crate::resolved), this works on types that are still being built.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::Value;

use crate::model::constant::Constant;
use crate::model::{
    Definition, Enum, EnumValue, Field, Reference, Rule, ScalarKind, Struct, Type, TypeRef,
};

/// Types by id. Its methods panic on a dangling id.
pub struct TypeIndex<'a> {
    types: &'a [Type],
    /// Where each type id stands in `types`.
    positions: HashMap<u32, usize>,
    /// For each of `types`, the position of each of its items by name. Few schemas need it.
    item_positions: OnceLock<Vec<HashMap<String, usize>>>,
}

/// What a [`TypeRef`] comes to once aliases are followed.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// A built-in type.
    Scalar(ScalarKind),
    /// `entity[T]` or `row[T]`.
    Reference(Reference<'a>),
    /// An enum.
    Enum(&'a Type, &'a Enum),
    /// A struct.
    Struct(&'a Type, &'a Struct),
    /// A list of this type.
    List(&'a TypeRef),
    /// A map from the first type to the second.
    Map(&'a TypeRef, &'a TypeRef),
}

impl<'a> TypeIndex<'a> {
    /// Indexes `types`.
    pub fn new(types: &'a [Type]) -> Self {
        let mut positions = HashMap::with_capacity(types.len());
        for (position, ty) in types.iter().enumerate() {
            positions.insert(ty.type_id, position);
        }
        Self { types, positions, item_positions: OnceLock::new() }
    }

    /// The type with this id, if there is one.
    pub fn find(&self, type_id: u32) -> Option<&'a Type> {
        Some(&self.types[*self.positions.get(&type_id)?])
    }

    /// The type with this id.
    pub fn get(&self, type_id: u32) -> &'a Type {
        &self.types[self.position(type_id)]
    }

    /// Where the type with this id stands among those that are indexed.
    pub fn position(&self, type_id: u32) -> usize {
        self.positions[&type_id]
    }

    /// What `type_ref` stands for.
    pub fn shape(&self, type_ref: &'a TypeRef) -> Shape<'a> {
        match type_ref {
            TypeRef::Scalar { scalar_kind } => Shape::Scalar(*scalar_kind),
            TypeRef::Named { named_type_id } => self.named_shape(*named_type_id),
            TypeRef::List { item } => Shape::List(item),
            TypeRef::Map { key, value } => Shape::Map(key, value),
            TypeRef::Entity { name } => Shape::Reference(Reference::Entity(name)),
            TypeRef::Row { name } => Shape::Reference(Reference::Row(name)),
        }
    }

    /// What the type with this id stands for.
    pub fn named_shape(&self, type_id: u32) -> Shape<'a> {
        let ty = self.get(type_id);
        match &ty.definition {
            Definition::Struct(definition) => Shape::Struct(ty, definition),
            Definition::Enum(definition) => Shape::Enum(ty, definition),
            Definition::Alias(alias) => self.shape(&alias.type_ref),
        }
    }

    /// Reads `json` as a value of a scalar or enum type, if it is one.
    pub fn constant(&self, json: &Value, shape: Shape<'a>) -> Option<Constant<'a>> {
        match shape {
            Shape::Scalar(kind) => Constant::of_scalar(json, kind),
            Shape::Enum(ty, _) => self.item(ty, json.as_str()?).map(Constant::Item),
            Shape::Reference(_) | Shape::Struct(..) | Shape::List(_) | Shape::Map(..) => None,
        }
    }

    /// The item called `name` of the enum `ty`.
    pub fn item(&self, ty: &'a Type, name: &str) -> Option<&'a EnumValue> {
        let Definition::Enum(definition) = &ty.definition else { return None };
        let positions = self.item_positions.get_or_init(|| self.find_item_positions());
        Some(&definition.values[*positions[self.position(ty.type_id)].get(name)?])
    }

    fn find_item_positions(&self) -> Vec<HashMap<String, usize>> {
        let mut by_type = Vec::new();
        for ty in self.types {
            let positions = by_type.push_mut(HashMap::new());
            if let Definition::Enum(definition) = &ty.definition {
                for (position, item) in definition.values.iter().enumerate() {
                    positions.insert(item.name.clone(), position);
                }
            }
        }
        by_type
    }

    /// `type_ref` as a schema would write it.
    pub fn spell(&self, type_ref: &TypeRef) -> String {
        match type_ref {
            TypeRef::Scalar { scalar_kind } => scalar_kind.as_str().into(),
            TypeRef::Named { named_type_id } => self.get(*named_type_id).full_name.clone(),
            TypeRef::List { item } => format!("list<{}>", self.spell(item)),
            TypeRef::Map { key, value } => {
                format!("map<{},{}>", self.spell(key), self.spell(value))
            }
            TypeRef::Entity { name } => Reference::Entity(name).to_string(),
            TypeRef::Row { name } => Reference::Row(name).to_string(),
        }
    }
}

impl<'a> Shape<'a> {
    /// The optional field for which it stands, if it is a wrapper.
    pub fn wrapped(self) -> Option<&'a Field> {
        match self {
            Self::Struct(_, body) if body.wrapper => body.fields.first(),
            _ => None,
        }
    }

    /// Whether it is a list or a map.
    pub fn is_container(self) -> bool {
        matches!(self, Self::List(_) | Self::Map(..))
    }

    /// Whether it is a string or bytes.
    pub fn is_byte_string(self) -> bool {
        matches!(
            self,
            Self::Scalar(ScalarKind::String | ScalarKind::Bytes | ScalarKind::ByteString)
        )
    }

    /// Whether a list of it can share one tag.
    pub fn is_packable(self) -> bool {
        matches!(self, Self::Scalar(_) | Self::Reference(_) | Self::Enum(..))
            && !self.is_byte_string()
    }

    /// Whether it can be the key of a map.
    pub fn is_map_key(self) -> bool {
        match self {
            Self::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => false,
            Self::Scalar(kind) => !kind.is_float(),
            Self::Reference(_) | Self::Enum(..) => true,
            _ => false,
        }
    }

    /// Whether `rule` means anything for it.
    pub fn admits(self, rule: &Rule) -> bool {
        match rule {
            Rule::Required => true,
            Rule::Min(_) | Rule::Max(_) => {
                matches!(self, Self::Scalar(kind) if kind.is_float() || kind.integer_range().is_some())
            }
            Rule::MinLength(_) | Rule::MaxLength(_) => self.is_byte_string(),
            Rule::MinItems(_) | Rule::MaxItems(_) => self.is_container(),
        }
    }
}
