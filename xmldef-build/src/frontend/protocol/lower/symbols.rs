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
use crate::source::xml::Element;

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
        let mut invented_names = HashMap::new();
        for files in &project.modules {
            symbols.declare_module(files, &mut names, report);
            symbols.declare_arguments(files, &mut invented_names, report);
        }
        symbols.declare_entities(project, report);

        let elements = project.modules.iter().map(|files| &files.element);
        let module_ids = ids::modules(&given_ids("module id", elements, MAX_MODULE_ID, report));
        for ((files, symbol), id) in project.modules.iter().zip(&symbols.modules).zip(&module_ids) {
            let mut module = Module::default();
            module.module_id = *id;
            module.name = symbol.name.into();
            module.path = files.path.clone();
            let mut documented = std::iter::once(&files.element).chain(&files.roots);
            module.doc = documented.find_map(|element| element.optional_text("doc"));
            descriptor.modules.push(module);
        }

        let given = given_ids(
            "type id",
            symbols.types.iter().map(|symbol| symbol.element),
            u32::MAX,
            report,
        );
        let owners: Vec<_> = symbols.types.iter().map(|symbol| module_ids[symbol.module]).collect();
        for (position, type_id) in ids::types(&owners, &given).into_iter().enumerate() {
            let symbol = &mut symbols.types[position];
            symbol.type_id = type_id;
            let mut ty = Type::default();
            ty.type_id = type_id;
            ty.module_id = owners[position];
            let name = invented_names.get(&position).map_or(symbol.name, String::as_str);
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

        let stated = files
            .roots
            .iter()
            .flat_map(|root| [root.attribute("name"), root.attribute("namespace")]);
        for stated in stated.flatten().filter(|stated| stated.text() != name) {
            if let Some(attribute) = valid.filter(|_| first_of_name == module) {
                report
                    .error(
                        stated.span,
                        format!(
                            "this file says that it is of module `{}`, but it is read as `{name}`",
                            stated.text()
                        ),
                    )
                    .also(attribute.span, "the manifest names the module here");
                self.is_complete = false;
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

    pub fn outline(&self, project: &Project) -> Outline {
        let mut modules: Vec<_> =
            self.modules.iter().map(|module| (module.name.to_owned(), Vec::new())).collect();
        for symbol in self.types.iter().filter(|symbol| symbol.element.name != "method") {
            modules[symbol.module].1.push(symbol.name.to_owned());
        }
        let roots = project.modules.iter().flat_map(|files| &files.roots);
        let messages = roots.flat_map(|root| root.children_named("message"));
        Outline {
            modules,
            methods: messages.filter_map(|message| message.optional_text("name")).collect(),
        }
    }
}

/// The `id` that each element gives, if it gives a good one.
fn given_ids<'a>(
    what: &'static str,
    elements: impl Iterator<Item = &'a Element>,
    max: u32,
    report: &mut Report,
) -> Vec<Option<u32>> {
    let mut numbers = Numbers::new(what);
    let mut given = |element: &Element| {
        let attribute = element.attribute("id")?;
        attribute.integer(1..=max, report).filter(|id| numbers.claim(*id, attribute, report))
    };
    elements.map(&mut given).collect()
}
