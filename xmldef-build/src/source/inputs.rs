//! Reading files and folders, and remembering what they held.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::source::Order;
use xmldef_descriptor::limits::MAX_DESCRIPTOR_BYTES;

/// Every file and folder that a compilation read, with a checksum of each.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    files: BTreeMap<PathBuf, String>,
    folders: BTreeMap<PathBuf, String>,
    /// The folders in which files were looked for, and whether cargo should watch each.
    searched: BTreeMap<PathBuf, (Entries, bool)>,
}

/// What a folder holds, and whether each file holds anything. A subfolder's name ends in `/`.
pub(crate) type Entries = BTreeMap<String, bool>;

/// What a module folder holds, each in name order. Hidden entries are left out.
pub(crate) struct Listing {
    pub xml_files: Vec<OsString>,
    pub subfolders: Vec<OsString>,
}

impl Inputs {
    pub(crate) fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = read_limited(path, limit)?;
        self.files.insert(std::path::absolute(path)?, sha256(&bytes));
        Ok(bytes)
    }

    pub(crate) fn list(&mut self, folder: &Path) -> io::Result<Listing> {
        let listing = Listing::of(folder)?;
        self.folders.insert(std::path::absolute(folder)?, listing.checksum());
        Ok(listing)
    }

    /// A folder that does not exist has no entries.
    pub(crate) fn entries(&mut self, folder: &Path, is_watched: bool) -> Entries {
        let entries = entries(folder);
        if let Ok(path) = std::path::absolute(folder) {
            self.searched.insert(path, (entries.clone(), is_watched && folder.is_dir()));
        }
        entries
    }

    /// The files, by absolute path.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        let watched = self.searched.iter().filter(|(_, (_, is_watched))| *is_watched);
        self.folders.keys().chain(watched.map(|(path, _)| path)).map(PathBuf::as_path)
    }

    /// Whether compiling again would read the same bytes.
    pub(crate) fn are_unchanged(&self) -> bool {
        let same_file = |(path, checksum): (&PathBuf, &String)| {
            read_limited(path, MAX_DESCRIPTOR_BYTES).is_ok_and(|bytes| sha256(&bytes) == *checksum)
        };
        let same_folder = |(path, checksum): (&PathBuf, &String)| {
            Listing::of(path).is_ok_and(|listing| listing.checksum() == *checksum)
        };
        self.files.iter().all(same_file)
            && self.folders.iter().all(same_folder)
            && self.searched.iter().all(|(path, (found, _))| entries(path) == *found)
    }
}

impl Listing {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut names: Vec<_> =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.order();
        let (subfolders, mut xml_files): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| folder.join(name).is_dir());
        xml_files.retain(|name| has_extension(Path::new(name), "xml"));
        Ok(Self { xml_files, subfolders })
    }

    fn checksum(&self) -> String {
        sha256(self.xml_files.join("/".as_ref()).as_encoded_bytes())
    }
}

fn entries(folder: &Path) -> Entries {
    let mut entries = Entries::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(metadata) = fs::metadata(entry.path()) else { continue };
        let Ok(name) = entry.file_name().into_string() else { continue };
        if metadata.is_dir() {
            entries.insert(name + "/", false);
        } else if metadata.is_file() {
            entries.insert(name, metadata.len() > 0);
        }
    }
    entries
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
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

/// The cause of a failed file operation, in the same words on every system.
pub(crate) fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "it does not exist".into(),
        _ => error.to_string(),
    }
}

/// The SHA-256 of `bytes`, in hex.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(hmac_sha256::Hash::hash(bytes))
}
