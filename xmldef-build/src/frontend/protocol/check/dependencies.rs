//! Finding a cycle among declarations, and showing each step of it.

use std::collections::HashMap;

use xmldef_descriptor::graph::components;

use crate::source::Span;
use crate::source::diagnostic::{Draft, Report};

/// A longer chain would bury the error.
pub(super) const MAX_STEPS_SHOWN: usize = 8;

const UNREACHED: usize = usize::MAX;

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
        let mut edges = Vec::new();
        for dependencies in &self.0 {
            for dependency in dependencies {
                edges.push((dependency.from, dependency.to));
            }
        }
        components(self.0.len(), &edges)
    }

    /// Reports the shortest cycle through the first member of `component`, if there is one.
    pub fn report_cycle<'r, 'n>(
        &self,
        component: &[usize],
        what: &str,
        name: &dyn Fn(usize) -> &'n str,
        report: &'r mut Report,
    ) -> Option<&'r mut Draft> {
        let cycle = self.shortest_cycle(component)?;
        let step = |dependency: &Dependency| {
            format!("`{}` needs `{}`", name(dependency.from), name(dependency.to))
        };
        let shown = &cycle[..cycle.len().min(MAX_STEPS_SHOWN)];
        let mut chain = Vec::new();
        for dependency in shown {
            chain.push(name(dependency.from));
        }
        if cycle.len() > MAX_STEPS_SHOWN {
            chain.push("…");
        }
        chain.push(chain[0]);

        let draft =
            report.error(cycle[0].span, format!("a cycle of {what}: {}", chain.join(" -> ")));
        draft.label(step(&cycle[0]));
        for dependency in &shown[1..] {
            draft.also(dependency.span, step(dependency));
        }
        Some(draft)
    }

    fn shortest_cycle(&self, component: &[usize]) -> Option<Vec<Dependency>> {
        let mut start = usize::MAX;
        // For each member, the position in `steps` of the dependency that reaches it first.
        let mut reached_by = HashMap::new();
        for &member in component {
            start = start.min(member);
            reached_by.insert(member, UNREACHED);
        }
        // Breadth first: each step is followed in the order in which it was found.
        let mut steps: Vec<Dependency> = Vec::new();
        let mut followed = 0;
        let mut next = start;
        loop {
            for dependency in self.from(next) {
                if reached_by.get(&dependency.to) == Some(&UNREACHED) {
                    reached_by.insert(dependency.to, steps.len());
                    steps.push(*dependency);
                }
            }
            if reached_by[&start] != UNREACHED {
                break;
            }
            next = steps.get(followed)?.to;
            followed += 1;
        }
        let mut step = steps[reached_by[&start]];
        let mut cycle = vec![step];
        while step.from != start {
            step = steps[reached_by[&step.from]];
            cycle.push(step);
        }
        cycle.reverse();
        Some(cycle)
    }
}
