//! Text to a tree, with the checks of well-formedness that quick-xml leaves to its caller.

use std::ops::Range;

use quick_xml::errors::{Error, IllFormedError, SyntaxError};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::text::{Decoded, check_encoding, report_misfit};
use super::{Attribute, Element};
use crate::source::Span;
use crate::source::diagnostic::{Draft, Report, suggest};
use crate::source::limits::{MAX_ATTRIBUTES, MAX_ELEMENT_DEPTH};

/// A fault has been reported. After one, the rest of a file means nothing.
struct Stop;

impl From<&mut Draft> for Stop {
    fn from(_: &mut Draft) -> Self {
        Self
    }
}

struct Parser<'a> {
    decoded: &'a Decoded,
    file: Span,
    report: &'a mut Report,
    open: Vec<Element>,
    root: Option<Element>,
}

pub(super) fn document(decoded: &Decoded, file: Span, report: &mut Report) -> Option<Element> {
    Parser { decoded, file, report, open: Vec::new(), root: None }.run().ok()
}

impl Parser<'_> {
    fn run(mut self) -> Result<Element, Stop> {
        if !check_encoding(self.decoded, self.file, self.report) {
            return Err(Stop);
        }
        let text = &self.decoded.text;
        // quick-xml steps over a BOM without counting it, and a file can have two.
        let skipped = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut reader = Reader::from_str(&text[skipped..]);
        loop {
            let start = skipped + reader.buffer_position() as usize;
            let event = match reader.read_event() {
                Ok(event) => event,
                Err(error) => {
                    return Err(self.malformed(&error, skipped + reader.error_position() as usize));
                }
            };
            let range = start..skipped + reader.buffer_position() as usize;
            if !matches!(event, Event::Comment(_)) {
                self.check_decoded(range.clone())?;
            }
            match event {
                Event::Start(tag) => self.open(&tag, start)?,
                Event::Empty(tag) => {
                    self.open(&tag, start)?;
                    self.close();
                }
                Event::End(_) => self.close(),
                Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) => self.text(range)?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
                Event::Eof => return self.finish(),
            }
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.file.visible(&self.decoded.text, range)
    }

    fn error(&mut self, range: Range<usize>, message: impl Into<String>) -> &mut Draft {
        self.report.error(self.span(range), message)
    }

    fn check_decoded(&mut self, range: Range<usize>) -> Result<(), Stop> {
        let Some(encoding) = self.decoded.misfit else { return Ok(()) };
        let Some(at) = self.decoded.text[range.clone()].find(char::REPLACEMENT_CHARACTER) else {
            return Ok(());
        };
        report_misfit(self.span(range.start + at..range.start + at), encoding, self.report);
        Err(Stop)
    }

    fn open(&mut self, tag: &BytesStart<'_>, start: usize) -> Result<(), Stop> {
        let name = tag.name().0;
        let span = self.span(start + 1..start + 1 + name.len());
        if name.is_empty() {
            self.report
                .error(span, "a tag must start with its name")
                .help("write `&lt;` for a `<` in text");
            return Err(Stop);
        }
        if let Some(root) = &self.root {
            self.report
                .error(span, "a file can have only one root element")
                .also(root.span, "the first one");
            return Err(Stop);
        }
        if self.open.len() == MAX_ELEMENT_DEPTH {
            self.report
                .error(span, format!("elements nest deeper than the limit of {MAX_ELEMENT_DEPTH}"));
            return Err(Stop);
        }
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            if attributes.len() == MAX_ATTRIBUTES {
                self.report.error(
                    span,
                    format!("an element has more than the limit of {MAX_ATTRIBUTES} attributes"),
                );
                return Err(Stop);
            }
            let attribute = attribute.map_err(|error| self.bad_attribute(&error, start + 1))?;
            let name_span = self.span_of(attribute.key.0);
            let span = self.span_of(&attribute.value);
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|_| {
                let fault = "this `&` starts no entity that XML knows";
                self.report.error(span, fault).help("write `&amp;` for the character itself")
            })?;
            attributes.push(Attribute {
                name: attribute.key.0.into(),
                name_span,
                value: value.into(),
                span,
            });
        }
        self.open.push(Element {
            name: name.into(),
            span,
            attributes,
            children: Vec::new(),
            text: None,
            lost_children: false,
        });
        Ok(())
    }

    /// The span of a slice of the file's text. An empty value stands for its quotes.
    fn span_of(&self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.decoded.text.as_ptr().addr();
        self.span(if slice.is_empty() { start - 1..start + 1 } else { start..start + slice.len() })
    }

    fn close(&mut self) {
        let Some(element) = self.open.pop() else { return };
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
    }

    fn text(&mut self, range: Range<usize>) -> Result<(), Stop> {
        let text =
            self.decoded.text[range].trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let Some(first_line) = text.lines().next() else { return Ok(()) };
        let span = self.span_of(first_line);
        match self.open.last_mut() {
            Some(element) => element.text = element.text.or(Some(span)),
            None => {
                self.report.error(span, "text outside the root element");
                return Err(Stop);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Element, Stop> {
        let end = self.decoded.text.trim_end().len().saturating_sub(1);
        if let Some(unclosed) = self.open.pop() {
            self.error(
                end..end,
                format!("the file is cut short: `<{}>` is never closed", unclosed.name),
            )
            .label("the file ends here")
            .also(unclosed.span, "opened here");
            return Err(Stop);
        }
        Ok(self.root.take().ok_or_else(|| self.error(0..0, "the file holds no XML element"))?)
    }

    fn malformed(&mut self, error: &Error, at: usize) -> Stop {
        let opened = self.open.last().map(|element| element.span);
        match error {
            Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found }) => {
                let draft = self.error(
                    at..at + found.len() + 3,
                    format!("expected `</{expected}>`, found `</{found}>`"),
                );
                if let Some(opened) = opened {
                    draft.also(opened, "this element is still open");
                }
                draft.help(match suggest::closest(found, [&**expected]) {
                    Some(meant) => format!("did you mean `</{meant}>`?"),
                    None => format!(
                        "an element with no children ends in `/>`, as in `<{expected} … />`"
                    ),
                })
            }
            Error::Syntax(
                SyntaxError::UnclosedSingleQuotedAttributeValue
                | SyntaxError::UnclosedDoubleQuotedAttributeValue,
            ) => self.error(
                at..at,
                "this tag never ends: a closing quote is missing, or the file is cut short",
            ),
            Error::Syntax(SyntaxError::InvalidBangMarkup) => self
                .error(at..at + 2, "`<!` must start a comment")
                .help("a comment is `<!-- … -->`"),
            Error::Syntax(cause) => {
                self.error(at..at, "the file is cut short").label(cause.to_string())
            }
            Error::IllFormed(cause) => self.error(at..at, format!("malformed XML: {cause}")),
            _ => self.error(at..at, format!("malformed XML: {error}")),
        }
        .into()
    }

    /// `tag` is the offset from which quick-xml counts the error's positions.
    fn bad_attribute(&mut self, error: &AttrError, tag: usize) -> Stop {
        let word = |at: usize| {
            let rest = self.decoded.text.get(tag + at..).unwrap_or_default();
            self.span(tag + at..tag + at + rest.find([' ', '\n', '=', '/', '>']).unwrap_or(0))
        };
        let (at, fault) = match *error {
            AttrError::Duplicated(again, first) => {
                let again = word(again);
                let first = word(first);
                return self
                    .report
                    .error(again, "this attribute is given twice")
                    .also(first, "first here")
                    .into();
            }
            AttrError::ExpectedName(at) => (at, "expected an attribute's name"),
            AttrError::ExpectedEq(at) => (at, "expected `=` after an attribute's name"),
            AttrError::ExpectedValue(at) => (at, "expected a quoted value after `=`"),
            AttrError::UnquotedValue(at) => (at, "an attribute's value must be in straight quotes"),
            AttrError::ExpectedQuote(at, _) => (at, "an attribute's closing quote is missing"),
        };
        let span = word(at);
        self.report
            .error(span, fault)
            .help("attributes are name=\"value\"; check the quotes and the `>` before this place")
            .into()
    }
}
