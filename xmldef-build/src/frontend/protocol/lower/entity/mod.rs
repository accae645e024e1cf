//! `<entity>` and `<component>`. Each is lowered once, and then copied into its heirs.

mod lineage;
mod members;
mod method;
mod property;
mod sight;
mod slot;

use serde_json::json;
use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::{Descriptor, Dialect, Entities, Entity, Side};

use super::engine;
use super::entity_symbols::Role;
use super::reserved::report_reuse;
use super::resolve::Resolver;
use crate::frontend::durable;
use crate::frontend::protocol::Project;
use crate::source::Order;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;
use lineage::Lineage;
use members::Members;

/// The entities and components of all the modules.
pub(super) struct NativeEntities {
    /// Whether a module declares or retires any. An abstract one is no definition.
    is_used: bool,
    definitions: Vec<Entity>,
    retired: Vec<String>,
}

pub(super) fn lower_all(
    project: &Project,
    index: &TypeIndex<'_>,
    resolver: &mut Resolver<'_>,
) -> NativeEntities {
    let lineage = Lineage::new(project, resolver.symbols, resolver.report);
    let mut lowered = Vec::new();
    for _ in &lineage.declarations {
        lowered.push(Members::default());
    }
    for &position in &lineage.order {
        lowered[position] = Members::lower(position, &lineage, &lowered, index, resolver);
    }
    let mut definitions = Vec::new();
    let mut spans = Vec::new();
    for (position, declaration) in lineage.declarations.iter().enumerate() {
        if !declaration.is_abstract {
            definitions.push(definition(position, &lineage, &lowered));
            spans.push(declaration.element.span);
        } else if let Some(former) = declaration.element.attribute("renamedFrom") {
            let fault = "an abstract entity has no table, so it cannot be `renamedFrom`";
            resolver.report.error(former.name_span, fault);
        }
    }
    durable::check_receivers(&definitions, &spans, resolver.report);
    let retired = retired_entities(project, resolver);
    let is_used = !lineage.declarations.is_empty() || !retired.is_empty();
    NativeEntities { is_used, definitions, retired }
}

/// The entity or component at `position`, with all that it inherits.
fn definition(position: usize, lineage: &Lineage<'_>, lowered: &[Members<'_>]) -> Entity {
    let declaration = &lineage.declarations[position];
    let mut entity = Entity::default();
    entity.name = declaration.name.into();
    entity.is_component = declaration.role == Role::Component;
    entity.is_native = true;
    entity.doc = declaration.element.optional_text("doc");
    entity.renamed_from.clone_from(&lowered[position].renamed_from);
    for ancestor in lineage.ancestors(position) {
        entity.ancestors.push(lineage.declarations[ancestor].name.into());
    }
    entity.sides = lowered[position].sides.clone();
    let has_server_part = entity.has(Side::Base) || entity.has(Side::Cell);
    if !has_server_part && !entity.is_component {
        entity.sides.insert(0, Side::Base);
    }

    let mut line = lineage.ancestors(position);
    line.reverse();
    line.push(position);
    for declarer in line {
        let members = &lowered[declarer];
        entity.properties.extend_from_slice(&members.properties);
        entity.slots.extend_from_slice(&members.slots);
        entity.retired.append(&mut members.reserved.names());
        entity.volatile = members.volatile.unwrap_or(entity.volatile);
        for method in &members.methods {
            let method = entity.methods.push_mut(method.clone());
            if declarer != position {
                method.declared_in = Some(lineage.declarations[declarer].name.into());
            }
        }
    }
    // The order of declarations changes no hash.
    entity.properties.order_by(|a, b| a.field.name.cmp(&b.field.name));
    entity.methods.order_by(|a, b| (a.side, &a.name).cmp(&(b.side, &b.name)));
    entity.slots.order_by(|a, b| a.name.cmp(&b.name));
    entity.retired.order();
    entity.retired.dedup();
    entity
}

/// What `<reserved name>` retires at the top of a module.
fn retired_entities(project: &Project, resolver: &mut Resolver<'_>) -> Vec<String> {
    let mut attributes = Vec::new();
    for files in &project.modules {
        for element in files.declarations_named("reserved") {
            if let Some(attribute) = element.attribute("name") {
                attributes.push(attribute);
            }
        }
    }
    let mut retired = Vec::new();
    for attribute in attributes {
        let Some(name) = attribute.identifier(resolver.report) else { continue };
        retired.push(name.to_owned());
        let Some(symbol) = resolver.symbols.entities.get(name) else { continue };
        match symbol.element.and_then(|element| element.attribute("name")) {
            Some(used) => report_reuse("entity name", used, attribute.span, resolver.report),
            None => {
                let fault = format!("`{name}` is reserved, but the `.def` files still have it");
                resolver.report.error(attribute.span, fault);
            }
        }
    }
    retired
}

/// The names in `renamedFrom`, which commas or spaces part. A `.def` may have had any text as one.
fn former_names(element: &Element, report: &mut Report) -> Vec<String> {
    let Some(attribute) = element.attribute("renamedFrom") else { return Vec::new() };
    let parts =
        attribute.value.split(|character: char| character == ',' || character.is_whitespace());
    let mut names = Vec::new();
    for name in parts {
        if !name.is_empty() {
            names.push(name.to_owned());
        }
    }
    if names.is_empty() {
        report.error(attribute.span, "`renamedFrom` names nothing");
    } else if element.optional_text("name").is_some_and(|own| names.contains(&own)) {
        report
            .error(attribute.span, "`renamedFrom` has the present name")
            .help("give the name under which an earlier release stored it");
    }
    names
}

impl NativeEntities {
    /// Puts them beside the engine's definitions, if there are any.
    pub fn add_to(mut self, descriptor: &mut Descriptor) {
        if !self.is_used {
            return;
        }
        if descriptor.modules.iter().all(|module| module.name != Entities::MODULE) {
            engine::add_module(descriptor).path = ".".into();
        }
        let all = descriptor.entities.get_or_insert_with(|| {
            let mut all = Entities::default();
            all.dialect = Dialect::Native;
            all.engine_tables = Some(json!({}));
            all
        });
        all.definitions.append(&mut self.definitions);
        all.retired.append(&mut self.retired);
        all.retired.order();
        all.retired.dedup();
    }
}
