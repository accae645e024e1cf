//! Which schema writes into which folder of `OUT_DIR`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use xmldef_descriptor::limits::is_package_id;

use super::handover::Handover;
use crate::source::{Error, Result};

/// Each package id of this run, with its manifest.
static CLAIMED: Mutex<Vec<(String, PathBuf)>> = Mutex::new(Vec::new());

/// Returns the folder of the package `id`, unless another schema would overwrite it.
pub(super) fn claim(out_dir: &Path, id: &str, manifest: &Path) -> Result<PathBuf> {
    let folder = |id: &str| out_dir.join("xmldef").join(id);
    let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_other = |by: &Path| fs::canonicalize(by).ok() != fs::canonicalize(manifest).ok();
    if let Some((_, first)) = claimed.iter().find(|(taken, by)| taken == id && is_other(by)) {
        let first = first.display();
        let second = manifest.display();
        return Err(Error::new([format!(
            "`{first}` and `{second}` both have the packageId `{id}`; give each its own. \
             An entities.xml gets one from a manifest that names its folder in `<entities>`"
        )]));
    }
    claimed.push((id.into(), manifest.into()));

    // An `include!` of a renamed package would go on compiling its old code.
    if let Some(last) = Handover::read(out_dir, manifest)
        && is_package_id(&last.package_id)
        && claimed.iter().all(|(taken, _)| *taken != last.package_id)
        && let stale = folder(&last.package_id)
        && stale.exists()
    {
        fs::remove_dir_all(&stale).map_err(|error| Error::io("remove", &stale, &error))?;
    }
    Ok(folder(id))
}
