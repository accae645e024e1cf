pub mod hero;
pub mod random;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xmldef_build::descriptor::Descriptor;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn test_schema(name: &str) -> Descriptor {
    let root = if name == "keep" { "entities.xml" } else { "manifest.xml" };
    xmldef_build::load(repository().join("tests/schemas").join(name).join(root)).unwrap().descriptor
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Leaves out what .NET has built.
pub fn copy_folder(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match (entry.path(), to.join(entry.file_name())) {
            (from, _) if from.ends_with("obj") => {}
            (from, _) if from.ends_with("bin") && !from.ends_with("src/bin") => {}
            (from, to) if from.is_dir() => copy_folder(&from, &to),
            (from, to) => write(&to, fs::read(from).unwrap()),
        }
    }
}

/// A schema in a temporary folder.
pub struct Schema(pub TempDir);

impl Schema {
    /// Each module is a folder whose one file, `main.xml`, holds the given declarations.
    pub fn new(modules: &[(&str, &str)]) -> Self {
        let schema = Self(tempfile::tempdir().unwrap());
        let mut entries = String::new();
        for (name, declarations) in modules {
            entries += &format!(r#"<module name="{name}" path="{name}"/>"#);
            schema
                .write(&format!("{name}/main.xml"), format!("<protocol>{declarations}</protocol>"));
        }
        schema.write_manifest(&entries);
        schema
    }

    /// An entity project in `scripts`, whose `entities` element has these further attributes.
    pub fn of_entities(attributes: &str, files: &[(&str, &str)]) -> Self {
        let schema = Self(tempfile::tempdir().unwrap());
        for (path, text) in files {
            schema.write(&format!("scripts/{path}"), text);
        }
        schema.write_manifest(&format!(r#"<entities path="scripts" {attributes}/>"#));
        schema
    }

    /// A copy of one of `tests/schemas`.
    pub fn copy_of(name: &str) -> Self {
        let schema = Self(tempfile::tempdir().unwrap());
        copy_folder(&repository().join("tests/schemas").join(name), schema.0.path());
        schema
    }

    /// Replaces the first `old` in a file, which must have one.
    pub fn edit(&self, relative: &str, old: &str, new: &str) -> &Self {
        let text = fs::read_to_string(self.path(relative)).unwrap();
        assert!(text.contains(old), "{relative} has no {old}");
        self.write(relative, text.replacen(old, new, 1));
        self
    }

    pub fn write_manifest(&self, entries: &str) {
        let attributes = r#"name="game" version="1" packageId="game" codeNamespace="Game""#;
        self.write(
            "manifest.xml",
            format!("<protocol-manifest {attributes}>{entries}</protocol-manifest>"),
        );
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        write(&self.path(relative), contents);
    }

    pub fn load(&self) -> xmldef_build::Result<xmldef_build::Compiled> {
        xmldef_build::load(self.path("manifest.xml"))
    }

    pub fn descriptor(&self) -> Descriptor {
        self.load().unwrap().descriptor
    }

    pub fn errors(&self) -> Vec<String> {
        self.load()
            .unwrap_err()
            .diagnostics()
            .iter()
            .map(|error| error.message().to_owned())
            .collect()
    }
}

/// A length-prefixed field.
pub fn delimited(id: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(id, &body.to_vec(), &mut bytes);
    bytes
}

/// The code blocks of one language in a page of the repository.
pub fn snippets(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| Some(block.strip_prefix(language)?.trim().to_owned())).collect()
}
