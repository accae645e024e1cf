//! From a project's `entities.xml` to a descriptor, through its engine's loader.

use std::path::{Path, PathBuf};

use xmldef_descriptor::{Descriptor, Dialect};

use super::entities::files::Files;
use super::entities::{Settings, dialect, lower, model};
use super::{bigworld, kbengine};
use crate::source::diagnostic::Report;
use crate::source::inputs::Inputs;

const LIST: &str = "entities.xml";

/// Whether `path` is a project's list of entities, and not a manifest.
pub(crate) fn is_list(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(LIST))
}

/// The list that a manifest's `path` means: the file itself, or the one in that folder.
pub(crate) fn list_at(path: &Path) -> PathBuf {
    if is_list(path) { path.into() } else { path.join(LIST) }.components().collect()
}

/// Compiles the project whose `entities.xml` is at `list`, which is relative to `base`.
///
/// The descriptor has one module and no hashes. There is none if an error was reported.
pub(crate) fn compile(
    base: &Path,
    list: &Path,
    settings: &Settings,
    inputs: &mut Inputs,
    report: &mut Report,
) -> Option<Descriptor> {
    let earlier_errors = report.error_count();
    let mut files = Files::new(base, list, settings.origin, inputs, report);
    let dialect = settings.dialect.or_else(|| dialect::detect(&mut files))?;
    files.dialect = dialect;
    let project = match dialect {
        Dialect::BigWorld => bigworld::load(&mut files, settings),
        _ => kbengine::load(&mut files, settings),
    }?;
    // Only now: if the list cannot be read, the dialect may be a guess.
    settings.check_against(dialect, files.report);
    model::retired::check_project(&project, files.report);
    // After an error some parts stay unread, which says nothing of the engine.
    if files.report.error_count() == earlier_errors {
        files.report_unread();
        files.report_unnamed();
    }
    (report.error_count() == earlier_errors)
        .then(|| lower::project(project, dialect, settings, report))
}
