//! `<entities>`: its types become one more module, which the others can use.

use std::collections::HashMap;

use xmldef_descriptor::{Definition, Descriptor, Entities, Module, TypeRef, Visibility};

use super::symbols::{ModuleSymbol, Symbols, TypeSymbol};
use crate::frontend::protocol::check::{Graph, User};
use crate::frontend::protocol::project::normalize;
use crate::package::{ids, retarget_types};
use crate::source::xml::Element;

/// `compiled` is absent after an error, and the module then answers for no name.
pub(super) fn declare<'a>(
    (element, compiled): &'a (Element, Option<Descriptor>),
    symbols: &mut Symbols<'a>,
    descriptor: &mut Descriptor,
    graph: &mut Graph,
) {
    let position = symbols.modules.len();
    let first = symbols.types.len();
    let module = add_module(descriptor);
    module.path = element.attribute("path").map(normalize).unwrap_or_default();
    let module_id = module.module_id;
    symbols.modules_by_name.insert(Entities::MODULE, position);
    let name = Entities::MODULE;
    let is_complete = compiled.is_some();
    symbols.modules.push(ModuleSymbol { name, types_by_name: HashMap::new(), is_complete });
    let Some(compiled) = compiled else { return };

    let mut owners = Vec::new();
    let mut given = Vec::new();
    for ty in &descriptor.types {
        owners.push(ty.module_id);
        given.push(Some(ty.type_id));
    }
    owners.resize(first + compiled.types.len(), module_id);
    given.resize(owners.len(), None);
    let mut moved = compiled.clone();
    retarget_types(&mut moved, &ids::types(&owners, &given)[first..]);
    let mut positions = HashMap::new();
    for (offset, ty) in moved.types.iter().enumerate() {
        positions.insert(ty.type_id, first + offset);
    }

    for (original, mut ty) in compiled.types.iter().zip(moved.types) {
        let at = positions[&ty.type_id];
        // The checks that follow show it to clients again, along with all that it holds.
        let is_seen = std::mem::take(&mut ty.client_visibility) == Visibility::Client;
        graph.add_type(position, is_seen.then_some((Visibility::Client, element.span)));
        for type_ref in ty.type_refs() {
            for held in type_ref.type_ids() {
                graph.add_use(User::Type(at), positions[&held], element.span);
            }
        }
        for field in ty.fields().iter().filter(|field| !field.optional) {
            if let TypeRef::Named { named_type_id } = field.type_ref {
                graph.add_plain_field(at, named_type_id, element.span);
            }
        }
        let depth = match &ty.definition {
            Definition::Alias(alias) => 1 + lists_in(&alias.type_ref),
            _ => 0,
        };
        let name = original.name();
        let type_id = ty.type_id;
        if !matches!(&ty.definition, Definition::Struct(body) if body.wrapper) {
            symbols.modules[position].types_by_name.insert(name, at);
        }
        symbols.types.push(TypeSymbol {
            type_id,
            depth,
            ..TypeSymbol::new(element, position, name)
        });
        ty.module_id = module_id;
        descriptor.types.push(ty);
    }
    descriptor.entities = moved.entities;
}

/// Adds the module `entities`, after all the others.
pub(super) fn add_module(descriptor: &mut Descriptor) -> &mut Module {
    let mut given = Vec::new();
    for module in &descriptor.modules {
        given.push(Some(module.module_id));
    }
    given.push(None);
    let module_ids = ids::modules(&given);
    let module = descriptor.modules.push_mut(Module::default());
    module.module_id = module_ids[module_ids.len() - 1];
    module.name = Entities::MODULE.into();
    module
}

fn lists_in(type_ref: &TypeRef) -> usize {
    if let TypeRef::List { item } = type_ref { 1 + lists_in(item) } else { 0 }
}
