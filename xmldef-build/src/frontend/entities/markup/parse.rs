//! Text to nodes, by the rules of KBEngine's TinyXML or of BigWorld's own reader.

use std::ops::Range;

use quick_xml::escape::unescape;
use xmldef_descriptor::Dialect;

use super::{Content, Node, Word};
use crate::source::Span;
use crate::source::diagnostic::{Draft, Report};
use crate::source::limits::{MAX_ATTRIBUTES, MAX_ELEMENT_DEPTH};
use crate::source::xml::{self, Decoded};

/// `&#x10FFFF;` is the longest.
const MAX_ENTITY_LEN: usize = 10;

struct Parser<'a> {
    decoded: &'a Decoded,
    file: Span,
    is_bigworld: bool,
    at: usize,
    report: &'a mut Report,
}

/// The root. If the engine could not read the file, that is reported and there is none.
pub(crate) fn document(
    decoded: &Decoded,
    file: Span,
    dialect: Dialect,
    report: &mut Report,
) -> Option<Node> {
    if !xml::check_encoding(decoded, file, report) {
        return None;
    }
    let at = decoded.text.len() - decoded.text.trim_start_matches('\u{feff}').len();
    Parser { decoded, file, is_bigworld: dialect == Dialect::BigWorld, at, report }.root()
}

