//! The client profile: the schema as if its server-only parts had never been written.

use std::collections::{HashMap, HashSet};

use xmldef_rt::descriptor::{Definition, Descriptor, TypeRef, Visibility};
use xmldef_rt::route::Direction;

use super::{ids, seal};

/// The part of a schema that clients may know.
///
/// Its ids and hashes are made afresh, so an edit to a server-only part changes
/// not one byte of it.
///
/// ```
/// let full = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let client = xmldef_build::client_profile(&full);
/// assert!(client.methods.iter().all(|method| method.binding_hint.is_none()));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
pub fn client_profile(full: &Descriptor) -> Descriptor {
    let mut client = full.clone();
    drop_server_parts(&mut client);
    renumber(&mut client);
    seal(&mut client);
    client
}

fn drop_server_parts(client: &mut Descriptor) {
    client.types.retain(|ty| ty.client_visibility == Visibility::Client);
    client.methods.retain(|method| method.direction != Direction::ServerToServer);
    client.routes.retain(|route| route.direction != Direction::ServerToServer);
    for method in &mut client.methods {
        (method.binding_hint, method.target_hint) = (None, None);
    }

    let type_owners = client.types.iter().map(|ty| ty.module_id);
    let owners: HashSet<_> =
        type_owners.chain(client.methods.iter().map(|method| method.module_id)).collect();
    client.modules.retain(|module| owners.contains(&module.module_id));
    for module in &mut client.modules {
        // The server's folders are its own affair, and a retired route may have been too.
        module.path.clone_from(&module.name);
        module.reserved_route_ids.clear();
    }
}

fn renumber(client: &mut Descriptor) {
    let module_ids: HashMap<_, _> =
        client.modules.iter().map(|module| module.module_id).zip(1..).collect();
    let method_ids: HashMap<_, _> =
        client.methods.iter().map(|method| method.method_id).zip(1..).collect();
    let owners: Vec<_> = client.types.iter().map(|ty| module_ids[&ty.module_id]).collect();
    let fresh = ids::types(&owners, &vec![None; owners.len()]);
    let type_ids: HashMap<_, _> = client.types.iter().map(|ty| ty.type_id).zip(fresh).collect();

    for module in &mut client.modules {
        module.module_id = module_ids[&module.module_id];
    }
    for ty in &mut client.types {
        (ty.type_id, ty.module_id) = (type_ids[&ty.type_id], module_ids[&ty.module_id]);
        match &mut ty.definition {
            Definition::Struct(definition) => {
                definition
                    .fields
                    .iter_mut()
                    .for_each(|field| retarget(&mut field.type_ref, &type_ids));
            }
            Definition::Alias(alias) => retarget(&mut alias.type_ref, &type_ids),
            _ => {}
        }
    }
    for method in &mut client.methods {
        (method.method_id, method.module_id) =
            (method_ids[&method.method_id], module_ids[&method.module_id]);
        let answers =
            [&mut method.response_type_id, &mut method.item_type_id, &mut method.error_type_id];
        for type_id in answers.into_iter().flatten().chain([&mut method.request_type_id]) {
            *type_id = type_ids[type_id];
        }
    }
    for route in &mut client.routes {
        route.method_id = method_ids[&route.method_id];
    }
}

fn retarget(type_ref: &mut TypeRef, type_ids: &HashMap<u32, u32>) {
    match type_ref {
        TypeRef::Named { named_type_id } => *named_type_id = type_ids[named_type_id],
        TypeRef::List { item } => retarget(item, type_ids),
        TypeRef::Map { key, value } => {
            [key, value].into_iter().for_each(|part| retarget(part, type_ids))
        }
        _ => {}
    }
}
