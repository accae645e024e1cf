//! One parsed `.proto` file, and the places in it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use prost_reflect::prost_types::FileDescriptorProto;

use super::options::Options;
use super::respell::respell;
use super::tokens::tokens;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::xml;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Syntax {
    #[default]
    Proto2,
    Proto3,
    Editions,
}

/// What the linker does not keep of a file.
#[derive(Default)]
pub(crate) struct ProtoFile {
    /// The name by which it is imported.
    pub name: String,
    /// Its name in the pool, which no other file has.
    pub(super) key: String,
    /// Whether the user named it, and did not only import it.
    pub is_listed: bool,
    pub syntax: Syntax,
    pub options: Options,
    /// Empty for a built-in file.
    pub text: String,
    line_starts: Vec<usize>,
    /// By path in its descriptor.
    spans: HashMap<Vec<i32>, Span>,
}

impl ProtoFile {
    pub(super) fn built_in(descriptor: &FileDescriptorProto) -> Self {
        let name = descriptor.name().to_owned();
        Self { key: name.clone(), name, syntax: syntax(descriptor), ..Self::default() }
    }

    /// The file, its descriptor for the linker, and the place where it starts.
    pub(super) fn parse(
        path: &Path,
        name: String,
        bytes: &[u8],
        report: &mut Report,
    ) -> Option<(Self, FileDescriptorProto, Span)> {
        let (text, whole) = decode(path, bytes, report)?;
        let respelled = match respell(&text) {
            Ok(respelled) => respelled,
            Err(edition) => {
                report
                    .error(whole.visible(&text, edition), "this edition is not known")
                    .help("editions 2023 and 2024 can be imported");
                return None;
            }
        };
        let parsed_text = &respelled.text;
        let span = |range: Range<usize>| {
            whole.visible(&text, respelled.original(range.start)..respelled.original(range.end))
        };

        let key = Path::new(".").join(path).display().to_string();
        let mut descriptor = match protox_parse::parse(&key, parsed_text) {
            Ok(descriptor) => descriptor,
            Err(error) => {
                let end = parsed_text.trim_end().len();
                let place = error.span().unwrap_or(end.saturating_sub(1)..end);
                let found = parsed_text.get(place.start..).and_then(|rest| rest.chars().next());
                let draft = report.error(span(place), error.to_string());
                // Such as a no-break space, which looks like any other.
                if let Some(found) = found.filter(|found| !found.is_ascii() || found.is_control()) {
                    let code = u32::from(found);
                    draft.help(format!("U+{code:04X} can stand only in a comment or a string"));
                }
                return None;
            }
        };

        let parsed_lines = line_starts(parsed_text);
        let offset = |line: i32, column: i32| parsed_lines[line as usize] + column as usize;
        let mut spans = HashMap::new();
        for location in descriptor.source_code_info.take().unwrap_or_default().location {
            let range = match location.span[..] {
                [line, start, end] => offset(line, start)..offset(line, end),
                [line, start, last_line, end] => offset(line, start)..offset(last_line, end),
                _ => continue,
            };
            spans.insert(location.path, span(range));
        }

        let syntax = if respelled.is_edition { Syntax::Editions } else { syntax(&descriptor) };
        // For proto3 the linker also refuses fields such as `a_b` and `ab`, which protoc takes.
        descriptor.syntax = None;
        let options = Options::take_from(&mut descriptor);
        let line_starts = line_starts(&text);
        let start = whole.visible(&text, 0..0);
        let file = Self { name, key, is_listed: false, syntax, options, text, line_starts, spans };
        Some((file, descriptor, start))
    }

    pub fn span(&self, path: &[i32]) -> Option<Span> {
        self.spans.get(path).copied()
    }

    /// What a diagnostic about `path` points at: its head, or else that of the nearest thing that holds it.
    pub fn place(&self, path: &[i32]) -> Option<Span> {
        (0..=path.len()).rev().find_map(|length| self.head(&path[..length]))
    }

    /// The place of a block such as `message M {`, without its body.
    pub fn head(&self, path: &[i32]) -> Option<Span> {
        let span = self.span(path)?;
        let start = span.range().start;
        let brace = tokens(&self.text[span.range()]).find(|token| token.text == "{");
        Some(brace.map_or(span, |brace| span.with_range(start..start + brace.end())))
    }

    /// From 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|start| *start <= span.range().start)
    }
}

/// The text of a file, and the span of all of it.
fn decode(path: &Path, bytes: &[u8], report: &mut Report) -> Option<(String, Span)> {
    let decoded = xml::decode(bytes);
    let whole = report.sources.add(path, decoded.text.clone());
    if !xml::check_encoding(&decoded, whole, report) {
        return None;
    }
    // protoc takes any bytes in a comment, so many real files have them.
    if let Some(encoding) = decoded.misfit
        && let Some(at) = decoded.text.find(char::REPLACEMENT_CHARACTER)
    {
        let message = format!("the text in this file that is not valid {encoding} is not carried");
        report
            .warning(whole.visible(&decoded.text, at..at), message)
            .help("save the file as UTF-8, and import it again");
    }
    Some((decoded.text, whole))
}

fn syntax(descriptor: &FileDescriptorProto) -> Syntax {
    if descriptor.syntax() == "proto3" { Syntax::Proto3 } else { Syntax::Proto2 }
}

fn line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
}
