//! How the build script hands its work to the macro, so a schema is compiled once.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xmldef_descriptor::Descriptor;

use crate::generate::write_if_changed;
use crate::source::inputs::Inputs;
use crate::source::{Result, sha256};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the build script made of one manifest.
#[derive(Serialize, Deserialize)]
pub(super) struct Handover {
    pub inputs: Inputs,
    /// The package's folder in `OUT_DIR`.
    folder: PathBuf,
    pub package_id: String,
    /// The client hashes of earlier releases.
    pub released: Vec<String>,
    /// The version of xmldef that wrote the Rust file, unless it did so with options.
    plain_rust_version: Option<String>,
}

impl Handover {
    pub fn new(
        inputs: Inputs,
        folder: PathBuf,
        package_id: String,
        released: Vec<String>,
        is_rust_plain: bool,
    ) -> Self {
        let plain_rust_version = is_rust_plain.then(|| VERSION.into());
        Self { inputs, folder, package_id, released, plain_rust_version }
    }

    pub fn save(&self, out_dir: &Path, manifest: &Path) -> Result {
        let Some(path) = path(out_dir, manifest) else { return Ok(()) };
        // JSON cannot hold a path that is not Unicode. The macro then compiles the XML itself.
        let Ok(json) = serde_json::to_vec(self) else { return Ok(()) };
        write_if_changed(&path, &json)
    }

    /// What the last build saved for `manifest`. Its inputs may have changed since.
    pub fn read(out_dir: &Path, manifest: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path(out_dir, manifest)?).ok()?).ok()
    }

    pub fn descriptor(&self) -> Option<Descriptor> {
        Descriptor::from_file(&self.folder.join("descriptor.bin")).ok()
    }

    /// The Rust file, if it holds what the macro would generate with no options.
    pub fn plain_rust(&self) -> Option<String> {
        if self.plain_rust_version.as_deref() != Some(VERSION) {
            return None;
        }
        fs::read_to_string(self.folder.join(format!("{}.rs", self.package_id))).ok()
    }
}

fn path(out_dir: &Path, manifest: &Path) -> Option<PathBuf> {
    let key = sha256(fs::canonicalize(manifest).ok()?.as_os_str().as_encoded_bytes());
    Some(out_dir.join("xmldef").join(format!(".inputs-{key}.json")))
}
