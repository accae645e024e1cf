//! The client profile: the schema as if its server-only parts had never been written.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::{
    Definition, Descriptor, Dialect, Direction, Entities, Entity, Field, Side, Visibility,
};

use super::{ids, retarget_types, seal};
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

    let type_owners = client.types.iter().map(|ty| ty.module_id);
    let owners: HashSet<_> =
        type_owners.chain(client.methods.iter().map(|method| method.module_id)).collect();
    let has_definitions = client.entities.as_ref().is_some_and(|all| !all.definitions.is_empty());
    let has_entities = has_definitions || client.references().next().is_some();
    client.modules.retain(|module| {
        owners.contains(&module.module_id) || has_entities && module.name == Entities::MODULE
    });
    client
        .entities
        .take_if(|_| client.modules.iter().all(|module| module.name != Entities::MODULE));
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
    let known: HashSet<_> = definitions.iter().map(|entity| entity.name.clone()).collect();
    let slots = definitions.iter().flat_map(|entity| &entity.slots);
    let held: HashSet<_> = slots.map(|slot| slot.component.clone()).collect();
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
    let targets = client.references().map(|reference| reference.target().to_owned());
    let targets: HashSet<_> = targets.collect();
    for entity in client.entities.iter_mut().flat_map(|all| &mut all.definitions) {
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
    retarget_types(client, &type_ids);
    for ty in &mut client.types {
        ty.module_id = module_ids[&ty.module_id];
    }
    for method in &mut client.methods {
        method.method_id = method_ids[&method.method_id];
        method.module_id = module_ids[&method.module_id];
    }
    for route in &mut client.routes {
        route.method_id = method_ids[&route.method_id];
    }
}
