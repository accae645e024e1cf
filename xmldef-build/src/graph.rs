//! The one graph question that both the checks and the generators ask.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use xmldef_rt::__private::descriptor::Shape;
use xmldef_rt::descriptor::{Field, Type};

/// The groups of nodes that can all reach one another, each after the groups that it reaches.
pub(crate) fn components(
    nodes: usize,
    edges: impl IntoIterator<Item = (usize, usize)>,
) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in 0..nodes {
        graph.add_node(());
    }
    for (from, to) in edges {
        graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
    }
    // Unlike petgraph's Tarjan, this does not recurse, so no schema can overflow the stack.
    let groups = kosaraju_scc(&graph).into_iter();
    groups.map(|group| group.into_iter().map(NodeIndex::index).collect()).collect()
}

/// Types that reach one another through the structs that `held` finds, innermost first.
pub(crate) fn type_groups<'a>(
    types: &'a [Type],
    held: impl Fn(&'a Field) -> Shape<'a>,
) -> Vec<Vec<&'a Type>> {
    let positions: HashMap<_, _> =
        types.iter().enumerate().map(|(at, ty)| (ty.type_id, at)).collect();
    let fields = types
        .iter()
        .enumerate()
        .flat_map(|(at, ty)| ty.fields().iter().map(move |field| (at, field)));
    let edges = fields.filter_map(|(from, field)| match held(field) {
        Shape::Struct(to, _) => Some((from, positions[&to.type_id])),
        _ => None,
    });
    let groups = components(types.len(), edges).into_iter();
    groups.map(|group| group.into_iter().map(|at| &types[at]).collect()).collect()
}
