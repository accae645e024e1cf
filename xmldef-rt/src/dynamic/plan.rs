//! What the codec does with each type, worked out once from the descriptor.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

use super::number::{Items, Number};
use super::value::Value;
use crate::descriptor::constant::Constant;
use crate::descriptor::index::{Index, Shape};
use crate::descriptor::{Definition, Descriptor, Dialect, Entities, EntityField, Field, Rule};
use crate::descriptor::{ScalarKind, Struct, Type, TypeRef};
use crate::serde::TextRule;
use crate::wire::{Piece, Tag, WireType};

/// The id of a wrapper's only field, and of a map entry's key.
pub(crate) const FIRST: u32 = 1;
/// The id of a map entry's value.
pub(crate) const SECOND: u32 = 2;

#[derive(Debug, Default)]
pub(crate) struct Plans {
    pub schema_hash: String,
    pub structs: Vec<StructPlan>,
    /// By type id, aliases included. An enum has the wrapper that it gets as a route's `error`.
    pub by_type: HashMap<u32, usize>,
    /// By `Entity.property` and `Entity.side.method`.
    pub by_member: HashMap<String, usize>,
    /// The engine's dialect, and whether its array counts are wide.
    #[cfg_attr(not(feature = "engine"), allow(dead_code))]
    pub engine: Option<(Dialect, bool)>,
    /// Whether JSON is judged as the engine judges a value.
    pub is_engine_json: bool,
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
    by_name: HashMap<String, usize>,
}

#[derive(Debug)]
pub(crate) struct FieldPlan {
    pub id: u32,
    /// The bytes of the tag that we write.
    pub tag: Piece,
    pub layout: Layout,
    /// What [`Value::Absent`] stands for. It is that itself if the field can be unset.
    pub default: Value,
    pub name: String,
    /// The same, for Lua.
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
#[derive(Debug)]
pub(crate) enum Layout {
    One { single: Single, keep_zero: bool },
    Numbers { number: Number, is_packed: bool },
    List(Single),
    Map(Single, Single),
}

/// How one value is encoded.
#[derive(Debug)]
pub(crate) enum Single {
    Number(Number),
    Text,
    /// With the rule of its JSON form, if that is not base64.
    Bytes(Option<TextRule>),
    /// A position in [`Plans::structs`].
    Struct(usize),
    Wrapped(Box<Layout>),
}

impl StructPlan {
    pub fn slot_count(&self) -> usize {
        self.fields.len() + usize::from(self.keep_unknown)
    }

    /// The position of the field called `name`, or what to say if there is none.
    pub fn position(&self, name: &str) -> Result<usize, String> {
        self.by_name.get(name).copied().ok_or_else(|| {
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
        self.fields.iter().enumerate().map(|(at, field)| match slots.get(at) {
            None | Some(Value::Absent) => (field, &field.default),
            Some(value) => (field, value),
        })
    }
}

impl FieldPlan {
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
}

impl Plans {
    pub fn new(descriptor: &Descriptor, is_engine_json: bool) -> Self {
        let index = Index::new(&descriptor.types);
        let schema_hash = descriptor.package.schema_root_hash.clone();
        let engine = descriptor.entities.as_ref().map(|all| (all.dialect, all.wide_counts));
        let text_rule = match engine {
            Some((Dialect::KbEngine, _)) if is_engine_json => TextRule::Ascii,
            _ => TextRule::Utf8,
        };
        let plans = Self { schema_hash, engine, is_engine_json, ..Self::default() };
        let mut planner = Planner { index, enums: HashMap::new(), text_rule, plans };
        let planned =
            || descriptor.types.iter().filter(|ty| !matches!(ty.definition, Definition::Alias(_)));
        for (position, ty) in planned().enumerate() {
            planner.declare(ty, position);
        }
        for ty in planned() {
            let plan = match &ty.definition {
                Definition::Struct(definition) => planner.structure(&ty.full_name, definition),
                _ => planner.enum_wrapper(ty),
            };
            planner.plans.structs.push(plan);
        }
        for ty in &descriptor.types {
            if let Shape::Struct(target, _) | Shape::Enum(target, _) =
                planner.index.named_shape(ty.type_id)
            {
                planner.plans.by_type.insert(ty.type_id, planner.plans.by_type[&target.type_id]);
            }
        }
        descriptor.entities.iter().for_each(|entities| planner.members(entities));
        planner.plans
    }
}

struct Planner<'a> {
    index: Index<'a>,
    enums: HashMap<u32, Arc<Items>>,
    text_rule: TextRule,
    plans: Plans,
}

impl Planner<'_> {
    /// Makes `ty` known, so that fields can name it before it is planned.
    fn declare(&mut self, ty: &Type, position: usize) {
        self.plans.by_type.insert(ty.type_id, position);
        if let Definition::Enum(definition) = &ty.definition {
            let items = Items::new(&ty.full_name, definition);
            self.enums.insert(ty.type_id, Arc::new(items));
        }
    }

