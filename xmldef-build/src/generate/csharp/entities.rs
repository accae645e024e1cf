//! A class for each entity and component that clients see, and the table of their names.

use askama::Template;
use heck::ToLowerCamelCase;
use serde_json::Value;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Entities, Entity, EntityMethod, Field, Side, TypeRef};

use super::code::Code;
use super::names;
use super::read;
use super::schema::Schema;
use crate::generate::common::{Generated, Paths, render};

#[derive(Template)]
#[template(path = "csharp/XmldefEntities.cs", escape = "none")]
struct Table<'a> {
    preamble: &'a str,
    namespace: &'a str,
    lines: Vec<String>,
    classes: Vec<(&'a str, String)>,
}

#[derive(Template)]
#[template(path = "csharp/Replica.cs", escape = "none")]
struct Replica<'a> {
    preamble: &'a str,
    namespace: &'a str,
    entity: &'a Entity,
    class: String,
    properties: Vec<Held<'a>>,
    slots: Vec<Held<'a>>,
    inbound: Vec<Method<'a>>,
    /// `Base` and `Cell`, if they have any.
    exposed: Vec<(String, Vec<Method<'a>>)>,
    read: String,
}

/// A property or a slot.
struct Held<'a> {
    spelling: &'a str,
    name: String,
    held: String,
    initial: String,
}

struct Method<'a> {
    spelling: &'a str,
    name: String,
    /// Their class.
    arguments: String,
    parameters: String,
    assignments: String,
}

pub(super) fn add_files<'a>(schema: &Schema<'a>, all: &'a Entities, generated: &mut Generated) {
    let (preamble, namespace) = (&schema.preamble(), &names::namespace(&schema.namespace));
    let mut paths = Paths::default();
    for entity in &all.definitions {
        let replica = Replica::new(schema, entity, preamble, namespace);
        generated.add_file(paths.child("Entities", &replica.class) + ".cs", render(&replica));
    }
    let wholes = all.definitions.iter().filter(|entity| !entity.is_component);
    let lines = wholes.clone().map(|entity| table_line(all, entity)).collect();
    let classes =
        wholes.map(|entity| (&*entity.name, class_path(namespace, &entity.name))).collect();
    generated.add_file("XmldefEntities.cs", render(&Table { preamble, namespace, lines, classes }));
}

fn class_path(namespace: &str, entity: &str) -> String {
    format!("global::{namespace}.Entities.{}", names::entity(entity))
}

/// As `docs/replication.md` specifies it.
fn table_line(all: &Entities, entity: &Entity) -> String {
    let slots = entity
        .slots
        .iter()
        .filter_map(|it| Some((format!("{}.", it.name), all.find(&it.component)?)));
    let mut columns = <[Vec<String>; 3]>::default();
    for (prefix, node) in slots.chain([(String::new(), entity)]) {
        columns[0].extend(node.properties.iter().map(|it| format!("{prefix}{}", it.field.name)));
        for EntityMethod { name, side, .. } in &node.methods {
            match side {
                Side::Client => columns[1].push(format!("{prefix}{name}")),
                _ => columns[2].push(format!("{prefix}{}.{name}", side.as_str())),
            }
        }
    }
    columns.iter_mut().for_each(|column| column.sort());
    format!("{}|{}", entity.name, columns.map(|column| column.join(",")).join("|"))
}

impl<'a> Replica<'a> {
    fn new(schema: &Schema<'a>, entity: &'a Entity, preamble: &'a str, namespace: &'a str) -> Self {
        let class = names::entity(&entity.name);
        let fields = entity.properties.iter().map(|property| &property.field);
        let properties = Vec::from_iter(fields.clone().map(|field| Held {
            spelling: &field.name,
            name: names::replica_member(&class, &field.name),
            held: field_type(schema, field),
            initial: initial(schema, field, field.initial()),
        }));
        let slots = entity.slots.iter().map(|slot| Held {
            spelling: &slot.name,
            name: names::replica_member(&class, &slot.name),
            held: class_path(namespace, &slot.component),
            initial: String::new(),
        });
        let methods = |side| {
            let methods = entity.methods.iter().filter(|method| method.side == side);
            Vec::from_iter(methods.map(|method| Method::new(schema, method)))
        };
        let exposed =
            [Side::Base, Side::Cell].map(|side| (names::pascal(side.as_str()), methods(side)));
        let read = Code::body(|code| {
            for (position, (field, Held { name, held, .. })) in fields.zip(&properties).enumerate()
            {
                let otherwise = if position == 0 { "" } else { "else " };
                code.block(format!("{otherwise}if (position == {position})"), |code| {
                    code.line(format!("{held} value = {};", initial(schema, field, None)));
                    read::property(schema, field, "value", code);
                    code.line(format!("{name} = value;"));
                });
            }
        });
        Self {
            slots: slots.collect(),
            inbound: methods(Side::Client),
            exposed: exposed.into_iter().filter(|(_, methods)| !methods.is_empty()).collect(),
            preamble,
            namespace,
            entity,
            class,
            properties,
            read,
        }
    }
}

impl<'a> Method<'a> {
    fn new(schema: &Schema<'a>, method: &'a EntityMethod) -> Self {
        let ty = schema.index.get(method.arguments_type_id);
        let each = ty.fields().iter().map(|field| {
            let parameter = names::namespace(&field.name.to_lower_camel_case());
            let member = names::member(&names::type_name(ty), &field.name);
            (
                format!("{} {parameter}", field_type(schema, field)),
                format!("{member} = {parameter}"),
            )
        });
        let (parameters, assignments): (Vec<_>, Vec<_>) = each.unzip();
        Self {
            spelling: &method.name,
            name: names::member("", &method.name),
            arguments: schema.path(ty),
            parameters: parameters.join(", "),
            assignments: assignments.join(", "),
        }
    }
}

fn field_type<'a>(schema: &Schema<'a>, field: &'a Field) -> String {
    schema.spell(schema.shape(&field.type_ref)) + if field.optional { "?" } else { "" }
}

/// What is left out of the JSON is zero.
fn initial<'a>(schema: &Schema<'a>, field: &'a Field, json: Option<&Value>) -> String {
    match json.filter(|json| !json.is_null()) {
        None if field.optional => "null".into(),
        json => value(schema, &field.type_ref, json.unwrap_or(&Value::Null)),
    }
}

fn value<'a>(schema: &Schema<'a>, type_ref: &'a TypeRef, json: &Value) -> String {
    let shape = schema.shape(type_ref);
    let contents: Vec<_> = match shape {
        Shape::List(item) => {
            json.as_array().into_iter().flatten().map(|it| value(schema, item, it)).collect()
        }
        Shape::Struct(ty, body) => {
            let given = body.fields.iter().filter_map(|key| {
                let json = if body.wrapper { json } else { json.get(&key.name)? };
                let member = names::member(&names::type_name(ty), &key.name);
                Some(format!("{member} = {}", initial(schema, key, Some(json))))
            });
            given.collect()
        }
        _ => {
            let constant = Constant::from_json(json, schema.index.shape(type_ref));
            return constant.map_or(schema.zero(shape), |it| schema.constant(it, shape));
        }
    };
    match contents.is_empty() {
        true => format!("new {}()", schema.spell(shape)),
        false => format!("new {} {{ {} }}", schema.spell(shape), contents.join(", ")),
    }
}
