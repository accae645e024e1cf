//! The descriptor package: its ids, its hashes and its two profiles.

mod client;
mod hash;
pub(crate) mod ids;
mod inheritance;
mod stored;

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::Descriptor;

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
    let owners: HashMap<_, _> =
        descriptor.types.iter().map(|ty| (ty.type_id, ty.module_id)).collect();
    let mut needs: HashMap<u32, HashSet<u32>> = HashMap::new();
    for ty in &descriptor.types {
        let named = ty.type_refs().flat_map(|type_ref| type_ref.type_ids());
        needs.entry(ty.module_id).or_default().extend(named.map(|id| owners[&id]));
    }
    for method in &descriptor.methods {
        needs.entry(method.module_id).or_default().extend(method.type_ids().map(|id| owners[&id]));
    }
    let with_methods: HashSet<_> =
        descriptor.methods.iter().map(|method| method.module_id).collect();
    // The first module of types alone that names no other is common ground for the later ones with
    // routes. If all such were, the lists would grow with the square of the modules.
    let mut common = None;
    for module in &mut descriptor.modules {
        let mut needed = needs.remove(&module.module_id).unwrap_or_default();
        needed.remove(&module.module_id);
        if with_methods.contains(&module.module_id) {
            needed.extend(common);
        } else if needed.is_empty() {
            common.get_or_insert(module.module_id);
        }
        module.dependencies = needed.into_iter().collect();
        module.dependencies.order();
    }
}

/// The name of a method's script handler, if the schema gives none.
pub(crate) fn default_binding(full_name: &str) -> String {
    format!("on_{}", heck::AsSnakeCase(full_name))
}
