//! Turns the resolved model into the codec's plans, once.

use std::collections::HashMap;
use std::sync::Arc;

use super::items::{Items, c_name};
use super::number::Number;
use super::plan::{FieldPlan, Layout, Oneof, Plans, Single, StructPlan};
use super::value::{Value, mismatch};
use crate::descriptor::resolved::{
    Constant, Declaration, Field, Model, Packing, Presence, Struct, ValueType,
};
use crate::descriptor::{Descriptor, Dialect, Entities, ScalarKind};
use crate::serde::TextRule;

impl Plans {
    pub fn new(descriptor: &Descriptor, is_engine_json: bool) -> Self {
        let model = Model::new(descriptor);
        let schema_hash = descriptor.package.schema_root_hash.clone();
        let engine = descriptor.entities.as_ref().map(|all| (all.dialect, all.wide_counts));
        let text_rule = match engine {
            Some((Dialect::KbEngine, _)) if is_engine_json => TextRule::Ascii,
            _ => TextRule::Utf8,
        };
        let plans = Self { schema_hash, engine, is_engine_json, ..Self::default() };
        let mut planner = Planner { model: &model, enums: HashMap::new(), text_rule, plans };
        planner.declare_types();
        planner.plan_types();
        if let Some(entities) = &descriptor.entities {
            planner.plan_members(entities);
        }
        planner.plans
    }
}

struct Planner<'a> {
    model: &'a Model<'a>,
    enums: HashMap<u32, Arc<Items>>,
    text_rule: TextRule,
    plans: Plans,
}

impl<'a> Planner<'a> {
    /// Gives each struct and enum its position, so that a field can name one before it is planned.
    fn declare_types(&mut self) {
        for declaration in self.model.declarations() {
            let ty = declaration.ty();
            match declaration {
                Declaration::Struct(_) => {}
                Declaration::Enum(items) => {
                    self.enums
                        .insert(ty.type_id, Arc::new(Items::new(&ty.full_name, items.definition)));
                }
                Declaration::Alias(_) => continue,
            }
            self.plans.by_type.insert(ty.type_id, self.plans.by_type.len());
        }
    }

    fn plan_types(&mut self) {
        for declaration in self.model.declarations() {
            match declaration {
                Declaration::Struct(body) => self.plans.structs.push(self.structure(body)),
                Declaration::Enum(items) => {
                    self.plans.structs.push(self.wrapper(&items.ty.full_name, &items.as_field()));
                }
                Declaration::Alias(alias) => {
                    let target = self.model.value_type(alias.ty.type_id);
                    let target = if let ValueType::Enum(ty, _) = target {
                        Some(ty)
                    } else {
                        target.as_struct()
                    };
                    if let Some(target) = target {
                        self.plans
                            .by_type
                            .insert(alias.ty.type_id, self.plans.by_type[&target.type_id]);
                    }
                }
            }
        }
    }

    fn plan_members(&mut self, entities: &'a Entities) {
        for entity in &entities.definitions {
            for property in &entity.properties {
                let mut plan = self.wrapper(&entity.name, &self.model.property(property));
                plan.is_of_engine = !entity.is_native;
                let name = format!("{}.{}", entity.name, property.field.name);
                self.plans.by_member.insert(name, self.plans.structs.len());
                self.plans.structs.push(plan);
            }
            for method in &entity.methods {
                let name = format!("{}.{}.{}", entity.name, method.side.as_str(), method.name);
                if let Some(type_id) = &method.returns_type_id {
                    self.plans.replies_by_member.insert(name.clone(), self.plans.by_type[type_id]);
                }
                if let Some(type_id) = &method.error_type_id {
                    self.plans.errors_by_member.insert(name.clone(), self.plans.by_type[type_id]);
                }
                self.plans.by_member.insert(name, self.plans.by_type[&method.arguments_type_id]);
            }
        }
    }

    fn structure(&self, body: &Struct<'_>) -> StructPlan {
        let mut plan = self.message(&body.ty.full_name, &body.fields);
        plan.keep_unknown = body.definition.keep_unknown;
        plan.is_wrapper = body.definition.wrapper;
        plan.is_of_engine = body.ty.module_name() == Entities::MODULE
            && body.fields.iter().all(|field| field.entity.is_some());
        for oneof in &body.oneofs {
            let shared =
                Arc::new(Oneof { name: oneof.name.into(), members: oneof.members.clone() });
            for &position in &oneof.members {
                plan.fields[position].oneof = Some(shared.clone());
            }
        }
        plan
    }

