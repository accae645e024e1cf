//! Earlier releases: the schema must not break them, and its servers admit their clients.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xmldef_rt::__private::descriptor::Order;
use xmldef_rt::descriptor::Descriptor;

use crate::inputs::has_extension;
use crate::{Error, Result, client_profile, diff};

/// What `xmldef compile` writes beside a descriptor.
const COMPANIONS: [&str; 2] = ["manifest.json", "route_constants.json"];

/// Returns the client hash of each release in `folder`.
pub(super) fn check(folder: &Path, current: &Descriptor) -> Result<Vec<String>> {
    let (mut hashes, mut faults) = (Vec::new(), Vec::new());
    for path in descriptors(folder, true).map_err(|error| Error::io("read", folder, &error))? {
        let released = crate::load(&path)?.descriptor;
        let findings = diff(&released, current).into_iter().filter(|finding| finding.is_breaking());
        faults.extend(
            findings
                .map(|finding| format!("this breaks the release `{}`: {finding}", path.display())),
        );
        hashes.push(client_profile(&released).package.schema_root_hash);
    }
    hashes.order();
    hashes.dedup();
    if faults.is_empty() { Ok(hashes) } else { Err(Error::new(faults)) }
}

/// The descriptor files in `folder`, and one level down.
fn descriptors(folder: &Path, descends: bool) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let is_twin =
            name == "descriptor.debug.json" && path.with_file_name("descriptor.bin").exists();
        if is_twin
            || name.as_encoded_bytes().starts_with(b".")
            || COMPANIONS.iter().any(|it| name == *it)
        {
            continue;
        }
        if path.is_dir() && descends {
            found.extend(descriptors(&path, false)?);
        } else if has_extension(&path, "bin") || has_extension(&path, "json") {
            found.push(path);
        }
    }
    found.order();
    Ok(found)
}
