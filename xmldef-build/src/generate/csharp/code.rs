//! Pieces of C# source.

use crate::generate::common::doc_lines;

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
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(escape).collect::<String>())
}

/// A doc comment, and `[Obsolete]` if it is due.
pub(super) fn attributes(doc: Option<&str>, fallback: &str, is_deprecated: bool) -> String {
    // XML has no way to write these two.
    let lines = doc_lines(doc).map(|line| {
        quick_xml::escape::partial_escape(line.replace(['\u{fffe}', '\u{ffff}'], "")).into_owned()
    });
    let text =
        lines.reduce(|text, line| text + "\n/// " + &line).unwrap_or_else(|| fallback.into());
    format!("/// <summary>{text}</summary>{}", if is_deprecated { "\n[Sys::Obsolete]" } else { "" })
}
