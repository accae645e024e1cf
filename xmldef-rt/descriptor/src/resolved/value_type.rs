//! What a field holds, and how that lies on the wire.

use crate::index::{Shape, TypeIndex};
use crate::model::{Enum, Reference, ScalarKind, Type, TypeRef};

/// The type of a value, with aliases followed.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType<'a> {
    /// A built-in type.
    Scalar(ScalarKind),
    /// `entity[T]` or `row[T]`, which is [a number](Reference::scalar_kind) on the wire.
    Reference(Reference<'a>),
    /// An enum, with its items.
    Enum(&'a Type, &'a Enum),
    /// A struct. [`Model::structure`](super::Model::structure) has its fields.
    Struct(&'a Type),
    /// A dict or nothing, as the item of a list: an engine's `AllowNone`.
    Nullable {
        /// The struct that goes on the wire. Its one field, 1, is optional.
        wrapper: &'a Type,
        /// The dict in that field.
        held: &'a Type,
    },
    /// A list, whose items all have the id of the field that holds it.
    List {
        /// The type of its items.
        item: Box<ValueType<'a>>,
        /// Whether its items share one tag.
        packing: Packing,
    },
    /// A map. Each entry is a message whose fields 1 and 2, key and value, are always written.
    Map {
        /// An integer, `bool`, `string`, enum or reference.
        key: Box<ValueType<'a>>,
        /// The type of its values.
        value: Box<ValueType<'a>>,
    },
    /// A list or a map as field 1 of a message of its own.
    ///
    /// Protobuf needs that wherever a container must be one value: as an item, as a map's value,
    /// in a oneof, and in an optional field.
    Wrapped(Box<ValueType<'a>>),
}

/// How a list is written. A reader takes numbers both packed and unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Numbers, all behind one tag.
    Packed,
    /// Numbers with a tag each: `packed="false"`.
    Unpacked,
    /// Anything but numbers, which always has a tag for each item.
    Repeated,
}

/// The low three bits of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireType {
    /// One to ten bytes, of seven bits each.
    Varint = 0,
    /// Eight bytes.
    Fixed64 = 1,
    /// A length, and that many bytes.
    Delimited = 2,
    /// Four bytes.
    Fixed32 = 5,
}

