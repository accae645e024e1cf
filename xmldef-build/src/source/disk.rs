//! Each way in which the front ends and the importer touch files, so that a fuzzer can keep them in memory.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// What is at a path, with links followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    File { is_empty: bool },
    Folder,
}

/// Gives `None` for what is missing, or neither a file nor a folder.
pub(crate) fn entry(path: &Path) -> Option<Entry> {
    #[cfg(feature = "__fuzzing")]
    if let Some(entry) = super::memory::with(|files| match files.get(path) {
        Ok(bytes) => Some(Entry::File { is_empty: bytes.is_empty() }),
        Err(_) => files.is_folder(path).then_some(Entry::Folder),
    }) {
        return entry;
    }
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_dir() {
        return Some(Entry::Folder);
    }
    metadata.is_file().then_some(Entry::File { is_empty: metadata.len() == 0 })
}

pub(crate) fn is_file(path: &Path) -> bool {
    matches!(entry(path), Some(Entry::File { .. }))
}

pub(crate) fn is_folder(path: &Path) -> bool {
    entry(path) == Some(Entry::Folder)
}

/// The names of all that is in `folder`, in no order.
pub(crate) fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    #[cfg(feature = "__fuzzing")]
    if let Some(names) = super::memory::with(|files| files.names_in(folder)) {
        return Ok(names);
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name());
    }
    Ok(names)
}

/// Reads a file, unless it has more than `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    #[cfg(feature = "__fuzzing")]
    if let Some(bytes) = super::memory::with(|files| files.get(path).map(Vec::from)) {
        return bytes;
    }
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder, not a file"));
    }
    // A pipe has no length, so the read is bounded as well.
    let mut bytes = Vec::new();
    if metadata.len() <= limit {
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// The one name of a file or a folder that may have several.
#[cfg(feature = "import")]
pub(crate) fn canonical(path: &Path) -> io::Result<std::path::PathBuf> {
    #[cfg(feature = "__fuzzing")]
    if let Some(path) = super::memory::with(|_| path.components().collect()) {
        return Ok(path);
    }
    fs::canonicalize(path)
}

/// Writes a file, and first makes the folders that lead to it.
#[cfg(feature = "import")]
pub(crate) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    #[cfg(feature = "__fuzzing")]
    if super::memory::with(|files| files.insert(path, contents)).is_some() {
        return Ok(());
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, contents)
}