    /// The plan of a message that stands for its one `field`.
    fn wrapper(&self, full_name: &str, field: &Field<'_>) -> StructPlan {
        StructPlan { is_wrapper: true, ..self.message(full_name, std::slice::from_ref(field)) }
    }

    fn message(&self, full_name: &str, fields: &[Field<'_>]) -> StructPlan {
        let mut alphabetical = Vec::from_iter(0..fields.len());
        alphabetical.sort_by_key(|at| fields[*at].name);
        StructPlan {
            full_name: full_name.into(),
            alphabetical,
            fields: fields.iter().map(|field| self.field(field)).collect(),
            by_name: fields.iter().map(|field| field.name.as_bytes().into()).zip(0..).collect(),
            always_set: fields.iter().filter(|field| !field.can_be_unset()).count(),
            keep_unknown: false,
            is_wrapper: false,
            is_of_engine: false,
        }
    }

    fn field(&self, field: &Field<'_>) -> FieldPlan {
        let always_written =
            || Layout::One { single: self.single(&field.value_type), keep_zero: true };
        let (layout, default) = match &field.presence {
            Presence::Optional | Presence::Oneof(_) => (always_written(), Value::Absent),
            Presence::Default(default) => {
                (always_written(), constant(default, &self.single(&field.value_type)))
            }
            Presence::Implicit | Presence::Always => {
                let layout = self.layout(&field.value_type);
                let default = layout.empty();
                (layout, default)
            }
        };
        FieldPlan {
            id: field.id,
            tag: layout.tag(field.id),
            layout,
            default,
            name: field.name.into(),
            c_name: c_name(field.name),
            oneof: None,
            rules: field.rules.to_vec(),
            entity: field.entity.cloned().map(Box::new),
        }
    }

    fn layout(&self, value_type: &ValueType<'_>) -> Layout {
        match value_type {
            ValueType::List { item, packing } => match self.single(item) {
                Single::Number(number) => {
                    Layout::Numbers { number, is_packed: *packing == Packing::Packed }
                }
                item => Layout::List(item),
            },
            ValueType::Map { key, value } => Layout::Map(self.single(key), self.single(value)),
            single => Layout::One { single: self.single(single), keep_zero: false },
        }
    }

    fn single(&self, value_type: &ValueType<'_>) -> Single {
        match value_type {
            ValueType::Scalar(ScalarKind::String) => Single::Text,
            ValueType::Scalar(ScalarKind::Bytes) => Single::Bytes(None),
            ValueType::Scalar(ScalarKind::ByteString) => Single::Bytes(Some(self.text_rule)),
            ValueType::Scalar(kind) => Single::Number(Number::scalar(*kind)),
            ValueType::Reference(reference) => {
                Single::Number(Number::scalar(reference.scalar_kind()))
            }
            ValueType::Enum(ty, _) => {
                Single::Number(Number::enumeration(self.enums[&ty.type_id].clone()))
            }
            ValueType::Struct(ty) | ValueType::Nullable { wrapper: ty, .. } => {
                Single::Struct(self.plans.by_type[&ty.type_id])
            }
            ValueType::Wrapped(container) => Single::Wrapped(Box::new(self.layout(container))),
            ValueType::List { .. } | ValueType::Map { .. } => {
                unreachable!("the model wraps a container that must be one value")
            }
        }
    }
}

fn constant(constant: &Constant<'_>, single: &Single) -> Value {
    match (constant, single) {
        (Constant::Text(text), _) => Value::Text(text.clone()),
        (Constant::Bytes(bytes), _) => Value::Bytes(bytes.clone()),
        (Constant::Bool(value), _) => Value::Number((*value).into()),
        (Constant::Item(item), _) => Value::Number(item.value as u64),
        (Constant::Integer(value), Single::Number(number)) => {
            Value::Number(number.integer_bits(*value))
        }
        (Constant::Float(value), Single::Number(number)) => {
            Value::Number(number.float_bits(*value).unwrap_or(0))
        }
        (Constant::Integer(_) | Constant::Float(_), _) => mismatch(),
    }
}
