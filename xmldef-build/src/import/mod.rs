//! `.proto` files to a schema's XML.
//!
//! `read` parses and links the files, `selection` chooses their types, `layout` gives each a module
//! and a name, `lower` makes the elements, and `output` writes them.

mod exported;
mod layout;
mod lower;
mod names;
mod output;
mod read;
mod remarks;
mod selection;
mod xml;

use std::path::Path;

use crate::source::diagnostic::Report;
use crate::source::{Diagnostic, Error, Result};
use layout::Layout;
use remarks::Remarks;
use selection::Selection;

/// Writes `manifest.xml` and its modules into `out`, with the same bytes on the wire as the `.proto` `files`.
///
/// Their imports are looked for in `includes`. It returns warnings that name what could not be carried.
/// It replaces only files that an earlier import wrote and nobody has edited.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let proto = folder.path().join("chat.proto");
/// std::fs::write(&proto, "syntax = 'proto3'; package game.chat; message Say { string text = 1; }")?;
///
/// let out = folder.path().join("protocol");
/// let warnings = xmldef_build::import_proto(&[proto], &[folder.path()], &out)?;
/// assert!(warnings.is_empty());
/// let compiled = xmldef_build::load(out.join("manifest.xml"))?;
/// assert_eq!(compiled.descriptor.types[0].full_name, "game_chat.Say");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn import_proto(
    files: &[impl AsRef<Path>],
    includes: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
) -> Result<Vec<Diagnostic>> {
    let files: Vec<_> = files.iter().map(AsRef::as_ref).collect();
    let includes: Vec<_> = includes.iter().map(AsRef::as_ref).collect();
    let mut report = Report::default();
    let protos = read::all(&files, &includes, &mut report)?;
    if report.error_count() > 0 {
        return Err(Error { diagnostics: report.finish() });
    }

    let selection = Selection::of(&protos);
    let layout = Layout::of(&protos, &selection);
    if layout.modules.is_empty() {
        return Err(Error::new(["these files declare no message, enum or service".into()]));
    }
    let mut remarks = Remarks::default();
    let schema = lower::schema(&protos, &selection, &layout, &mut remarks);
    remarks.tell(&mut report);
    if report.error_count() > 0 {
        return Err(Error { diagnostics: report.finish() });
    }

    let mut diagnostics = report.finish();
    let manifest = output::write(schema, out.as_ref())?;
    // The schema language has limits that protobuf lacks, and its own errors say which.
    match crate::frontend::load(manifest) {
        Ok(_) => Ok(diagnostics),
        Err(error) => {
            diagnostics.extend(error.diagnostics);
            Err(Error { diagnostics })
        }
    }
}
