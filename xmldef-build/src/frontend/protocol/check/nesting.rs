//! A struct cannot hold itself by value: it would have no end.

use std::collections::HashMap;

use xmldef_rt::__private::descriptor::MAX_STRUCT_DEPTH;
use xmldef_rt::descriptor::Descriptor;

use super::{Graph, Link, Links};
use crate::source::diagnostic::Report;

pub(crate) fn struct_nesting(descriptor: &Descriptor, graph: &Graph, report: &mut Report) {
    let types = &descriptor.types;
    let positions: HashMap<_, _> =
        types.iter().enumerate().map(|(at, ty)| (ty.type_id, at)).collect();
    let mut links = Links::new(types.len());
    for &(from, held, span) in &graph.plain_fields {
        links.add(Link { from, to: positions[&held], span });
    }

    let mut depths = vec![0; types.len()];
    for component in links.components() {
        if let Some(draft) =
            links.report_cycle(&component, "plain struct fields", |at| &types[at].full_name, report)
        {
            draft.help(
                "a value would have no end; give one field optional=\"true\", or make it a list",
            );
            continue;
        }
        let position = component[0];
        let deepest = links.from(position).iter().max_by_key(|link| depths[link.to]);
        depths[position] = 1 + deepest.map_or(0, |link| depths[link.to]);
        if let Some(link) = deepest.filter(|_| depths[position] == MAX_STRUCT_DEPTH + 1) {
            report.error(
                link.span,
                format!("plain struct fields nest deeper than the limit of {MAX_STRUCT_DEPTH}"),
            );
        }
    }
}
