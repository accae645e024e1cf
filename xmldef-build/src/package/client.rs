//! The client profile: the schema as if its server-only parts had never been written.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::{
    Definition, Descriptor, Dialect, Direction, Entities, Entity, Field, Side, Visibility,
};

use super::{definitions_mut, ids, retarget_types, seal};
use crate::source::Order;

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
        method.binding_hint = None;
        method.target_hint = None;
    }

    drop_server_entities(client);

    let mut owners = HashSet::new();
    for ty in &client.types {
        owners.insert(ty.module_id);
    }
    for method in &client.methods {
        owners.insert(method.module_id);
    }
    let has_entities = !client.definitions().is_empty() || client.references().next().is_some();
    client.modules.retain(|module| {
        owners.contains(&module.module_id) || has_entities && module.name == Entities::MODULE
    });
    if client.modules.iter().all(|module| module.name != Entities::MODULE) {
        client.entities = None;
    }
    for module in &mut client.modules {
        // The server's folders are its own affair, and a retired route may have been too.
        module.path.clone_from(&module.name);
        module.reserved_route_ids.clear();
    }
}

/// Who sees a property, how far and how often is the server's affair too.
fn drop_server_entities(client: &mut Descriptor) {
    for ty in &mut client.types {
        if let Definition::Struct(body) = &mut ty.definition {
            body.implemented_by = None;
            body.retired.clear();
            for field in &mut body.fields {
                drop_storage(field);
            }
        }
    }
    let Some(entities) = &mut client.entities else { return };
    entities.engine_tables = None;
    entities.retired.clear();
    let definitions = &mut entities.definitions;
    definitions.retain(|entity| entity.has(Side::Client));
    let mut known = HashSet::new();
    let mut held = HashSet::new();
    for entity in &*definitions {
        known.insert(entity.name.clone());
        for slot in &entity.slots {
            held.insert(slot.component.clone());
        }
    }
    definitions.retain(|entity| !entity.is_component || held.contains(&entity.name));
    for entity in definitions {
        entity.slots.retain(|slot| known.contains(&slot.component));
        drop_server_members(entity);
    }
    drop_unnamed_ancestors(client);
    drop_unseen_engine(client);
}

/// A client needs an ancestor only to make an `entity[T]` of its heir.
fn drop_unnamed_ancestors(client: &mut Descriptor) {
    let mut targets = HashSet::new();
    for reference in client.references() {
        targets.insert(reference.target().to_owned());
    }
    for entity in definitions_mut(client) {
        entity.ancestors.retain(|name| targets.contains(name));
    }
}

fn drop_unseen_engine(client: &mut Descriptor) {
    let sees_types = client.types.iter().any(|ty| ty.module_name() == Entities::MODULE);
    if let Some(entities) = &mut client.entities
        && !sees_types
        && entities.definitions.iter().all(|entity| entity.is_native)
    {
        entities.dialect = Dialect::Native;
        entities.wide_counts = false;
    }
}

fn drop_server_members(entity: &mut Entity) {
    entity.sides = vec![Side::Client];
    entity.volatile = [None; 4];
    entity.engine_id = None;
    entity.parent_files.clear();
    entity.renamed_from.clear();
    entity.retired.clear();

    entity.properties.retain(|property| property.is_client_visible());
    entity.properties.order_by(|a, b| a.field.name.cmp(&b.field.name));
    for property in &mut entity.properties {
        let mut field = std::mem::take(property).field;
        drop_storage(&mut field);
        if entity.is_native {
            field.validation_rules.clear();
        }
        property.field = field;
        property.side = Side::Client;
    }

    entity.methods.retain(|method| method.is_client_visible());
    entity.methods.order_by(|a, b| (a.side, &a.name).cmp(&(b.side, &b.name)));
    for method in &mut entity.methods {
        // The engines answer no client.
        if !entity.is_native {
            method.returns_type_id = None;
        }
        method.per_second = None;
        method.callers = None;
        method.detail_distance = None;
        method.engine_ids = None;
    }

    entity.slots.order_by(|a, b| a.name.cmp(&b.name));
    for slot in &mut entity.slots {
        slot.persistent = false;
        slot.engine_ids = None;
        slot.renamed_from.clear();
    }
}

fn drop_storage(field: &mut Field) {
    if let Some(more) = &mut field.entity {
        more.transient = false;
        more.database_length = None;
        more.renamed_from.clear();
        more.python_default = None;
    }
}

fn renumber(client: &mut Descriptor) {
    let mut module_ids = HashMap::new();
    for (module, id) in client.modules.iter_mut().zip(1..) {
        module_ids.insert(module.module_id, id);
        module.module_id = id;
    }
    let mut method_ids = HashMap::new();
    for (method, id) in client.methods.iter_mut().zip(1..) {
        method_ids.insert(method.method_id, id);
        method.method_id = id;
        method.module_id = module_ids[&method.module_id];
    }
    for route in &mut client.routes {
        route.method_id = method_ids[&route.method_id];
    }
    let mut owners = Vec::new();
    for ty in &mut client.types {
        ty.module_id = module_ids[&ty.module_id];
        owners.push(ty.module_id);
    }
    retarget_types(client, &ids::types(&owners, &vec![None; owners.len()]));
}
