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
    let mut targets = Vec::from_iter(types.iter().map(|_| None));
    let mut dependencies = Dependencies::new(types.len());
    for (position, symbol) in
        symbols.types.iter().enumerate().filter(|(_, s)| s.element.name == "alias")
    {
        let target =
            symbol.element.attribute("type").and_then(|ty| resolver.resolve(ty, symbol.module));
        for &(to, span) in target.iter().flat_map(|target| &target.named) {
            dependencies.add(Dependency { from: position, to, span });
        }
        if let Some(target) = &target {
            target.record(User::Type(position), resolver.graph);
        }
        targets[position] = Some(target);
    }

    for component in dependencies.components() {
        let is_cycle = dependencies
            .report_cycle(&component, "aliases", |at| &types[at].full_name, report)
            .is_some();
        for position in component {
            let Some(target) = &mut targets[position] else { continue };
            let depth = target
                .as_ref()
                .filter(|_| !is_cycle)
                .and_then(|target| target.depth(1, symbols, report));
            target.take_if(|_| depth.is_none());
            let is_partial = target.as_ref().is_some_and(|target| target.is_partial(symbols));
            let symbol = &mut symbols.types[position];
            symbol.depth = depth.unwrap_or(0);
            symbol.is_broken = depth.is_none();
            symbol.is_partial = is_partial;

            let mut alias = Alias::default();
            alias.type_ref =
                target.as_ref().map(|target| target.type_ref.clone()).unwrap_or_default();
            types[position].definition = Definition::Alias(alias);
        }
    }

    let index = TypeIndex::new(types);
    for target in targets.iter().flatten().flatten() {
        target.check_keys(&index, report);
    }
}
