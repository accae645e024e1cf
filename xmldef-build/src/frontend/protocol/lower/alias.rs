//! `<alias>`.

use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::{Alias, Definition, Type};

use super::resolve::Resolver;
use super::symbols::Symbols;
use crate::frontend::protocol::check::{Dependencies, Dependency, Graph, User};
use crate::source::diagnostic::Report;

/// Defines every alias. One that cannot be defined is marked broken, so that
/// nothing later follows it into a cycle.
pub(super) fn lower_all(
    symbols: &mut Symbols<'_>,
    types: &mut [Type],
    graph: &mut Graph,
    report: &mut Report,
) {
    let mut resolver = Resolver { symbols, graph, report };
    // By the position of a type, what it stands for if it is an alias that has no error.
    let mut targets = Vec::new();
    let mut dependencies = Dependencies::new(types.len());
    for (position, symbol) in symbols.types.iter().enumerate() {
        let mut target = None;
        if symbol.element.name == "alias"
            && let Some(ty) = symbol.element.attribute("type")
        {
            target = resolver.resolve(ty, symbol.module);
        }
        if let Some(target) = &target {
            for &(to, span) in &target.named {
                dependencies.add(Dependency { from: position, to, span });
            }
            target.record(User::Type(position), resolver.graph);
        }
        targets.push(target);
    }

    for component in dependencies.components() {
        let is_cycle = dependencies
            .report_cycle(&component, "aliases", &|at| &types[at].full_name, report)
            .is_some();
        for position in component {
            if symbols.types[position].element.name != "alias" {
                continue;
            }
            let mut alias = Alias::default();
            if !is_cycle
                && let Some(target) = &targets[position]
                && let Some(depth) = target.depth(1, symbols, report)
            {
                symbols.types[position].depth = depth;
                symbols.types[position].is_partial = target.is_partial(symbols);
                alias.type_ref = target.type_ref.clone();
            } else {
                symbols.types[position].is_broken = true;
                targets[position] = None;
            }
            types[position].definition = Definition::Alias(alias);
        }
    }

    let index = TypeIndex::new(types);
    for target in targets.iter().flatten() {
        target.check_keys(&index, report);
    }
}
