//! What a folder holds, in the same order on every system.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::{Order, disk, sha256};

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
        for name in disk::names_in(folder)? {
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if disk::is_folder(&folder.join(&name)) {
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
        let mut entries = Vec::new();
        for name in disk::names_in(folder).unwrap_or_default() {
            let Ok(name) = name.into_string() else { continue };
            match disk::entry(&folder.join(&name)) {
                Some(disk::Entry::Folder) => {
                    entries.push(Entry { name: name + "/", is_filled: false })
                }
                Some(disk::Entry::File { is_empty }) => {
                    entries.push(Entry { name, is_filled: !is_empty })
                }
                None => {}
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
