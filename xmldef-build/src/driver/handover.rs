//! How the build script hands its work to the macro, so a schema is compiled once.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xmldef_descriptor::Descriptor;

use crate::frontend::Compiled;
use crate::generate::write_if_changed;
use crate::source::Result;
use crate::source::inputs::Inputs;
use crate::source::sha256;

#[derive(Serialize, Deserialize)]
struct Handover {
    inputs: Inputs,
    descriptor: PathBuf,
    /// The client hashes of earlier releases.
    released: Vec<String>,
}

fn path(out_dir: &Path, manifest: &Path) -> Option<PathBuf> {
    let key = sha256(fs::canonicalize(manifest).ok()?.as_os_str().as_encoded_bytes());
    Some(out_dir.join("xmldef").join(format!(".inputs-{key}.json")))
}

pub(super) fn save(
    out_dir: &Path,
    manifest: &Path,
    inputs: Inputs,
    descriptor: PathBuf,
    released: Vec<String>,
) -> Result {
    // JSON cannot hold a path that is not Unicode. The macro then compiles the XML itself.
    match (path(out_dir, manifest), serde_json::to_vec(&Handover { inputs, descriptor, released }))
    {
        (Some(path), Ok(json)) => write_if_changed(&path, &json),
        _ => Ok(()),
    }
}

fn read(out_dir: &Path, manifest: &Path) -> Option<Handover> {
    serde_json::from_slice(&fs::read(path(out_dir, manifest)?).ok()?).ok()
}

/// The package id that `manifest` had in the last build.
pub(super) fn last_package(out_dir: &Path, manifest: &Path) -> Option<String> {
    Some(read(out_dir, manifest)?.descriptor.parent()?.file_name()?.to_str()?.into())
}

/// What the build script made of `manifest`, if no input has changed since, and the released hashes.
pub(super) fn load(out_dir: &Path, manifest: &Path) -> Option<(Compiled, Vec<String>)> {
    let handover = read(out_dir, manifest)?;
    let inputs = Some(handover.inputs).filter(Inputs::are_unchanged)?;
    let descriptor = Descriptor::from_bytes(&fs::read(handover.descriptor).ok()?).ok()?;
    Some((Compiled { descriptor, warnings: Vec::new(), inputs }, handover.released))
}
