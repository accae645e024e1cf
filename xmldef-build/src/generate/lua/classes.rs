//! The classes of entities' handles, and of what their calls go to.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use xmldef_descriptor::resolved::Model;
use xmldef_descriptor::{Entity, EntityMethod, Property, Side, Slot};

use super::lineage::{Lineage, Owner};
use super::syntax::{Declaration, comment, field, member, type_name};

/// The class `xmldef.Entity`, with a line for each field and function that every handle has.
const HANDLE: &str = include_str!("../../../templates/lua/handle.lua");

/// The fields of a handle that calls go to, by the side of their methods.
const MAILBOXES: [(Side, &[&str]); 3] = [
    (Side::Base, &["base"]),
    (Side::Cell, &["cell"]),
    (Side::Client, &["own_client", "other_clients", "all_clients"]),
];

struct Class<'a> {
    owner: Owner<'a>,
    doc: Option<&'a str>,
    parents: Vec<String>,
    properties: Vec<&'a Property>,
    slots: Vec<&'a Slot>,
    methods: Vec<&'a EntityMethod>,
}

pub(super) fn declarations<'a>(model: &Model<'a>, lineage: &Lineage<'a>) -> Vec<Declaration> {
    let mut classes = Vec::new();
    for (owner, heirs) in &lineage.abstracts {
        classes.push(Class::common_to(*owner, heirs, Vec::new()));
    }
    for definition in &lineage.definitions {
        let parents = definition.parents.iter().map(|parent| parent.class()).collect();
        let class = Class::common_to(definition.owner, &[definition.entity], parents);
        classes.push(Class { doc: definition.entity.doc.as_deref(), ..class });
    }

    let mut built_in = Vec::new();
    let mut is_of_a_handle = false;
    for line in HANDLE.lines() {
        if let Some(class) = line.strip_prefix("---@class ") {
            is_of_a_handle = class.ends_with("xmldef.Entity");
        } else if is_of_a_handle && let Some(field) = line.strip_prefix("---@field ") {
            built_in.extend(field.split_once(' '));
        }
    }
    classes.iter().flat_map(|class| class.declarations(model, &built_in)).collect()
}

impl<'a> Class<'a> {
    /// The class with the members that all of `entities` have.
    fn common_to(owner: Owner<'a>, entities: &[&'a Entity], parents: Vec<String>) -> Self {
        Self {
            owner,
            doc: None,
            parents,
            properties: common(
                entities,
                |entity| &entity.properties,
                |property| &property.field.name,
            ),
            slots: common(entities, |entity| &entity.slots, |slot| &slot.name),
            methods: common(
                entities,
                |entity| &entity.methods,
                |method| (method.side, &method.name),
            ),
        }
    }

    /// `built_in` has the name and the type of each member that every handle has.
    fn declarations(&self, model: &Model<'a>, built_in: &[(&str, &str)]) -> Vec<Declaration> {
        let name = self.owner.class();
        let root = match self.owner {
            Owner::Component(_) => "xmldef.Component",
            Owner::Entity(_) | Owner::Interface(_) => "xmldef.Entity",
        };
        let mut parents = self.parents.clone();
        parents.push(root.into());
        let mut lines = vec![format!("class {name}: {}", parents.join(", "))];

        let mut taken = HashSet::new();
        for property in &self.properties {
            lines.push(field(&model.property(property)));
            taken.insert(&*property.field.name);
        }
        for slot in &self.slots {
            let class = Owner::Component(&slot.component).class();
            lines.push(member(&slot.name, &class, slot.doc.as_deref()));
            taken.insert(&slot.name);
        }
        let on_server = self.methods.iter().filter(|method| method.side != Side::Client);
        taken.extend(on_server.map(|method| &*method.name));

        // What a name of the schema hides is still there with an underscore.
        for (hidden, annotation) in built_in {
            if taken.contains(hidden) {
                lines.push(member(&format!("_{hidden}"), annotation, None));
            }
        }
        let mut declarations = Vec::new();
        for (side, mailboxes) in MAILBOXES {
            let Some(calls) = self.calls(model, side) else { continue };
            for mailbox in mailboxes {
                let underscore = if taken.contains(mailbox) { "_" } else { "" };
                lines.push(member(
                    &format!("{underscore}{mailbox}"),
                    &self.calls_class(side),
                    None,
                ));
            }
            declarations.push(calls);
        }
        declarations.insert(0, Declaration { doc: comment(self.doc), lines });
        declarations
    }

    fn calls_class(&self, side: Side) -> String {
        format!("{}.{}", self.owner.class(), side.as_str())
    }

    /// The class with a function for each method of `side`, if it has any.
    fn calls(&self, model: &Model<'a>, side: Side) -> Option<Declaration> {
        let class = self.calls_class(side);
        let mut lines = vec![format!("class {class}")];
        for method in self.methods.iter().filter(|method| method.side == side) {
            let arguments = type_name(model, method.arguments_type_id);
            let mut function = format!("fun(self: {class}, arguments: {arguments}?)");
            if let Some(response) = method.returns_type_id {
                let response = type_name(model, response);
                let error = method.error_type_id.map(|type_id| type_name(model, type_id));
                let error = error.map(|error| format!("{error}|")).unwrap_or_default();
                function +=
                    &format!(": {response}?, {error}\"Undelivered\"|\"OutcomeUnknown\"|nil");
            }
            lines.push(member(&method.name, &function, method.doc.as_deref()));
        }
        if lines.len() == 1 {
            return None;
        }
        Some(Declaration { doc: Vec::new(), lines })
    }
}

/// The members of the first of `entities` whose key each of the others has too.
fn common<'a, T, K: Eq + Hash>(
    entities: &[&'a Entity],
    members: impl Fn(&'a Entity) -> &'a Vec<T>,
    key: impl Fn(&'a T) -> K,
) -> Vec<&'a T> {
    let mut counts: HashMap<K, usize> = HashMap::new();
    for entity in entities {
        for member in members(entity) {
            *counts.entry(key(member)).or_default() += 1;
        }
    }
    let Some(first) = entities.first() else { return Vec::new() };
    members(first).iter().filter(|member| counts[&key(member)] == entities.len()).collect()
}
