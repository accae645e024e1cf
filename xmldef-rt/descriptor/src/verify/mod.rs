//! Checks a descriptor that was read from a file, so that its users need not.
//!
//! The compiler reports the same faults in the XML, and better. These checks
//! are for files that were edited, damaged or made by another tool.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::hash::Hash;

use crate::index::{Shape, TypeIndex};
use crate::limits::{self, is_dotted_name, is_identifier};
use crate::model::{Definition, Descriptor, Field, Method, Rule, Type, TypeRef, Visibility};
use crate::plain::{Direction, Kind};

type Verdict = Result<(), String>;

macro_rules! ensure {
    ($holds:expr, $($fault:tt)*) => {
        if !$holds {
            return Err(format!($($fault)*));
        }
    };
}

mod entities;

pub(super) fn descriptor(descriptor: &Descriptor) -> Verdict {
    let Descriptor { package, modules, types, methods, routes, .. } = descriptor;
    ensure!(limits::is_package_id(&package.id), "{:?} is not a package id", package.id);
    let namespace = &package.code_namespace;
    ensure!(is_dotted_name(namespace), "{namespace:?} is not a code namespace");

    unique("module id", modules.iter().map(|module| module.module_id))?;
    unique_names("module", modules.iter().map(|module| &*module.name))?;
    unique("type id", types.iter().map(|ty| ty.type_id))?;
    unique("type", types.iter().map(|ty| &*ty.full_name))?;
    unique("method id", methods.iter().map(|method| method.method_id))?;
    unique("method", methods.iter().map(|method| &*method.full_name))?;
    unique("route id", routes.iter().map(|route| route.route_id))?;

    let mut module_names = HashMap::new();
    for module in modules {
        module_names.insert(module.module_id, module.name.clone());
    }
    let module_name = |id| module_names.get(&id).ok_or_else(|| format!("no module has id {id}"));
    for module in modules {
        for id in &module.dependencies {
            within("module", &module.name, module_name(*id).map(drop))?;
        }
    }

    // References come first, because the later checks follow them.
    let index = TypeIndex::new(types);
    for ty in types {
        let found = module_name(ty.module_id).and_then(|module| header(ty, module, &index));
        within("type", &ty.full_name, found)?;
    }
    let mut depths = HashMap::new();
    for ty in types {
        within("type", &ty.full_name, definition(ty, &index))?;
        within("type", &ty.full_name, struct_depth(ty, 1, &index, &mut depths).map(drop))?;
    }

    unique("route id", methods.iter().map(|method| method.route_id))?;
    ensure!(routes.len() == methods.len(), "`routes` must have one row for each method");
    for checked in methods {
        let found =
            module_name(checked.module_id).and_then(|_| method(checked, descriptor, &index));
        within("method", &checked.full_name, found)?;
    }
    entities::all(descriptor, &index)
}

fn within(what: &str, name: &str, verdict: Verdict) -> Verdict {
    verdict.map_err(|fault| format!("{what} `{name}`: {fault}"))
}

fn unique<T: Copy + Display + Eq + Hash>(what: &str, keys: impl Iterator<Item = T>) -> Verdict {
    let mut seen = HashSet::new();
    for key in keys {
        claim(what, key, &mut seen)?;
    }
    Ok(())
}

fn claim<T: Copy + Display + Eq + Hash>(what: &str, key: T, seen: &mut HashSet<T>) -> Verdict {
    ensure!(seen.insert(key), "duplicate {what} `{key}`");
    Ok(())
}

fn unique_names<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Verdict {
    let mut seen = HashSet::new();
    for name in names {
        claim_name(what, name, &mut seen)?;
    }
    Ok(())
}

fn claim_name<'a>(what: &str, name: &'a str, seen: &mut HashSet<&'a str>) -> Verdict {
    ensure!(is_identifier(name), "{name:?} is not a valid {what} name");
    claim(what, name, seen)
}

fn header(ty: &Type, module: &str, index: &TypeIndex<'_>) -> Verdict {
    let is_named_well =
        is_identifier(ty.name()) && ty.full_name == format!("{module}.{}", ty.name());
    ensure!(is_named_well, "its full name must be `{module}.` and an identifier");
    ensure!(ty.kind == ty.definition.kind(), "its `kind` contradicts its definition");
    for type_ref in ty.type_refs() {
        reference(type_ref, 0, index)?;
        visible(ty.client_visibility == Visibility::Client, type_ref.type_ids(), index)?;
    }
    Ok(())
}

fn reference(type_ref: &TypeRef, depth: usize, index: &TypeIndex<'_>) -> Verdict {
    ensure!(
        depth <= limits::MAX_TYPE_DEPTH,
        "its aliases and containers nest too deep, or in a cycle"
    );
    match type_ref {
        TypeRef::Scalar { .. } => Ok(()),
        TypeRef::Entity { name } | TypeRef::Row { name } => {
            ensure!(is_identifier(name), "{name:?} is not a valid entity name");
            Ok(())
        }
        TypeRef::Named { named_type_id } => match &find(*named_type_id, index)?.definition {
            Definition::Alias(alias) => reference(&alias.type_ref, depth + 1, index),
            _ => Ok(()),
        },
        TypeRef::List { item } => reference(item, depth + 1, index),
        TypeRef::Map { key, value } => {
            reference(key, depth + 1, index)?;
            ensure!(index.shape(key).is_map_key(), "`{}` cannot be a map key", index.spell(key));
            reference(value, depth + 1, index)
        }
    }
}

