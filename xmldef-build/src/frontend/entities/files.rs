//! A project's folder: its definition files, and which scripts it has.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use xmldef_descriptor::Dialect;

use super::markup::{self, Node, Word};
use super::{DEFINITIONS, dialect};
use crate::source::Span;
use crate::source::diagnostic::{Report, suggest};
use crate::source::inputs::{Entries, Inputs, cause, has_extension};
use crate::source::limits::{MAX_FILE_BYTES, MAX_INCLUSION_DEPTH, MAX_INCLUSIONS};
use crate::source::xml::{self, Decoded};

const SCRIPT_FOLDERS: &[&str] = &["base", "cell", "client", "base/components", "cell/components"];
const SCRIPT_EXTENSIONS: &[&str] = &["py", "pyc", "pyo", "pyd"];

/// The folders that hold `.def` files, each with what names one of its files.
const COMMON_FOLDERS: &[(&str, &str)] = &[
    ("entity_defs", "`entities.xml` or a `<Parent>`"),
    ("entity_defs/interfaces", "an `<Interface>`"),
];
const KBENGINE_FOLDERS: &[(&str, &str)] = &[("entity_defs/components", "a slot's `<Type>`")];
const BIGWORLD_FOLDERS: &[(&str, &str)] =
    &[("component_defs", "`<Components>`"), ("service_defs", "`services.xml`")];

/// A file's tree, and its encoding if some bytes do not fit it.
type Parsed = (Rc<Node>, Option<&'static str>);

/// Paths here are relative to the folder of `entities.xml`.
pub(crate) struct Files<'a> {
    pub report: &'a mut Report,
    pub dialect: Dialect,
    base: &'a Path,
    list: &'a Path,
    /// Where a manifest names the folder.
    origin: Option<Span>,
    inputs: &'a mut Inputs,
    folders: HashMap<PathBuf, Rc<Entries>>,
    /// Each file that was opened.
    parsed: BTreeMap<String, Option<Parsed>>,
    /// The files that are being read, each for the sake of the one before it.
    open: Vec<(String, Span)>,
    inclusions: usize,
}

impl<'a> Files<'a> {
    pub fn new(
        base: &'a Path,
        list: &'a Path,
        origin: Option<Span>,
        inputs: &'a mut Inputs,
        report: &'a mut Report,
    ) -> Self {
        Self {
            report,
            dialect: Dialect::default(),
            base,
            list,
            origin,
            inputs,
            folders: HashMap::new(),
            parsed: BTreeMap::new(),
            open: Vec::new(),
            inclusions: 0,
        }
    }

    pub fn list_name(&self) -> String {
        self.list.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn shown(&self, path: impl AsRef<Path>) -> PathBuf {
        self.list.parent().unwrap_or(Path::new("")).join(path)
    }

    fn entries(&mut self, folder: &Path) -> Rc<Entries> {
        let on_disk = self.base.join(".").join(self.shown(folder));
        // The project's own folder may hold the build's output, so cargo must not watch it.
        let list = || self.inputs.entries(&on_disk, folder != Path::new("")).into();
        self.folders.entry(folder.into()).or_insert_with(list).clone()
    }

    /// Whether the file exists and, if it does, whether it holds anything.
    pub fn find(&mut self, path: &str) -> Option<bool> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.entries(folder.as_ref()).get(name).copied()
    }

    /// Whether `folder` has a script for `name`. BigWorld counts none that is empty.
    pub fn has_script(&mut self, folder: &str, name: &str) -> bool {
        let is_bigworld = self.dialect == Dialect::BigWorld;
        let extensions = &SCRIPT_EXTENSIONS[..if is_bigworld { 4 } else { 2 }];
        let mut found =
            extensions.iter().filter_map(|ending| self.find(&format!("{folder}/{name}.{ending}")));
        found.any(|is_filled| is_filled || !is_bigworld)
    }

