//! Files in memory, which take the place of the disk while a fuzzer runs the compiler.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

thread_local! {
    static FILES: RefCell<Option<Files>> = const { RefCell::new(None) };
}

/// The contents of each file, by its absolute path. A folder exists if a file is in or below it.
pub(super) struct Files(BTreeMap<PathBuf, Vec<u8>>);

/// Runs `work`, in which the front ends and the importer see no other files than these.
pub fn with_files<T>(files: BTreeMap<PathBuf, Vec<u8>>, work: impl FnOnce() -> T) -> T {
    FILES.set(Some(Files(files)));
    let outcome = work();
    FILES.set(None);
    outcome
}

/// Gives `None` if this thread uses the disk.
pub(super) fn with<T>(work: impl FnOnce(&mut Files) -> T) -> Option<T> {
    FILES.with_borrow_mut(|files| files.as_mut().map(work))
}

impl Files {
    pub fn get(&self, path: &Path) -> io::Result<&[u8]> {
        self.0.get(path).map(Vec::as_slice).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.0.keys().any(|file| file.starts_with(path) && file != path)
    }

    pub fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let below = self.0.keys().filter_map(|file| file.strip_prefix(folder).ok());
        let names = BTreeSet::from_iter(below.filter_map(|path| path.iter().next()));
        names.into_iter().map(OsString::from).collect()
    }

    #[cfg(feature = "import")]
    pub fn insert(&mut self, path: &Path, contents: &[u8]) {
        self.0.insert(path.into(), contents.into());
    }
}
