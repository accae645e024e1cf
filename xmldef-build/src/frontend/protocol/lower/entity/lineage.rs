//! Which entity or component extends which, and which components each entity holds.

use std::collections::HashMap;

use crate::frontend::protocol::Project;
use crate::frontend::protocol::check::{Dependencies, Dependency};
use crate::frontend::protocol::lower::entity_symbols::Role;
use crate::frontend::protocol::lower::symbols::Symbols;
use crate::source::Order;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::limits::MAX_INCLUSION_DEPTH;
use crate::source::xml::{Attribute, Element};

/// Declarations are known by their positions here.
pub(super) struct Lineage<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Each declaration, after its parent and its components.
    pub order: Vec<usize>,
    /// The component in each `<slot>` that has no error, by that element's span.
    pub components: HashMap<Span, usize>,
}

/// An `<entity>` or a `<component>`.
pub(super) struct Declaration<'a> {
    pub element: &'a Element,
    pub module: usize,
    pub name: &'a str,
    pub role: Role,
    pub is_abstract: bool,
    /// Whether its members are in any entity that can be created.
    pub is_in_use: bool,
    /// Whether an error hides some of what it inherits.
    pub is_partial: bool,
    parent: Option<usize>,
}

/// Finds the declarations that attributes name.
struct Finder<'a> {
    symbols: &'a Symbols<'a>,
    positions: HashMap<Span, usize>,
}

impl<'a> Lineage<'a> {
    pub fn new(project: &'a Project, symbols: &Symbols<'_>, report: &mut Report) -> Self {
        let declarations = declarations(project, report);
        let mut finder = Finder { symbols, positions: HashMap::new() };
        for (position, declaration) in declarations.iter().enumerate() {
            finder.positions.insert(declaration.element.span, position);
        }
        let mut lineage = Self { declarations, order: Vec::new(), components: HashMap::new() };
        lineage.link_parents(&finder, report);
        lineage.link_components(&finder, report);
        lineage.find_uses();
        lineage
    }

    /// What the declaration at `position` extends, the nearest first.
    pub fn ancestors(&self, mut position: usize) -> Vec<usize> {
        let mut ancestors = Vec::new();
        while let Some(parent) = self.declarations[position].parent {
            ancestors.push(parent);
            position = parent;
        }
        ancestors
    }

    fn link_parents(&mut self, finder: &Finder<'_>, report: &mut Report) {
        let mut dependencies = Dependencies::new(self.declarations.len());
        for (from, declaration) in self.declarations.iter_mut().enumerate() {
            let Some(extends) = declaration.element.attribute("extends") else { continue };
            match finder.find(extends, declaration.role, report) {
                Some(to) => dependencies.add(Dependency { from, to, span: extends.span }),
                None => declaration.is_partial = true,
            }
        }

        for group in dependencies.components() {
            let is_cycle = dependencies
                .report_cycle(&group, "`extends`", &|at| self.declarations[at].name, report)
                .is_some();
            for position in group {
                self.order.push(position);
                if is_cycle {
                    self.declarations[position].is_partial = true;
                } else if let Some(extends) = dependencies.from(position).first() {
                    self.link_parent(extends, report);
                }
            }
        }
        // No component holds another, so theirs can all come first.
        self.order.order_by_key(|position| self.declarations[*position].role != Role::Component);
    }

    fn link_parent(&mut self, extends: &Dependency, report: &mut Report) {
        if self.ancestors(extends.to).len() + 1 < MAX_INCLUSION_DEPTH {
            self.declarations[extends.from].parent = Some(extends.to);
            self.declarations[extends.from].is_partial |= self.declarations[extends.to].is_partial;
        } else {
            let fault =
                format!("this chain of `extends` is over the limit of {MAX_INCLUSION_DEPTH}");
            report.error(extends.span, fault);
            self.declarations[extends.from].is_partial = true;
        }
    }

    fn link_components(&mut self, finder: &Finder<'_>, report: &mut Report) {
        for declaration in &self.declarations {
            for slot in declaration.element.children_named("slot") {
                let Some(ty) = slot.attribute("type") else { continue };
                let Some(component) = finder.find(ty, Role::Component, report) else { continue };
                if self.declarations[component].is_abstract {
                    let fault = format!("`{}` is abstract, so no slot can hold it", ty.text());
                    report.error(ty.span, fault).help("name a component that extends it");
                } else {
                    self.components.insert(slot.span, component);
                }
            }
        }
    }

    fn find_uses(&mut self) {
        for &position in self.order.iter().rev() {
            let declaration = &mut self.declarations[position];
            declaration.is_in_use |= declaration.role == Role::Entity && !declaration.is_abstract;
            if !declaration.is_in_use {
                continue;
            }
            let element = declaration.element;
            if let Some(parent) = declaration.parent {
                self.declarations[parent].is_in_use = true;
            }
            for slot in element.children_named("slot") {
                if let Some(&component) = self.components.get(&slot.span) {
                    self.declarations[component].is_in_use = true;
                }
            }
        }
    }
}

fn declarations<'a>(project: &'a Project, report: &mut Report) -> Vec<Declaration<'a>> {
    let mut declarations = Vec::new();
    for (module, files) in project.modules.iter().enumerate() {
        for element in files.declarations() {
            let Some(role) = Role::of(element) else { continue };
            declarations.push(Declaration {
                element,
                module,
                name: element.attribute("name").map_or("", Attribute::text),
                role,
                is_abstract: element.flag("abstract", report),
                is_in_use: false,
                is_partial: element.lost_children,
                parent: None,
            });
        }
    }
    declarations
}

impl Finder<'_> {
    fn find(&self, attribute: &Attribute, role: Role, report: &mut Report) -> Option<usize> {
        let symbol = self.symbols.find_entity(attribute.text(), role, attribute.span, report)?;
        let Some(element) = symbol.element else {
            report
                .error(attribute.span, format!("`{}` is defined in a `.def` file", symbol.name))
                .help("a module's entity extends and holds only what modules declare; move that one too");
            return None;
        };
        Some(self.positions[&element.span])
    }
}
