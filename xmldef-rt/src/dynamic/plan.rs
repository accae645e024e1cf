//! What the codec does with each type.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::number::Number;
use super::value::{Key, Value, mismatch};
use crate::descriptor::{Dialect, EntityField, Rule};
use crate::serde::TextRule;
use crate::wire::{Piece, Tag, WireType};

/// The id of a wrapper's only field, and of a map entry's key.
pub(crate) const FIRST: u32 = 1;
/// The id of a map entry's value.
pub(crate) const SECOND: u32 = 2;
/// Among so few fields, a scan finds a name sooner than its hash does.
const MAX_FIELDS_TO_SCAN: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Plans {
    pub schema_hash: String,
    pub structs: Vec<StructPlan>,
    /// By type id, aliases included. An enum has the wrapper that it gets as a route's `error`.
    pub by_type: HashMap<u32, usize>,
    /// By `Entity.property` and `Entity.side.method`.
    pub by_member: HashMap<String, usize>,
    /// What each method that answers returns, by `Entity.side.method`.
    pub replies_by_member: HashMap<String, usize>,
    /// The `error` of each method that declares one, by `Entity.side.method`.
    pub errors_by_member: HashMap<String, usize>,
    /// The engine's dialect, and whether its array counts are wide.
    #[cfg_attr(not(feature = "engine"), allow(dead_code))]
    pub engine: Option<(Dialect, bool)>,
    /// Whether JSON is judged as the engine judges a value.
    pub is_engine_json: bool,
    /// Whether JSON has the unknown fields that a struct keeps.
    pub has_unknown_in_json: bool,
}

#[derive(Debug)]
pub(crate) struct StructPlan {
    pub full_name: String,
    /// In id order.
    pub fields: Vec<FieldPlan>,
    /// How many of them cannot be unset.
    pub always_set: usize,
    pub keep_unknown: bool,
    /// Whether it stands for its one field: an enum, a property, or a dict that may be none.
    pub is_wrapper: bool,
    /// Whether an engine's definitions declare it, and no module.
    #[cfg_attr(not(feature = "engine"), allow(dead_code))]
    pub is_of_engine: bool,
    pub(super) by_name: FxHashMap<Box<[u8]>, usize>,
    /// The positions of the fields, in the order of their names.
    #[cfg_attr(
        not(any(feature = "sqlite", feature = "postgres", feature = "mysql")),
        allow(dead_code)
    )]
    pub(super) alphabetical: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct FieldPlan {
    pub id: u32,
    /// The bytes of the tag that we write.
    pub tag: Piece,
    pub layout: Layout,
    /// What [`Value::Absent`] stands for. It is that itself if the field can be unset.
    pub default: Value,
    pub name: String,
    /// Its name as Lua takes it.
    pub c_name: CString,
    pub oneof: Option<Arc<Oneof>>,
    pub rules: Vec<Rule>,
    #[cfg_attr(not(feature = "engine"), allow(dead_code))]
    pub entity: Option<Box<EntityField>>,
}

#[derive(Debug)]
pub(crate) struct Oneof {
    pub name: String,
    /// Positions in [`StructPlan::fields`].
    pub members: Vec<usize>,
}

/// How a field occurs in its struct.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
    One { single: Single, keep_zero: bool },
    Numbers { number: Number, is_packed: bool },
    List(Single),
    Map(Single, Single),
}

/// How one value is encoded.
#[derive(Clone, Debug)]
pub(crate) enum Single {
    Number(Number),
    Text,
    /// With the rule of its JSON form, if that is not base64.
    Bytes(Option<TextRule>),
    /// A position in [`Plans::structs`].
    Struct(usize),
    Wrapped(Box<Layout>),
}

impl Plans {
    /// Adds a nameless message that stands for one value, and returns its position. The value is
    /// unset by `default` if that is absent.
    #[cfg(all(feature = "entity", feature = "lua"))]
    pub fn add_wrapper(&mut self, layout: Layout, default: Value, rules: Vec<Rule>) -> usize {
        let field = FieldPlan {
            id: FIRST,
            tag: layout.tag(FIRST),
            layout,
            default,
            name: String::new(),
            c_name: CString::default(),
            oneof: None,
            rules,
            entity: None,
        };
        self.structs.push(StructPlan {
            full_name: String::new(),
            always_set: usize::from(!field.can_be_unset()),
            fields: vec![field],
            keep_unknown: false,
            is_wrapper: true,
            is_of_engine: false,
            by_name: Default::default(),
            alphabetical: vec![0],
        });
        self.structs.len() - 1
    }
}

