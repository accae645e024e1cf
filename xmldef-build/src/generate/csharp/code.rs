//! Pieces of C# source.

use crate::generate::common::{ascii_literal, doc_lines};

/// The statements of one method.
#[derive(Default)]
pub(super) struct Code {
    lines: Vec<String>,
    depth: usize,
    locals: usize,
}

impl Code {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.depth) + line.as_ref());
    }

    /// Goes on with the last line.
    pub fn append(&mut self, text: &str) {
        if let Some(line) = self.lines.last_mut() {
            line.push_str(text);
        }
    }

    /// `head`, and `body` in braces.
    pub fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        if !head.as_ref().is_empty() {
            self.line(head);
        }
        self.line("{");
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    /// A name that no other local of the method has.
    pub fn local(&mut self, stem: &str) -> String {
        self.locals += 1;
        format!("{stem}{}", self.locals)
    }

    /// Declares a local, and returns its name.
    pub fn declare(&mut self, stem: &str, value: impl AsRef<str>) -> String {
        let name = self.local(stem);
        self.line(format!("var {name} = {};", value.as_ref()));
        name
    }

    /// What `body` writes.
    pub fn text(body: impl FnOnce(&mut Self)) -> String {
        let mut code = Self::default();
        body(&mut code);
        code.lines.join("\n")
    }

    /// What `body` writes, in braces.
    pub fn body(body: impl FnOnce(&mut Self)) -> String {
        Self::text(|code| code.block("", body))
    }
}

/// A string literal, in ASCII alone.
pub(super) fn literal(text: &str) -> String {
    ascii_literal(text, b"")
}

/// A doc comment, and `[Obsolete]` if it is due.
pub(super) fn attributes(doc: Option<&str>, fallback: &str, is_deprecated: bool) -> String {
    let mut lines = Vec::new();
    for line in doc_lines(doc) {
        // XML has no way to write these two.
        let writable = line.replace(['\u{fffe}', '\u{ffff}'], "");
        lines.push(quick_xml::escape::partial_escape(writable).into_owned());
    }
    let text = if lines.is_empty() { fallback.into() } else { lines.join("\n/// ") };
    let obsolete = if is_deprecated { "\n[Sys::Obsolete]" } else { "" };
    format!("/// <summary>{text}</summary>{obsolete}")
}
