//! Opening a project's definition files.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path};
use std::rc::Rc;

use xmldef_descriptor::Dialect;

use super::folder::{self, Folder};
use super::markup::{self, Node, Word};
use super::{DEFINITIONS, dialect};
use crate::source::Order;
use crate::source::Span;
use crate::source::cause;
use crate::source::diagnostic::{Report, suggest};
use crate::source::limits::{MAX_INCLUSION_DEPTH, MAX_INCLUSIONS};
use crate::source::xml;

/// A file's tree, and its encoding if some bytes do not fit it.
type Parsed = (Rc<Node>, Option<&'static str>);

/// Paths here are relative to the folder of `entities.xml`.
pub(crate) struct Files<'a> {
    pub report: &'a mut Report,
    pub dialect: Dialect,
    /// What the manifest's modules declare.
    pub module_types: HashSet<String>,
    pub folder: Folder<'a>,
    /// Where a manifest names the folder.
    origin: Option<Span>,
    /// Each file that was opened, unless it had an error.
    parsed: Vec<Option<Parsed>>,
    /// The position in `parsed` of each path, as the disk spells it.
    positions: HashMap<String, usize>,
    /// The files that were found under another spelling: the one wanted, and the disk's.
    recased: HashMap<String, String>,
    /// The files that are being read, each for the sake of the one before it.
    open: Vec<(String, Span)>,
    inclusions: usize,
}

impl<'a> Files<'a> {
    pub fn new(folder: Folder<'a>, origin: Option<Span>, report: &'a mut Report) -> Self {
        Self {
            report,
            dialect: Dialect::default(),
            module_types: HashSet::new(),
            folder,
            origin,
            parsed: Vec::new(),
            positions: HashMap::new(),
            recased: HashMap::new(),
            open: Vec::new(),
            inclusions: 0,
        }
    }

    /// How the disk spells `path`, or else `path` itself.
    pub(super) fn spelling(&mut self, path: &str) -> String {
        let Some(found) = self.folder.locate(path) else { return path.into() };
        if found != path && found.to_lowercase() == path.to_lowercase() {
            self.recased.insert(path.into(), found.clone());
        }
        found
    }

    /// A file as far as it can be made out before the dialect is known. Nothing is reported.
    pub fn glance(&mut self, path: &str) -> Option<Node> {
        let decoded = xml::decode(&self.folder.read(path).ok()?);
        let mut unheard = Report::default();
        let file = unheard.sources.add(path.as_ref(), String::new());
        markup::document(&decoded, file, Dialect::KbEngine, &mut unheard)
    }

    /// The place for a diagnostic about a file that is not read.
    pub fn whole_file(&mut self, path: &str) -> Span {
        self.report.sources.add(&self.folder.shown(path), String::new())
    }

    /// The root of `entities.xml`.
    pub fn open_list(&mut self) -> Option<Rc<Node>> {
        self.open_file(&self.folder.list_name(), self.origin)
    }

    /// The root of a file that a project need not have.
    pub fn open_if_there(&mut self, path: &str) -> Option<Rc<Node>> {
        self.folder.find(path)?;
        self.open_file(path, self.origin)
    }

    /// Whether a file that was opened could not be read, so that a missing name proves nothing.
    pub fn is_broken(&mut self, path: &str) -> bool {
        let path = self.spelling(path);
        self.positions.get(&path).is_some_and(|position| self.parsed[*position].is_none())
    }

    /// Whether the file that the disk spells `path` was opened.
    pub fn was_opened(&self, path: &str) -> bool {
        self.positions.contains_key(path)
    }

    fn open_file(&mut self, path: &str, named_at: Option<Span>) -> Option<Rc<Node>> {
        let path = self.spelling(path);
        if !self.positions.contains_key(&path) {
            let parsed = self.parse(&path, named_at);
            self.positions.insert(path.clone(), self.parsed.len());
            self.parsed.push(parsed);
        }
        self.parsed[self.positions[&path]].as_ref().map(|(root, _)| root.clone())
    }

    fn parse(&mut self, path: &str, named_at: Option<Span>) -> Option<Parsed> {
        let shown = self.folder.shown(path);
        match self.folder.read(path) {
            Ok(bytes) => {
                let decoded = xml::decode(&bytes);
                let file = self.report.sources.add(&shown, decoded.text.clone());
                let root = markup::document(&decoded, file, self.dialect, self.report)?;
                Some((root.into(), decoded.misfit))
            }
            Err(error) => {
                let span = named_at.unwrap_or_else(|| self.whole_file(path));
                let advice = self.advice_on_missing(path);
                let fault = format!("cannot read `{}`: {}", shown.display(), cause(&error));
                let draft = self.report.error(span, fault);
                if let Some(advice) = advice {
                    draft.help(advice);
                }
                None
            }
        }
    }

    fn advice_on_missing(&mut self, path: &str) -> Option<String> {
        if !self.report.wants_hint() {
            return None;
        }
        if self.module_types.contains(folder::stem(path)) {
            return Some(
                "a module declares that name, and a `.def` file can use only others of its form"
                    .into(),
            );
        }
        let namesakes = self.folder.namesakes(path);
        if namesakes.len() > 1 {
            let namesakes = suggest::some_of(&namesakes);
            return Some(format!("{namesakes} differ only in letter case, so none is chosen"));
        }
        let mut neighbours = self.folder.contents(folder::split(path).0);
        neighbours.retain(|other| other != path && !other.ends_with('/'));
        // The stems alone, or every short name would be near every other.
        let wanted = folder::stem(path);
        let meant = suggest::closest(wanted, neighbours.iter().map(|other| folder::stem(other)))?;
        if meant.len() == 1 && !meant.eq_ignore_ascii_case(wanted) {
            return None;
        }
        let file = neighbours.iter().find(|other| folder::stem(other) == meant)?;
        Some(format!("there is a `{}`", folder::split(file).1))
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
        let path = self.spelling(&format!("{folder}{relative}.def"));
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
        for (root, misfit) in self.parsed.iter().flatten() {
            markup::report_unread(root, dialect::name(self.dialect), *misfit, self.report);
        }
    }

    /// One warning for all the files that were found in another letter case.
    pub fn report_recased(&mut self) {
        let mut recased = Vec::new();
        for (wanted, found) in &self.recased {
            recased.push((wanted.clone(), found.clone()));
        }
        recased.order();
        let Some(((wanted, found), rest)) = recased.split_first() else { return };
        let mut fault = format!("`{found}` is read for `{wanted}`, though its letter case differs");
        if !rest.is_empty() {
            let mut others = Vec::new();
            for (_, other) in rest {
                others.push(other.clone());
            }
            fault += &format!(", as does that of {}", suggest::some_of(&others));
        }
        let span = self.whole_file(found);
        self.report
            .warning(span, fault)
            .help("on Linux the engine needs each file spelt as the definitions name it");
    }
}
