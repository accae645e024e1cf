//! A project's folder on disk: which files it has, and under which spelling.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::source::inputs::Inputs;
use crate::source::limits::MAX_FILE_BYTES;
use crate::source::listing::Entries;

/// Which spellings of a file's name find it. It is the same on every system.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LetterCase {
    Exact,
    /// As on Windows, if only one file matches.
    Any,
}

/// Paths here are relative to the folder of `entities.xml`. That of a folder ends in `/`.
pub(crate) struct Folder<'a> {
    base: &'a Path,
    list: &'a Path,
    letter_case: LetterCase,
    inputs: &'a mut Inputs,
    listings: HashMap<String, Rc<Listing>>,
}

struct Listing {
    entries: Entries,
    by_lower_case: HashMap<String, Vec<String>>,
}

impl<'a> Folder<'a> {
    /// `list` is the path of `entities.xml`, relative to `base`.
    pub fn new(
        base: &'a Path,
        list: &'a Path,
        letter_case: LetterCase,
        inputs: &'a mut Inputs,
    ) -> Self {
        Self { base, list, letter_case, inputs, listings: HashMap::new() }
    }

    pub fn list_name(&self) -> String {
        self.list.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// `path` as diagnostics show it.
    pub fn shown(&self, path: &str) -> PathBuf {
        self.list.parent().unwrap_or(Path::new("")).join(path)
    }

    /// How the disk spells `path`, if it exists.
    pub fn locate(&mut self, path: &str) -> Option<String> {
        let mut found = String::new();
        for part in path.split_inclusive('/').filter(|part| !matches!(*part, "/" | "./")) {
            let listing = self.listing(&found);
            if listing.entries.get(part).is_some() {
                found += part;
                continue;
            }
            match &listing.by_lower_case.get(&part.to_lowercase())?[..] {
                [only] if self.letter_case == LetterCase::Any => found += only,
                _ => return None,
            }
        }
        Some(found)
    }

    /// Whether the file exists and, if it does, whether it holds anything.
    pub fn find(&mut self, path: &str) -> Option<bool> {
        let path = self.locate(path)?;
        let (folder, name) = split(&path);
        Some(self.listing(folder).entries.get(name)?.is_filled)
    }

    /// The paths of the files and subfolders in `folder`. Hidden ones are left out.
    pub fn contents(&mut self, folder: &str) -> Vec<String> {
        let Some(folder) = self.locate(folder) else { return Vec::new() };
        let mut paths = Vec::new();
        for entry in &self.listing(&folder).entries.0 {
            if !entry.name.starts_with('.') {
                paths.push(format!("{folder}{}", entry.name));
            }
        }
        paths
    }

    /// The names beside `path` that are its own in some letter case.
    pub fn namesakes(&mut self, path: &str) -> Vec<String> {
        let (folder, name) = split(path);
        let Some(folder) = self.locate(folder) else { return Vec::new() };
        self.listing(&folder).by_lower_case.get(&name.to_lowercase()).cloned().unwrap_or_default()
    }

    pub fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        let path = match self.locate(path) {
            Some(found) => found,
            // Some systems would open it all the same.
            None if !self.namesakes(path).is_empty() => return Err(io::ErrorKind::NotFound.into()),
            // The system says why it cannot be read.
            None => path.into(),
        };
        self.inputs.read(&self.base.join(self.shown(&path)), MAX_FILE_BYTES)
    }

    fn listing(&mut self, folder: &str) -> Rc<Listing> {
        if let Some(listing) = self.listings.get(folder) {
            return listing.clone();
        }
        let on_disk = self.base.join(".").join(self.shown(folder.trim_end_matches('/')));
        // The project's own folder may hold the build's output, so cargo must not watch it.
        let entries = self.inputs.entries(&on_disk, !folder.is_empty());
        let mut by_lower_case: HashMap<_, Vec<_>> = HashMap::new();
        for entry in &entries.0 {
            by_lower_case.entry(entry.name.to_lowercase()).or_default().push(entry.name.clone());
        }
        let listing = Rc::new(Listing { entries, by_lower_case });
        self.listings.insert(folder.into(), listing.clone());
        listing
    }
}

/// A file's folder and its name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// A file's name without its folder and its extension.
pub(super) fn stem(path: &str) -> &str {
    let (_, name) = split(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
