//! Which schema writes into which folder of `OUT_DIR`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::handover;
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
    let is_stale = |last: &String| claimed.iter().all(|(taken, _)| taken != last);
    let stale =
        handover::last_package(out_dir, manifest).filter(is_stale).map(|last| folder(&last));
    if let Some(stale) = stale.filter(|stale| stale.exists()) {
        fs::remove_dir_all(&stale).map_err(|error| Error::io("remove", &stale, &error))?;
    }
    Ok(folder(id))
}
