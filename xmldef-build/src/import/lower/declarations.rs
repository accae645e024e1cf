//! All that one file declares, in the order in which it stands there.

use super::Module;
use super::file::FileLowering;
use super::routes::Routes;
use crate::import::exported;
use crate::import::layout::{flat_name, module_name, name_in_package};
use crate::import::read::IMPORTS;
use crate::import::remarks;
use crate::import::selection::{Type, comes_with_protoc};
use crate::import::xml::{Element, Node};

/// The path of a file's `package` statement.
const PACKAGE: &[i32] = &[2];

impl FileLowering<'_> {
    pub fn add_to(mut self, module: &mut Module, routes: &Routes) {
        // Each paragraph, with the place where it starts.
        let mut paragraphs = Vec::new();
        let mut types: Vec<_> = self.selection.types[self.descriptor.index()].iter().collect();
        // A nested type must take its comments before the type that holds it takes the rest.
        types.sort_by_key(|ty| self.range(ty.path()).end);
        for ty in types {
            paragraphs.push((self.range(ty.path()).start, self.declaration(ty)));
        }
        for service in self.descriptor.services() {
            paragraphs.push((self.range(service.path()).start, self.service(&service, routes)));
        }
        for route in exported::routes(self.file) {
            paragraphs.push((route.range.start, vec![self.exported_route(&route)]));
        }
        let extensions = if self.is_whole() { &self.file.options.extensions[..] } else { &[] };
        for extension in extensions {
            let node = self.missing(
                &extension.path,
                format!("the extension `{}` of `{}` is not carried", extension.name, extension.extendee),
                "its bytes are kept as an unknown field; to read them, add it to that struct as a field",
            );
            paragraphs.push((self.range(&extension.path).start, vec![node]));
        }
        paragraphs.sort_by_key(|(start, _)| *start);

        let heading = self.heading(module);
        module.paragraphs.push(heading);
        for (start, nodes) in paragraphs {
            let mut paragraph = self.loose_comments(0..start);
            paragraph.extend(nodes);
            module.paragraphs.push(paragraph);
        }
        module.paragraphs.push(self.loose_comments(0..self.file.text.len()));
    }

    /// The comments that stand before a file's declarations. That of its package goes to `module`.
    fn heading(&mut self, module: &mut Module) -> Vec<Node> {
        let mut nodes = vec![Node::Comment(format!("From {}", self.file.name))];
        if self.is_export {
            // Its notice says that the file is not to be edited, which this one is.
            self.comments.take_all(0..1);
        }
        if module.doc.is_none() {
            module.doc = self.doc(PACKAGE);
        }
        nodes.extend(self.loose_comments(0..self.range(PACKAGE).end));
        nodes.extend(self.other_module());
        if !self.is_whole() {
            return nodes;
        }
        nodes.extend(self.other_options(&[], &[]));
        for (position, imported) in (0..).zip(self.descriptor.dependencies()) {
            if !self.selection.is_whole[imported.index()] && !comes_with_protoc(&imported) {
                let name = &self.protos.file(&imported).name;
                let message = format!("not carried: {name}, of which only options are used");
                nodes.push(remarks::comment(
                    self.file,
                    self.file.place(&[IMPORTS, position]),
                    &message,
                ));
            }
        }
        nodes
    }

    /// The remark on a package whose module does not have its name. Its first file gets it.
    fn other_module(&mut self) -> Option<Node> {
        let module = &self.layout.modules[self.module?];
        let package = self.descriptor.package_name();
        let first = module.files.iter().find(|file| file.package_name() == package)?;
        if first != self.descriptor {
            return None;
        }
        if module.packages[0] == package {
            return self.renamed(PACKAGE, &module_name(package), &module.name);
        }
        Some(self.changed(
            PACKAGE,
            format!("the package `{package}` is part of the module `{}`", module.name),
            "their packages use one another in a circle, which modules cannot",
        ))
    }

    fn declaration(&mut self, ty: &Type) -> Vec<Node> {
        let name = self.reference(ty.full_name()).unwrap_or_default();
        let mut nodes = Vec::new();
        if name != flat_name(ty) {
            nodes.push(self.named_anew(ty.path(), name_in_package(ty), &name));
        }
        let kind = if matches!(ty, Type::Message(_)) { "struct" } else { "enum" };
        let mut element = Element::new(kind).with("name", name);
        // Most games have no services, and clients would then get no types. An export has its routes.
        if !self.is_export {
            element.set("expose", "client");
        }
        element.doc = self.block_doc(ty.path());
        match ty {
            Type::Message(message) => self.structure(message, &mut element),
            Type::Enum(enumeration) => self.enumeration(enumeration, &mut element),
        }
        nodes.push(element.into());
        nodes
    }
}
