//! The text of the files that a run has read, and places in it.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A stretch of one file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    file: u32,
    start: u32,
    end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Another stretch of the same file.
    pub fn with_range(self, range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32, ..self }
    }

    /// `range` of the same file, widened to whole characters of its `text`, and not empty unless that is.
    pub fn visible(self, text: &str, range: Range<usize>) -> Self {
        let start = text.floor_char_boundary(range.start.min(text.len().saturating_sub(1)));
        self.with_range(start..text.ceil_char_boundary(range.end.max(start + 1)))
    }

    /// Whether both start in the same file, at most `bytes` apart.
    pub fn is_near(self, other: Self, bytes: u32) -> bool {
        self.file == other.file && self.start.abs_diff(other.start) <= bytes
    }
}

pub(crate) struct SourceFile {
    /// The path as diagnostics show it.
    pub path: PathBuf,
    pub text: String,
    /// Where each `\n` is. Only a file that has a diagnostic needs it.
    line_breaks: OnceCell<Vec<usize>>,
}

impl SourceFile {
    /// The line that holds `offset`: its number from 1, and its range without the line break.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let breaks = self
            .line_breaks
            .get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at).collect());
        let earlier = breaks.partition_point(|at| *at < offset);
        let start = breaks[..earlier].last().map_or(0, |at| at + 1);
        let end = breaks.get(earlier).map_or(self.text.len(), |at| *at);
        (earlier + 1, start..end)
    }
}

#[derive(Default)]
pub(crate) struct Sources(Vec<SourceFile>);

impl Sources {
    /// Adds a file, and returns the span of all its text.
    pub fn add(&mut self, path: &Path, text: String) -> Span {
        let span = Span { file: self.0.len() as u32, start: 0, end: text.len() as u32 };
        self.0.push(SourceFile { path: path.into(), text, line_breaks: OnceCell::new() });
        span
    }

    pub fn file(&self, span: Span) -> &SourceFile {
        &self.0[span.file as usize]
    }

    /// The first place within `span` where `word` stands whole, or else all of `span`.
    pub fn narrow(&self, span: Span, word: &str) -> Span {
        let text = &self.file(span).text[span.range()];
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
        let found = text.match_indices(word).map(|(at, _)| at).find(|&at| {
            !text[..at].ends_with(is_name) && !text[at + word.len()..].starts_with(is_name)
        });
        found.map_or(span, |at| {
            let start = span.range().start + at;
            span.with_range(start..start + word.len())
        })
    }
}
