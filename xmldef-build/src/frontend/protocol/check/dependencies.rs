//! Finding a cycle among declarations, and showing each step of it.

use std::collections::{HashMap, HashSet, VecDeque};

use xmldef_descriptor::graph::components;

use crate::source::Span;
use crate::source::diagnostic::{Draft, Report};

/// A longer chain would bury the error.
pub(super) const MAX_STEPS_SHOWN: usize = 8;

/// One declaration depends on another, because of the text at `span`.
#[derive(Clone, Copy)]
pub(crate) struct Dependency {
    pub from: usize,
    pub to: usize,
    pub span: Span,
}

/// The dependencies that start at each declaration.
pub(crate) struct Dependencies(Vec<Vec<Dependency>>);

impl Dependencies {
    pub fn new(declarations: usize) -> Self {
        Self(vec![Vec::new(); declarations])
    }

    pub fn add(&mut self, dependency: Dependency) {
        self.0[dependency.from].push(dependency);
    }

    pub fn from(&self, declaration: usize) -> &[Dependency] {
        &self.0[declaration]
    }

    /// Groups that depend on one another, each after those on which it depends.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let edges: Vec<_> =
            self.0.iter().flatten().map(|dependency| (dependency.from, dependency.to)).collect();
        components(self.0.len(), &edges)
    }

    /// Reports the shortest cycle through the first member of `component`, if there is one.
    pub fn report_cycle<'r, 'n>(
        &self,
        component: &[usize],
        what: &str,
        name: impl Fn(usize) -> &'n String,
        report: &'r mut Report,
    ) -> Option<&'r mut Draft> {
        let cycle = self.shortest_cycle(component)?;
        let step = |dependency: &Dependency| {
            format!("`{}` needs `{}`", name(dependency.from), name(dependency.to))
        };
        let mut chain: Vec<_> = cycle
            .iter()
            .take(MAX_STEPS_SHOWN)
            .map(|dependency| name(dependency.from).as_str())
            .collect();
        if cycle.len() > MAX_STEPS_SHOWN {
            chain.push("…");
        }
        chain.push(chain[0]);

        let draft =
            report.error(cycle[0].span, format!("a cycle of {what}: {}", chain.join(" -> ")));
        draft.label(step(&cycle[0]));
        for dependency in cycle.iter().take(MAX_STEPS_SHOWN).skip(1) {
            draft.also(dependency.span, step(dependency));
        }
        Some(draft)
    }

    fn shortest_cycle(&self, component: &[usize]) -> Option<Vec<Dependency>> {
        let start = *component.iter().min()?;
        let members: HashSet<_> = component.iter().collect();
        let mut reached_by: HashMap<usize, Dependency> = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while !reached_by.contains_key(&start) {
            for dependency in self
                .from(queue.pop_front()?)
                .iter()
                .filter(|dependency| members.contains(&dependency.to))
            {
                reached_by.entry(dependency.to).or_insert_with(|| {
                    queue.push_back(dependency.to);
                    *dependency
                });
            }
        }
        let earlier = |dependency: &Dependency| {
            (dependency.from != start).then(|| reached_by[&dependency.from])
        };
        let mut cycle: Vec<_> = std::iter::successors(Some(reached_by[&start]), earlier).collect();
        cycle.reverse();
        Some(cycle)
    }
}
