//! `xmldef import proto`.

mod carried;
mod files;
mod names;
mod not_carried;
mod wire;

use std::fs;

use xmldef_build::Diagnostic;
use xmldef_build::descriptor::Descriptor;

use crate::support::Schema;

/// `.proto` files in a temporary folder, which is where their import goes too.
struct Protos(Schema);

impl Protos {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = Schema(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        Self(folder)
    }

    /// Imports `main.proto`, with what it imports.
    fn try_import(&self) -> Result<Vec<String>, Vec<String>> {
        match xmldef_build::import_proto(
            &[self.0.path("main.proto")],
            &[self.0.path("")],
            self.0.path(""),
        ) {
            Ok(warnings) => Ok(warnings.iter().map(located).collect()),
            Err(error) => Err(error.diagnostics().iter().map(located).collect()),
        }
    }

    /// Returns the warnings.
    fn import(&self) -> Vec<String> {
        self.try_import().unwrap()
    }

    fn descriptor(&self) -> Descriptor {
        self.0.descriptor()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path(file)).unwrap()
    }

    #[track_caller]
    fn assert_has(&self, file: &str, parts: &[&str]) {
        let text = self.read(file);
        for part in parts {
            assert!(text.contains(part), "no {part} in\n{text}");
        }
    }

    fn type_names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.descriptor().types.into_iter().map(|ty| ty.full_name).collect();
        names.sort();
        names
    }
}

fn single(text: &str) -> Protos {
    Protos::new(&[("main.proto", text)])
}

/// `file:line: message`, or the message alone.
fn located(diagnostic: &Diagnostic) -> String {
    let Some(location) = diagnostic.location() else { return diagnostic.message().into() };
    let file = location.path.file_name().unwrap().display();
    format!("{file}:{}: {}", location.line, diagnostic.message())
}
