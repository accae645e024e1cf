//! Where a script and its modules come from.

use std::path::{Component, Path, PathBuf};

/// Lua source, which returns the table `M`.
#[derive(Clone, Debug)]
pub struct Script(Origin);

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Text { name: String, source: String },
}

impl Script {
    /// A file in UTF-8 or UTF-16, which is read at each load. `require` looks beside it first.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Origin::File(path.into()))
    }

    /// Source that is in memory, and the name that errors give it.
    pub fn text(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self(Origin::Text { name: name.into(), source: source.into() })
    }

    pub(super) fn name(&self) -> String {
        match &self.0 {
            Origin::File(path) => path.display().to_string(),
            Origin::Text { name, .. } => name.clone(),
        }
    }

    pub(in crate::lua) fn read(&self) -> Result<String, String> {
        let bytes = match &self.0 {
            Origin::File(path) => &std::fs::read(path).map_err(|error| error.to_string())?,
            Origin::Text { source, .. } => source.as_bytes(),
        };
        if bytes.starts_with(b"\x1b") {
            return Err("it starts with an escape, as compiled Lua and a terminal's colours do; save it as plain text".into());
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if text.chars().take(4).any(|character| character == '\0') {
            return Err("it looks like UTF-16 with no byte order mark; save it as UTF-8".into());
        }
        if is_malformed {
            return Err(format!("it is not valid {}; save it as UTF-8", encoding.name()));
        }
        // Lua takes each of these for a line's end, and our messages count lines as it does.
        let source = text.replace("\r\n", "\n").replace('\r', "\n");
        // Lua skips such a first line of a file, but not of a text that it is given.
        if source.starts_with("#!") {
            return Ok(format!("--{source}"));
        }
        Ok(source)
    }

    /// What `require(module)` names, if that is in or below this script's folder.
    pub(super) fn module(&self, module: &str) -> Option<Self> {
        let Origin::File(path) = &self.0 else { return None };
        let relative = module.replace('.', "/");
        if !Path::new(&relative).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let folder = path.parent()?;
        for ending in [".lua", "/init.lua"] {
            let found = in_any_case(folder, Path::new(&format!("{relative}{ending}")));
            if let Some(file) = found.filter(|file| file.is_file()) {
                return Some(Self::file(file));
            }
        }
        None
    }
}

/// Finds `relative` below `folder` as Windows would, so that scripts which run there run anywhere.
///
/// The exact spelling goes first. Without that, a name must have only one match.
fn in_any_case(folder: &Path, relative: &Path) -> Option<PathBuf> {
    let mut path = folder.to_path_buf();
    for name in relative {
        if path.join(name).exists() {
            path.push(name);
            continue;
        }
        let wanted = name.to_string_lossy().to_lowercase();
        let entries = std::fs::read_dir(Path::new(".").join(&path)).ok()?;
        let names = entries.flatten().map(|entry| entry.file_name());
        let mut matches = names.filter(|found| found.to_string_lossy().to_lowercase() == wanted);
        path.push(matches.next()?);
        if matches.next().is_some() {
            return None;
        }
    }
    Some(path)
}
