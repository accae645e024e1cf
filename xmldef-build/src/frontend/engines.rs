//! From a project's `entities.xml` to a descriptor, through its engine's loader.

use std::path::{Path, PathBuf};

use xmldef_descriptor::Descriptor;

use super::entities::dialect::{self, Engine};
use super::entities::files::Files;
use super::entities::folder::{Folder, LetterCase};
use super::entities::{Settings, left_out, lower, model};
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
/// The first way of reading it that finds no error counts. The strictest comes first, so that
/// a more lenient one changes nothing for a project that does not need it.
///
/// The descriptor has one module and no hashes. There is none if an error was reported.
pub(crate) fn compile(
    base: &Path,
    list: &Path,
    settings: &Settings,
    inputs: &mut Inputs,
    report: &mut Report,
) -> Option<Descriptor> {
    let start = report.mark();
    for letter_case in [LetterCase::Exact, LetterCase::Any] {
        report.rewind(&start);
        let folder = Folder::new(base, list, letter_case, inputs);
        let mut files = Files::new(folder, settings.origin, report);
        for &engine in dialect::candidates(&mut files, settings.dialect) {
            report.rewind(&start);
            let folder = Folder::new(base, list, letter_case, inputs);
            let files = Files::new(folder, settings.origin, report);
            if let Some(project) = read(files, engine, settings) {
                return Some(lower::project(project, engine.dialect(), settings, report));
            }
        }
    }
    None
}

/// The project, unless `engine` finds an error in it.
fn read(mut files: Files<'_>, engine: Engine, settings: &Settings) -> Option<model::Project> {
    let earlier_errors = files.report.error_count();
    files.dialect = engine.dialect();
    files.module_types.clone_from(&settings.module_types);
    let project = if engine == Engine::BigWorld {
        bigworld::load(&mut files, settings)?
    } else {
        // Also beside errors, since a plugin may have the types that are missing.
        left_out::plugins(&mut files);
        kbengine::load(&mut files, engine, settings)?
    };
    // Only now: if the list cannot be read, the dialect may be a guess.
    settings.check_against(files.dialect, files.report);
    model::retired::check_project(&project, files.report);
    files.report_recased();
    // After an error some parts stay unread, which says nothing of the engine.
    if files.report.error_count() == earlier_errors {
        files.report_unread();
        left_out::definitions(&mut files);
    }
    (files.report.error_count() == earlier_errors).then_some(project)
}
