//! The schema as `.proto` files, for any other protobuf library.

mod enumeration;
mod message;
mod names;

use std::collections::HashMap;

use heck::ToSnakeCase;
use xmldef_descriptor::resolved::{Declaration, Model, Reply, Route, RouteError};
use xmldef_descriptor::{Descriptor, Module, NumberRange, Type};

use super::common::naming::UniqueNames;
use super::common::{Generated, Generator, doc_lines, without_repeats};
use crate::source::Order;

/// Writes one proto3 file for each module, with the same bytes on the wire.
///
/// ```
/// use xmldef_build::{Generator, ProtoGenerator};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let file = &ProtoGenerator::default().generate(&descriptor).files[0];
/// assert_eq!(file.path, "avatar.proto");
/// assert!(String::from_utf8_lossy(&file.contents).contains("uint64 entity_id = 1;"));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProtoGenerator {}

impl Generator for ProtoGenerator {
    fn target(&self) -> &str {
        "proto"
    }

    fn generate(&self, descriptor: &Descriptor) -> Generated {
        let descriptor = &*without_repeats(descriptor);
        let model = Model::new(descriptor);
        let package = names::package(&descriptor.package.id);
        let mut files = Vec::new();
        let mut positions = HashMap::new();
        for module in &descriptor.modules {
            positions.insert(module.module_id, files.len());
            files.push(File::new(&package, module));
        }
        // Enum values live beside the types, so the types take their names first.
        for ty in &descriptor.types {
            files[positions[&ty.module_id]].names.claim(ty.name());
        }
        for declaration in model.declarations() {
            files[positions[&declaration.ty().module_id]].declare(declaration);
        }
        for route in model.routes() {
            files[positions[&route.method.module_id]].describe(route);
        }

        let mut generated = Generated::default();
        for file in &mut files {
            let text = super::common::header(descriptor) + &file.finish();
            generated.add_file(file_name(&file.module.name), text);
        }
        generated
    }
}

/// The file of one module, as it is being written.
struct File<'a> {
    package: &'a str,
    module: &'a Module,
    names: UniqueNames,
    /// A file is here once for each use.
    imports: Vec<String>,
    body: String,
    depth: usize,
}

impl<'a> File<'a> {
    fn new(package: &'a str, module: &'a Module) -> Self {
        Self {
            package,
            module,
            names: UniqueNames::default(),
            imports: Vec::new(),
            body: String::new(),
            depth: 0,
        }
    }

    fn declare(&mut self, declaration: &Declaration<'_>) {
        match declaration {
            Declaration::Struct(body) => self.message(body),
            Declaration::Enum(items) => self.enumeration(items.ty, items.definition),
            // Protobuf has no aliases, so fields name what they stand for.
            Declaration::Alias(_) => {}
        }
    }

    /// A route becomes a comment. A `service` would promise gRPC. The import reads it back.
    fn describe(&mut self, route: &Route<'_>) {
        let method = route.method;
        let reply = if matches!(route.reply, Reply::Items(_)) { "item" } else { "response" };
        let roles = [
            ("request", Some(route.request)),
            (reply, route.reply.ty()),
            ("error", route.error.as_ref().map(RouteError::ty)),
        ];
        let kind = method.kind.as_str();
        let direction = method.direction.as_str();
        self.line("");
        self.line(&format!(
            "// Route {:#x}, {}: a {kind}, {direction}",
            method.route_id, method.full_name
        ));
        for (role, ty) in roles {
            if let Some(ty) = ty {
                self.line(&format!("//   {role}: {}", ty.full_name));
            }
        }
        if let Some(timeout) = method.timeout_ms {
            self.line(&format!("//   timeoutMs: {timeout}"));
        }
        if method.requires_auth {
            self.line("//   requiresAuth: true");
        }
    }

    fn finish(&mut self) -> String {
        self.imports.order();
        self.imports.dedup();
        let mut imports = String::new();
        for file in &self.imports {
            imports += &format!("import \"{file}\";\n");
        }
        let gap = if imports.is_empty() { "" } else { "\n" };
        format!(
            "syntax = \"proto3\";\n\npackage {}.{};\n{gap}{imports}{}",
            self.package, self.module.name, self.body
        )
    }

    /// The absolute name of a struct or enum, whose file is then imported.
    fn reference(&mut self, ty: &Type) -> String {
        if ty.module_id != self.module.module_id {
            self.imports.push(file_name(ty.module_name()));
        }
        format!(".{}.{}", self.package, ty.full_name)
    }

    fn line(&mut self, line: &str) {
        let indent = if line.is_empty() { 0 } else { self.depth };
        self.body += &format!("{}{line}\n", "  ".repeat(indent));
    }

    fn block(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        self.line(&format!("{head} {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    fn comment(&mut self, text: Option<&str>) {
        for line in doc_lines(text) {
            self.line(&format!("// {line}"));
        }
    }

    fn reserve(&mut self, ranges: &[NumberRange], names: &[String]) {
        for NumberRange { start, end } in ranges {
            if start == end {
                self.line(&format!("reserved {start};"));
            } else {
                self.line(&format!("reserved {start} to {end};"));
            }
        }
        for name in names {
            self.line(&format!("reserved {name:?};"));
        }
    }
}

fn file_name(module: &str) -> String {
    format!("{}.proto", module.to_snake_case())
}
