//! A field as the reader and the writer see it: in a struct, a wrapper or a map's entry.

use xmldef_descriptor::resolved::{Field, Presence, Struct, ValueType, WireType};

use crate::generate::typescript::file::File;
use crate::generate::typescript::names;

pub(super) struct Slot<'a> {
    pub id: u32,
    pub value_type: ValueType<'a>,
    pub written: Written<'a>,
    /// The variable or property that holds it, or its oneof.
    pub place: String,
    /// Its key, or its oneof's, in a struct.
    pub key: Option<&'a str>,
}

/// When a field is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written<'a> {
    UnlessZero,
    Always,
    IfSet,
    /// If its oneof has this `case`.
    IfCase(&'a str),
}

impl<'a> Slot<'a> {
    /// The fields of `body`, whose value is in the variable `value`.
    pub fn all_of(file: &File<'a>, body: &Struct<'a>) -> Vec<Self> {
        let mut slots = Vec::new();
        for field in &body.fields {
            let key = file.schema.holder_key(body, field);
            let mut slot = Self::lone(field);
            if body.oneof_of(field).is_some() {
                slot.written = Written::IfCase(file.schema.key(body.ty, field));
            }
            slot.id = field.id;
            slot.place = format!("value.{key}");
            slot.key = Some(key);
            slots.push(slot);
        }
        slots
    }

    /// `field` as field 1 of a message that stands for it alone.
    pub fn lone(field: &Field<'a>) -> Self {
        let written = match field.presence {
            Presence::Implicit => Written::UnlessZero,
            Presence::Always | Presence::Default(_) => Written::Always,
            Presence::Optional | Presence::Oneof(_) => Written::IfSet,
        };
        Self::variable(1, "value", &field.value_type, written)
    }

    pub fn variable(id: u32, name: &str, value_type: &ValueType<'a>, written: Written<'a>) -> Self {
        Self { id, value_type: value_type.clone(), written, place: name.into(), key: None }
    }

    /// The one field of the message that wraps `value_type`, if it is wrapped.
    pub fn inside(value_type: &ValueType<'a>) -> Option<Self> {
        match value_type {
            ValueType::Wrapped(container) => {
                Some(Self::variable(1, "value", container, Written::UnlessZero))
            }
            ValueType::Nullable { held, .. } => {
                Some(Self::variable(1, "value", &ValueType::Struct(held), Written::IfSet))
            }
            _ => None,
        }
    }

    /// Its place in a value of the user's, which may have left it out.
    pub fn getter(&self) -> String {
        match self.key {
            Some(key) if names::is_inherited(key) && self.can_be_unset() => {
                format!("rt.own(value, \"{key}\")")
            }
            _ => self.place.clone(),
        }
    }

    pub fn can_be_unset(&self) -> bool {
        matches!(self.written, Written::IfSet | Written::IfCase(_))
    }

    pub fn tag(&self, wire_type: WireType) -> u32 {
        self.id << 3 | wire_type as u32
    }

    /// What the functions for its wrapper or its entries are named after, inside those of `stem`.
    pub fn stem(&self, stem: &str) -> String {
        format!("{stem}${}", self.id)
    }
}

/// The function that reads or writes a scalar, a reference or an enum. `verb` says which.
pub(super) fn step(verb: &str, value_type: &ValueType<'_>) -> String {
    use xmldef_descriptor::ScalarKind as Kind;
    let object = if verb == "read" { "reader" } else { "writer" };
    match value_type.as_scalar() {
        None => format!("{object}.item"),
        Some(Kind::Int8 | Kind::Int16) => format!("{object}.sint32"),
        Some(Kind::UInt8 | Kind::UInt16) => format!("{object}.uint32"),
        Some(Kind::Bytes | Kind::ByteString) => format!("rt.{verb}Bytes"),
        Some(Kind::SInt64) => format!("rt.{verb}Sint64"),
        Some(Kind::Fixed64) => format!("rt.{verb}Fixed64"),
        Some(Kind::SFixed64) => format!("rt.{verb}Sfixed64"),
        Some(kind) => format!("{object}.{}", kind.as_str()),
    }
}

/// `value`, checked against what its type allows and its [`step`] does not know.
pub(super) fn restricted(file: &File<'_>, value_type: &ValueType<'_>, value: &str) -> String {
    if let ValueType::Enum(ty, items) = value_type
        && items.closed
    {
        return format!("rt.closed({}, {value})", file.codec_item("items", ty));
    }
    match value_type.as_scalar().and_then(|kind| kind.integer_range()) {
        Some(range) if *range.end() <= u16::MAX.into() => {
            format!("rt.narrow({value}, {}, {})", range.start(), range.end())
        }
        _ => value.into(),
    }
}
