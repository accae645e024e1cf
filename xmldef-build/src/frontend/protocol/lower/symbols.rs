//! The modules and types that a schema declares, before any of them is understood.

use std::collections::HashMap;

use xmldef_descriptor::{Descriptor, Entities, Module, Type, Visibility};

use super::entity_symbols::EntitySymbol;
use super::scope::{Names, Numbers};
use crate::frontend::outline::Outline;
use crate::frontend::protocol::check::Graph;
use crate::frontend::protocol::project::{ModuleFiles, Project};
use crate::package::ids;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::limits::MAX_MODULE_ID;
use crate::source::xml::{Attribute, Element};

/// Modules and types stand at the same positions here as in the descriptor.
pub(super) struct Symbols<'a> {
    pub modules: Vec<ModuleSymbol<'a>>,
    pub modules_by_name: HashMap<&'a str, usize>,
    pub types: Vec<TypeSymbol<'a>>,
    pub entities: HashMap<&'a str, EntitySymbol<'a>>,
    /// The type that holds the arguments of each `<method>`, by that element's span.
    pub arguments: HashMap<Span, usize>,
    /// False if an error hid the name of a module.
    pub is_complete: bool,
}

pub(super) struct ModuleSymbol<'a> {
    pub name: &'a str,
    pub types_by_name: HashMap<&'a str, usize>,
    pub is_complete: bool,
}

pub(super) struct TypeSymbol<'a> {
    pub element: &'a Element,
    pub module: usize,
    /// Empty for the arguments of a method, which nothing can name.
    pub name: &'a str,
    pub type_id: u32,
    /// The containers and aliases that an alias stands for, itself included.
    pub depth: usize,
    /// An alias that stands for nothing, because of an error.
    pub is_broken: bool,
    /// An enum that has lost an item to an error, or an alias for one.
    pub is_partial: bool,
}

impl<'a> TypeSymbol<'a> {
    pub fn new(element: &'a Element, module: usize, name: &'a str) -> Self {
        Self { element, module, name, type_id: 0, depth: 0, is_broken: false, is_partial: false }
    }
}

impl<'a> Symbols<'a> {
    /// Fills in the descriptor's modules, and its types but for their definitions.
    pub fn declare(
        project: &'a Project,
        descriptor: &mut Descriptor,
        graph: &mut Graph,
        report: &mut Report,
    ) -> Self {
        let mut symbols = Self {
            modules: Vec::new(),
            modules_by_name: HashMap::new(),
            types: Vec::new(),
            entities: HashMap::new(),
            arguments: HashMap::new(),
            is_complete: !project.manifest.lost_children,
        };
        let mut names = Names::new("module");
        let mut invented_names = Vec::new();
        for files in &project.modules {
            symbols.declare_module(files, &mut names, report);
            symbols.declare_arguments(files, &mut invented_names, report);
        }
        symbols.declare_entities(project, report);

        let mut numbers = Numbers::new("module id");
        let mut given = Vec::new();
        for files in &project.modules {
            given.push(given_id(&files.element, MAX_MODULE_ID, &mut numbers, report));
        }
        let module_ids = ids::modules(&given);
        for ((files, symbol), id) in project.modules.iter().zip(&symbols.modules).zip(&module_ids) {
            let mut module = Module::default();
            module.module_id = *id;
            module.name = symbol.name.into();
            module.path = files.path.clone();
            module.doc = files.element.optional_text("doc");
            for root in &files.roots {
                module.doc = module.doc.or(root.optional_text("doc"));
            }
            descriptor.modules.push(module);
        }

        let mut numbers = Numbers::new("type id");
        let mut given = Vec::new();
        let mut owners = Vec::new();
        for symbol in &symbols.types {
            given.push(given_id(symbol.element, u32::MAX, &mut numbers, report));
            owners.push(module_ids[symbol.module]);
        }
        let mut invented_names = invented_names.iter();
        for (position, type_id) in ids::types(&owners, &given).into_iter().enumerate() {
            let symbol = &mut symbols.types[position];
            symbol.type_id = type_id;
            let mut ty = Type::default();
            ty.type_id = type_id;
            ty.module_id = owners[position];
            let invented =
                if symbol.element.name == "method" { invented_names.next() } else { None };
            let name = invented.map_or(symbol.name, String::as_str);
            ty.full_name = format!("{}.{name}", symbols.modules[symbol.module].name);
            ty.doc = symbol.element.optional_text("doc");
            descriptor.types.push(ty);

            let words = [("client", Visibility::Client), ("server", Visibility::Server)];
            let expose = symbol.element.attribute("expose");
            graph.add_type(
                symbol.module,
                expose.and_then(|word| Some((word.keyword(&words, report)?, word.span))),
            );
        }
        symbols
    }

