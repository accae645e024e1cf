//! The front end for xmldef's own schema language.
//!
//! [`load`] reads the files and holds each against the grammar. [`lower`] then
//! turns the elements into a descriptor. Neither stops at an error: what is
//! wrong is reported once and left out, and whatever depends on it keeps quiet.

mod check;
mod lower;
mod project;
mod syntax;

use xmldef_descriptor::Descriptor;

use crate::frontend::outline::Outline;
use crate::source::diagnostic::Report;
pub(crate) use project::{Project, load};

/// The descriptor, without its hashes. It is whole only if no error was reported.
pub(crate) fn lower(project: &Project, outline: &mut Outline, report: &mut Report) -> Descriptor {
    let (mut descriptor, graph) = lower::project(project, outline, report);
    check::modules(&descriptor, &graph, report);
    check::struct_nesting(&descriptor, &graph, report);
    check::stored_references(&descriptor, &graph, report);
    check::visibility(&mut descriptor, &graph, report);
    descriptor
}
