//! Works out the plans, once, from the descriptor.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

use super::number::{Items, Number};
use super::plan::{FIRST, FieldPlan, Layout, Oneof, Plans, Single, StructPlan};
use super::value::{Value, mismatch};
use crate::descriptor::constant::Constant;
use crate::descriptor::index::{Index, Shape};
use crate::descriptor::{Definition, Descriptor, Dialect, Entities, Field};
use crate::descriptor::{ScalarKind, Struct, Type, TypeRef};
use crate::serde::TextRule;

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
            _ if field.can_be_unset() => (always(), Value::Absent),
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
        _ => mismatch(),
    })
}
