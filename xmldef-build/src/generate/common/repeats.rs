//! One struct for each method that several of an engine's definitions inherit.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use xmldef_descriptor::resolved::{MethodStruct, Model};
use xmldef_descriptor::{Descriptor, Entities};

/// `descriptor` without the copies that each heir has of an inherited method's structs.
///
/// The struct that stays is named after the `.def` file that declares the method, so that no new
/// heir changes its name. If that name is taken, it keeps the name of its first heir. The hashes
/// are those of `descriptor`, so the result is only for generating code.
pub(crate) fn without_repeats(descriptor: &Descriptor) -> Cow<'_, Descriptor> {
    let model = Model::new(descriptor);
    if !descriptor.types.iter().any(|ty| model.is_repeat(ty)) {
        return Cow::Borrowed(descriptor);
    }
    let mut merged = descriptor.clone();
    merged.types.retain(|ty| !model.is_repeat(ty));

    let mut names = shared_names(&model);
    for ty in &mut merged.types {
        if let Some(name) = names.remove(&ty.type_id) {
            ty.full_name = format!("{}.{name}", Entities::MODULE);
        }
    }
    let original =
        |type_id| model.method_struct(type_id).map_or(type_id, |found| found.original.type_id);
    for entity in merged.entities.iter_mut().flat_map(|all| &mut all.definitions) {
        for method in &mut entity.methods {
            method.arguments_type_id = original(method.arguments_type_id);
            method.returns_type_id = method.returns_type_id.map(original);
        }
    }
    Cow::Owned(merged)
}

/// The new name of each shared struct, by its id. Names stay apart when they are recased.
fn shared_names(model: &Model<'_>) -> HashMap<u32, String> {
    let types = model.descriptor().types.iter();
    let kept = types.filter(|ty| ty.module_name() == Entities::MODULE && !model.is_repeat(ty));
    let mut taken: HashSet<_> = kept.clone().map(|ty| ty.name().to_upper_camel_case()).collect();
    let mut names = HashMap::new();
    for ty in kept {
        if let Some(name) = model.method_struct(ty.type_id).and_then(name_after_declarer)
            && taken.insert(name.to_upper_camel_case())
        {
            names.insert(ty.type_id, name);
        }
    }
    names
}

fn name_after_declarer(found: MethodStruct<'_>) -> Option<String> {
    let declarer = found.method.declared_in.as_ref()?;
    let suffix = if found.is_arguments() { "" } else { "_returns" };
    Some(format!("{declarer}_{}_{}{suffix}", found.method.side.as_str(), found.method.name))
}
