//! The one graph question that both the checks and the generators ask.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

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
