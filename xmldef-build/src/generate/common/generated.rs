//! What a generator returns.

/// What a [`Generator`](super::Generator) made. If it has errors, nothing is written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Generated {
    /// The files to write.
    pub files: Vec<GeneratedFile>,
    /// What the user should know, though the files are written.
    pub warnings: Vec<String>,
    /// Why the generator failed, if it did.
    pub errors: Vec<String>,
    /// The ending of a file that belongs to the file or folder of that name, as Unity's `.meta` does.
    ///
    /// Such a file is written only if it is missing. Whoever wrote it, it is removed with its owner.
    pub sidecar_suffix: Option<&'static str>,
}

/// One file of [`Generated`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GeneratedFile {
    /// Its path inside the output folder, with forward slashes.
    pub path: String,
    /// Its bytes.
    pub contents: Vec<u8>,
    /// Whether it is the user's once they have edited it.
    pub is_editable: bool,
}

impl Generated {
    /// Adds a file.
    pub fn add_file(&mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) {
        self.files.push(GeneratedFile {
            path: path.into(),
            contents: contents.into(),
            is_editable: false,
        });
    }

    /// Adds a file that is left alone once the user has edited it.
    pub fn add_editable_file(&mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) {
        self.files.push(GeneratedFile {
            path: path.into(),
            contents: contents.into(),
            is_editable: true,
        });
    }
}