fn starts_name(character: char) -> bool {
    character.is_ascii_alphabetic() || character == '_' || !character.is_ascii()
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.decoded.text[self.at..]
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.at += token.len();
        }
        is_next
    }

    fn take_while(&mut self, keep: fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.rest().find(|character| !keep(character)).unwrap_or(self.rest().len());
        start..self.at
    }

    fn skip_blanks(&mut self) {
        self.take_while(|character| character.is_ascii_whitespace());
    }

    /// What comes before `end`, which is stepped over too.
    fn take_until(&mut self, end: &str) -> Option<Range<usize>> {
        let start = self.at;
        let Some(length) = self.rest().find(end) else {
            self.error(start..start, format!("the file is cut short: no `{end}` follows this"));
            return None;
        };
        self.at += length + end.len();
        Some(start..start + length)
    }

    fn error(&mut self, range: Range<usize>, message: impl Into<String>) -> &mut Draft {
        self.report.error(self.file.visible(&self.decoded.text, range), message)
    }

    fn word(&self, range: Range<usize>, text: String) -> Word {
        let bytes = self.decoded.encoding.encode(&text).0.into();
        Word { text, bytes, span: self.file.visible(&self.decoded.text, range) }
    }

    fn name(&mut self) -> Word {
        let range = self.take_while(|c| starts_name(c) || c.is_ascii_digit() || "-.:".contains(c));
        self.word(range.clone(), self.decoded.text[range].into())
    }

    fn root(mut self) -> Option<Node> {
        loop {
            self.skip_blanks();
            if !self.rest().starts_with('<') {
                let fault = match self.rest() {
                    "" => "the file holds no XML element",
                    _ => "text before the root element",
                };
                self.error(self.at..self.at, fault);
                return None;
            }
            if self.skip_markup()?.is_none() {
                break;
            }
        }
        let root = self.element(0)?;
        loop {
            self.skip_blanks();
            if !self.rest().starts_with("<!--") || !self.rest().contains("-->") {
                break;
            }
            self.skip_markup()?;
        }
        if !self.rest().is_empty() {
            let span = self.file.visible(&self.decoded.text, self.at..self.at);
            self.report.warning(span, "the engine ignores all that follows the root element");
        }
        Some(root)
    }

    /// Steps over a comment or the like, if that is what this `<` starts.
    fn skip_markup(&mut self) -> Option<Option<Content>> {
        let start = self.at;
        if self.eat("<!--") {
            let mut open = 1;
            while open > 0 {
                let inside = self.take_until("-->")?;
                let nested = self.decoded.text[inside].matches("<!--").count();
                open = open - 1 + if self.is_bigworld { nested } else { 0 };
            }
            return Some(Some(Content::Comment));
        }
        if self.rest()[1..].starts_with(starts_name) {
            return Some(None);
        }
        let is_instruction = self.rest()[1..].starts_with(['?', '!']);
        if !is_instruction && self.is_bigworld {
            self.error(start..start, "a tag must start with its name")
                .help("write `&lt;` for a `<` in text");
            return None;
        }
        self.take_until(">")?;
        if !is_instruction {
            let span = self.file.visible(&self.decoded.text, start..self.at);
            self.report.warning(span, "the engine skips this, as no name follows its `<`");
        }
        Some(Some(Content::Markup))
    }

    fn element(&mut self, depth: usize) -> Option<Node> {
        self.at += 1;
        let mut node = Node::new(self.name());
        if depth == MAX_ELEMENT_DEPTH {
            let fault = format!("elements nest deeper than the limit of {MAX_ELEMENT_DEPTH}");
            self.report.error(node.span(), fault);
            return None;
        }
        let is_open = self.attributes(&mut node)?;
        if self.is_bigworld {
            node.adopt_attributes();
        }
        if is_open {
            self.contents(&mut node, depth)?;
        }
        Some(node)
    }

    /// Reads to the end of a start tag, and says whether contents follow.
    fn attributes(&mut self, node: &mut Node) -> Option<bool> {
        loop {
            self.skip_blanks();
            if self.eat("/>") {
                return Some(false);
            } else if self.eat(">") {
                return Some(true);
            }
            let name = self.name();
            self.skip_blanks();
            if name.text.is_empty() || !self.eat("=") {
                let fault = match self.rest() {
                    "" => "the file is cut short",
                    _ => "expected name=\"value\", `>` or `/>`",
                };
                self.report.error(name.span, fault).also(node.span(), "in this tag");
                return None;
            }
            self.skip_blanks();
            let range = match ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
                Some(quote) => self.take_until(quote)?,
                None => self.take_while(|c| !c.is_ascii_whitespace() && !"/>".contains(c)),
            };
            if let Some((first, _)) =
                node.attributes.iter().find(|(first, _)| first.text == name.text)
            {
                self.report
                    .error(name.span, "this attribute is given twice")
                    .also(first.span, "first here");
                return None;
            } else if node.attributes.len() == MAX_ATTRIBUTES {
                let fault =
                    format!("an element has more than the limit of {MAX_ATTRIBUTES} attributes");
                self.report.error(node.span(), fault);
                return None;
            }
            let value = self.resolve_entities(&self.decoded.text[range.clone()], range.clone());
            node.attributes.push((name, self.word(range, value)));
        }
    }

    fn contents(&mut self, node: &mut Node, depth: usize) -> Option<()> {
        loop {
            self.skip_blanks();
            let content = if self.eat("</") {
                return self.end_tag(node);
            } else if self.rest().is_empty() {
                let fault =
                    format!("the file is cut short: `<{}>` is never closed", node.name.text);
                self.report.error(node.span(), fault);
                return None;
            } else if self.rest().starts_with("<![CDATA[") || !self.rest().starts_with('<') {
                self.text(node)?
            } else if let Some(skipped) = self.skip_markup()? {
                skipped
            } else {
                node.children.push(self.element(depth + 1)?);
                Content::Markup
            };
            node.first = node.first.or(Some(content));
        }
    }

    fn end_tag(&mut self, node: &Node) -> Option<()> {
        let name = self.name();
        let expected = &node.name.text;
        self.skip_blanks();
        if self.eat(">") && name.text == *expected {
            return Some(());
        }
        let fault = match self.rest() {
            "" if expected.starts_with(&name.text) => "the file is cut short".into(),
            _ if name.text == *expected => "expected `>` after this name".into(),
            _ => format!("expected `</{expected}>`, found `</{}>`", name.text),
        };
        self.report.error(name.span, fault).also(node.span(), "this element is still open");
        None
    }

    fn text(&mut self, node: &mut Node) -> Option<Content> {
        let is_verbatim = self.eat("<![CDATA[");
        let range =
            if is_verbatim { self.take_until("]]>")? } else { self.take_while(|c| c != '<') };
        let written = self.decoded.text[range.clone()].trim_ascii_end();
        let range = range.start..range.start + written.len();
        let text = if is_verbatim {
            written.into()
        } else if self.is_bigworld {
            self.resolve_entities(written, range.clone())
        } else {
            let condensed = Vec::from_iter(written.split_ascii_whitespace()).join(" ");
            self.resolve_entities(&condensed, range.clone())
        };
        let text = self.word(range, text.trim_ascii().into());
        if let Some(first) = node.texts.first().filter(|_| self.is_bigworld) {
            self.report
                .error(text.span, format!("`<{}>` has a second text", node.name.text))
                .also(first.span, "BigWorld allows only this one");
            return None;
        }
        node.is_text_first |= node.texts.is_empty() && node.children.is_empty();
        node.texts.push(text);
        Some(Content::Text)
    }

    /// KBEngine drops an `&` that starts no entity.
    fn resolve_entities(&mut self, written: &str, range: Range<usize>) -> String {
        let mut parts = written.split('&');
        let mut text = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let entity = part.split_once(';').filter(|(name, _)| name.len() < MAX_ENTITY_LEN);
            match entity.and_then(|(name, rest)| {
                Some(unescape(&format!("&{name};")).ok()?.into_owned() + rest)
            }) {
                Some(resolved) => text += &resolved,
                None if self.is_bigworld => text += &format!("&{part}"),
                None => {
                    let span = self.file.visible(&self.decoded.text, range.clone());
                    self.report
                        .warning(span, "KBEngine drops an `&` that starts no entity")
                        .help("write `&amp;`");
                    text += part;
                }
            }
        }
        text
    }
}

impl Node {
    fn new(name: Word) -> Self {
        Self {
            name,
            attributes: Vec::new(),
            texts: Vec::new(),
            children: Vec::new(),
            first: None,
            is_text_first: false,
            is_read: false.into(),
            is_text_read: false.into(),
            is_skipped: false.into(),
            sought: Default::default(),
        }
    }

    /// To BigWorld an attribute is one more child.
    fn adopt_attributes(&mut self) {
        for (name, value) in std::mem::take(&mut self.attributes) {
            if xml::is_xml_own(&name.text) {
                continue;
            }
            let mut child = Self::new(name);
            if !value.text.is_empty() {
                child.texts.push(value);
            }
            self.children.push(child);
        }
    }
}
