//! Looking types up by id, and seeing through aliases.

use std::collections::HashMap;

use super::{Definition, Enum, Field, Rule, ScalarKind, Struct, Type, TypeRef};

/// The types of a checked descriptor. Its methods panic on a dangling id.
pub struct Index<'a>(HashMap<u32, &'a Type>);

/// What a [`TypeRef`] comes to once aliases are followed.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// A built-in type.
    Scalar(ScalarKind),
    /// An enum.
    Enum(&'a Type, &'a Enum),
    /// A struct.
    Struct(&'a Type, &'a Struct),
    /// A list of this type.
    List(&'a TypeRef),
    /// A map from the first type to the second.
    Map(&'a TypeRef, &'a TypeRef),
}

impl<'a> Index<'a> {
    /// Indexes `types`.
    pub fn new(types: &'a [Type]) -> Self {
        Self(types.iter().map(|ty| (ty.type_id, ty)).collect())
    }

    /// The type with this id, if there is one.
    pub fn find(&self, type_id: u32) -> Option<&'a Type> {
        self.0.get(&type_id).copied()
    }

    /// The type with this id.
    pub fn get(&self, type_id: u32) -> &'a Type {
        self.0[&type_id]
    }

    /// What `type_ref` stands for.
    pub fn shape(&self, type_ref: &'a TypeRef) -> Shape<'a> {
        match type_ref {
            TypeRef::Scalar { scalar_kind } => Shape::Scalar(*scalar_kind),
            TypeRef::Named { named_type_id } => self.named_shape(*named_type_id),
            TypeRef::List { item } => Shape::List(item),
            TypeRef::Map { key, value } => Shape::Map(key, value),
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

    /// What is left of `type_ref` inside all its lists and map values.
    pub fn innermost(&self, type_ref: &'a TypeRef) -> Shape<'a> {
        match self.shape(type_ref) {
            Shape::List(inner) | Shape::Map(_, inner) => self.innermost(inner),
            shape => shape,
        }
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
        matches!(self, Self::Scalar(_) | Self::Enum(..)) && !self.is_byte_string()
    }

    /// Whether it can be the key of a map.
    pub fn is_map_key(self) -> bool {
        match self {
            Self::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => false,
            Self::Scalar(kind) => !kind.is_float(),
            Self::Enum(..) => true,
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
