//! The names of a schema's entities and components, and of the structs that their methods declare.

use std::collections::HashMap;

use heck::ToUpperCamelCase;
use xmldef_descriptor::Entities;
use xmldef_descriptor::limits::{MAX_NAME_LEN, is_identifier};

use super::scope::Names;
use super::symbols::{Symbols, TypeSymbol};
use crate::frontend::entities::recasings;
use crate::frontend::protocol::project::{ModuleFiles, Project};
use crate::source::diagnostic::{Report, suggest};
use crate::source::xml::Element;
use crate::source::{Order, Span};

/// An entity or a component. Their names are unique in the whole package.
pub(super) struct EntitySymbol<'a> {
    pub name: &'a str,
    pub role: Role,
    /// The name of the module that declares it.
    module: &'a str,
    /// Its declaration, unless that is a `.def` file.
    pub element: Option<&'a Element>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Entity,
    Component,
}

impl Role {
    pub fn of(element: &Element) -> Option<Self> {
        match &*element.name {
            "entity" => Some(Self::Entity),
            "component" => Some(Self::Component),
            _ => None,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Entity => "entity",
            Self::Component => "component",
        }
    }

    pub fn with_article(self) -> &'static str {
        match self {
            Self::Entity => "an entity",
            Self::Component => "a component",
        }
    }
}

impl<'a> Symbols<'a> {
    pub(super) fn declare_entities(&mut self, project: &'a Project, report: &mut Report) {
        let of_engine = self.declare_engine_entities(project);
        let mut names = Names::new("entity");
        for (files, module) in project.modules.iter().zip(&self.modules) {
            for element in files.declarations() {
                let Some(role) = Role::of(element) else { continue };
                let attribute = element.attribute("name");
                let Some(attribute) = attribute.filter(|name| name.identifier(report).is_some())
                else {
                    self.is_complete = false;
                    continue;
                };
                let name = attribute.text();
                names.claim(attribute, report);
                if let Some(other) = recasings(name).iter().find_map(|each| of_engine.get(each)) {
                    let fault = format!("the `.def` files have a definition called `{other}` too");
                    report.error(attribute.span, fault).help("remove one, or rename it");
                }
                let symbol =
                    EntitySymbol { name, role, module: module.name, element: Some(element) };
                if self.entities.get(name).is_none_or(|first| first.element.is_none()) {
                    self.entities.insert(name, symbol);
                }
            }
        }
    }

    /// Returns their names, by each recasing.
    fn declare_engine_entities(&mut self, project: &'a Project) -> HashMap<String, String> {
        let mut recased = HashMap::new();
        let Some((_, Some(compiled))) = &project.entities else { return recased };
        for entity in compiled.definitions() {
            let name = &*entity.name;
            let role = if entity.is_component { Role::Component } else { Role::Entity };
            let symbol = EntitySymbol { name, role, module: Entities::MODULE, element: None };
            self.entities.insert(name, symbol);
            for recasing in recasings(name) {
                recased.insert(recasing, name.to_owned());
            }
        }
        recased
    }

    /// Declares a struct for each method of the last module that has no `request`.
    ///
    /// `invented_names` gets the name of each, in their order.
    pub(super) fn declare_arguments(
        &mut self,
        files: &'a ModuleFiles,
        invented_names: &mut Vec<String>,
        report: &mut Report,
    ) {
        let module = self.modules.len() - 1;
        let mut taken = HashMap::new();
        for (name, position) in &self.modules[module].types_by_name {
            taken.insert(name.to_upper_camel_case(), self.types[*position].element.span);
        }
        for entity in files.declarations().filter(|element| Role::of(element).is_some()) {
            let mut own = Vec::new();
            let methods = entity.children_named("method");
            for method in methods.filter(|method| method.nonempty("request").is_none()) {
                let name = arguments_name(entity, method);
                check_arguments_name(&name, method, &taken, report);
                own.push((name.to_upper_camel_case(), method.span));
                invented_names.push(name);
                self.arguments.insert(method.span, self.types.len());
                self.types.push(TypeSymbol::new(method, module, ""));
            }
            // Two methods of one entity, or two entities of one name, have errors of their own.
            if report.error_count() == 0 {
                for (name, span) in own {
                    taken.insert(name, span);
                }
            }
        }
    }

    /// The entity or component that is `written` at `span`, as `Name` or as `module.Name`.
    pub(super) fn find_entity(
        &self,
        written: &str,
        role: Role,
        span: Span,
        report: &mut Report,
    ) -> Option<&EntitySymbol<'a>> {
        let (module, name) = written.rsplit_once('.').unzip();
        let name = name.unwrap_or(written);
        let found = self.entities.get(name);
        match found.filter(|symbol| module.is_none_or(|module| module == symbol.module)) {
            Some(symbol) if symbol.role == role => return Some(symbol),
            Some(symbol) => {
                let is = symbol.role.with_article();
                report.error(span, format!("`{written}` is {is}, not {}", role.with_article()));
            }
            None if self.is_complete && self.modules.iter().all(|module| module.is_complete) => {
                let meant = self.closest_entity(name, role, report);
                let fault = format!("cannot find the {} `{written}`", role.noun());
                let draft = report.error(span, fault);
                if let Some(meant) = meant {
                    draft.did_you_mean(meant);
                }
            }
            None => {}
        }
        None
    }

    fn closest_entity(&self, name: &str, role: Role, report: &Report) -> Option<&'a str> {
        if !report.wants_hint() {
            return None;
        }
        let mut names = Vec::new();
        for symbol in self.entities.values() {
            if symbol.role == role {
                names.push(symbol.name);
            }
        }
        names.order();
        suggest::closest(name, names)
    }
}

/// Such as `Avatar_cell_say`, as an engine's method would have.
fn arguments_name(entity: &Element, method: &Element) -> String {
    let entity = entity.optional_text("name").unwrap_or_default();
    let side = method.optional_text("side").unwrap_or_default().to_ascii_lowercase();
    let method = method.optional_text("name").unwrap_or_default();
    format!("{entity}_{side}_{method}")
}

fn check_arguments_name(
    name: &str,
    method: &Element,
    taken: &HashMap<String, Span>,
    report: &mut Report,
) {
    let Some(attribute) = method.attribute("name").filter(|name| is_identifier(name.text())) else {
        return;
    };
    if name.len() > MAX_NAME_LEN {
        report
            .error(
                attribute.span,
                format!("the name of this method's arguments, `{name}`, is too long"),
            )
            .help(format!("the limit is {MAX_NAME_LEN} characters"));
    } else if let Some(other) = taken.get(&name.to_upper_camel_case()) {
        report
            .error(
                attribute.span,
                format!("the name of this method's arguments, `{name}`, is taken"),
            )
            .also(*other, "this has the same name, once recased")
            .help("rename one of them");
    }
}
