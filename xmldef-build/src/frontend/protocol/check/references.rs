//! What a reference may mean after a restart: a `row[T]` has a row to name, and no `entity[T]` is stored.

use std::collections::VecDeque;

use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::{Descriptor, Entities};

use super::{Graph, Member, User};
use crate::frontend::durable::is_stored;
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
    let by_name = ByName::new(&all.definitions, |entity| &entity.name);
    for (name, span) in &graph.row_references {
        let Some(entity) = by_name.get(name) else {
            report
                .error(*span, format!("`{name}` is abstract, so it has no rows"))
                .help("each heir has a table of its own; name one of them");
            continue;
        };
        if !is_stored(entity, &by_name) {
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
    let mut queue = VecDeque::new();
    for &(user, span) in &graph.live_references {
        queue.push_back((user, span, span));
    }
    let mut is_visited = vec![false; descriptor.types.len()];
    while let Some((user, span, reference)) = queue.pop_front() {
        match user {
            User::Type(position) if !is_visited[position] => {
                is_visited[position] = true;
                for named in &users[position] {
                    queue.push_back((named.user, named.span, reference));
                }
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
