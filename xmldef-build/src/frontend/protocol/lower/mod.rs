//! Elements to descriptor tables, with every check that needs only one declaration.

mod alias;
mod engine;
mod entity;
mod entity_symbols;
mod enumeration;
mod field;
mod method;
mod reserved;
mod resolve;
mod rules;
mod scope;
mod structure;
mod symbols;

use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::limits::is_package_id;
use xmldef_descriptor::{Definition, Descriptor, Package};

use super::Project;
use super::check::Graph;
use crate::frontend::outline::Outline;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;
use resolve::Resolver;
use symbols::Symbols;

pub(super) fn project(
    project: &Project,
    outline: &mut Outline,
    report: &mut Report,
) -> (Descriptor, Graph) {
    let mut descriptor = Descriptor::default();
    descriptor.format = Descriptor::FORMAT.into();
    descriptor.package = package(&project.manifest, report);

    // Names first, so that declarations can come in any order.
    let mut graph = Graph::default();
    let mut symbols = Symbols::declare(project, &mut descriptor, &mut graph, report);
    *outline = symbols.outline(project);
    if let Some(element) = &project.entities {
        engine::declare(element, &mut symbols, &mut descriptor, &mut graph);
    }

    // Enums and aliases next: a field's default, rules and keys depend on them.
    for (symbol, ty) in symbols.types.iter_mut().zip(&mut descriptor.types) {
        if symbol.element.name == "enum" {
            let (definition, is_whole) = enumeration::lower(symbol.element, report);
            ty.definition = Definition::Enum(definition);
            symbol.is_partial = !is_whole;
        }
    }
    alias::lower_all(&mut symbols, &mut descriptor.types, &mut graph, report);

    let index = TypeIndex::new(&descriptor.types);
    let mut resolver = Resolver { symbols: &symbols, graph: &mut graph, report };
    let mut structs = Vec::new();
    for (position, symbol) in symbols.types.iter().enumerate() {
        if matches!(&*symbol.element.name, "struct" | "method") {
            structs.push((position, structure::lower(position, &index, &mut resolver)));
        }
    }
    (descriptor.methods, descriptor.routes) =
        method::lower_all(project, &mut descriptor.modules, &index, &mut resolver);
    let native = entity::lower_all(project, &index, &mut resolver);
    for (position, definition) in structs {
        descriptor.types[position].definition = Definition::Struct(definition);
    }
    for ty in &mut descriptor.types {
        ty.kind = ty.definition.kind();
    }
    native.add_to(&mut descriptor);
    (descriptor, graph)
}

fn package(manifest: &Element, report: &mut Report) -> Package {
    let mut package = Package::default();
    for (name, value) in [("name", &mut package.name), ("version", &mut package.version)] {
        let Some(attribute) = manifest.attribute(name) else { continue };
        *value = attribute.text().into();
        if value.is_empty() {
            report.error(attribute.span, format!("`{name}` cannot be empty"));
        }
    }
    let form = "ASCII letters, digits and `_`, joined by `.` or `-`, and start with a letter";
    let id =
        manifest.attribute("packageId").and_then(|id| id.name_that(is_package_id, form, report));
    let namespace = manifest.attribute("codeNamespace").and_then(|name| name.dotted_name(report));
    package.id = id.unwrap_or_default().into();
    package.code_namespace = namespace.unwrap_or_default().into();
    package.compiler_version = env!("CARGO_PKG_VERSION").into();
    package.doc = manifest.optional_text("doc");
    package
}
