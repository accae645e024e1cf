//! What a folder holds, in the same order on every system.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use super::{Order, sha256};

/// What a module's folder holds, each in name order. Hidden entries are left out.
#[derive(Default)]
pub(crate) struct Listing {
    pub xml_files: Vec<OsString>,
    pub subfolders: Vec<OsString>,
}

/// All that a folder of an engine's project holds, in name order.
#[derive(Default)]
pub(crate) struct Entries(pub Vec<Entry>);

pub(crate) struct Entry {
    /// A subfolder's ends in `/`.
    pub name: String,
    /// Whether it is a file that is not empty.
    pub is_filled: bool,
}

impl Listing {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if folder.join(&name).is_dir() {
                listing.subfolders.push(name);
            } else if has_extension(Path::new(&name), "xml") {
                listing.xml_files.push(name);
            }
        }
        listing.xml_files.order();
        listing.subfolders.order();
        Ok(listing)
    }

    pub(super) fn checksum(&self) -> String {
        sha256(self.xml_files.join("/".as_ref()).as_encoded_bytes())
    }
}

impl Entries {
    /// What cannot be read counts as not there.
    pub(super) fn of(folder: &Path) -> Self {
        let Ok(found) = fs::read_dir(folder) else { return Self::default() };
        let mut entries = Vec::new();
        for entry in found {
            let Ok(entry) = entry else { continue };
            let Ok(metadata) = fs::metadata(entry.path()) else { continue };
            let Ok(name) = entry.file_name().into_string() else { continue };
            if metadata.is_dir() {
                entries.push(Entry { name: name + "/", is_filled: false });
            } else if metadata.is_file() {
                entries.push(Entry { name, is_filled: metadata.len() > 0 });
            }
        }
        entries.order_by(|a, b| a.name.cmp(&b.name));
        Self(entries)
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        let position = self.0.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()?;
        Some(&self.0[position])
    }

    pub(super) fn checksum(&self) -> String {
        let mut text = String::new();
        for entry in &self.0 {
            text += &format!("{}\0{}\0", entry.name, entry.is_filled);
        }
        sha256(text.as_bytes())
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
