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
        match encoding_rs::UTF_8.decode(bytes) {
            (text, _, false) => Ok(text.into_owned()),
            (_, encoding, true) => {
                Err(format!("it is not valid {}; save it as UTF-8", encoding.name()))
            }
        }
    }

    /// What `require(module)` names, if that is in or below this script's folder.
    pub(super) fn module(&self, module: &str) -> Option<Self> {
        let Origin::File(path) = &self.0 else { return None };
        let relative = module.replace('.', "/");
        if !Path::new(&relative).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let candidates =
            [".lua", "/init.lua"].map(|end| path.with_file_name(relative.clone() + end));
        candidates.into_iter().find(|path| path.is_file()).map(Self::file)
    }
}
