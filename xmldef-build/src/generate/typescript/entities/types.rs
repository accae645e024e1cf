//! The interfaces through which a game sees its replicas.

use std::collections::BTreeMap;

use xmldef_descriptor::resolved::{Field, ValueType};
use xmldef_descriptor::{EntityMethod, Side};

use super::holder::{Holder, Holders};
use crate::generate::typescript::code::{Code, literal};
use crate::generate::typescript::file::File;

pub(super) fn add(file: &File<'_>, holders: &Holders<'_>, code: &mut Code) {
    file.import("type * as live", "runtime/entities/replica.ts");
    for holder in holders.components().chain(holders.entities()) {
        interface(file, holders, holder, code);
    }
    kinds(holders, code);
}

fn interface(file: &File<'_>, holders: &Holders<'_>, holder: &Holder<'_>, code: &mut Code) {
    let entity = holder.entity;
    code.gap();
    code.doc(entity.doc.as_deref(), false);
    if entity.is_component {
        code.line(format!("export interface {} {{", holder.name));
    } else {
        code.line(format!(
            "export interface {} extends live.BaseReplica<Kinds, {}, {}> {{",
            holder.name,
            literal(&entity.name),
            property_paths(holders, holder),
        ));
    }
    for (key, field) in &holder.properties {
        code.doc(field.doc, field.is_deprecated);
        code.line(format!("readonly {key}: {};", spell_readonly(file, field)));
    }
    for (key, slot) in &holder.slots {
        code.doc(slot.doc.as_deref(), false);
        code.line(format!("readonly {key}: {};", holders.in_slot(slot).name));
    }
    for methods in holder.methods.chunk_by(|(_, a), (_, b)| a.side == b.side) {
        code.line(format!("readonly {}: {{", methods[0].1.side.as_str()));
        for (key, method) in methods {
            code.doc(method.doc.as_deref(), false);
            code.line(format!("readonly {key}: {};", spell_method(file, holder, method)));
        }
        code.line("};");
    }
    code.line("}");
}

/// The union of what `onChanged` can tell of.
fn property_paths(holders: &Holders<'_>, holder: &Holder<'_>) -> String {
    let mut paths = Vec::from_iter(holder.properties.iter().map(|(key, _)| literal(key)));
    for (slot_key, slot) in &holder.slots {
        for (key, _) in &holders.in_slot(slot).properties {
            paths.push(literal(&format!("{slot_key}.{key}")));
        }
    }
    if paths.is_empty() { "never".into() } else { paths.join(" | ") }
}

fn spell_readonly(file: &File<'_>, field: &Field<'_>) -> String {
    let spelling = file.spell_field(field);
    match field.value_type.unwrapped() {
        ValueType::List { .. } => format!("readonly {spelling}"),
        ValueType::Map { .. } => format!("Readonly{spelling}"),
        _ => spelling,
    }
}

fn spell_method(file: &File<'_>, holder: &Holder<'_>, method: &EntityMethod) -> String {
    let spell = |type_id| file.type_of(file.schema.model.structure(type_id).ty);
    let arguments = spell(method.arguments_type_id);
    if method.side == Side::Client {
        return format!("live.Subscribe<{arguments}>");
    }
    match method.returns_type_id.filter(|_| holder.entity.answers(method)) {
        Some(response) => format!("live.Ask<{arguments}, {}>", spell(response)),
        None => format!("live.Call<{arguments}>"),
    }
}

/// For each entity and each ancestor, the replicas that are one.
fn kinds(holders: &Holders<'_>, code: &mut Code) {
    let mut heirs: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for holder in holders.entities() {
        for kind in holder.entity.ancestors.iter().chain([&holder.entity.name]) {
            heirs.entry(kind).or_default().push(&holder.name);
        }
    }
    code.gap();
    code.line("export interface Kinds {");
    for (kind, replicas) in heirs {
        code.line(format!("{}: {};", literal(kind), replicas.join(" | ")));
    }
    code.line("}");
}
