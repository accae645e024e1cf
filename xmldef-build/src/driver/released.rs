//! Earlier releases: the schema must not break them, and its servers admit their clients.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xmldef_descriptor::Descriptor;

use crate::diff::{MethodsByName, diff};
use crate::frontend::load;
use crate::package::client_profile;
use crate::source::Order;
use crate::source::listing::has_extension;
use crate::source::{Error, Result};

/// What `xmldef compile` writes beside a descriptor.
const COMPANIONS: [&str; 2] = ["manifest.json", "route_constants.json"];

/// Returns the client hash of each release in `folder`.
pub(super) fn check(folder: &Path, current: &Descriptor) -> Result<Vec<String>> {
    let mut hashes = Vec::new();
    let mut faults = Vec::new();
    for path in descriptors(folder, true).map_err(|error| Error::io("read", folder, &error))? {
        let mut released = load(&path)?.descriptor;
        assume_callers(&mut released, current);
        for finding in diff(&released, current) {
            if finding.is_breaking() {
                faults.push(format!("this breaks the release `{}`: {finding}", path.display()));
            }
        }
        hashes.push(client_profile(&released).package.schema_root_hash);
    }
    hashes.order();
    hashes.dedup();
    if faults.is_empty() { Ok(hashes) } else { Err(Error::new(faults)) }
}

/// xmldef 0.1.0 recorded no `callers`, so its descriptors cannot tell that a KBEngine method already
/// said `OWN_CLIENT` or `false`. A build must not fail because the server now obeys those words.
fn assume_callers(released: &mut Descriptor, current: &Descriptor) {
    let (Some(before), Some(after)) = (&mut released.entities, &current.entities) else { return };
    if released.package.compiler_version != "0.1.0" {
        return;
    }
    for entity in &mut before.definitions {
        let Some(successor) = after.find(&entity.name) else { continue };
        let successors = MethodsByName::new(successor);
        for method in &mut entity.methods {
            if method.exposure.is_some()
                && let Some(now) = successors.get(method)
            {
                method.callers = method.callers.or(now.callers);
            }
        }
    }
}

/// The descriptor files in `folder`, and one level down.
fn descriptors(folder: &Path, descends: bool) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let path = entry.path();
        let is_twin =
            name == "descriptor.debug.json" && path.with_file_name("descriptor.bin").exists();
        if is_twin
            || name.as_encoded_bytes().starts_with(b".")
            || COMPANIONS.iter().any(|companion| name == *companion)
        {
            continue;
        }
        if path.is_dir() && descends {
            found.append(&mut descriptors(&path, false)?);
        } else if has_extension(&path, "bin") || has_extension(&path, "json") {
            found.push(path);
        }
    }
    found.order();
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_the_first_release_ignored_fails_no_build() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join("entity_defs")).unwrap();
        fs::write(root.join("entities.xml"), r#"<root><A hasClient="true"/></root>"#).unwrap();
        let compile = |tag: &str| {
            let definition = format!("<root><BaseMethods><act>{tag}</act></BaseMethods></root>");
            fs::write(root.join("entity_defs/A.def"), definition).unwrap();
            load(root.join("entities.xml")).unwrap().descriptor
        };
        let mut released = compile("<Exposed/>");
        released.package.compiler_version = "0.1.0".into();
        fs::write(root.join("1.bin"), released.to_binary()).unwrap();

        assert!(check(root, &compile("<Exposed>false</Exposed>")).is_ok());
        assert!(check(root, &compile("")).is_err());
    }
}
