//! Linked `.proto` files to the elements of a schema.

mod declarations;
mod enumeration;
mod features;
mod file;
mod routes;
mod structure;

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;

use super::layout::Layout;
use super::names::legal;
use super::read::Protos;
use super::remarks::Remarks;
use super::selection::Selection;
use super::xml::{Element, Node};
use file::FileLowering;
use routes::Routes;

/// A manifest that lists no module yet, and its modules.
pub(super) struct Schema {
    pub manifest: Element,
    pub modules: Vec<Module>,
}

pub(super) struct Module {
    pub name: String,
    pub doc: Option<String>,
    /// Each is a declaration with the comments before it.
    pub paragraphs: Vec<Vec<Node>>,
}

pub(super) fn schema(
    protos: &Protos,
    selection: &Selection,
    layout: &Layout,
    remarks: &mut Remarks,
) -> Schema {
    let routes = Routes::of(protos, layout);
    let mut has_module = vec![false; protos.files.len()];
    let mut modules = Vec::new();
    for (position, planned) in layout.modules.iter().enumerate() {
        let mut module = Module { name: planned.name.clone(), doc: None, paragraphs: Vec::new() };
        for file in &planned.files {
            has_module[file.index()] = true;
            FileLowering::new(protos, selection, layout, file, Some(position), remarks)
                .add_to(&mut module, &routes);
        }
        modules.push(module);
    }

    // A package with nothing to declare has no module, but what it loses must be said too.
    let mut manifest = manifest(protos);
    let mut nowhere = Module { name: String::new(), doc: None, paragraphs: Vec::new() };
    for file in protos.pool.files() {
        if selection.is_whole[file.index()] && !has_module[file.index()] {
            FileLowering::new(protos, selection, layout, &file, None, remarks)
                .add_to(&mut nowhere, &routes);
        }
    }
    manifest.children.extend(nowhere.doc.map(Node::Comment));
    manifest.children.extend(nowhere.paragraphs.into_iter().flatten());
    Schema { manifest, modules }
}

/// The schema is named by the first word of the listed files' packages, if they share one.
fn manifest(protos: &Protos) -> Element {
    let mut roots = BTreeSet::new();
    for file in protos.pool.files().filter(|file| protos.file(file).is_listed) {
        roots.extend(file.package_name().split('.').next().map(String::from));
    }
    let shared = roots.pop_first().filter(|root| !root.is_empty() && roots.is_empty());
    let name = shared.map_or("protocol".into(), |root| legal(&root));
    Element::new("protocol-manifest")
        .with("name", &name)
        .with("version", "1.0.0")
        .with("packageId", &name)
        .with("codeNamespace", name.to_upper_camel_case())
}
