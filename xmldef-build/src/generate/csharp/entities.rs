//! A class for each entity and component that clients see, and the table of their names.

use askama::Template;
use heck::ToLowerCamelCase;
use xmldef_descriptor::resolved::{Field, InitialValue, ValueType};
use xmldef_descriptor::{Entities, Entity, EntityMethod, Side};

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
    let preamble = &schema.preamble();
    let namespace = &names::namespace(&schema.namespace);
    let mut paths = Paths::default();
    for entity in &all.definitions {
        let replica = Replica::new(schema, entity, preamble, namespace);
        generated.add_file(paths.child("Entities", &replica.class) + ".cs", render(&replica));
    }
    let entities = all.definitions.iter().filter(|entity| !entity.is_component);
    let lines = entities.clone().map(|entity| table_line(all, entity)).collect();
    let classes =
        entities.map(|entity| (&*entity.name, class_path(namespace, &entity.name))).collect();
    generated.add_file("XmldefEntities.cs", render(&Table { preamble, namespace, lines, classes }));
}

fn class_path(namespace: &str, entity: &str) -> String {
    format!("global::{namespace}.Entities.{}", names::entity(entity))
}

/// As `docs/replication.md` specifies it.
fn table_line(all: &Entities, entity: &Entity) -> String {
    let mut holders = vec![(String::new(), entity)];
    for slot in &entity.slots {
        if let Some(component) = all.find(&slot.component) {
            holders.push((format!("{}.", slot.name), component));
        }
    }
    let mut properties = Vec::new();
    let mut client_methods = Vec::new();
    let mut exposed_methods = Vec::new();
    for (prefix, holder) in holders {
        for property in &holder.properties {
            properties.push(format!("{prefix}{}", property.field.name));
        }
        for EntityMethod { name, side, .. } in &holder.methods {
            if *side == Side::Client {
                client_methods.push(format!("{prefix}{name}"));
            } else {
                exposed_methods.push(format!("{prefix}{}.{name}", side.as_str()));
            }
        }
    }
    let mut line = entity.name.clone();
    for mut column in [properties, client_methods, exposed_methods] {
        column.sort();
        line += &format!("|{}", column.join(","));
    }
    line
}

impl<'a> Replica<'a> {
    fn new(schema: &Schema<'a>, entity: &'a Entity, preamble: &'a str, namespace: &'a str) -> Self {
        let class = names::entity(&entity.name);
        let fields: Vec<_> =
            entity.properties.iter().map(|property| schema.model.property(property)).collect();
        let properties = Vec::from_iter(fields.iter().map(|field| Held {
            spelling: field.name,
            name: names::replica_member(&class, field.name),
            held: field_type(schema, field),
            initial: initial(schema, field, schema.model.initial_value(field).as_ref()),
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
            for (position, (field, Held { name, held, .. })) in
                fields.iter().zip(&properties).enumerate()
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
        let arguments = schema.model.structure(method.arguments_type_id);
        let mut parameters = Vec::new();
        let mut assignments = Vec::new();
        for field in &arguments.fields {
            let parameter = names::namespace(&field.name.to_lower_camel_case());
            let member = names::member(&names::type_name(arguments.ty), field.name);
            parameters.push(format!("{} {parameter}", field_type(schema, field)));
            assignments.push(format!("{member} = {parameter}"));
        }
        Self {
            spelling: &method.name,
            name: names::member("", &method.name),
            arguments: schema.path(arguments.ty),
            parameters: parameters.join(", "),
            assignments: assignments.join(", "),
        }
    }
}

fn field_type(schema: &Schema<'_>, field: &Field<'_>) -> String {
    schema.spell(&field.value_type) + if field.is_optional() { "?" } else { "" }
}

/// A property or a dict's key, which is zero if it has no `given` value.
fn initial(schema: &Schema<'_>, field: &Field<'_>, given: Option<&InitialValue<'_>>) -> String {
    match given {
        None | Some(InitialValue::Unset) if field.is_optional() => "null".into(),
        Some(given) => value(schema, &field.value_type, given),
        None if field.value_type.is_number() || field.value_type.is_byte_string() => {
            schema.zero(&field.value_type)
        }
        None => format!("new {}()", schema.spell(&field.value_type)),
    }
}

fn value(schema: &Schema<'_>, value_type: &ValueType<'_>, given: &InitialValue<'_>) -> String {
    let assignment = |owner, key: &Field<'_>, given| {
        let member = names::member(&names::type_name(owner), key.name);
        format!("{member} = {}", initial(schema, key, Some(given)))
    };
    let mut contents = Vec::new();
    match (value_type.unwrapped(), given) {
        (ValueType::Nullable { wrapper, .. }, _) => {
            let key = &schema.model.structure(wrapper.type_id).fields[0];
            contents.push(assignment(wrapper, key, given));
        }
        (_, InitialValue::Constant(constant)) => return schema.constant(constant, value_type),
        (ValueType::List { item, .. }, InitialValue::List(items)) => {
            contents.extend(items.iter().map(|given| value(schema, item, given)));
        }
        (ValueType::Struct(ty), InitialValue::Struct(values)) => {
            for (key, given) in schema.model.structure(ty.type_id).fields.iter().zip(values) {
                if let Some(given) = given {
                    contents.push(assignment(ty, key, given));
                }
            }
        }
        (_, InitialValue::Unset | InitialValue::List(_) | InitialValue::Struct(_)) => {
            unreachable!("an initial value is read against its type")
        }
    }
    if contents.is_empty() {
        format!("new {}()", schema.spell(value_type))
    } else {
        format!("new {} {{ {} }}", schema.spell(value_type), contents.join(", "))
    }
}
