//! The names and sizes that the schema's modules, types and fields have in TypeScript.

use std::collections::HashMap;

use xmldef_descriptor::resolved::{Declaration, Field, Model, Oneof, Presence, Struct, ValueType};
use xmldef_descriptor::{Descriptor, ScalarKind, Type};

use super::names::{self, Scope};
use crate::generate::common::Paths;

/// Roughly what an engine takes for a field or an item, and for each kind of object when it is empty.
pub(super) const SLOT_BYTES: usize = 8;
pub(super) const OBJECT_BYTES: usize = 24;
const ARRAY_BYTES: usize = 32;
const MAP_BYTES: usize = 200;
const TYPED_ARRAY_BYTES: usize = 200;

/// No estimate of a size is larger.
const MAX_SIZE: usize = 1 << 40;

pub(super) struct Schema<'a> {
    pub descriptor: &'a Descriptor,
    pub model: &'a Model<'a>,
    /// The modules that have a type.
    pub modules: Vec<Module<'a>>,
    /// Each type's position in `modules`, and its name there.
    types: HashMap<u32, (usize, String)>,
    /// For each struct, the key of each field and oneof by its name in the schema.
    keys: HashMap<u32, Keys<'a>>,
    /// The file of each struct's public functions, inside `messages`.
    struct_files: HashMap<u32, String>,
    /// Roughly how many bytes a new value of each struct takes.
    sizes: HashMap<u32, usize>,
}

pub(super) struct Module<'a> {
    /// What `index.ts` exports it as.
    pub name: String,
    /// The name of its files in `messages` and in `codecs`.
    pub file: String,
    /// Its aliases come last.
    pub declarations: Vec<&'a Declaration<'a>>,
}

#[derive(Default)]
struct Keys<'a> {
    fields: HashMap<&'a str, String>,
    oneofs: HashMap<&'a str, String>,
}

impl<'a> Schema<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let mut schema = Self {
            descriptor: model.descriptor(),
            model,
            modules: modules(model),
            types: HashMap::new(),
            keys: model.structs().map(|body| (body.ty.type_id, keys(body))).collect(),
            struct_files: HashMap::new(),
            sizes: HashMap::new(),
        };
        let mut paths = Paths::default();
        for (position, module) in schema.modules.iter().enumerate() {
            let mut scope = Scope::default();
            for declaration in &module.declarations {
                let ty = declaration.ty();
                let name = scope.claim(names::type_name(ty.name()));
                if declaration.as_struct().is_some() {
                    let path = paths.child(module.file.trim_end_matches(".ts"), &name);
                    schema.struct_files.insert(ty.type_id, path + ".ts");
                }
                schema.types.insert(ty.type_id, (position, name));
            }
        }
        for body in model.structs() {
            schema.measure(body);
        }
        schema
    }

    fn measure(&mut self, body: &Struct<'_>) {
        if self.sizes.contains_key(&body.ty.type_id) {
            return;
        }
        let mut total = OBJECT_BYTES + SLOT_BYTES * body.members().len();
        for field in body.fields.iter().filter(|field| !field.can_be_unset()) {
            if let ValueType::Struct(held) = field.value_type {
                self.measure(self.model.structure(held.type_id));
            }
            total = MAX_SIZE.min(total + self.size(&field.value_type));
        }
        self.sizes.insert(body.ty.type_id, total);
    }

    /// Roughly how many bytes of heap an empty value takes, besides the slot that holds it.
    pub fn size(&self, value_type: &ValueType<'_>) -> usize {
        match value_type {
            ValueType::Struct(ty) => self.sizes[&ty.type_id],
            ValueType::List { .. } => ARRAY_BYTES,
            ValueType::Map { .. } => MAP_BYTES,
            ValueType::Wrapped(container) => self.size(container),
            ValueType::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => TYPED_ARRAY_BYTES,
            ValueType::Scalar(_) | ValueType::Reference(_) if is_bigint(value_type) => OBJECT_BYTES,
            ValueType::Scalar(_)
            | ValueType::Reference(_)
            | ValueType::Enum(..)
            | ValueType::Nullable { .. } => 0,
        }
    }

    pub fn module_of(&self, ty: &Type) -> &Module<'a> {
        &self.modules[self.types[&ty.type_id].0]
    }

    /// The file of the public functions of the struct `ty`, inside `messages`.
    pub fn struct_file(&self, ty: &Type) -> &str {
        &self.struct_files[&ty.type_id]
    }

    /// The name of `ty` in its module.
    pub fn name(&self, ty: &Type) -> &str {
        &self.types[&ty.type_id].1
    }

    /// The key of a field of the struct `ty`. For a member of a oneof, that is its `case`.
    pub fn key(&self, ty: &Type, field: &Field<'_>) -> &str {
        &self.keys[&ty.type_id].fields[field.name]
    }

    pub fn oneof_key(&self, ty: &Type, oneof: &Oneof<'_>) -> &str {
        &self.keys[&ty.type_id].oneofs[oneof.name]
    }

    /// The key under which a value of `body` holds `field`: its own, or its oneof's.
    pub fn holder_key(&self, body: &Struct<'_>, field: &Field<'_>) -> &str {
        if let Presence::Oneof(position) = field.presence {
            return self.oneof_key(body.ty, &body.oneofs[position]);
        }
        self.key(body.ty, field)
    }
}

pub(super) fn is_bigint(value_type: &ValueType<'_>) -> bool {
    let range = value_type.as_scalar().and_then(ScalarKind::integer_range);
    range.is_some_and(|range| *range.end() > u32::MAX.into())
}

fn modules<'a>(model: &'a Model<'a>) -> Vec<Module<'a>> {
    let mut modules = Vec::new();
    let mut positions = HashMap::new();
    let mut scope = Scope::default();
    let mut paths = Paths::default();
    for declaration in model.declarations() {
        // A nullable dict is the dict or `undefined`, and needs no type of its own.
        if declaration.as_struct().is_some_and(|body| body.definition.wrapper) {
            continue;
        }
        let name = declaration.ty().module_name();
        let position = *positions.entry(name).or_insert(modules.len());
        if position == modules.len() {
            modules.push(Module {
                name: scope.claim(names::module(name)),
                file: format!("{}.ts", paths.child("", name).trim_start_matches('/')),
                declarations: Vec::new(),
            });
        }
        modules[position].declarations.push(declaration);
    }
    for module in &mut modules {
        module.declarations.sort_by_key(|declaration| matches!(declaration, Declaration::Alias(_)));
    }
    modules
}

fn keys<'a>(body: &Struct<'a>) -> Keys<'a> {
    let mut keys = Keys::default();
    let mut scope = Scope::default();
    for field in &body.fields {
        keys.fields.insert(field.name, scope.claim(names::camel(field.name)));
    }
    for oneof in &body.oneofs {
        keys.oneofs.insert(oneof.name, scope.claim(names::camel(oneof.name)));
    }
    keys
}
