//! The hidden file that says which files of an output folder are ours.
//!
//! It is a JSON object with a key for each generator and package, such as `"rust game"`. Under
//! that key, each file that the generator wrote has its checksum.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

pub(super) const FILE_NAME: &str = ".xmldef-files.json";

/// The checksum of each file that one generator wrote, by its path.
#[derive(Default)]
pub(super) struct Checksums(Map<String, Value>);

pub(super) struct Ledger(Map<String, Value>);

impl Checksums {
    pub fn insert(&mut self, path: &str, checksum: String) {
        self.0.insert(path.into(), checksum.into());
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path)?.as_str()
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}

impl Ledger {
    /// One that is missing or damaged lists nothing. Then nothing is removed, and only marked files
    /// are replaced.
    pub fn read(folder: &Path) -> Self {
        let json = fs::read(folder.join(FILE_NAME)).unwrap_or_default();
        match serde_json::from_slice(&json) {
            Ok(Value::Object(owners)) => Self(owners),
            _ => Self(Map::new()),
        }
    }

    /// Whether any generator wrote the file at `path`.
    pub fn lists(&self, path: &str) -> bool {
        self.0.values().any(|files| files.get(path).is_some())
    }

    pub fn checksums(&self, owner: &str) -> Checksums {
        Checksums(self.0.get(owner).and_then(Value::as_object).cloned().unwrap_or_default())
    }

    /// The file's contents, once `owner` has `written` these files.
    pub fn into_json(mut self, owner: String, written: Checksums) -> Vec<u8> {
        self.0.insert(owner, written.0.into());
        let mut json = Value::Object(self.0);
        json.sort_all_objects();
        serde_json::to_vec_pretty(&json).expect("every key is a string")
    }
}
