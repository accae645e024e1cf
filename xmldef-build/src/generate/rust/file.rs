//! The generated Rust as a file that people can read.
//!
//! Most of its cost is formatting the modules' types. Tokens cannot cross threads, so each thread
//! generates and formats a share of the types, and their text replaces a placeholder in each module.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::thread;

use quote::{format_ident, quote};
use xmldef_descriptor::Descriptor;

use super::analysis::Schema;
use super::{Options, format, tokens_around, types_by_module};
use crate::generate::common::{Generated, Generator, header};
use crate::source::{Error, Result};

/// Each thread resolves the whole schema, which is not worth it for a few types.
const MIN_TYPES_PER_THREAD: usize = 32;
const MAX_THREADS: usize = 8;

/// What the line of a module's placeholder starts with. The module's id follows.
const PLACEHOLDER: &str = "    mod __types_";

/// Writes `<packageId>.rs`: what `include_xmldef!` expands to, formatted for `include!`.
///
/// ```
/// use xmldef_build::{Generator, RustGenerator};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let generator = RustGenerator::with_options("derive(PartialOrd)")?;
/// let file = &generator.generate(&descriptor).files[0];
/// assert!(String::from_utf8_lossy(&file.contents).contains("pub struct MoveRequest"));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RustGenerator {
    /// As text, because tokens cannot cross threads.
    options: String,
    released: Vec<String>,
    threads: usize,
}

impl RustGenerator {
    /// A generator with the macro's options, written as they are there after the path.
    pub fn with_options(options: &str) -> Result<Self> {
        let generator = Self { options: options.into(), ..Self::default() };
        if let Err(error) = generator.parse_options() {
            return Err(Error::new([format!("in the options `{options}`: {error}")]));
        }
        Ok(generator)
    }

    pub(crate) fn admitting(self, released: &[String]) -> Self {
        Self { released: released.into(), ..self }
    }

    /// Lets it use up to so many threads. The file is the same with any number.
    pub(crate) fn on_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub(crate) fn has_options(&self) -> bool {
        !self.options.trim().is_empty()
    }

    fn parse_options(&self) -> syn::Result<Options> {
        Ok(Options { released: self.released.clone(), ..syn::parse_str(&self.options)? })
    }

    fn source(&self, descriptor: &Descriptor) -> syn::Result<String> {
        let worthwhile = descriptor.types.len() / MIN_TYPES_PER_THREAD;
        let shares = self.threads.min(worthwhile).clamp(1, MAX_THREADS);
        let (frame, parts) = thread::scope(|scope| {
            let mut workers = Vec::new();
            for share in 1..shares {
                workers.push(scope.spawn(move || self.types(descriptor, share, shares)));
            }
            let frame = self.frame(descriptor);
            let mut parts = vec![self.types(descriptor, 0, shares)];
            for worker in workers {
                parts.push(worker.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            (frame, parts)
        });
        let frame = frame?;
        let mut types: HashMap<u32, String> = HashMap::new();
        for part in parts {
            for (module_id, text) in part? {
                *types.entry(module_id).or_default() += &text;
            }
        }

        let mut source = header(descriptor) + "\n";
        for line in frame.split_inclusive('\n') {
            match placeholder_id(line) {
                Some(module_id) => source += types.get(&module_id).map_or("", String::as_str),
                None => source += line,
            }
        }
        Ok(source)
    }

    /// The whole file, with a placeholder for the types of each module but `entities`.
    fn frame(&self, descriptor: &Descriptor) -> syn::Result<String> {
        let options = self.parse_options()?;
        let schema = Schema::new(descriptor, &options)?;
        let declarations = schema.model.declarations().iter();
        let of_entities = declarations
            .filter(|declaration| Some(declaration.ty().module_id) == schema.entities_module);
        let mut types = types_by_module(&schema, of_entities);
        for module in &descriptor.modules {
            if Some(module.module_id) != schema.entities_module {
                let placeholder = format_ident!("__types_{}", module.module_id);
                types.insert(module.module_id, quote!(mod #placeholder;));
            }
        }
        format::source(tokens_around(&schema, types))
    }

    /// The text of one of so many `shares` of the types that [`frame`](Self::frame) leaves out, by module id.
    fn types(
        &self,
        descriptor: &Descriptor,
        share: usize,
        shares: usize,
    ) -> syn::Result<HashMap<u32, String>> {
        let options = self.parse_options()?;
        let schema = Schema::new(descriptor, &options)?;
        let all = schema.model.declarations();
        let own = all[all.len() * share / shares..all.len() * (share + 1) / shares].iter();
        let of_modules =
            own.filter(|declaration| Some(declaration.ty().module_id) != schema.entities_module);
        let mut texts = HashMap::new();
        for (module_id, items) in types_by_module(&schema, of_modules) {
            texts.insert(module_id, format::module_body(&items)?);
        }
        Ok(texts)
    }
}

impl Generator for RustGenerator {
    fn target(&self) -> &str {
        "rust"
    }

    fn generate(&self, descriptor: &Descriptor) -> Generated {
        let mut generated = Generated::default();
        match self.source(descriptor) {
            Ok(source) => generated.add_file(format!("{}.rs", descriptor.package.id), source),
            Err(errors) => {
                for error in errors {
                    generated.errors.push(error.to_string());
                }
            }
        }
        generated
    }
}

/// Users' text is always in a literal or a comment, so it never starts a line.
fn placeholder_id(line: &str) -> Option<u32> {
    line.strip_prefix(PLACEHOLDER)?.strip_suffix(";\n")?.parse().ok()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn threads_change_no_byte_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut modules = String::new();
        for (name, count) in [("a", 70), ("b", 1), ("c", 40)] {
            modules += &format!("<module name='{name}' path='{name}.xml'/>");
            let field = "<field id='1' name='x' type='string'/>";
            let structs =
                (0..count).map(|number| format!("<struct name='S{number}'>{field}</struct>"));
            let types = format!("<types>{}</types>", String::from_iter(structs));
            fs::write(folder.path().join(format!("{name}.xml")), types).unwrap();
        }
        let manifest = folder.path().join("manifest.xml");
        let attributes = "name='game' version='1' packageId='game' codeNamespace='Game'";
        fs::write(
            &manifest,
            format!("<protocol-manifest {attributes}>{modules}</protocol-manifest>"),
        )
        .unwrap();
        let descriptor = crate::frontend::load(manifest).unwrap().descriptor;

        let generator = RustGenerator::with_options("serde").unwrap();
        let tokens =
            super::super::tokens(&descriptor, &generator.parse_options().unwrap()).unwrap();
        let in_one_piece = header(&descriptor) + "\n" + &format::source(tokens).unwrap();
        for threads in [1, 2, 3] {
            assert!(
                generator.clone().on_threads(threads).source(&descriptor).unwrap() == in_one_piece
            );
        }
    }
}
