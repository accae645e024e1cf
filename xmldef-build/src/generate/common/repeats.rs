//! One struct for each method that several of an engine's definitions inherit.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::resolved::{MethodStruct, method_structs};
use xmldef_descriptor::{Descriptor, Entities, Type};

use crate::package::definitions_mut;

/// `descriptor` without the copies that each heir has of an inherited method's structs.
///
/// The struct that stays is named after the `.def` file that declares the method, so that no new
/// heir changes its name. If that name is taken, it keeps the name of its first heir. The hashes
/// are those of `descriptor`, so the result is only for generating code.
pub(crate) fn without_repeats(descriptor: &Descriptor) -> Cow<'_, Descriptor> {
    // Most types may be copies, so those are neither resolved nor cloned.
    let structs = method_structs(descriptor, &TypeIndex::new(&descriptor.types));
    let original = |type_id| structs.get(&type_id).map_or(type_id, |found| found.original.type_id);
    let is_repeat = |ty: &Type| original(ty.type_id) != ty.type_id;
    if !descriptor.types.iter().any(is_repeat) {
        return Cow::Borrowed(descriptor);
    }
    let mut merged = Descriptor::default();
    merged.format.clone_from(&descriptor.format);
    merged.package = descriptor.package.clone();
    merged.modules.clone_from(&descriptor.modules);
    merged.methods.clone_from(&descriptor.methods);
    merged.routes.clone_from(&descriptor.routes);
    merged.entities.clone_from(&descriptor.entities);
    for ty in &descriptor.types {
        if !is_repeat(ty) {
            merged.types.push(ty.clone());
        }
    }
    name_after_declarers(&mut merged.types, &structs);

    for entity in definitions_mut(&mut merged) {
        for method in &mut entity.methods {
            method.arguments_type_id = original(method.arguments_type_id);
            method.returns_type_id = method.returns_type_id.map(original);
        }
    }
    Cow::Owned(merged)
}

/// Renames each shared struct among `types`. Names stay apart when they are recased.
fn name_after_declarers(types: &mut [Type], structs: &HashMap<u32, MethodStruct<'_>>) {
    let mut taken = HashSet::new();
    for ty in &*types {
        if ty.module_name() == Entities::MODULE {
            taken.insert(ty.name().to_upper_camel_case());
        }
    }
    for ty in types {
        if ty.module_name() == Entities::MODULE
            && let Some(name) = structs.get(&ty.type_id).copied().and_then(name_after_declarer)
            && taken.insert(name.to_upper_camel_case())
        {
            ty.full_name = format!("{}.{name}", Entities::MODULE);
        }
    }
}

fn name_after_declarer(found: MethodStruct<'_>) -> Option<String> {
    let declarer = found.method.declared_in.as_ref()?;
    let suffix = if found.is_arguments() { "" } else { "_returns" };
    Some(format!("{declarer}_{}_{}{suffix}", found.method.side.as_str(), found.method.name))
}