/// A type as the schema writes it, for a language that can keep its aliases.
#[derive(Clone, Debug, PartialEq)]
pub enum Spelling<'a> {
    /// A built-in type.
    Scalar(ScalarKind),
    /// `entity[T]` or `row[T]`.
    Reference(Reference<'a>),
    /// A struct, an enum or an alias.
    Named(&'a Type),
    /// A list, with the type of its items.
    List(Box<Spelling<'a>>),
    /// A map from the first type to the second.
    Map(Box<Spelling<'a>>, Box<Spelling<'a>>),
}

impl<'a> ValueType<'a> {
    /// The type of a field that is neither optional nor in a oneof.
    pub(super) fn of(shape: Shape<'a>, is_unpacked: bool, index: &TypeIndex<'a>) -> Self {
        let single = |type_ref| Box::new(Self::single(index.shape(type_ref), index));
        match shape {
            Shape::Scalar(kind) => Self::Scalar(kind),
            Shape::Reference(reference) => Self::Reference(reference),
            Shape::Enum(ty, items) => Self::Enum(ty, items),
            Shape::Struct(ty, _) => match shape.wrapped().map(|field| index.shape(&field.type_ref))
            {
                Some(Shape::Struct(held, _)) => Self::Nullable { wrapper: ty, held },
                _ => Self::Struct(ty),
            },
            Shape::List(item) => {
                let item = single(item);
                let packing = if !item.is_number() {
                    Packing::Repeated
                } else if is_unpacked {
                    Packing::Unpacked
                } else {
                    Packing::Packed
                };
                Self::List { item, packing }
            }
            Shape::Map(key, value) => Self::Map { key: single(key), value: single(value) },
        }
    }

    /// The type of what must be exactly one value on the wire.
    pub(super) fn single(shape: Shape<'a>, index: &TypeIndex<'a>) -> Self {
        let plain = Self::of(shape, false, index);
        if shape.is_container() { Self::Wrapped(plain.into()) } else { plain }
    }

    /// The list or map inside a [`Wrapped`](Self::Wrapped), and else this type itself.
    pub fn unwrapped(&self) -> &Self {
        if let Self::Wrapped(container) = self { container } else { self }
    }

    /// What is left inside all its lists, map values and wrappings.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::List { item: inner, .. }
            | Self::Map { value: inner, .. }
            | Self::Wrapped(inner) => inner.innermost(),
            Self::Scalar(_)
            | Self::Reference(_)
            | Self::Enum(..)
            | Self::Struct(_)
            | Self::Nullable { .. } => self,
        }
    }

    /// The struct whose fields go on the wire for it, if it is a struct or a nullable dict.
    pub fn as_struct(&self) -> Option<&'a Type> {
        match self {
            Self::Struct(ty) | Self::Nullable { wrapper: ty, .. } => Some(ty),
            Self::Scalar(_)
            | Self::Reference(_)
            | Self::Enum(..)
            | Self::List { .. }
            | Self::Map { .. }
            | Self::Wrapped(_) => None,
        }
    }

    /// The built-in type that goes on the wire for it, if it is a scalar or a reference.
    pub fn as_scalar(&self) -> Option<ScalarKind> {
        match self {
            Self::Scalar(kind) => Some(*kind),
            Self::Reference(reference) => Some(reference.scalar_kind()),
            Self::Enum(..)
            | Self::Struct(_)
            | Self::Nullable { .. }
            | Self::List { .. }
            | Self::Map { .. }
            | Self::Wrapped(_) => None,
        }
    }

    /// Whether it is a list or a map, wrapped or not.
    pub fn is_container(&self) -> bool {
        matches!(self.unwrapped(), Self::List { .. } | Self::Map { .. })
    }

    /// Whether it is an integer, a float, a `bool`, a reference or an enum: what a list can pack.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Scalar(_) | Self::Reference(_) | Self::Enum(..))
            && !self.is_byte_string()
    }

    /// Whether it is text or bytes.
    pub fn is_byte_string(&self) -> bool {
        matches!(self, Self::Scalar(kind) if WireType::of(*kind) == WireType::Delimited)
    }

    /// The wire type in the tags that are written for it.
    pub fn wire_type(&self) -> WireType {
        match self {
            Self::Scalar(kind) => WireType::of(*kind),
            Self::Reference(_) | Self::Enum(..) => WireType::Varint,
            Self::List { item, packing: Packing::Unpacked } => item.wire_type(),
            Self::Struct(_)
            | Self::Nullable { .. }
            | Self::List { .. }
            | Self::Map { .. }
            | Self::Wrapped(_) => WireType::Delimited,
        }
    }
}

impl WireType {
    /// How many bytes each value of this wire type takes, if that is fixed.
    pub fn fixed_width(self) -> Option<usize> {
        match self {
            Self::Fixed32 => Some(4),
            Self::Fixed64 => Some(8),
            Self::Varint | Self::Delimited => None,
        }
    }

    /// The wire type of a built-in type.
    pub fn of(kind: ScalarKind) -> Self {
        use ScalarKind as Kind;
        match kind {
            Kind::Bool | Kind::Int8 | Kind::Int16 | Kind::Int32 | Kind::Int64 => Self::Varint,
            Kind::UInt8 | Kind::UInt16 | Kind::UInt32 | Kind::UInt64 => Self::Varint,
            Kind::SInt32 | Kind::SInt64 => Self::Varint,
            Kind::Fixed32 | Kind::SFixed32 | Kind::Float => Self::Fixed32,
            Kind::Fixed64 | Kind::SFixed64 | Kind::Double => Self::Fixed64,
            Kind::String | Kind::Bytes | Kind::ByteString => Self::Delimited,
        }
    }
}

impl<'a> Spelling<'a> {
    pub(super) fn of(type_ref: &'a TypeRef, index: &TypeIndex<'a>) -> Self {
        let inner = |type_ref| Box::new(Self::of(type_ref, index));
        match type_ref {
            TypeRef::Scalar { scalar_kind } => Self::Scalar(*scalar_kind),
            TypeRef::Named { named_type_id } => Self::Named(index.get(*named_type_id)),
            TypeRef::List { item } => Self::List(inner(item)),
            TypeRef::Map { key, value } => Self::Map(inner(key), inner(value)),
            TypeRef::Entity { name } => Self::Reference(Reference::Entity(name)),
            TypeRef::Row { name } => Self::Reference(Reference::Row(name)),
        }
    }
}
