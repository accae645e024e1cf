//! A struct cannot hold itself by value: it would have no end.

use xmldef_descriptor::Descriptor;
use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::limits::MAX_STRUCT_DEPTH;

use super::{Dependencies, Dependency, Graph};
use crate::source::diagnostic::Report;

pub(crate) fn struct_nesting(descriptor: &Descriptor, graph: &Graph, report: &mut Report) {
    let types = &descriptor.types;
    let index = TypeIndex::new(types);
    let mut dependencies = Dependencies::new(types.len());
    for &(from, held, span) in &graph.plain_fields {
        dependencies.add(Dependency { from, to: index.position(held), span });
    }

    let mut depths = vec![0; types.len()];
    for component in dependencies.components() {
        if let Some(draft) = dependencies.report_cycle(
            &component,
            "plain struct fields",
            &|at| &types[at].full_name,
            report,
        ) {
            draft.help(
                "a value would have no end; give one field optional=\"true\", or make it a list",
            );
            continue;
        }
        let position = component[0];
        let deepest =
            dependencies.from(position).iter().max_by_key(|dependency| depths[dependency.to]);
        depths[position] = 1 + deepest.map_or(0, |dependency| depths[dependency.to]);
        if let Some(dependency) = deepest.filter(|_| depths[position] == MAX_STRUCT_DEPTH + 1) {
            report.error(
                dependency.span,
                format!("plain struct fields nest deeper than the limit of {MAX_STRUCT_DEPTH}"),
            );
        }
    }
}
