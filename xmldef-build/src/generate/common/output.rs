//! Writing generated files into a folder that may hold the user's files too.

use std::fs;
use std::path::{Component, Path};

use xmldef_descriptor::Descriptor;

use super::ledger::{self, Checksums, Ledger};
use super::text::MARKER;
use super::{Generated, GeneratedFile};
use crate::source::sha256;
use crate::source::{Diagnostic, Error, Result};

/// Writes what the generator of `target` made of `descriptor`, and returns its warnings.
pub(super) fn write(
    generated: Generated,
    target: &str,
    descriptor: &Descriptor,
    folder: &Path,
) -> Result<Vec<Diagnostic>> {
    let Generated { files: all, mut warnings, mut errors, sidecar_suffix } = generated;
    let mut files = Vec::new();
    let mut sidecars = Vec::new();
    for file in all {
        if !stays_inside(&file.path) {
            errors.push(format!("the generated path {:?} leaves the output folder", file.path));
        } else if sidecar_suffix.is_some_and(|suffix| file.path.ends_with(suffix)) {
            sidecars.push(file);
        } else {
            files.push(file);
        }
    }
    let ledger = Ledger::read(folder);
    let mut written = Checksums::default();
    for file in &files {
        let path = folder.join(&file.path);
        if !ledger.lists(&file.path) && would_replace_foreign_file(file, &path) {
            errors.push(format!(
                "`{}` was not written by xmldef; move it, or choose another folder",
                path.display()
            ));
        }
        written.insert(&file.path, sha256(&file.contents));
    }
    if !errors.is_empty() {
        return Err(Error::new(errors));
    }

    // Stale files go first: where letter case is ignored, one may be a new file's old name.
    let owner = format!("{target} {}", descriptor.package.id);
    let earlier = ledger.checksums(&owner);
    let mut stale_paths = Vec::new();
    for stale in earlier.paths() {
        if written.get(stale).is_some() || !stays_inside(stale) {
            continue;
        }
        let path = folder.join(stale);
        if is_unedited(&path, earlier.get(stale)) {
            fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
        remove_orphan(&path, sidecar_suffix)?;
        stale_paths.push(Path::new(stale));
    }
    for file in &files {
        let path = folder.join(&file.path);
        let old_checksum = earlier.get(&file.path);
        let new_checksum = written.get(&file.path);
        let is_users = file.is_editable
            && path.exists()
            && !is_unedited(&path, new_checksum)
            && !is_unedited(&path, old_checksum);
        if !is_users {
            write_if_changed(&path, &file.contents)?;
        } else if old_checksum != new_checksum {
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
    write_if_changed(&folder.join(ledger::FILE_NAME), &ledger.into_json(owner, written))?;

    let mut diagnostics = Vec::new();
    for warning in warnings {
        diagnostics.push(Diagnostic::warning(warning));
    }
    Ok(diagnostics)
}

/// Whether `path` holds something else than `file`, and no mark of ours.
fn would_replace_foreign_file(file: &GeneratedFile, path: &Path) -> bool {
    !file.is_editable && fs::read(path).is_ok_and(|old| old != file.contents && !is_marked(&old))
}

/// Whether a file still is what was written with `checksum`. A BOM or CRLF is no edit, as git and
/// editors add them unasked.
fn is_unedited(path: &Path, checksum: Option<&str>) -> bool {
    let Some(checksum) = checksum else { return false };
    let Ok(contents) = fs::read(path) else { return false };
    if sha256(&contents) == checksum {
        return true;
    }
    let Ok(text) = str::from_utf8(&contents) else { return false };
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