    fn declare_module(
        &mut self,
        files: &'a ModuleFiles,
        names: &mut Names<'a>,
        report: &mut Report,
    ) {
        let module = self.modules.len();
        let attribute = files.element.attribute("name");
        let name = attribute.map_or("", |attribute| attribute.text());
        let valid = attribute.filter(|attribute| attribute.identifier(report).is_some());
        self.is_complete &= valid.is_some();
        let first_of_name = *self.modules_by_name.entry(name).or_insert(module);
        if let Some(attribute) =
            valid.filter(|_| name.trim_matches('_').eq_ignore_ascii_case(Entities::MODULE))
        {
            report.error(attribute.span, "this module name is kept for the types of `<entities>`");
        } else if let Some(attribute) = valid {
            names.claim(attribute, report);
        }
        if first_of_name != module {
            self.modules[first_of_name].is_complete = false;
            self.is_complete = false;
        }

        if first_of_name == module
            && let Some(attribute) = valid
        {
            for root in &files.roots {
                self.check_stated_module(root, attribute, report);
            }
        }

        let mut type_names = Names::new("type");
        let mut types_by_name = HashMap::new();
        let mut is_complete = files.is_complete;
        for element in files
            .declarations()
            .filter(|element| matches!(&*element.name, "struct" | "enum" | "alias"))
        {
            let name = element.attribute("name").map_or("", |attribute| attribute.text());
            match element
                .attribute("name")
                .filter(|attribute| attribute.identifier(report).is_some())
            {
                Some(attribute) if super::resolve::is_built_in(name) => {
                    report
                        .error(attribute.span, format!("`{name}` is the name of a built-in type"));
                }
                Some(attribute) => type_names.claim(attribute, report),
                None => is_complete = false,
            }
            types_by_name.entry(name).or_insert(self.types.len());
            self.types.push(TypeSymbol::new(element, module, name));
        }
        self.modules.push(ModuleSymbol { name, types_by_name, is_complete });
    }

    /// Reports a file whose `root` says that it is of another module than the one called `name`.
    fn check_stated_module(&mut self, root: &Element, name: &Attribute, report: &mut Report) {
        for key in ["name", "namespace"] {
            if let Some(stated) = root.attribute(key)
                && stated.text() != name.text()
            {
                let fault = format!(
                    "this file says that it is of module `{}`, but it is read as `{}`",
                    stated.text(),
                    name.text()
                );
                report
                    .error(stated.span, fault)
                    .also(name.span, "the manifest names the module here");
                self.is_complete = false;
            }
        }
    }

    pub fn outline(&self, project: &Project) -> Outline {
        let mut outline = Outline::default();
        for module in &self.modules {
            outline.modules.push((module.name.into(), Vec::new()));
        }
        for symbol in &self.types {
            if symbol.element.name != "method" {
                outline.modules[symbol.module].1.push(symbol.name.into());
            }
        }
        for files in &project.modules {
            for message in files.declarations_named("message") {
                if let Some(name) = message.optional_text("name") {
                    outline.methods.push(name);
                }
            }
        }
        outline
    }
}

/// The `id` of `element`, if it gives a good one.
fn given_id(element: &Element, max: u32, taken: &mut Numbers, report: &mut Report) -> Option<u32> {
    let attribute = element.attribute("id")?;
    let id = attribute.integer(1..=max, report)?;
    taken.claim(id.into(), attribute, report).then_some(id)
}
