//! Finding, parsing and linking `.proto` files.

mod comments;
mod file;
mod options;
mod respell;
mod tokens;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use prost_reflect::prost_types::FileDescriptorProto;
use prost_reflect::{DescriptorPool, FileDescriptor};

use crate::source::cause;
use crate::source::diagnostic::Report;
use crate::source::inputs::Inputs;
use crate::source::limits::MAX_FILE_BYTES;
use crate::source::{Error, Result, Span, disk};
pub(super) use comments::Comments;
pub(super) use file::{ProtoFile, Syntax};
pub(super) use options::Setting;

/// The longest chain of imports.
const MAX_IMPORT_DEPTH: usize = 200;

/// The number of `dependency` in a `FileDescriptorProto`, and so the start of an import's path.
pub(super) const IMPORTS: i32 = 3;

/// Every file that was read. Each has the same position in `pool` as in `files`.
#[derive(Default)]
pub(super) struct Protos {
    pub pool: DescriptorPool,
    pub files: Vec<ProtoFile>,
}

impl Protos {
    pub fn file(&self, descriptor: &FileDescriptor) -> &ProtoFile {
        &self.files[descriptor.index()]
    }
}

#[derive(Clone, Copy)]
enum State {
    /// Its imports are being read.
    Open,
    /// It has this position.
    Linked(usize),
    Failed,
}

struct Reader<'a> {
    includes: &'a [&'a Path],
    protos: Protos,
    /// By canonical path, so that a file that is reached by two names is read once.
    states: HashMap<PathBuf, State>,
    depth: usize,
    report: &'a mut Report,
}

/// Reads `files` and all that they import. Faults that have a place go to `report`.
pub(super) fn all(files: &[&Path], includes: &[&Path], report: &mut Report) -> Result<Protos> {
    for folder in includes {
        disk::names_in(folder).map_err(|error| Error::io("read", folder, &error))?;
    }
    let current = [Path::new("")];
    let includes = if includes.is_empty() { &current } else { includes };
    let mut reader =
        Reader { includes, protos: Protos::default(), states: HashMap::new(), depth: 0, report };

    // The order of the arguments must not decide which of two types keeps its name.
    let mut files = Vec::from_iter(files.iter().map(|path| locate(path, includes)));
    files.sort();
    for path in &files {
        let name = reader.name_of(path);
        let state = reader.file(path, name).map_err(|error| Error::io("read", path, &error))?;
        if let State::Linked(position) = state {
            reader.protos.files[position].is_listed = true;
        }
    }
    Ok(reader.protos)
}

/// As for protoc, a file may be given by its path inside one of the `includes`.
fn locate(path: &Path, includes: &[&Path]) -> PathBuf {
    if disk::entry(path).is_some() {
        return path.into();
    }
    let mut candidates = includes.iter().map(|folder| folder.join(path));
    candidates.find(|candidate| disk::is_file(candidate)).unwrap_or_else(|| path.into())
}

impl Reader<'_> {
    /// The name by which a file would be imported.
    fn name_of(&self, path: &Path) -> String {
        let absolute = disk::canonical(path).unwrap_or_default();
        let inside = |folder: &&Path| {
            let folder = disk::canonical(&Path::new(".").join(folder)).ok()?;
            absolute.strip_prefix(folder).ok()
        };
        let relative = self.includes.iter().find_map(inside);
        let name = relative.map(Path::as_os_str).or(path.file_name()).unwrap_or_default();
        name.to_string_lossy().replace('\\', "/")
    }

    fn file(&mut self, path: &Path, name: String) -> std::io::Result<State> {
        let key = disk::canonical(path)?;
        if let Some(state) = self.states.get(&key) {
            return Ok(*state);
        }
        let bytes = Inputs::default().read(path, MAX_FILE_BYTES)?;
        self.states.insert(key.clone(), State::Open);
        let state = match ProtoFile::parse(path, name, &bytes, self.report) {
            Some((file, descriptor, start)) => self.link(file, descriptor, path, start),
            None => State::Failed,
        };
        self.states.insert(key, state);
        Ok(state)
    }

    /// Reads the imports of a file, and resolves its names. A fault with no place of its own is shown at `origin`.
    fn link(
        &mut self,
        file: ProtoFile,
        mut descriptor: FileDescriptorProto,
        path: &Path,
        origin: Span,
    ) -> State {
        let mut is_whole = true;
        for (position, name) in (0..).zip(&mut descriptor.dependency) {
            let span = file.span(&[IMPORTS, position]).unwrap_or(origin);
            match self.import(name, span, path) {
                Some(imported) => *name = self.protos.files[imported].key.clone(),
                None => is_whole = false,
            }
        }
        if !is_whole {
            return State::Failed;
        }
        if let Err(error) = self.protos.pool.add_file_descriptor_proto(descriptor) {
            let at_fault = error.path().filter(|_| error.file() == Some(&file.key));
            let span = at_fault.and_then(|path| file.place(path));
            self.report.error(span.unwrap_or(origin), error.to_string());
            return State::Failed;
        }
        self.protos.files.push(file);
        State::Linked(self.protos.files.len() - 1)
    }

    /// The position of the file that `importer` imports as `name`, unless it has an error.
    fn import(&mut self, name: &str, span: Span, importer: &Path) -> Option<usize> {
        let mut candidates = self.includes.iter().map(|folder| folder.join(name));
        let included = candidates.find(|path| disk::is_file(path));
        if included.is_none()
            && let Some(descriptor) = built_in(name)
        {
            return self.built_in(descriptor, span);
        }
        let beside = importer.with_file_name(name);
        let Some(path) = included.or(disk::is_file(&beside).then_some(beside)) else {
            let holder =
                importer.ancestors().skip(1).find(|folder| disk::is_file(&folder.join(name)));
            let help = match holder {
                Some(folder) => {
                    format!("did you mean to pass `-I {}`?", Path::new(".").join(folder).display())
                }
                None => "pass the folder in which that path starts, with `-I DIR`".into(),
            };
            self.report.error(span, format!("cannot find `{name}`")).help(help);
            return None;
        };
        if self.depth == MAX_IMPORT_DEPTH {
            self.report
                .error(span, format!("imports nest deeper than the limit of {MAX_IMPORT_DEPTH}"));
            return None;
        }

        self.depth += 1;
        let state = self.file(&path, name.into());
        self.depth -= 1;
        let message = match state {
            Ok(State::Linked(position)) => return Some(position),
            Ok(State::Failed) => return None,
            Ok(State::Open) => format!("a cycle of imports: `{name}` leads back to this file"),
            Err(error) => format!("cannot read `{}`: {}", path.display(), cause(&error)),
        };
        self.report.error(span, message);
        None
    }

    fn built_in(&mut self, descriptor: FileDescriptorProto, import: Span) -> Option<usize> {
        if let Some(known) = self.protos.pool.get_file_by_name(descriptor.name()) {
            return Some(known.index());
        }
        let file = ProtoFile::built_in(&descriptor);
        match self.link(file, descriptor, Path::new(""), import) {
            State::Linked(position) => Some(position),
            State::Open | State::Failed => None,
        }
    }
}

/// One of the files that come with protoc.
fn built_in(name: &str) -> Option<FileDescriptorProto> {
    if name.starts_with("google/protobuf/") && name.ends_with("_features.proto") {
        // These only declare options for one language, and no option is linked.
        return Some(FileDescriptorProto { name: Some(name.into()), ..Default::default() });
    }
    let file = DescriptorPool::global().get_file_by_name(name)?;
    Some(file.file_descriptor_proto().clone())
}
