//! Modules must not depend on one another in a circle: each becomes a `.proto` file.

use xmldef_descriptor::Descriptor;

use super::{Dependencies, Dependency, Graph, User};
use crate::source::diagnostic::Report;

pub(crate) fn modules(descriptor: &Descriptor, graph: &Graph, report: &mut Report) {
    let mut dependencies = Dependencies::new(descriptor.modules.len());
    for named in &graph.uses {
        let from = match named.user {
            User::Type(position) => graph.type_modules[position],
            User::Method(position) => graph.method_modules[position],
            // An entity is in no `.proto` file.
            User::Member(_) => continue,
        };
        let to = graph.type_modules[named.used];
        if from != to {
            dependencies.add(Dependency { from, to, span: named.span });
        }
    }
    for component in dependencies.components() {
        if let Some(draft) = dependencies.report_cycle(
            &component,
            "modules",
            &|at| &descriptor.modules[at].name,
            report,
        ) {
            draft.help("move the types that they share to a module of their own");
        }
    }
}
