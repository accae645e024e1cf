pub mod random;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xmldef_build::descriptor::Descriptor;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn test_schema(name: &str) -> Descriptor {
    xmldef_build::load(repository().join("tests/schemas").join(name).join("manifest.xml"))
        .unwrap()
        .descriptor
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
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
