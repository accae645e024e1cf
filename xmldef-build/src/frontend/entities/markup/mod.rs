//! The XML that the engines accept, which no conforming parser does.
//!
//! A node remembers what was read of it, so that all the rest can be reported as ignored.

mod parse;
mod unread;

use std::cell::{Cell, RefCell};

pub(crate) use parse::document;
pub(crate) use unread::report_unread;

use crate::source::Span;

const RENAMED_FROM: &str = "RenamedFrom";
const RETIRED: &str = "Retired";

/// A name or a text.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    /// In the file's own encoding, which KBEngine hashes and sends.
    pub bytes: Vec<u8>,
    pub span: Span,
}

pub(crate) struct Node {
    pub name: Word,
    pub attributes: Vec<(Word, Word)>,
    /// Each run that is not blank, trimmed.
    texts: Vec<Word>,
    children: Vec<Node>,
    /// What its content starts with.
    pub first: Option<Content>,
    /// Whether its first text comes before any element.
    is_text_first: bool,
    is_read: Cell<bool>,
    is_text_read: Cell<bool>,
    is_skipped: Cell<bool>,
    /// The children that were looked for, to suggest for one that nobody read.
    sought: RefCell<Vec<SoughtTag>>,
}

#[derive(PartialEq)]
struct SoughtTag {
    name: &'static str,
    can_repeat: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Text,
    Comment,
    Markup,
}

impl Node {
    pub fn span(&self) -> Span {
        self.name.span
    }

    /// Each child.
    pub fn entries(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().map(Self::read)
    }

    /// Each child that has one of these names.
    pub fn all<'a>(&'a self, names: &'a [&'static str]) -> impl Iterator<Item = &'a Self> {
        self.seek(names, true);
        self.named(names)
    }

    /// The first child of that name.
    pub fn child(&self, name: &'static str) -> Option<&Self> {
        self.seek(&[name], false);
        self.children.iter().find(|child| child.name.text == name).map(Self::read)
    }

    /// The children of the first child of that name.
    pub fn block(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.child(name).into_iter().flat_map(Self::entries)
    }

    /// Its children, which do not count as read for that.
    pub fn peek(&self) -> &[Self] {
        &self.children
    }

    /// Its first text.
    pub fn text(&self) -> Option<&Word> {
        self.is_text_read.set(true);
        self.texts.first()
    }

    /// Its first text, unless an element comes before that.
    pub fn leading_text(&self) -> Option<&Word> {
        if self.is_text_first { self.text() } else { None }
    }

    /// Accepts these children, which mean something to the engine but nothing here.
    pub fn skip(&self, names: &[&'static str]) {
        self.seek(names, false);
        for child in self.named(names) {
            child.skip_contents();
        }
    }

    pub fn skip_contents(&self) {
        self.is_skipped.set(true);
    }

    /// Each `<RenamedFrom>`, which is our own tag.
    pub fn former_names(&self) -> Vec<String> {
        self.seek(&[RENAMED_FROM], true);
        let mut names = Vec::new();
        for child in &self.children {
            if child.name.text == RENAMED_FROM
                && !child.texts.is_empty()
                && let Some(name) = child.read().text()
            {
                names.push(name.text.clone());
            }
        }
        names
    }

    /// Each child that is not a `<Retired>`.
    pub fn members(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| !child.is_retirement()).map(Self::read)
    }

    /// The members of the first child of that name.
    pub fn members_of(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.child(name).into_iter().flat_map(Self::members)
    }

    /// The name in each `<Retired>` among its children, which is our own tag.
    pub fn retired_names(&self) -> Vec<Word> {
        self.seek(&[RETIRED], true);
        let mut names = Vec::new();
        for child in &self.children {
            if child.is_retirement()
                && let Some(name) = child.read().text()
            {
                names.push(name.clone());
            }
        }
        names
    }

    /// The names that a list of members retires, between its members or inside one.
    pub fn retired_members(&self) -> Vec<Word> {
        let mut names = self.retired_names();
        for member in self.children.iter().filter(|child| !child.is_retirement()) {
            names.append(&mut member.retired_names());
        }
        names
    }

    /// The names that a `.def` or a dict retires, beside or within its `<Properties>`.
    pub fn retired_properties(&self) -> Vec<Word> {
        let mut names = self.retired_names();
        if let Some(properties) = self.child("Properties") {
            names.append(&mut properties.retired_members());
        }
        names
    }

    /// An entity or a property may be called `Retired` too, but holds no text of its own.
    fn is_retirement(&self) -> bool {
        self.name.text == RETIRED && self.children.is_empty() && !self.texts.is_empty()
    }

    pub fn read(&self) -> &Self {
        self.is_read.set(true);
        self
    }

    fn named<'a>(&'a self, names: &'a [&'static str]) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(|child| names.contains(&&*child.name.text)).map(Self::read)
    }

    fn seek(&self, names: &[&'static str], can_repeat: bool) {
        let mut sought = self.sought.borrow_mut();
        for each in names.iter().map(|name| SoughtTag { name, can_repeat }) {
            if !sought.contains(&each) {
                sought.push(each);
            }
        }
    }
}
