//! What a reference may mean after a restart: a `row[T]` has a row to name, and no `entity[T]` is stored.

use std::collections::{HashMap, VecDeque};

use xmldef_descriptor::{Descriptor, Entities, Entity};

use super::{Graph, Member, User};
use crate::source::Span;
use crate::source::diagnostic::Report;

pub(crate) fn stored_references(descriptor: &Descriptor, graph: &Graph, report: &mut Report) {
    // After an error, an entity may lack the very property that would be stored.
    if report.error_count() == 0
        && let Some(all) = &descriptor.entities
    {
        rows(all, graph, report);
    }
    live_entities(descriptor, graph, report);
}

fn rows(all: &Entities, graph: &Graph, report: &mut Report) {
    let by_name: HashMap<_, _> =
        all.definitions.iter().map(|entity| (&entity.name, entity)).collect();
    let stores = |entity: &Entity| entity.properties.iter().any(|each| each.storage.is_some());
    for (name, span) in &graph.row_references {
        let Some(entity) = by_name.get(name) else {
            report
                .error(*span, format!("`{name}` is abstract, so it has no rows"))
                .help("each heir has a table of its own; name one of them");
            continue;
        };
        let slots = entity.slots.iter().filter(|slot| slot.persistent);
        let mut components = slots.filter_map(|slot| by_name.get(&slot.component));
        if !stores(entity) && !components.any(|component| stores(component)) {
            report
                .error(*span, format!("`{name}` is not stored, so it has no rows"))
                .help(format!("give it a persistent property, or write `entity[{name}]`"));
        }
    }
}

fn live_entities(descriptor: &Descriptor, graph: &Graph, report: &mut Report) {
    let mut users = vec![Vec::new(); descriptor.types.len()];
    for named in &graph.uses {
        users[named.used].push(named);
    }
    // From each `entity[T]` outwards. An entry is what holds it, where, and the reference itself.
    let references = graph.live_references.iter();
    let mut queue = VecDeque::from_iter(references.map(|&(user, span)| (user, span, span)));
    let mut is_visited = vec![false; descriptor.types.len()];
    while let Some((user, span, reference)) = queue.pop_front() {
        match user {
            User::Type(position) if !is_visited[position] => {
                is_visited[position] = true;
                queue.extend(
                    users[position].iter().map(|named| (named.user, named.span, reference)),
                );
            }
            User::Member(position) if graph.members[position].is_stored => {
                report_stored(&graph.members[position], span, reference, report);
            }
            User::Type(_) | User::Method(_) | User::Member(_) => {}
        }
    }
}

fn report_stored(member: &Member, span: Span, reference: Span, report: &mut Report) {
    let quality = if member.is_method { "durable" } else { "persistent" };
    let fault = format!("`{}` is {quality}, but holds an `entity[T]`", member.name);
    let draft = report.error(span, fault);
    draft.help("an entity's id means nothing after a restart; `row[T]` refers to a stored one");
    if reference != span {
        draft.also(reference, "it holds this");
    }
}
