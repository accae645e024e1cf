//! Lays a diagnostic out as rustc does.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Draft, Location, Severity};
use crate::source::{SourceFile, Sources, Span};

/// A message can quote an attribute, and an attribute can be megabytes long.
const MAX_MESSAGE_CHARS: usize = 600;

pub(super) fn unlocated(severity: Severity, message: String) -> Diagnostic {
    let group = title(severity, &message);
    finish(severity, &message, None, group)
}

pub(super) fn located(draft: Draft, sources: &Sources) -> Diagnostic {
    let primary = draft.labels[0].0;
    let message = shorten(&draft.message);

    // One excerpt for each file, the one at fault first.
    let mut group = title(draft.severity, &message);
    let mut rest: Vec<_> = draft.labels.iter().enumerate().collect();
    while let Some((_, (first, _))) = rest.first().copied() {
        let in_file = rest.extract_if(.., |(_, (span, _))| span.is_in_same_file(*first));
        let labels: Vec<_> =
            in_file.map(|(order, (span, label))| (order == 0, *span, &**label)).collect();
        group = group.element(excerpt(sources.file(*first), &labels));
    }
    let group = group.elements(draft.helps.iter().map(|help| Level::HELP.message(printable(help))));
    finish(draft.severity, &message, Some(locate(sources.file(primary), primary)), group)
}

fn title(severity: Severity, message: &str) -> Group<'_> {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    Group::with_title(level.primary_title(message))
}

fn finish(
    severity: Severity,
    message: &str,
    location: Option<Location>,
    group: Group<'_>,
) -> Diagnostic {
    let groups = [group];
    let plain = Renderer::plain().render(&groups);
    let styled = Renderer::styled().render(&groups);
    Diagnostic { severity, message: message.into(), location, plain, styled }
}

/// Only the lines from the first label to the last, so that a long file costs little.
fn excerpt<'a>(
    file: &'a SourceFile,
    labels: &[(bool, Span, &'a str)],
) -> Snippet<'a, Annotation<'a>> {
    let ranges = labels.iter().map(|(_, span, _)| span.range());
    let first = ranges.clone().map(|range| range.start).min().unwrap_or(0);
    let last = ranges.map(|range| range.end).max().unwrap_or(0);
    let start = line_start(&file.text, first);
    let end = file.text[last..].find('\n').map_or(file.text.len(), |newline| last + newline);

    let annotations = labels.iter().map(|&(is_primary, span, label)| {
        let kind = if is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
        let range = span.range();
        kind.span(range.start - start..range.end - start)
            .label((!label.is_empty()).then(|| shorten(label)))
    });
    Snippet::source(&file.text[start..end])
        .path(file.path.to_string_lossy())
        .line_start(line_number(&file.text, start))
        .annotations(annotations)
}

fn locate(file: &SourceFile, span: Span) -> Location {
    let offset = span.range().start;
    Location {
        path: file.path.clone(),
        line: line_number(&file.text, offset),
        column: file.text[line_start(&file.text, offset)..offset].chars().count() + 1,
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

fn line_number(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

/// The renderer passes help text through as it is, control codes included.
fn printable(text: &str) -> String {
    shorten(text).replace(char::is_control, "\u{fffd}")
}
