//! Bytes to an XML tree with spans. It knows nothing of any schema language.

mod parse;
mod text;
mod value;

use std::path::Path;

use crate::source::Span;
use crate::source::diagnostic::Report;
pub(crate) use text::{Decoded, check_encoding, decode, report_misfit};
pub(crate) use value::parse_integer;

#[derive(Debug)]
pub(crate) struct Element {
    pub name: String,
    /// The name in the start tag.
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    /// The first text inside it that is not blank.
    pub text: Option<Span>,
    /// Set by a front end that has reported a child and dropped it.
    pub lost_children: bool,
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub name: String,
    pub name_span: Span,
    /// With its entities resolved.
    pub value: String,
    /// The value as it is written.
    pub span: Span,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn children_named(&self, name: &str) -> impl Iterator<Item = &Element> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

/// Namespace declarations, and the attributes by which editors find the XSD.
pub(crate) fn is_xml_own(name: &str) -> bool {
    name == "xmlns"
        || name.split_once(':').is_some_and(|(prefix, local)| {
            matches!(prefix, "xml" | "xmlns" | "xsi")
                || matches!(local, "schemaLocation" | "noNamespaceSchemaLocation")
        })
}

/// Parses one file. If it is not well-formed, that is reported and there is no tree.
pub(crate) fn read(path: &Path, bytes: &[u8], report: &mut Report) -> Option<Element> {
    let decoded = text::decode(bytes);
    let file = report.sources.add(path, decoded.text.clone());
    parse::document(&decoded, file, report)
}
