//! All the scripts of one load. They are read at once, so that no later `require` sees a later save.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::lua::vm::Script;

/// A link to a folder above it would otherwise be followed for ever.
const MAX_DEPTH: usize = 16;
const MAX_ENTRIES: usize = 100_000;

/// Where `require` looks, in this order.
const MODULE_FOLDERS: [&str; 4] = ["", "common/", "data/", "user_type/"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    /// By the path in lower case, with no `.lua`.
    pub(super) by_key: BTreeMap<String, File>,
    pub(super) faults: Vec<String>,
    entries: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct File {
    /// Its path in the folder, such as `base/Avatar.lua`.
    pub name: String,
    /// `None` if it cannot be read, which is among the faults.
    pub source: Option<String>,
}

impl Files {
    pub(super) fn read_folder(folder: &Path) -> Self {
        let mut files = Self::default();
        if let Err(fault) = files.add_folder(folder, "", 0) {
            files.faults.push(fault);
        }
        files
    }

    pub(super) fn add(&mut self, name: String, script: &Script) {
        let lower_name = name.to_lowercase();
        let Some(key) = lower_name.strip_suffix(".lua") else {
            return self.faults.push(format!("{name}: a script's name ends in `.lua`"));
        };
        let source = script.read();
        if let Err(fault) = &source {
            self.faults.push(format!("{name}: {fault}"));
        }
        let file = File { name: name.clone(), source: source.ok() };
        if let Some(twin) = self.by_key.insert(key.into(), file) {
            let twin = twin.name;
            self.faults.push(format!("{name}: it differs from {twin} only in letter case"));
        }
    }

    /// The file at a path such as `base/Avatar`.
    pub(super) fn at(&self, path: &str) -> Option<&File> {
        self.by_key.get(&path.to_lowercase())
    }

    /// The file that `require(module)` names.
    pub(super) fn module(&self, module: &str) -> Option<&File> {
        let path = module.replace('.', "/");
        MODULE_FOLDERS.iter().find_map(|folder| {
            self.at(&format!("{folder}{path}")).or_else(|| self.at(&format!("{folder}{path}/init")))
        })
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str, depth: usize) -> Result<(), String> {
        let unreadable = |error| format!("{}: {error}", folder.display());
        if depth > MAX_DEPTH {
            return Err(format!("{prefix}: folders may be at most {MAX_DEPTH} deep"));
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(format!("the folder may hold at most {MAX_ENTRIES} files"));
            }
            paths.push(entry.map_err(unreadable)?.path());
        }
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Editors and file managers leave hidden files, some of which end in `.lua`.
            if name.starts_with('.') {
                continue;
            }
            if path.is_dir() {
                self.add_folder(&path, &format!("{prefix}{name}/"), depth + 1)?;
            } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("lua")) {
                self.add(format!("{prefix}{name}"), &Script::file(&path));
            }
        }
        Ok(())
    }

    /// Whether they are the same scripts, whatever other files there are.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.by_key == other.by_key && self.faults == other.faults
    }
}

impl File {
    /// The file and the line that returns its table, for a fault of that table as a whole.
    pub fn end(&self) -> String {
        let lines = Vec::from_iter(self.source.as_deref().unwrap_or_default().lines());
        let returning = lines.iter().rposition(|line| line.trim_start().starts_with("return"));
        format!("{}:{}", self.name, returning.map_or(lines.len().max(1), |line| line + 1))
    }
}
