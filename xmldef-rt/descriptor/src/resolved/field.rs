//! A field, and what its absence means.

use serde_json::Number;

use super::{Constant, Spelling, ValueType};
use crate::index::{Shape, TypeIndex};
use crate::model::{self, EntityField, Rule};

/// A struct's field, an entity's property, a dict's key or an argument.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field<'a> {
    /// The id that goes on the wire.
    pub id: u32,
    /// Its name in the schema.
    pub name: &'a str,
    /// What it holds.
    pub value_type: ValueType<'a>,
    /// Its type as the schema writes it.
    pub spelling: Spelling<'a>,
    /// When it is written, and what its absence means.
    pub presence: Presence<'a>,
    /// Whether it can hold its own struct again with no container in between.
    ///
    /// A language that stores structs by value needs a pointer here. Such a field can be unset.
    pub is_recursive: bool,
    /// What `<validate>` says of it.
    pub rules: &'a [Rule],
    /// Whether new code should avoid it.
    pub is_deprecated: bool,
    /// The schema's `doc` text.
    pub doc: Option<&'a str>,
    /// What it has as a property, a dict's key or an argument.
    pub entity: Option<&'a EntityField>,
}

/// When a field is written, and what it is if the bytes leave it out.
#[derive(Clone, Debug, PartialEq)]
pub enum Presence<'a> {
    /// It is left out when it is zero or empty, and is that when absent.
    Implicit,
    /// A struct, which is always written. When it is absent, so is each of its fields.
    Always,
    /// It is always written, and has this value, which is not zero, when absent.
    Default(Constant<'a>),
    /// It is written if it is set, even to zero, and is unset when absent.
    Optional,
    /// It is optional, and setting it unsets the other members of the oneof at this position
    /// in [`Struct::oneofs`](super::Struct::oneofs).
    Oneof(usize),
}

impl<'a> Field<'a> {
    /// `oneofs` are those of its struct, in name order.
    pub(super) fn new(
        declared: &'a model::Field,
        oneofs: &[model::Oneof],
        index: &TypeIndex<'a>,
    ) -> Self {
        let shape = index.shape(&declared.type_ref);
        let presence = if let Some(name) = &declared.oneof {
            Presence::Oneof(oneofs.partition_point(|oneof| oneof.name < *name))
        } else if declared.optional {
            Presence::Optional
        } else {
            let stated =
                declared.default_value.as_ref().and_then(|json| index.constant(json, shape));
            Presence::of_plain_field(shape, stated)
        };
        let value_type = if declared.can_be_unset() {
            ValueType::single(shape, index)
        } else {
            ValueType::of(shape, declared.unpacked, index)
        };
        Self {
            id: declared.field_id,
            name: &declared.name,
            value_type,
            spelling: Spelling::of(&declared.type_ref, index),
            presence,
            is_recursive: false,
            rules: &declared.validation_rules,
            is_deprecated: declared.deprecated,
            doc: declared.doc.as_deref(),
            entity: declared.entity.as_deref(),
        }
    }

    /// Whether it can have no value, being optional or in a oneof.
    pub fn can_be_unset(&self) -> bool {
        match self.presence {
            Presence::Optional | Presence::Oneof(_) => true,
            Presence::Implicit | Presence::Always | Presence::Default(_) => false,
        }
    }

    /// Whether it is `optional`, which a member of a oneof is not.
    pub fn is_optional(&self) -> bool {
        matches!(self.presence, Presence::Optional)
    }

    /// The `number` of its rule [`Rule::Min`] or [`Rule::Max`], as a value of its own type.
    pub fn bound(&self, number: &Number) -> Option<Constant<'a>> {
        let ValueType::Scalar(kind) = self.value_type else { return None };
        Constant::of_scalar(&number.clone().into(), kind)
    }

    /// What it is when absent, unless that is zero, empty or unset.
    pub fn default(&self) -> Option<&Constant<'a>> {
        if let Presence::Default(constant) = &self.presence { Some(constant) } else { None }
    }
}

impl<'a> Presence<'a> {
    /// The presence of a field that cannot be unset, and whose `default` is `stated`.
    pub(super) fn of_plain_field(shape: Shape<'a>, stated: Option<Constant<'a>>) -> Self {
        let default = match shape {
            Shape::Struct(..) => return Self::Always,
            Shape::Enum(_, items) => {
                stated.or(items.item(items.default_number()).map(Constant::Item))
            }
            Shape::Scalar(_) | Shape::Reference(_) | Shape::List(_) | Shape::Map(..) => stated,
        };
        default.filter(|default| !default.is_zero()).map_or(Self::Implicit, Self::Default)
    }
}
