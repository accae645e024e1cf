//! Finding and reading the files that a manifest names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use xmldef_descriptor::Descriptor;

use super::syntax::grammar;
use crate::frontend::engines;
use crate::frontend::entities::Settings;
use crate::source::diagnostic::{Report, suggest};
use crate::source::inputs::Inputs;
use crate::source::limits::MAX_FILE_BYTES;
use crate::source::listing::Listing;
use crate::source::xml::{self, Attribute, Element};
use crate::source::{cause, disk};

/// The XML of a whole schema.
pub(crate) struct Project {
    /// Without its children.
    pub manifest: Element,
    pub modules: Vec<ModuleFiles>,
    /// The `<entities>` element, and what it compiled to if it had no error.
    pub entities: Option<(Element, Option<Descriptor>)>,
}

pub(crate) struct ModuleFiles {
    /// The `<module>` in the manifest.
    pub element: Element,
    /// Relative to the manifest, with forward slashes.
    pub path: String,
    /// The root of each file.
    pub roots: Vec<Element>,
    /// False if an error hid some declarations, so that a missing name proves nothing.
    pub is_complete: bool,
}

struct Loader<'a> {
    base: &'a Path,
    manifest_path: &'a Path,
    /// The folders on the modules' paths, which are no strays.
    claimed: HashSet<PathBuf>,
    inputs: &'a mut Inputs,
    report: &'a mut Report,
}

/// Reads the modules of the manifest at `manifest_path`, which is relative to `base`.
pub(crate) fn load(
    mut manifest: Element,
    base: &Path,
    manifest_path: &Path,
    inputs: &mut Inputs,
    report: &mut Report,
) -> Option<Project> {
    if !grammar::check_manifest(&mut manifest, report) {
        return None;
    }
    let mut elements = Vec::new();
    let mut entities = Vec::new();
    for child in std::mem::take(&mut manifest.children) {
        if child.name == "module" {
            elements.push(child);
        } else {
            entities.push(child);
        }
    }
    if let [first, second, ..] = &entities[..] {
        report
            .error(second.span, "a manifest can have only one `<entities>`")
            .also(first.span, "the first one");
    } else if elements.is_empty() && entities.is_empty() && !manifest.lost_children {
        report
            .error(manifest.span, "the manifest has no module")
            .help("add one: <module name=\"login\" path=\"login\"/>");
    }

    let folder = manifest_path.parent().unwrap_or(Path::new(""));
    let mut claimed = HashSet::new();
    for element in &elements {
        let Some(path) = element.attribute("path").map(normalize) else { continue };
        for ancestor in Path::new(&path).ancestors() {
            claimed.insert(folder.join(ancestor));
        }
    }
    let mut loader = Loader { base, manifest_path, claimed, inputs, report };
    let mut modules = Vec::new();
    for element in elements {
        let path = element.attribute("path").map(normalize).unwrap_or_default();
        let (roots, is_complete) = match element.attribute("path") {
            Some(attribute) if path == "." => loader.module(attribute, folder),
            Some(attribute) => loader.module(attribute, &folder.join(&path)),
            None => (Vec::new(), false),
        };
        modules.push(ModuleFiles { element, path, roots, is_complete });
    }
    let entities = entities.into_iter().next().map(|element| {
        let mut settings = Settings::of(&element, report);
        settings.module_types = type_names(&modules);
        let path = element.attribute("path");
        let list = path.map(|path| engines::list_at(&folder.join(normalize(path))));
        let compiled =
            list.and_then(|list| engines::compile(base, &list, &settings, inputs, report));
        (element, compiled)
    });
    Some(Project { modules, manifest, entities })
}

/// Each name that the modules declare, alone and after its module's.
fn type_names(modules: &[ModuleFiles]) -> HashSet<String> {
    let mut names = HashSet::new();
    for files in modules {
        let module = files.element.optional_text("name").unwrap_or_default();
        for name in files.declarations().filter_map(|element| element.optional_text("name")) {
            names.insert(format!("{module}.{name}"));
            names.insert(name);
        }
    }
    names
}

impl ModuleFiles {
    /// The children of all its roots.
    pub fn declarations(&self) -> impl Iterator<Item = &Element> {
        self.roots.iter().flat_map(|root| &root.children)
    }

