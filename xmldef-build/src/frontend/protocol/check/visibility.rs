//! Marks the types that clients can reach, and keeps server-only ones out of reach.

use std::collections::VecDeque;

use xmldef_descriptor::{Descriptor, Direction, Visibility};

use super::dependencies::MAX_STEPS_SHOWN;
use super::{Graph, Use, User};
use crate::source::Span;
use crate::source::diagnostic::Report;

/// Why clients see a type.
#[derive(Clone, Copy)]
enum Reason<'a> {
    Exposed(Span),
    Named(&'a Use),
}

pub(crate) fn visibility(descriptor: &mut Descriptor, graph: &Graph, report: &mut Report) {
    let mut uses_by_type = vec![Vec::new(); descriptor.types.len()];
    let mut queue = VecDeque::new();
    for named in &graph.uses {
        match named.user {
            User::Type(position) => uses_by_type[position].push(named),
            User::Method(position)
                if descriptor.methods[position].direction == Direction::ServerToServer => {}
            User::Member(position) if !graph.members[position].is_seen_by_clients => {}
            User::Method(_) | User::Member(_) => {
                queue.push_back((named.used, Reason::Named(named)))
            }
        }
    }
    for (position, exposure) in graph.exposures.iter().enumerate() {
        if let Some((Visibility::Client, span)) = exposure {
            queue.push_back((position, Reason::Exposed(*span)));
        }
    }

    // Breadth first, so that an error shows the shortest chain.
    let mut reasons = vec![None; descriptor.types.len()];
    while let Some((position, reason)) = queue.pop_front() {
        if reasons[position].is_some() {
            continue;
        }
        reasons[position] = Some(reason);
        if let Some((Visibility::Server, hidden_at)) = graph.exposures[position] {
            report_leak(descriptor, graph, position, hidden_at, &reasons, report);
        } else {
            descriptor.types[position].client_visibility = Visibility::Client;
            for named in &uses_by_type[position] {
                queue.push_back((named.used, Reason::Named(named)));
            }
        }
    }
}

fn report_leak(
    descriptor: &Descriptor,
    graph: &Graph,
    hidden: usize,
    hidden_at: Span,
    reasons: &[Option<Reason<'_>>],
    report: &mut Report,
) {
    let name = |position: usize| descriptor.types[position].full_name.as_str();
    let mut chain = vec![name(hidden)];
    let mut steps = Vec::new();
    let mut next = reasons[hidden];
    while let Some(reason) = next.take() {
        match reason {
            _ if steps.len() == MAX_STEPS_SHOWN => chain.push("…"),
            Reason::Exposed(span) => steps.push((span, "this shows it to clients".to_owned())),
            Reason::Named(&Use { user: User::Method(position), span, .. }) => {
                chain.push(&descriptor.methods[position].full_name);
                steps.push((
                    span,
                    format!("clients use the route `{}`", descriptor.methods[position].full_name),
                ));
            }
            Reason::Named(&Use { user: User::Member(position), span, .. }) => {
                let member = &graph.members[position].name;
                chain.push(member);
                steps.push((span, format!("clients know of `{member}`")));
            }
            Reason::Named(&Use { user: User::Type(position), used, span }) => {
                chain.push(name(position));
                steps.push((span, format!("`{}` holds `{}`", name(position), name(used))));
                next = reasons[position];
            }
        }
    }
    chain.reverse();

    let mut steps = steps.into_iter();
    let Some((span, label)) = steps.next() else { return };
    let draft =
        report.error(span, format!("clients can reach the server-only type `{}`", name(hidden)));
    draft
        .label(label)
        .also(hidden_at, "declared server-only here")
        .help(format!("the chain is {}", chain.join(" -> ")));
    for (span, label) in steps {
        draft.also(span, label);
    }
}
