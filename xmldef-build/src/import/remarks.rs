//! What an import must say about what it could not carry.
//!
//! Each remark is a warning, and a comment in the XML. The comments are the whole list, since the
//! warnings of a run are limited in number.

use std::collections::HashMap;

use super::read::ProtoFile;
use super::xml::Node;
use crate::source::Span;
use crate::source::diagnostic::Report;

/// How much a remark matters. Those that matter most are told first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// The file is not valid protobuf.
    Error,
    /// Data or a method is missing from the schema.
    Missing,
    /// Something has another name, or a slightly different meaning.
    Changed,
}

struct Remark {
    weight: Weight,
    span: Span,
    message: String,
    help: &'static str,
    /// How many more places it stands for.
    others: usize,
}

#[derive(Default)]
pub(super) struct Remarks {
    remarks: Vec<Remark>,
    /// The positions of those that are told once, by their message.
    told_once: HashMap<String, usize>,
}

impl Remarks {
    /// Records a remark, and returns its comment. Only what is in a built-in file has no `span`.
    pub fn add(
        &mut self,
        weight: Weight,
        file: &ProtoFile,
        span: Option<Span>,
        message: String,
        help: &'static str,
    ) -> Node {
        let node = comment(file, span, &message);
        if let Some(span) = span {
            self.remarks.push(Remark { weight, span, message, help, others: 0 });
        }
        node
    }

    /// Records a remark that may apply in thousands of places. Only its first gives a warning.
    pub fn add_once(&mut self, file: &ProtoFile, span: Option<Span>, message: String) {
        if let Some(position) = self.told_once.get(&message) {
            self.remarks[*position].others += 1;
        } else if span.is_some() {
            self.told_once.insert(message.clone(), self.remarks.len());
            self.add(Weight::Changed, file, span, message, "");
        }
    }

    pub fn tell(mut self, report: &mut Report) {
        self.remarks.sort_by_key(|remark| (remark.weight, remark.others == 0));
        for Remark { weight, span, message, help, others } in self.remarks {
            let draft = match weight {
                Weight::Error => report.error(span, message),
                Weight::Missing | Weight::Changed => report.warning(span, message),
            };
            if !help.is_empty() {
                draft.help(help);
            }
            if others > 0 {
                draft.label(format!("and {others} more, each marked by a comment in the XML"));
            }
        }
    }
}

/// A comment that names the file and line of `span`.
pub(super) fn comment(file: &ProtoFile, span: Option<Span>, message: &str) -> Node {
    let name = &file.name;
    Node::Comment(match span {
        Some(span) => format!("{name}:{}: {message}", file.line(span)),
        None => format!("{name}: {message}"),
    })
}
