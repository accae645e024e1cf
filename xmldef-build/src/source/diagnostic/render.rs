//! Lays a diagnostic out as rustc does.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Draft, Location, Severity};
use crate::source::{SourceFile, Sources, Span};

/// A message can quote an attribute, and an attribute can be megabytes long.
const MAX_MESSAGE_CHARS: usize = 600;

/// Labels further apart get an excerpt each, as the renderer reads all that lies between them.
const MAX_LABEL_DISTANCE: u32 = 2000;

/// The most bytes of a line that are taken before or after the labels. A file may be one line.
const MAX_MARGIN: usize = 500;

/// A place, whether it is the one at fault, and what is said there.
type Label<'a> = (Span, AnnotationKind, &'a str);

pub(super) fn unlocated(severity: Severity, message: String) -> Diagnostic {
    let group = title(severity, &message);
    finish(severity, &message, None, group)
}

pub(super) fn located(draft: Draft, sources: &Sources) -> Diagnostic {
    let primary = draft.labels[0].0;
    let message = shorten(&draft.message);

    let mut labels = Vec::new();
    for (span, text) in &draft.labels {
        let kind =
            if labels.is_empty() { AnnotationKind::Primary } else { AnnotationKind::Context };
        labels.push((*span, kind, text.as_str()));
    }
    // The excerpt with the place at fault comes first.
    let mut group = title(draft.severity, &message);
    while let Some(&(first, ..)) = labels.first() {
        let mut near = Vec::new();
        for label in std::mem::take(&mut labels) {
            if label.0.is_near(first, MAX_LABEL_DISTANCE) {
                near.push(label);
            } else {
                labels.push(label);
            }
        }
        group = add_excerpt(group, sources.file(first), &near);
    }
    for help in &draft.helps {
        group = group.element(Level::HELP.message(printable(help)));
    }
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
    let mut plain_lines = Vec::new();
    let mut styled_lines = Vec::new();
    for (plain_line, styled_line) in plain.lines().zip(styled.lines()) {
        // An excerpt from a line that was cut has no path, but still gets the mark that goes before one.
        if plain_line.trim() != ":::" {
            plain_lines.push(plain_line);
            styled_lines.push(styled_line);
        }
    }
    Diagnostic {
        severity,
        message: message.into(),
        location,
        plain: plain_lines.join("\n"),
        styled: styled_lines.join("\n"),
    }
}

/// Only the text around the labels, so that a long file costs little.
fn add_excerpt<'a>(group: Group<'a>, file: &'a SourceFile, labels: &[Label<'a>]) -> Group<'a> {
    let mut first = usize::MAX;
    let mut last = 0;
    for (span, ..) in labels {
        first = first.min(span.range().start);
        last = last.max(span.range().end);
    }
    let (line_number, first_line) = file.line_at(first);
    let (_, last_line) = file.line_at(last);
    let start =
        first_line.start.max(file.text.floor_char_boundary(first.saturating_sub(MAX_MARGIN)));
    let end = last_line.end.min(file.text.ceil_char_boundary(last + MAX_MARGIN));

    let mut snippet: Snippet<'_, Annotation<'_>> =
        Snippet::source(&file.text[start..end]).line_start(line_number);
    for &(span, kind, label) in labels {
        let range = span.range();
        let label = if label.is_empty() { None } else { Some(shorten(label)) };
        snippet =
            snippet.annotation(kind.span(range.start - start..range.end - start).label(label));
    }
    let path = file.path.to_string_lossy();
    if start == first_line.start {
        return group.element(snippet.path(path));
    }
    // The renderer would count the column from where the line is cut.
    let place = locate(file, labels[0].0);
    group.element(Origin::path(path).line(place.line).char_column(place.column)).element(snippet)
}

fn locate(file: &SourceFile, span: Span) -> Location {
    let offset = span.range().start;
    let (line, range) = file.line_at(offset);
    let column = file.text[range.start..offset].chars().count() + 1;
    Location { path: file.path.clone(), line, column }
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
