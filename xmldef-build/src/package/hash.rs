//! What each hash of a descriptor covers.

use std::collections::HashMap;

use serde_json::json;
use xmldef_descriptor::hash::Hasher;
use xmldef_descriptor::{Descriptor, Entities};

use crate::source::Order;

pub(super) fn fill(descriptor: &mut Descriptor) {
    let hasher = Hasher::new(&descriptor.types);
    let mut schema_names = HashMap::new();
    for route in &descriptor.routes {
        schema_names.insert(route.route_id, route.schema_name.clone());
    }
    let mut members: HashMap<u32, Vec<String>> = HashMap::new();

    for ty in &mut descriptor.types {
        ty.hash = hasher.type_hash(ty);
        members.entry(ty.module_id).or_default().push(ty.hash.clone());
    }
    for method in &mut descriptor.methods {
        let schema_name = &schema_names[&method.route_id];
        method.hash = hasher.digest(&json!({ "method": method, "schema": schema_name }));
        members.entry(method.module_id).or_default().push(method.hash.clone());
    }
    let mut modules = Vec::new();
    for module in &mut descriptor.modules {
        let mut members = members.remove(&module.module_id).unwrap_or_default();
        if module.name == Entities::MODULE
            && let Some(entities) = &descriptor.entities
        {
            // The engine's tables follow from the rest.
            let meaning = json!([entities.dialect, entities.wide_counts, entities.definitions]);
            members.push(hasher.digest(&meaning));
            if !entities.retired.is_empty() {
                members.push(hasher.digest(&json!({ "retired": entities.retired })));
            }
        }
        members.order();
        let meaning = json!({ "module": module.name, "members": members, "reserved": module.reserved_route_ids });
        module.hash = hasher.digest(&meaning);
        modules.push(module.hash.clone());
    }
    modules.order();
    let meaning = json!({ "package": descriptor.package.id, "modules": modules });
    descriptor.package.schema_root_hash = hasher.digest(&meaning);
}