    /// Whether it has no Python at all, so that sides follow from members.
    pub fn is_rust_project(&mut self) -> bool {
        let is_script = |name: &String| {
            name.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_EXTENSIONS.contains(&ending))
        };
        !SCRIPT_FOLDERS.iter().any(|folder| self.entries(folder.as_ref()).keys().any(is_script))
    }

    fn read(&mut self, path: &str) -> std::io::Result<Decoded> {
        let bytes = self.inputs.read(&self.base.join(self.shown(path)), MAX_FILE_BYTES)?;
        Ok(xml::decode(&bytes))
    }

    /// A file as far as it can be made out before the dialect is known. Nothing is reported.
    pub fn glance(&mut self, path: &str) -> Option<Node> {
        let decoded = self.read(path).ok()?;
        let mut unheard = Report::default();
        let file = unheard.sources.add(path.as_ref(), String::new());
        markup::document(&decoded, file, Dialect::KbEngine, &mut unheard)
    }

    /// The root of `entities.xml`.
    pub fn open_list(&mut self) -> Option<Rc<Node>> {
        self.open_file(&self.list_name(), self.origin)
    }

    /// The root of a file that a project need not have.
    pub fn open_if_there(&mut self, path: &str) -> Option<Rc<Node>> {
        self.find(path)?;
        self.open_file(path, self.origin)
    }

    /// Whether a file that was opened could not be read, so that a missing name proves nothing.
    pub fn is_broken(&self, path: &str) -> bool {
        matches!(self.parsed.get(path), Some(None))
    }

    fn open_file(&mut self, path: &str, named_at: Option<Span>) -> Option<Rc<Node>> {
        if !self.parsed.contains_key(path) {
            let parsed = self.parse(path, named_at);
            self.parsed.insert(path.into(), parsed);
        }
        self.parsed[path].as_ref().map(|(root, _)| root.clone())
    }

    fn parse(&mut self, path: &str, named_at: Option<Span>) -> Option<Parsed> {
        let shown = self.shown(path);
        let error = match self.read(path) {
            Ok(decoded) => {
                let file = self.report.sources.add(&shown, decoded.text.clone());
                let root = markup::document(&decoded, file, self.dialect, self.report)?;
                return Some((root.into(), decoded.misfit));
            }
            Err(error) => error,
        };
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let neighbours = self.entries(folder.as_ref());
        let span = named_at.unwrap_or_else(|| self.report.sources.add(&shown, String::new()));
        let draft = self
            .report
            .error(span, format!("cannot read `{}`: {}", shown.display(), cause(&error)));
        // The stems alone, or every short name would be near every other.
        let stem = |name: &'_ str| name.rfind('.').unwrap_or(name.len());
        let stems =
            neighbours.keys().filter(|other| *other != name).map(|other| &other[..stem(other)]);
        let wanted = &name[..stem(name)];
        if let Some(meant) = suggest::closest(wanted, stems)
            .filter(|meant| meant.len() > 1 || meant.eq_ignore_ascii_case(wanted))
        {
            let file = neighbours.keys().find(|other| other[..stem(other)] == *meant);
            draft.help(format!("there is a `{}`", file.map_or(meant, String::as_str)));
        }
        None
    }

    /// Opens `<name>.def` in a `folder` of `entity_defs`. [`leave`](Self::leave) must follow.
    pub fn enter(&mut self, folder: &str, name: &Word) -> Option<Rc<Node>> {
        self.enter_at(&format!("{DEFINITIONS}/{folder}"), name)
    }

    /// Opens `<name>.def` in any `folder` of the project. [`leave`](Self::leave) must follow.
    pub fn enter_at(&mut self, folder: &str, name: &Word) -> Option<Rc<Node>> {
        let relative = name.text.replace('\\', "/");
        if !Path::new(&relative).components().all(|part| matches!(part, Component::Normal(_))) {
            self.report
                .error(name.span, format!("`{}` leads out of the folder `{folder}`", name.text));
            return None;
        }
        let path = format!("{folder}{relative}.def");
        if let Some(first) = self.open.iter().position(|(open, _)| *open == path) {
            let draft = self.report.error(name.span, format!("`{}` includes itself", name.text));
            for (_, span) in &self.open[first..] {
                draft.also(*span, "by way of this");
            }
            return None;
        }
        self.inclusions = if self.open.is_empty() { 0 } else { self.inclusions + 1 };
        if self.open.len() > MAX_INCLUSION_DEPTH || self.inclusions > MAX_INCLUSIONS {
            let fault = format!(
                "an entity is over the limit of {MAX_INCLUSIONS} included files, {MAX_INCLUSION_DEPTH} deep"
            );
            self.report.error(self.open[0].1, fault);
            return None;
        }
        let root = self.open_file(&path, Some(name.span))?;
        self.open.push((path, name.span));
        Some(root)
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    pub fn report_unread(&mut self) {
        for (root, misfit) in self.parsed.values().flatten() {
            markup::report_unread(root, dialect::name(self.dialect), *misfit, self.report);
        }
    }

    /// Warns of each `.def` that was never opened, such as an entity's that the list forgets.
    pub fn report_unnamed(&mut self) {
        // Some file systems open a file by its name in any letter case.
        let opened: HashSet<_> = self.parsed.keys().map(|path| path.to_lowercase()).collect();
        let own =
            if self.dialect == Dialect::BigWorld { BIGWORLD_FOLDERS } else { KBENGINE_FOLDERS };
        for (folder, namer) in COMMON_FOLDERS.iter().chain(own) {
            for name in self.entries(folder.as_ref()).keys() {
                let path = format!("{folder}/{name}");
                let is_definition = has_extension(name.as_ref(), "def") && !name.starts_with('.');
                if is_definition && !opened.contains(&path.to_lowercase()) {
                    let span = self.report.sources.add(&self.shown(&path), String::new());
                    self.report
                        .warning(span, format!("nothing names `{path}`, so it is not read"))
                        .help(format!("name it in {namer}, or delete it"));
                }
            }
        }
    }
}
