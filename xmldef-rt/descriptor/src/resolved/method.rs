//! The structs that entities' methods declare, and which of them stand for one declaration.

use std::collections::HashMap;

use super::{Model, RouteError};
use crate::index::TypeIndex;
use crate::model::{Descriptor, Entity, EntityMethod, Type};

/// The struct of a method's arguments, or of an engine's `ReturnValues`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MethodStruct<'a> {
    /// The struct to generate. Each heir of an engine's definition has a copy of an inherited
    /// method's structs under its own name, and all of those have one original.
    pub original: &'a Type,
    /// The entity that declares the method, or else the first that inherits it.
    pub entity: &'a Entity,
    /// That entity's method.
    pub method: &'a EntityMethod,
}

impl MethodStruct<'_> {
    /// Whether the struct holds the method's arguments, and not what it returns.
    pub fn is_arguments(&self) -> bool {
        self.original.type_id == self.method.arguments_type_id
    }
}

impl<'a> Model<'a> {
    /// Whose struct the type with this id is, unless a module or a project declares it by name.
    pub fn method_struct(&self, type_id: u32) -> Option<MethodStruct<'a>> {
        self.method_structs.get(&type_id).copied()
    }

    /// Whether `ty` only repeats another heir's struct, and so needs no code of its own.
    pub fn is_repeat(&self, ty: &Type) -> bool {
        self.method_struct(ty.type_id).is_some_and(|found| found.original.type_id != ty.type_id)
    }

    /// What an entity's method can fail with.
    pub fn method_error(&self, method: &EntityMethod) -> Option<RouteError<'a>> {
        Some(RouteError::new(method.error_type_id?, &self.index))
    }
}

/// Each method's structs by their type ids, for what needs no more of a [`Model`] than that.
pub fn method_structs<'a>(
    descriptor: &'a Descriptor,
    index: &TypeIndex<'a>,
) -> HashMap<u32, MethodStruct<'a>> {
    // Those that declare a method come before its heirs.
    let mut methods = Vec::new();
    let mut inherited = Vec::new();
    for entity in descriptor.definitions() {
        for method in &entity.methods {
            if method.declared_in.as_ref().is_none_or(|name| *name == entity.name) {
                methods.push((entity, method));
            } else {
                inherited.push((entity, method));
            }
        }
    }
    methods.append(&mut inherited);

    let mut firsts = HashMap::new();
    let mut structs = HashMap::new();
    for (entity, method) in methods {
        let mut first = (entity, method);
        if !entity.is_native
            && let Some(file) = &method.declared_in
        {
            let earlier = *firsts.entry((file, method.side, &method.name)).or_insert(first);
            if has_same_structs(earlier.1, method, index) {
                first = earlier;
            }
        }
        let count = match (entity.is_native, method.takes_request) {
            (true, true) => 0,
            (true, false) => 1,
            (false, _) => 2,
        };
        for (type_id, original) in method.type_ids().zip(first.1.type_ids()).take(count) {
            let original = index.get(original);
            structs.entry(type_id).or_insert(MethodStruct {
                original,
                entity: first.0,
                method: first.1,
            });
        }
    }
    structs
}

fn has_same_structs(a: &EntityMethod, b: &EntityMethod, index: &TypeIndex<'_>) -> bool {
    let definition = |type_id| &index.get(type_id).definition;
    a.exposure.is_some() == b.exposure.is_some()
        && a.type_ids().map(definition).eq(b.type_ids().map(definition))
}
