//! The tables from which the run time builds replicas, and the codecs of their properties.

use std::collections::HashMap;

use xmldef_descriptor::resolved::Field;
use xmldef_descriptor::{Entities, EntityMethod};

use super::holder::{Holder, Holders};
use crate::generate::typescript::client::describe_bodies;
use crate::generate::typescript::code::{Code, literal};
use crate::generate::typescript::file::File;
use crate::generate::typescript::messages::codecs::lone_field_codec;
use crate::generate::typescript::values;

pub(super) fn add<'a>(file: &File<'a>, holders: &Holders<'a>, all: &Entities, code: &mut Code) {
    file.import("type * as table", "runtime/entities/schema.ts");
    let mut codecs = PropertyCodecs::default();
    let mut tables = Code::default();
    for holder in holders.components() {
        tables.gap();
        tables.line(format!("const {}: table.Holder = {{", holder.name));
        members(file, holder, &mut codecs, &mut tables);
        tables.line("};");
    }

    tables.gap();
    tables.line("const schema: table.EntitySchema = {");
    let names =
        String::from_iter(all.numberings().iter().map(|numbering| numbering.table_line() + "\n"));
    tables.line(format!("names: {},", literal(&names)));
    tables.line("types: [");
    for holder in holders.entities() {
        let ancestors = Vec::from_iter(holder.entity.ancestors.iter().map(|name| literal(name)));
        tables.line("{");
        tables.line(format!("name: {},", literal(&holder.entity.name)));
        tables.line(format!("ancestors: [{}],", ancestors.join(", ")));
        members(file, holder, &mut codecs, &mut tables);
        tables.line("slots: [");
        for (key, slot) in &holder.slots {
            let component = &holders.in_slot(slot).name;
            tables.line(format!("{{ {}, component: {component} }},", naming(&slot.name, key)));
        }
        tables.line("],");
        tables.line("},");
    }
    tables.line("],");
    tables.line("};");

    code.line("");
    code.append(codecs.code);
    code.gap();
    code.append(tables);
}

fn members<'a>(file: &File<'a>, holder: &Holder<'a>, codecs: &mut PropertyCodecs, code: &mut Code) {
    code.line("properties: [");
    for (key, field) in &holder.properties {
        code.line(format!(
            "{{ {}, codec: {}, initial: () => ({}) }},",
            naming(field.name, key),
            codecs.name_for(file, field),
            values::when_new(file, field),
        ));
    }
    code.line("],");
    code.line("methods: [");
    for (key, method) in &holder.methods {
        describe_method(file, holder, key, method, code);
    }
    code.line("],");
}

fn describe_method(
    file: &File<'_>,
    holder: &Holder<'_>,
    key: &str,
    method: &EntityMethod,
    code: &mut Code,
) {
    let model = file.schema.model;
    let request = model.structure(method.arguments_type_id).ty;
    let response = method.returns_type_id.filter(|_| holder.entity.answers(method));
    let reply = response.map(|type_id| model.structure(type_id).ty);
    code.line("{");
    code.line(format!("{}, side: \"{}\",", naming(&method.name, key), method.side.as_str()));
    describe_bodies(file, request, reply, model.method_error(method).as_ref(), code);
    code.line("},");
}

/// The members of the run time's `Member`.
fn naming(name: &str, key: &str) -> String {
    format!("name: {}, key: {}", literal(name), literal(key))
}

/// One codec for all the properties that are encoded alike.
#[derive(Default)]
struct PropertyCodecs {
    code: Code,
    /// The name of each, by the code that it has under a fixed name.
    names: HashMap<String, String>,
}

impl PropertyCodecs {
    fn name_for<'a>(&mut self, file: &File<'a>, field: &Field<'a>) -> String {
        let mut sample = Code::default();
        lone_field_codec(file, "Property", "value", field, &mut sample);
        let unused = format!("Property{}", self.names.len());
        let name = self.names.entry(sample.into_text()).or_insert_with(|| {
            lone_field_codec(file, &unused, "value", field, &mut self.code);
            unused
        });
        name.clone()
    }
}
