//! What the fuzz targets share.

#[path = "../../src/owned.rs"]
pub mod owned;

pub mod features {
    xmldef_macros::include_xmldef!("../schemas/features/manifest.xml", views);
}

pub mod keep {
    xmldef_macros::include_xmldef!("../schemas/keep/entities.xml");
}

pub mod net {
    xmldef_macros::include_xmldef!("../schemas/net/manifest.xml");
}

pub mod realm {
    xmldef_macros::include_xmldef!("../schemas/realm/manifest.xml");
}

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generator, LuaStubGenerator, ProtoGenerator, RustGenerator, UnityGenerator};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};

/// Compiles a manifest with these `entries`. The input is the `files`, with a NUL between each two.
pub fn compile(entries: &str, files: &[&str], input: &[u8]) {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let manifest = format!(
        "<protocol-manifest name='a' version='1' packageId='a' codeNamespace='A'>{entries}</protocol-manifest>"
    );
    let parts =
        input.splitn(files.len(), |byte| *byte == 0).chain(std::iter::repeat(&b"<root/>"[..]));
    for (file, bytes) in files.iter().zip(parts).chain([(&"manifest.xml", manifest.as_bytes())]) {
        let path = FOLDER.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
    match xmldef_build::load(FOLDER.path().join("manifest.xml")) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(compiled) => {
            for warning in &compiled.warnings {
                assert!(!warning.to_string().is_empty());
            }
            let descriptor = Descriptor::from_bytes(&compiled.descriptor.to_binary()).unwrap();
            assert_eq!(xmldef_build::diff(&descriptor, &descriptor), []);
            assert_eq!(use_everywhere(descriptor), [""; 0], "the Rust generator failed");
        }
    }
}

/// Returns the Rust generator's errors.
pub fn use_everywhere(descriptor: Descriptor) -> Vec<String> {
    ProtoGenerator::default().generate(&descriptor);
    LuaStubGenerator::default().generate(&descriptor);
    UnityGenerator::default().generate(&descriptor);
    xmldef_build::diff(&descriptor, &xmldef_build::client_profile(&descriptor));
    let rust = RustGenerator::with_options("serde, views").unwrap().generate(&descriptor);
    XmldefBodyCodec::for_engine(&DescriptorRegistry::new(descriptor).unwrap());
    rust.errors
}

pub fn codec(descriptor: &[u8]) -> XmldefBodyCodec {
    XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(descriptor).unwrap())
}
