//! Writing generated files into a folder that may hold the user's files too.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use xmldef_descriptor::Descriptor;

use super::Generated;
use super::text::MARKER;
use crate::source::sha256;
use crate::source::{Diagnostic, Error, Result};

const LEDGER: &str = ".xmldef-files.json";

/// For each generator and package, the checksum of each file that it wrote.
type Ledger = BTreeMap<String, BTreeMap<String, String>>;

/// Writes what the generator of `target` made of `descriptor`, and returns its warnings.
pub(super) fn write(
    generated: Generated,
    target: &str,
    descriptor: &Descriptor,
    folder: &Path,
) -> Result<Vec<Diagnostic>> {
    let owner = format!("{target} {}", descriptor.package.id);
    let Generated { files, mut warnings, mut errors, sidecar_suffix } = generated;
    for file in files.iter().filter(|file| !stays_inside(&file.path)) {
        errors.push(format!("the generated path {:?} leaves the output folder", file.path));
    }
    let (sidecars, files): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|file| sidecar_suffix.is_some_and(|suffix| file.path.ends_with(suffix)));
    let ledger_path = folder.join(LEDGER);
    // Without a ledger nothing is removed, and only marked files are replaced.
    let ledger = fs::read(&ledger_path).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut ledger: Ledger = ledger.unwrap_or_default();

    for file in &files {
        let path = folder.join(&file.path);
        let is_listed = ledger.values().any(|listed| listed.contains_key(&file.path));
        if stays_inside(&file.path)
            && !is_listed
            && !file.is_editable
            && fs::read(&path).is_ok_and(|old| old != file.contents && !is_marked(&old))
        {
            errors.push(format!(
                "`{}` was not written by xmldef; move it, or choose another folder",
                path.display()
            ));
        }
    }
    if !errors.is_empty() {
        return Err(Error::new(errors));
    }

    let written: BTreeMap<_, _> =
        files.iter().map(|file| (file.path.clone(), sha256(&file.contents))).collect();
    // Stale files go first: where letter case is ignored, one may be a new file's old name.
    let earlier = ledger.remove(&owner).unwrap_or_default();
    let mut stale_paths = Vec::new();
    for (stale, checksum) in &earlier {
        if written.contains_key(stale) || !stays_inside(stale) {
            continue;
        }
        let path = folder.join(stale);
        if fs::read(&path).is_ok_and(|old| is_unedited(&old, checksum)) {
            fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
        remove_orphan(&path, sidecar_suffix)?;
        stale_paths.push(Path::new(stale));
    }
    for file in &files {
        let path = folder.join(&file.path);
        let checksum = earlier.get(&file.path);
        let is_ours = |old: Vec<u8>| {
            is_unedited(&old, &written[&file.path])
                || checksum.is_some_and(|checksum| is_unedited(&old, checksum))
        };
        if !file.is_editable || !path.exists() || fs::read(&path).is_ok_and(is_ours) {
            write_if_changed(&path, &file.contents)?;
        } else if checksum != written.get(&file.path) {
            let path = path.display();
            warnings.push(format!("`{path}` has been edited, so it is kept; generate into an empty folder to see what is new"));
        }
    }
    for sidecar in &sidecars {
        let path = folder.join(&sidecar.path);
        if !path.exists() {
            write_if_changed(&path, &sidecar.contents)?;
        }
    }
    for stale in stale_paths {
        remove_empty_folders(folder, stale, sidecar_suffix)?;
    }
    ledger.insert(owner, written);
    write_if_changed(
        &ledger_path,
        &serde_json::to_vec_pretty(&ledger).expect("every key is a string"),
    )?;
    Ok(warnings.into_iter().map(Diagnostic::warning).collect())
}

/// Whether a file still is what was written with `checksum`. A BOM or CRLF is no edit, as git and
/// editors add them unasked.
fn is_unedited(contents: &[u8], checksum: &str) -> bool {
    if sha256(contents) == checksum {
        return true;
    }
    let Ok(text) = str::from_utf8(contents) else { return false };
    let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    sha256(plain.as_bytes()) == checksum
}

/// Removes each folder on the way from `root` to the file `stale` that now holds nothing.
fn remove_empty_folders(root: &Path, stale: &Path, sidecar_suffix: Option<&str>) -> Result {
    for inside in stale.ancestors().skip(1).filter(|inside| inside.file_name().is_some()) {
        let folder = root.join(inside);
        if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none())
            && !folder.is_symlink()
        {
            fs::remove_dir(&folder).map_err(|error| Error::io("remove", &folder, &error))?;
        }
        remove_orphan(&folder, sidecar_suffix)?;
    }
    Ok(())
}

/// Removes the sidecar of the file or folder `owner`, if that is gone.
fn remove_orphan(owner: &Path, sidecar_suffix: Option<&str>) -> Result {
    let Some(suffix) = sidecar_suffix else { return Ok(()) };
    let mut sidecar = owner.to_owned();
    sidecar.as_mut_os_string().push(suffix);
    if !owner.exists() && sidecar.is_file() {
        fs::remove_file(&sidecar).map_err(|error| Error::io("remove", &sidecar, &error))?;
    }
    Ok(())
}

/// Leaves an unchanged file alone, so that nothing that watches it is rebuilt.
pub(crate) fn write_if_changed(path: &Path, contents: &[u8]) -> Result {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    written.map_err(|error| Error::io("write", path, &error))
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether the top of a file says that xmldef wrote it: in a comment, or as a JSON `format`.
fn is_marked(contents: &[u8]) -> bool {
    let top = String::from_utf8_lossy(&contents[..contents.len().min(200)]);
    top.contains(MARKER) || top.contains("\"shield.xmldef.")
}
