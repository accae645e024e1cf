//! The descriptor package: its ids, its hashes and its two profiles.

mod client;
mod hash;
pub(crate) mod ids;
mod inheritance;
mod stored;

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::{Descriptor, Entity};

use crate::source::Order;

pub use client::client_profile;
pub(crate) use ids::retarget_types;
pub(crate) use stored::read;

/// Fills in all that follows from the declarations: order, dependencies and hashes.
pub(crate) fn seal(descriptor: &mut Descriptor) {
    descriptor.sort();
    if let Some(entities) = &mut descriptor.entities {
        inheritance::keep_shared(entities);
    }
    fill_dependencies(descriptor);
    hash::fill(descriptor);
}

fn fill_dependencies(descriptor: &mut Descriptor) {
    let index = TypeIndex::new(&descriptor.types);
    // By module id, the modules whose types it names.
    let mut needs: HashMap<u32, Vec<u32>> = HashMap::new();
    for ty in &descriptor.types {
        let needed = needs.entry(ty.module_id).or_default();
        for type_ref in ty.type_refs() {
            for type_id in type_ref.type_ids() {
                needed.push(index.get(type_id).module_id);
            }
        }
    }
    let mut with_methods = HashSet::new();
    for method in &descriptor.methods {
        with_methods.insert(method.module_id);
        let needed = needs.entry(method.module_id).or_default();
        for type_id in method.type_ids() {
            needed.push(index.get(type_id).module_id);
        }
    }
    // The first module of types alone that names no other is common ground for the later ones with
    // routes. If all such were, the lists would grow with the square of the modules.
    let mut common = None;
    for module in &mut descriptor.modules {
        let mut needed = needs.remove(&module.module_id).unwrap_or_default();
        needed.retain(|module_id| *module_id != module.module_id);
        if with_methods.contains(&module.module_id) {
            if let Some(common) = common {
                needed.push(common);
            }
        } else if needed.is_empty() {
            common.get_or_insert(module.module_id);
        }
        needed.order();
        needed.dedup();
        module.dependencies = needed;
    }
}

/// The name of a method's script handler, if the schema gives none.
pub(crate) fn default_binding(full_name: &str) -> String {
    format!("on_{}", heck::AsSnakeCase(full_name))
}

/// The entities and components of `descriptor`, to be edited.
pub(crate) fn definitions_mut(descriptor: &mut Descriptor) -> &mut [Entity] {
    match &mut descriptor.entities {
        Some(entities) => &mut entities.definitions,
        None => &mut [],
    }
}