    /// Its declarations whose element has this name.
    pub fn declarations_named(&self, name: &str) -> impl Iterator<Item = &Element> {
        self.declarations().filter(move |element| element.name == name)
    }
}

/// One spelling for a path, whichever system it was typed on.
pub(super) fn normalize(path: &Attribute) -> String {
    let path = path.value.trim().replace('\\', "/");
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts = Vec::new();
    for part in path.split('/') {
        if !matches!(part, "" | ".") {
            parts.push(part);
        }
    }
    if parts.is_empty() { ".".into() } else { root.to_owned() + &parts.join("/") }
}

impl Loader<'_> {
    /// The roots of a module's files, and whether they are all there.
    fn module(&mut self, attribute: &Attribute, path: &Path) -> (Vec<Element>, bool) {
        let files = if disk::is_folder(&self.on_disk(path)) {
            self.files_in(attribute, path)
        } else {
            vec![path.into()]
        };
        let mut roots = Vec::new();
        let mut is_complete = !files.is_empty();
        for file in files {
            let root = self.file(attribute, &file);
            is_complete &= root.as_ref().is_some_and(|root| !root.lost_children);
            if let Some(root) = root {
                roots.push(root);
            }
        }
        if is_complete && roots.iter().all(|root| root.children.is_empty()) {
            let draft =
                self.report.error(attribute.span, "this module is empty: it declares nothing");
            draft
                .also(roots[0].span, "add a <struct>, <enum>, <alias>, <message> or <entity> here");
        }
        (roots, is_complete)
    }

    fn on_disk(&self, path: &Path) -> PathBuf {
        self.base.join(".").join(path)
    }

    fn files_in(&mut self, attribute: &Attribute, folder: &Path) -> Vec<PathBuf> {
        let listing = match self.inputs.list(&self.on_disk(folder)) {
            Ok(listing) => listing,
            Err(error) => {
                self.report.error(
                    attribute.span,
                    format!("cannot read `{}`: {}", folder.display(), cause(&error)),
                );
                return Vec::new();
            }
        };
        for subfolder in listing.subfolders.iter().map(|name| folder.join(name)) {
            let holds_xml = Listing::of(&self.on_disk(&subfolder))
                .is_ok_and(|inner| !inner.xml_files.is_empty());
            if holds_xml && !self.claimed.contains(&subfolder) {
                self.report
                    .warning(attribute.span, format!("the XML files in `{}` are not read", subfolder.display()))
                    .help("a module is the files of one folder; move them up, or make them a module of their own");
            }
        }
        let mut files = Vec::new();
        for name in &listing.xml_files {
            let file = folder.join(name);
            if file != self.manifest_path {
                files.push(file);
            }
        }
        if files.is_empty() {
            self.report.error(
                attribute.span,
                format!("this module is empty: `{}` holds no `*.xml` file", folder.display()),
            );
        }
        files
    }

    fn file(&mut self, attribute: &Attribute, path: &Path) -> Option<Element> {
        let bytes = match self.inputs.read(&self.on_disk(path), MAX_FILE_BYTES) {
            Ok(bytes) => bytes,
            Err(error) => {
                let neighbour = if self.report.wants_hint() { self.neighbour(path) } else { None };
                let message = format!("cannot read `{}`: {}", path.display(), cause(&error));
                let draft = self.report.error(attribute.span, message);
                if let Some(neighbour) = neighbour {
                    draft.did_you_mean(&neighbour);
                }
                return None;
            }
        };
        let mut root = xml::read(path, &bytes, self.report)?;
        grammar::check_module_file(&mut root, self.report).then_some(root)
    }

    /// A file or folder beside `missing` whose name is close to it.
    fn neighbour(&self, missing: &Path) -> Option<String> {
        let wanted = missing.file_name()?.to_str()?;
        let listing = Listing::of(&self.on_disk(missing.parent()?)).ok()?;
        let mut names = Vec::new();
        for name in listing.subfolders.iter().chain(&listing.xml_files) {
            if let Some(name) = name.to_str() {
                names.push(name);
            }
        }
        let with_extension = format!("{wanted}.xml");
        if names.contains(&with_extension.as_str()) {
            return Some(with_extension);
        }
        let found = suggest::closest(wanted, names)?;
        (found != wanted).then(|| found.into())
    }
}
