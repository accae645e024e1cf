//! A class for each entity and component that clients see, and the table of their names.

mod methods;
mod properties;

use askama::Template;

use xmldef_descriptor::{Entities, Entity, Side};

use super::code::attributes;
use super::names;
use super::schema::Schema;
use crate::generate::common::{Generated, Paths, render};
use methods::MethodClasses;
use properties::{Property, Readers};

#[derive(Template)]
#[template(path = "csharp/XmldefEntities.cs", escape = "none")]
struct Table<'a> {
    preamble: &'a str,
    namespace: &'a str,
    lines: Vec<String>,
    classes: Vec<(&'a str, String)>,
    readers: Readers<'a>,
}

#[derive(Template)]
#[template(path = "csharp/Replica.cs", escape = "none")]
struct Replica<'a> {
    preamble: &'a str,
    namespace: &'a str,
    doc: String,
    class: String,
    properties: Vec<Property<'a>>,
    slots: Vec<Slot<'a>>,
    /// `Base` and `Cell`, if they have any methods, each with its class.
    exposed: Vec<(String, &'a str)>,
    /// The class of its client methods, if it has any.
    events: Option<&'a str>,
}

struct Slot<'a> {
    spelling: &'a str,
    doc: String,
    name: String,
    class: String,
}

pub(super) fn add_files<'a>(schema: &Schema<'a>, all: &'a Entities, generated: &mut Generated) {
    let preamble = &schema.preamble();
    let namespace = &names::namespace(&schema.namespace);
    let methods = MethodClasses::new(schema, all);
    let mut readers = Readers::default();
    let mut paths = Paths::default();
    for entity in &all.definitions {
        let class = names::entity(&entity.name);
        let mut properties = Vec::new();
        for property in &entity.properties {
            properties.push(Property::new(schema, &class, property, &mut readers));
        }
        let mut exposed = Vec::new();
        for side in [Side::Base, Side::Cell] {
            if let Some(class) = methods.class_of(entity, side) {
                exposed.push((names::pascal(side.as_str()), class));
            }
        }
        let summary = format!("This client's copy of a <c>{}</c>.", entity.name);
        let replica = Replica {
            preamble,
            namespace,
            doc: attributes(entity.doc.as_deref(), &summary, false),
            slots: slots(entity, &class, namespace),
            class,
            properties,
            exposed,
            events: methods.class_of(entity, Side::Client),
        };
        generated.add_file(paths.child("Entities", &replica.class) + ".cs", render(&replica));
    }
    methods.add_files(preamble, namespace, generated);

    let mut table = Table { preamble, namespace, lines: Vec::new(), classes: Vec::new(), readers };
    for numbering in all.numberings() {
        table.lines.push(numbering.table_line());
        table.classes.push((numbering.name, class_path(namespace, numbering.name)));
    }
    generated.add_file("XmldefEntities.cs", render(&table));
}

fn slots<'a>(entity: &'a Entity, class: &str, namespace: &str) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    for slot in &entity.slots {
        let summary = format!("The component in <c>{}</c>.", slot.name);
        slots.push(Slot {
            spelling: &slot.name,
            doc: attributes(slot.doc.as_deref(), &summary, false),
            name: names::replica_member(class, &slot.name),
            class: class_path(namespace, &slot.component),
        });
    }
    slots
}

fn class_path(namespace: &str, entity: &str) -> String {
    format!("global::{namespace}.Entities.{}", names::entity(entity))
}
