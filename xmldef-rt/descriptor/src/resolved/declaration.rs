//! Structs, enums and aliases.

use super::{Field, Presence, Spelling, ValueType};
use crate::index::{Shape, TypeIndex};
use crate::model::{self, Definition, Type};

/// A named type.
#[derive(Clone, Debug)]
pub enum Declaration<'a> {
    /// A message of numbered fields.
    Struct(Struct<'a>),
    /// Named numbers.
    Enum(Enum<'a>),
    /// Another name for a type.
    Alias(Alias<'a>),
}

/// A struct, a dict, or the arguments of an entity's method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Struct<'a> {
    /// Its name, module and `doc`.
    pub ty: &'a Type,
    /// The descriptor's own form, which says what is reserved and whether unknown fields are kept.
    pub definition: &'a model::Struct,
    /// Its fields in id order, the members of oneofs among them.
    pub fields: Vec<Field<'a>>,
    /// Its oneofs, in name order.
    pub oneofs: Vec<Oneof<'a>>,
    /// Whether a `<validate>` rule applies anywhere inside it.
    pub has_rules: bool,
    /// Whether a new one has an entity's initial value somewhere inside it, and so differs from
    /// what no bytes decode to.
    pub has_initial_values: bool,
}

/// Fields of which at most one is set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Oneof<'a> {
    /// Its name in the schema.
    pub name: &'a str,
    /// The schema's `doc` text.
    pub doc: Option<&'a str>,
    /// The positions of its members in [`Struct::fields`], rising.
    pub members: Vec<usize>,
}

/// What a struct has a place for in a language with unions.
#[derive(Clone, Copy, Debug)]
pub enum Member<'a> {
    /// A field outside any oneof.
    Field(&'a Field<'a>),
    /// A oneof, for all its members.
    Oneof(&'a Oneof<'a>),
}

/// An enum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enum<'a> {
    /// Its name, module and `doc`.
    pub ty: &'a Type,
    /// Its items, and whether it is closed.
    pub definition: &'a model::Enum,
}

/// An alias. No [`ValueType`] names one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alias<'a> {
    /// Its name, module and `doc`.
    pub ty: &'a Type,
    /// The type for which it stands, as the schema writes it.
    pub target: Spelling<'a>,
}

impl<'a> Declaration<'a> {
    pub(super) fn new(ty: &'a Type, index: &TypeIndex<'a>) -> Self {
        match &ty.definition {
            Definition::Struct(definition) => Self::Struct(Struct::new(ty, definition, index)),
            Definition::Enum(definition) => Self::Enum(Enum { ty, definition }),
            Definition::Alias(alias) => {
                Self::Alias(Alias { ty, target: Spelling::of(&alias.type_ref, index) })
            }
        }
    }

    /// Its name, module and `doc`.
    pub fn ty(&self) -> &'a Type {
        match self {
            Self::Struct(Struct { ty, .. })
            | Self::Enum(Enum { ty, .. })
            | Self::Alias(Alias { ty, .. }) => ty,
        }
    }

    /// The struct that it is, if it is one.
    pub fn as_struct(&self) -> Option<&Struct<'a>> {
        if let Self::Struct(body) = self { Some(body) } else { None }
    }
}

impl<'a> Struct<'a> {
    /// What depends on other structs is filled in later.
    fn new(ty: &'a Type, definition: &'a model::Struct, index: &TypeIndex<'a>) -> Self {
        let mut oneofs = Vec::new();
        for oneof in &definition.oneofs {
            oneofs.push(Oneof {
                name: &oneof.name,
                doc: oneof.doc.as_deref(),
                members: Vec::new(),
            });
        }
        let mut fields = Vec::new();
        for declared in &definition.fields {
            let field = Field::new(declared, &definition.oneofs, index);
            if let Presence::Oneof(position) = field.presence {
                oneofs[position].members.push(fields.len());
            }
            fields.push(field);
        }
        Self { ty, definition, fields, oneofs, has_rules: false, has_initial_values: false }
    }

    /// The field with this id.
    pub fn field(&self, id: u32) -> Option<&Field<'a>> {
        let position = self.fields.binary_search_by_key(&id, |field| field.id).ok()?;
        Some(&self.fields[position])
    }

    /// The oneof of which `field`, one of this struct's, is a member.
    pub fn oneof_of(&self, field: &Field<'_>) -> Option<&Oneof<'a>> {
        if let Presence::Oneof(position) = field.presence {
            Some(&self.oneofs[position])
        } else {
            None
        }
    }

    /// The members of `oneof`, one of this struct's, in id order.
    pub fn fields_of(&self, oneof: &Oneof<'_>) -> Vec<&Field<'a>> {
        oneof.members.iter().map(|position| &self.fields[*position]).collect()
    }

    /// Its fields and oneofs in id order. A oneof stands where its first member does.
    pub fn members(&self) -> Vec<Member<'_>> {
        let mut members = Vec::new();
        for (position, field) in self.fields.iter().enumerate() {
            match self.oneof_of(field) {
                None => members.push(Member::Field(field)),
                Some(oneof) if oneof.members[0] == position => members.push(Member::Oneof(oneof)),
                Some(_) => {}
            }
        }
        members
    }
}

impl<'a> Member<'a> {
    /// The name of the field or the oneof.
    pub fn name(self) -> &'a str {
        match self {
            Self::Field(field) => field.name,
            Self::Oneof(oneof) => oneof.name,
        }
    }
}

impl<'a> Enum<'a> {
    /// The one field of the message in which this enum travels as a route's error.
    pub fn as_field(&self) -> Field<'a> {
        Field {
            id: 1,
            name: "value",
            value_type: ValueType::Enum(self.ty, self.definition),
            spelling: Spelling::Named(self.ty),
            presence: Presence::of_plain_field(Shape::Enum(self.ty, self.definition), None),
            is_recursive: false,
            rules: &[],
            is_deprecated: false,
            doc: None,
            entity: None,
        }
    }
}