fn find<'a>(type_id: u32, index: &TypeIndex<'a>) -> Result<&'a Type, String> {
    index.find(type_id).ok_or_else(|| format!("no type has id {type_id}"))
}

fn visible(
    to_clients: bool,
    type_ids: impl IntoIterator<Item = u32>,
    index: &TypeIndex<'_>,
) -> Verdict {
    for type_id in type_ids {
        let ty = find(type_id, index)?;
        let is_hidden = to_clients && ty.client_visibility != Visibility::Client;
        ensure!(!is_hidden, "clients see it, but not `{}`", ty.full_name);
    }
    Ok(())
}

fn definition(ty: &Type, index: &TypeIndex<'_>) -> Verdict {
    match &ty.definition {
        Definition::Struct(body) => {
            unique("field id", body.fields.iter().map(|field| field.field_id))?;
            let mut names = HashSet::new();
            let mut named_oneofs = HashSet::new();
            for field in &body.fields {
                claim_name("field", &field.name, &mut names)?;
                if let Some(oneof) = &field.oneof {
                    named_oneofs.insert(oneof.as_str());
                }
            }
            let mut are_named = named_oneofs.len() == body.oneofs.len();
            for oneof in &body.oneofs {
                claim_name("field", &oneof.name, &mut names)?;
                are_named &= named_oneofs.contains(oneof.name.as_str());
            }
            ensure!(are_named, "its `oneofs` are not the ones that its fields name");
            for checked in &body.fields {
                within("field", &checked.name, field(checked, index))?;
            }
            Ok(())
        }
        Definition::Enum(body) => {
            ensure!(!body.values.is_empty(), "it has no values");
            unique("value", body.values.iter().map(|item| item.value))?;
            unique_names("item", body.values.iter().map(|item| &*item.name))
        }
        Definition::Alias(_) => Ok(()),
    }
}

fn field(field: &Field, index: &TypeIndex<'_>) -> Verdict {
    let id = field.field_id;
    let is_legal = limits::FIELD_IDS.contains(&id) && !limits::PROTOBUF_FIELD_IDS.contains(&id);
    ensure!(is_legal, "protobuf forbids the id {id}");
    let shape = index.shape(&field.type_ref);
    ensure!(!(field.optional && field.oneof.is_some()), "a member of a oneof cannot be optional");
    let is_plain = !field.can_be_unset();
    let is_packable = matches!(shape, Shape::List(item) if index.shape(item).is_packable());
    ensure!(
        !field.unpacked || (is_packable && is_plain),
        "only a plain list of numbers can be unpacked"
    );
    if let Some(value) = &field.default_value {
        ensure!(
            is_plain && index.constant(value, shape).is_some(),
            "{value} cannot be its default"
        );
    }
    for rule in &field.validation_rules {
        let bound_fits = match rule {
            Rule::Min(bound) | Rule::Max(bound) => {
                index.constant(&bound.clone().into(), shape).is_some()
            }
            _ => true,
        };
        ensure!(shape.admits(rule) && bound_fits, "the rule {rule:?} does not fit its type");
    }
    Ok(())
}

/// How many structs deep `ty` is by value, itself included. `level` bounds the recursion.
fn struct_depth(
    ty: &Type,
    level: usize,
    index: &TypeIndex<'_>,
    depths: &mut HashMap<u32, usize>,
) -> Result<usize, String> {
    let too_deep = "its plain struct fields nest too deep, or in a cycle";
    ensure!(level <= limits::MAX_STRUCT_DEPTH, "{too_deep}");
    if let Some(depth) = depths.get(&ty.type_id) {
        return Ok(*depth);
    }
    let mut depth = 1;
    for field in ty.fields().iter().filter(|field| !field.can_be_unset()) {
        if let Shape::Struct(inner, _) = index.shape(&field.type_ref) {
            depth = depth.max(1 + struct_depth(inner, level + 1, index, depths)?);
        }
    }
    ensure!(depth <= limits::MAX_STRUCT_DEPTH, "{too_deep}");
    depths.insert(ty.type_id, depth);
    Ok(depth)
}

fn method(method: &Method, descriptor: &Descriptor, index: &TypeIndex<'_>) -> Verdict {
    ensure!(is_dotted_name(&method.full_name), "its name is not identifiers joined by dots");
    ensure!(method.route_id != 0, "its route id is 0");
    visible(method.direction != Direction::ServerToServer, method.type_ids(), index)?;
    for type_id in [Some(method.request_type_id), method.response_type_id, method.item_type_id] {
        let is_struct = type_id.is_none_or(|id| matches!(index.named_shape(id), Shape::Struct(..)));
        ensure!(is_struct, "its request, response and item types must be structs");
    }
    let error = method.error_type_id.map(|id| index.named_shape(id));
    let error_fits = matches!(error, None | Some(Shape::Struct(..) | Shape::Enum(..)));
    ensure!(error_fits, "its error type must be a struct or an enum");
    let kind_fits = method.response_type_id.is_some() == (method.kind == Kind::Call)
        && method.item_type_id.is_some() == (method.kind == Kind::Stream)
        && (error.is_none() || method.kind != Kind::Send);
    ensure!(kind_fits, "its `kind` contradicts its types");

    let row = descriptor.routes.binary_search_by_key(&method.route_id, |route| route.route_id);
    let row_agrees = row.map(|row| &descriptor.routes[row]).is_ok_and(|route| {
        (route.method_id, &route.full_name, route.direction)
            == (method.method_id, &method.full_name, method.direction)
    });
    ensure!(row_agrees, "`routes` has no matching row for route id {}", method.route_id);
    Ok(())
}
