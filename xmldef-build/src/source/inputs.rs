//! Reading files and folders, and remembering what they held.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xmldef_descriptor::limits::MAX_DESCRIPTOR_BYTES;

use super::listing::{Entries, Listing};
use super::{Order, disk, sha256};

/// Every file and folder that a compilation read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inputs(Vec<Input>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Input {
    kind: Kind,
    /// Absolute.
    path: PathBuf,
    checksum: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    File,
    ModuleFolder,
    /// A folder in which files were looked for.
    WatchedFolder,
    /// A folder in which files were looked for, and which cargo must not watch.
    UnwatchedFolder,
}

impl Inputs {
    pub fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = disk::read(path, limit)?;
        self.add(Kind::File, path, sha256(&bytes))?;
        Ok(bytes)
    }

    pub fn list(&mut self, folder: &Path) -> io::Result<Listing> {
        let listing = Listing::of(folder)?;
        self.add(Kind::ModuleFolder, folder, listing.checksum())?;
        Ok(listing)
    }

    /// A folder that does not exist has no entries.
    pub fn entries(&mut self, folder: &Path, is_watched: bool) -> Entries {
        let entries = Entries::of(folder);
        let kind = if is_watched && disk::is_folder(folder) {
            Kind::WatchedFolder
        } else {
            Kind::UnwatchedFolder
        };
        // A path that has no absolute form has no entries that could change.
        let _ = self.add(kind, folder, entries.checksum());
        entries
    }

    fn add(&mut self, kind: Kind, path: &Path, checksum: String) -> io::Result<()> {
        self.0.push(Input { kind, path: std::path::absolute(path)?, checksum });
        Ok(())
    }

    /// The files, by absolute path.
    pub fn files(&self) -> Vec<&Path> {
        self.paths(&[Kind::File])
    }

    /// The files and folders whose changes must rerun a build script.
    pub fn watched(&self) -> Vec<&Path> {
        self.paths(&[Kind::File, Kind::ModuleFolder, Kind::WatchedFolder])
    }

    fn paths(&self, kinds: &[Kind]) -> Vec<&Path> {
        let mut paths = Vec::new();
        for input in &self.0 {
            if kinds.contains(&input.kind) {
                paths.push(input.path.as_path());
            }
        }
        paths.order();
        paths.dedup();
        paths
    }

    /// Whether compiling again would read the same bytes.
    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|input| input.checksum_now().is_ok_and(|now| now == input.checksum))
    }
}

impl Input {
    fn checksum_now(&self) -> io::Result<String> {
        Ok(match self.kind {
            Kind::File => sha256(&disk::read(&self.path, MAX_DESCRIPTOR_BYTES)?),
            Kind::ModuleFolder => Listing::of(&self.path)?.checksum(),
            Kind::WatchedFolder | Kind::UnwatchedFolder => Entries::of(&self.path).checksum(),
        })
    }
}
