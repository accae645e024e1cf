//! TypeScript source, built line by line.

use crate::generate::common::{ascii_literal, doc_lines};

/// Lines of code. Their brackets decide how they are indented.
#[derive(Default)]
pub(super) struct Code {
    lines: Vec<String>,
}

impl Code {
    pub fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn lines(&mut self, text: &str) {
        self.lines.extend(text.lines().map(String::from));
    }

    /// Adds an empty line, unless one is there or a block has just begun.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|last| !last.is_empty() && !last.ends_with('{')) {
            self.line("");
        }
    }

    pub fn append(&mut self, other: Code) {
        self.lines.extend(other.lines);
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn contains(&self, text: &str) -> bool {
        self.lines.iter().any(|line| line.contains(text))
    }

    /// The schema's `doc` as a comment, in which it ends nothing and is no tag, link or markup.
    pub fn doc(&mut self, doc: Option<&str>, is_deprecated: bool) {
        let mut lines: Vec<_> = doc_lines(doc).map(|line| as_text(&line)).collect();
        if is_deprecated {
            lines.push("@deprecated".into());
        }
        match &lines[..] {
            [] => {}
            [only] => self.line(format!("/** {only} */")),
            _ => {
                self.line("/**");
                for line in lines {
                    self.line(format!(" * {line}"));
                }
                self.line(" */");
            }
        }
    }

    pub fn into_text(self) -> String {
        let mut text = String::new();
        let mut depth = 0_usize;
        for line in self.lines {
            let is_comment = line.starts_with(['/', ' ']);
            if line.starts_with(['}', ']', ')']) {
                depth = depth.saturating_sub(1);
            }
            if !line.is_empty() {
                text += &"  ".repeat(depth);
            }
            text += &line;
            text.push('\n');
            if !is_comment && line.ends_with(['{', '[', '(']) {
                depth += 1;
            }
        }
        text
    }
}

/// Editors show a comment as Markdown, and compilers and bundlers obey words after `@` and `#`.
fn as_text(line: &str) -> String {
    let mut text = String::new();
    for char in line.chars() {
        match char {
            '@' | '#' => text += &format!("&#{};", u32::from(char)),
            '/' if text.ends_with('*') => text += "\\/",
            '\\' | '`' | '*' | '<' | '[' | '&' | '~' => text.extend(['\\', char]),
            _ => text.push(char),
        }
    }
    text
}

/// A string literal in ASCII, which is also safe inside a `<script>`.
pub(super) fn literal(text: &str) -> String {
    ascii_literal(text, b"<")
}
