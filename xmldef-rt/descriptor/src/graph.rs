//! The one graph question that both the checks and the resolved model ask.

/// The groups of nodes that can all reach one another, each after the groups that it reaches.
///
/// This is Kosaraju's algorithm. A graph library would add seconds to every user's first build.
pub fn components(nodes: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut forward = vec![Vec::new(); nodes];
    let mut backward = vec![Vec::new(); nodes];
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    let mut is_seen = vec![false; nodes];
    let mut finished = Vec::new();
    for node in 0..nodes {
        finished.append(&mut search(node, &mut backward, &mut is_seen));
    }
    is_seen.fill(false);
    let mut groups = Vec::new();
    while let Some(node) = finished.pop() {
        if !is_seen[node] {
            groups.push(search(node, &mut forward, &mut is_seen));
        }
    }
    groups
}

/// The unseen nodes that `start` reaches, each after its descendants. It uses up their `edges`,
/// and does not recurse, so no schema can overflow the stack.
fn search(start: usize, edges: &mut [Vec<usize>], is_seen: &mut [bool]) -> Vec<usize> {
    let mut path = Vec::new();
    let mut finished = Vec::new();
    let mut next = Some(start);
    loop {
        match next {
            Some(node) if !std::mem::replace(&mut is_seen[node], true) => path.push(node),
            Some(_) => {}
            None => finished.extend(path.pop()),
        }
        let Some(&last) = path.last() else { return finished };
        next = edges[last].pop();
    }
}

#[cfg(test)]
mod tests {
    use super::components;

    #[test]
    fn every_graph_of_four_nodes_is_grouped_by_what_reaches_what() {
        for bits in 0..1_u32 << 16 {
            let pairs = || (0..16).map(|at| (at / 4, at % 4));
            let edges = pairs().filter(|(from, to)| bits >> (from * 4 + to) & 1 == 1);
            let mut reaches = [1, 2, 4, 8];
            for (from, to) in std::iter::repeat_n(edges.clone(), 3).flatten() {
                reaches[from] |= reaches[to];
            }
            let groups = components(4, &edges.collect::<Vec<_>>());
            assert_eq!(groups.concat().len(), 4);
            let place = |node| groups.iter().position(|group| group.contains(&node)).unwrap();
            for (from, to) in pairs() {
                let there = reaches[from] >> to & 1 == 1;
                let back = reaches[to] >> from & 1 == 1;
                assert_eq!(place(from) == place(to), there && back);
                assert!(!there || place(to) <= place(from));
            }
        }
    }
}