    fn members(&mut self, entities: &Entities) {
        for entity in &entities.definitions {
            for property in &entity.properties {
                let plan = self.wrapper(&entity.name, property.field.clone());
                let name = format!("{}.{}", entity.name, property.field.name);
                self.plans.by_member.insert(name, self.plans.structs.len());
                self.plans.structs.push(plan);
            }
            for method in &entity.methods {
                let name = format!("{}.{}.{}", entity.name, method.side.as_str(), method.name);
                self.plans.by_member.insert(name, self.plans.by_type[&method.arguments_type_id]);
            }
        }
    }

    fn structure(&self, full_name: &str, definition: &Struct) -> StructPlan {
        let mut members: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut fields = Vec::new();
        for (at, field) in definition.fields.iter().enumerate() {
            fields.push(self.field(field));
            if let Some(oneof) = &field.oneof {
                members.entry(oneof).or_default().push(at);
            }
        }
        for (name, members) in members {
            let oneof = Arc::new(Oneof { name: name.into(), members });
            oneof.members.iter().for_each(|at| fields[*at].oneof = Some(oneof.clone()));
        }
        StructPlan {
            full_name: full_name.into(),
            by_name: fields.iter().map(|field| field.name.clone()).zip(0..).collect(),
            always_set: fields.iter().filter(|field| !field.can_be_unset()).count(),
            fields,
            keep_unknown: definition.keep_unknown,
            is_wrapper: definition.wrapper,
        }
    }

    fn enum_wrapper(&self, ty: &Type) -> StructPlan {
        let type_ref = TypeRef::Named { named_type_id: ty.type_id };
        let field = Field { field_id: FIRST, name: "value".into(), type_ref, ..Field::default() };
        self.wrapper(&ty.full_name, field)
    }

    fn wrapper(&self, full_name: &str, field: Field) -> StructPlan {
        self.structure(
            full_name,
            &Struct { fields: vec![field], wrapper: true, ..Struct::default() },
        )
    }

    fn field(&self, field: &Field) -> FieldPlan {
        let shape = self.index.shape(&field.type_ref);
        let always = || Layout::One { single: self.single(shape), keep_zero: true };
        let (layout, default) = match Constant::nonzero_default(field, shape) {
            _ if field.optional || field.oneof.is_some() => (always(), Value::Absent),
            Some(default) => (always(), constant(default, &self.single(shape))),
            None => {
                let layout = self.layout(shape, !field.unpacked);
                let default = layout.empty();
                (layout, default)
            }
        };
        FieldPlan {
            id: field.field_id,
            tag: layout.tag(field.field_id),
            layout,
            default,
            name: field.name.clone(),
            c_name: c_name(&field.name),
            oneof: None,
            rules: field.validation_rules.clone(),
            entity: field.entity.clone(),
        }
    }

    fn layout(&self, shape: Shape<'_>, is_packed: bool) -> Layout {
        let single = |type_ref| self.single(self.index.shape(type_ref));
        match shape {
            Shape::List(item) => match single(item) {
                Single::Number(number) => Layout::Numbers { number, is_packed },
                item => Layout::List(item),
            },
            Shape::Map(key, value) => Layout::Map(single(key), single(value)),
            _ => Layout::One { single: self.single(shape), keep_zero: false },
        }
    }

    fn single(&self, shape: Shape<'_>) -> Single {
        match shape {
            Shape::Scalar(ScalarKind::String) => Single::Text,
            Shape::Scalar(ScalarKind::Bytes) => Single::Bytes(None),
            Shape::Scalar(ScalarKind::ByteString) => Single::Bytes(Some(self.text_rule)),
            Shape::Scalar(kind) => Single::Number(Number::scalar(kind)),
            Shape::Enum(ty, _) => {
                Single::Number(Number::enumeration(self.enums[&ty.type_id].clone()))
            }
            Shape::Struct(ty, _) => Single::Struct(self.plans.by_type[&ty.type_id]),
            Shape::List(_) | Shape::Map(..) => Single::Wrapped(Box::new(self.layout(shape, true))),
        }
    }
}

/// A name is an identifier, so it holds no NUL.
pub(super) fn c_name(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

fn constant(constant: Constant<'_>, single: &Single) -> Value {
    Value::Number(match (constant, single) {
        (Constant::Text(text), _) => return Value::Text(text),
        (Constant::Bytes(bytes), _) => return Value::Bytes(bytes),
        (Constant::Bool(value), _) => value.into(),
        (Constant::Item(item), _) => item.value as u64,
        (Constant::Integer(value), Single::Number(number)) => number.integer_bits(value),
        (Constant::Float(value), Single::Number(number)) => number.float_bits(value).unwrap_or(0),
        _ => super::value::mismatch(),
    })
}