impl StructPlan {
    pub fn slot_count(&self) -> usize {
        self.fields.len() + usize::from(self.keep_unknown)
    }

    /// The field for which it stands, if it is a wrapper.
    pub fn wrapped(&self) -> Option<&FieldPlan> {
        if self.is_wrapper { self.fields.first() } else { None }
    }

    pub fn declares(&self, id: u32) -> bool {
        self.fields.binary_search_by_key(&id, |field| field.id).is_ok()
    }

    /// The position of the field called `name`.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        if self.fields.len() > MAX_FIELDS_TO_SCAN {
            return self.by_name.get(name).copied();
        }
        // Names are short, and `==` would call `memcmp`.
        self.fields.iter().position(|field| {
            field.name.len() == name.len() && field.name.bytes().eq(name.iter().copied())
        })
    }

    /// The position of the field called `name`, or what to say if there is none.
    pub fn position(&self, name: &str) -> Result<usize, String> {
        self.find(name.as_bytes()).ok_or_else(|| {
            let hint = match self.fields.iter().find(|field| field.is_in_oneof(name)) {
                Some(member) => format!("; give a member of that oneof, such as `{}`", member.name),
                None => super::suggestion(name, self.fields.iter().map(|field| &*field.name)),
            };
            format!("there is no field {name:?}{hint}")
        })
    }

    /// Each field with its value or default.
    pub fn values<'a>(
        &'a self,
        slots: &'a [Value],
    ) -> impl Iterator<Item = (&'a FieldPlan, &'a Value)> {
        self.fields.iter().enumerate().map(|(at, field)| (field, field.or_default(slots.get(at))))
    }
}

impl FieldPlan {
    /// The value in the field's `slot`, or else its default.
    #[inline]
    pub fn or_default<'a>(&'a self, slot: Option<&'a Value>) -> &'a Value {
        match slot {
            None | Some(Value::Absent) => &self.default,
            Some(value) => value,
        }
    }

    pub fn can_be_unset(&self) -> bool {
        matches!(self.default, Value::Absent)
    }

    fn is_in_oneof(&self, name: &str) -> bool {
        self.oneof.as_ref().is_some_and(|oneof| oneof.name == name)
    }
}

impl Oneof {
    /// What to say when two members are given.
    pub fn conflict(&self, first: &FieldPlan, second: &FieldPlan) -> String {
        format!(
            "`{}` and `{}` are both given, but are in the oneof `{}`",
            first.name, second.name, self.name
        )
    }
}

impl Layout {
    /// The bytes of the tag that we write for the field `id`.
    pub fn tag(&self, id: u32) -> Piece {
        match self {
            Self::One { single, .. } => single.tag(id),
            Self::Numbers { number, is_packed: false } => Tag::new(id, number.wire_type).piece(),
            _ => Tag::new(id, WireType::Delimited).piece(),
        }
    }

    pub fn empty(&self) -> Value {
        match self {
            Self::One { single, .. } => single.empty(),
            Self::Numbers { .. } => Value::Numbers(Vec::new()),
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(..) => Value::Map(Default::default()),
        }
    }
}

impl Single {
    #[inline(always)]
    pub fn wire_type(&self) -> WireType {
        if let Self::Number(number) = self { number.wire_type } else { WireType::Delimited }
    }

    #[inline(always)]
    pub fn tag(&self, id: u32) -> Piece {
        Tag::new(id, self.wire_type()).piece()
    }

    pub fn empty(&self) -> Value {
        match self {
            Self::Number(number) => Value::Number(number.default_bits()),
            Self::Text => Value::Text(String::new()),
            Self::Bytes(_) => Value::Bytes(Vec::new()),
            Self::Struct(_) => Value::Struct(Box::default()),
            Self::Wrapped(layout) => layout.empty(),
        }
    }

    /// Makes a value of this type into the key of a map.
    pub fn key(&self, value: Value) -> Key {
        match (self, value) {
            (Self::Number(number), Value::Number(bits)) => Key::Integer(number.integer(bits)),
            (_, Value::Text(text)) => Key::Text(text),
            _ => mismatch(),
        }
    }
}
