//! Gathers all that a run finds, so that one run shows every mistake.

use std::collections::HashSet;

use super::{Diagnostic, Severity, render, suggest};
use crate::source::Order;
use crate::source::limits::{MAX_DIAGNOSTICS, MAX_HINTS};
use crate::source::{Sources, Span};

/// A diagnostic that is still being written.
pub(crate) struct Draft {
    pub(super) severity: Severity,
    pub(super) message: String,
    /// The first is the place at fault.
    pub(super) labels: Vec<(Span, String)>,
    pub(super) helps: Vec<String>,
}

impl Draft {
    /// Says something at the place at fault.
    pub fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.labels[0].1 = label.into();
        self
    }

    /// Shows another place that has a part in it.
    pub fn also(&mut self, span: Span, label: impl Into<String>) -> &mut Self {
        self.labels.push((span, label.into()));
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.helps.push(help.into());
        self
    }

    /// Offers the closest of a few `words`, or else lists them all.
    pub fn expected(&mut self, found: &str, words: &[&str]) -> &mut Self {
        match suggest::closest(found, words.iter().copied()) {
            Some(word) => self.did_you_mean(word),
            None => self.help(format!("expected {}", suggest::one_of(words))),
        }
    }

    pub fn did_you_mean(&mut self, word: &str) -> &mut Self {
        self.help(format!("did you mean `{word}`?"))
    }
}

/// The files of a run, and what was found in them.
#[derive(Default)]
pub(crate) struct Report {
    pub sources: Sources,
    drafts: Vec<Draft>,
    /// Takes the diagnostics past the limit, so callers need not check for it.
    overflow: Option<Draft>,
    /// A file that several entities include is read for each, but its faults are told once.
    told: HashSet<(Span, String)>,
    errors: usize,
    warnings: usize,
}

/// What a [`Report`] had found at some moment.
pub(crate) struct Mark {
    drafts: usize,
    told: HashSet<(Span, String)>,
    errors: usize,
    warnings: usize,
}

impl Report {
    pub fn mark(&self) -> Mark {
        Mark {
            drafts: self.drafts.len(),
            told: self.told.clone(),
            errors: self.errors,
            warnings: self.warnings,
        }
    }

    /// Forgets all that was found after `mark`, so that the same files can be read another way.
    pub fn rewind(&mut self, mark: &Mark) {
        self.drafts.truncate(mark.drafts);
        self.told.clone_from(&mark.told);
        self.errors = mark.errors;
        self.warnings = mark.warnings;
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Draft {
        self.add(Severity::Error, span, message.into())
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Draft {
        self.add(Severity::Warning, span, message.into())
    }

    fn add(&mut self, severity: Severity, span: Span, message: String) -> &mut Draft {
        let is_new = self.told.insert((span, message.clone()));
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += usize::from(is_new);
        let draft =
            Draft { severity, message, labels: vec![(span, String::new())], helps: Vec::new() };
        if is_new && *count <= MAX_DIAGNOSTICS {
            self.drafts.push_mut(draft)
        } else {
            self.overflow.insert(draft)
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether the next error is still worth a search through all of a schema's names.
    pub fn wants_hint(&self) -> bool {
        self.errors < MAX_HINTS
    }

    /// Whether further errors are only counted.
    pub fn is_full(&self) -> bool {
        self.errors >= MAX_DIAGNOSTICS
    }

    /// Everything found, in the order of the files and their lines.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.drafts.order_by_key(|draft| draft.labels[0].0);
        let mut diagnostics = Vec::new();
        for draft in self.drafts {
            diagnostics.push(render::located(draft, &self.sources));
        }
        for (severity, count, noun) in [
            (Severity::Warning, self.warnings, "warnings"),
            (Severity::Error, self.errors, "errors"),
        ] {
            if count > MAX_DIAGNOSTICS {
                let message = format!("{} more {noun} are not shown", count - MAX_DIAGNOSTICS);
                diagnostics.push(render::unlocated(severity, message));
            }
        }
        diagnostics
    }
}
