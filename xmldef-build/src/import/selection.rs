//! Which of the types that were read go into the schema.
//!
//! Every file does, whole, with two exceptions among those that are only imported. Of the files that
//! come with protoc, only the types that are used do. One that declares options does only if a type of it is used.

use std::collections::HashSet;

use prost_reflect::{EnumDescriptor, FileDescriptor, Kind, MessageDescriptor};

use super::exported;
use super::read::Protos;

/// A message or an enum.
#[derive(Clone)]
pub(super) enum Type {
    Message(MessageDescriptor),
    Enum(EnumDescriptor),
}

impl Type {
    pub fn full_name(&self) -> &str {
        match self {
            Self::Message(message) => message.full_name(),
            Self::Enum(enumeration) => enumeration.full_name(),
        }
    }

    pub fn file(&self) -> FileDescriptor {
        match self {
            Self::Message(message) => message.parent_file(),
            Self::Enum(enumeration) => enumeration.parent_file(),
        }
    }

    pub fn path(&self) -> &[i32] {
        match self {
            Self::Message(message) => message.path(),
            Self::Enum(enumeration) => enumeration.path(),
        }
    }
}

pub(super) struct Selection {
    /// The chosen types of each file.
    pub types: Vec<Vec<Type>>,
    /// Whether all of each file is chosen, its services too.
    pub is_whole: Vec<bool>,
    /// Pairs of files, of which the first uses a type of the second.
    pub uses: HashSet<(usize, usize)>,
}

struct Selector<'a> {
    protos: &'a Protos,
    selection: Selection,
    seen: HashSet<String>,
    pending_files: Vec<FileDescriptor>,
    pending_types: Vec<Type>,
}

impl Selection {
    pub fn of(protos: &Protos) -> Self {
        let count = protos.files.len();
        let selection = Self {
            types: vec![Vec::new(); count],
            is_whole: vec![false; count],
            uses: HashSet::new(),
        };
        let listed = protos.pool.files().filter(|file| protos.file(file).is_listed);
        let mut selector = Selector {
            protos,
            selection,
            seen: HashSet::new(),
            pending_files: listed.collect(),
            pending_types: Vec::new(),
        };
        while let Some(file) = selector.pending_files.pop() {
            selector.add_file(&file);
            while let Some(ty) = selector.pending_types.pop() {
                selector.add_type(ty);
            }
        }
        for types in &mut selector.selection.types {
            types.sort_by(|a, b| a.path().cmp(b.path()));
        }
        selector.selection
    }
}

impl Selector<'_> {
    fn add_file(&mut self, file: &FileDescriptor) {
        if self.selection.is_whole[file.index()] {
            return;
        }
        self.selection.is_whole[file.index()] = true;
        self.pending_types.extend(file.messages().map(Type::Message));
        self.pending_types.extend(file.enums().map(Type::Enum));
        for service in file.services() {
            for method in service.methods() {
                self.add_use(file, Kind::Message(method.input()));
                self.add_use(file, Kind::Message(method.output()));
            }
        }
        for imported in file.dependencies() {
            if !comes_with_protoc(&imported) && !self.declares_only_options(&imported) {
                self.pending_files.push(imported);
            }
        }
    }

    fn add_type(&mut self, ty: Type) {
        if !self.seen.insert(ty.full_name().into()) {
            return;
        }
        let file = ty.file();
        if let Type::Message(message) = &ty {
            for field in message.fields() {
                self.add_use(&file, field.kind());
            }
            if self.selection.is_whole[file.index()] {
                self.pending_types.extend(message.child_messages().map(Type::Message));
                self.pending_types.extend(message.child_enums().map(Type::Enum));
            }
            if message.is_map_entry() || exported::wrapped(self.protos, message).is_some() {
                return;
            }
        }
        self.selection.types[file.index()].push(ty);
    }

    fn add_use(&mut self, user: &FileDescriptor, kind: Kind) {
        let used = match kind {
            Kind::Message(message) => Type::Message(message),
            Kind::Enum(enumeration) => Type::Enum(enumeration),
            _ => return,
        };
        let file = used.file();
        self.selection.uses.insert((user.index(), file.index()));
        if comes_with_protoc(&file) && !self.protos.file(&file).is_listed {
            self.pending_types.push(used);
        } else {
            self.pending_files.push(file);
        }
    }

    fn declares_only_options(&self, file: &FileDescriptor) -> bool {
        let extensions = &self.protos.file(file).options.extensions;
        let is_options =
            |name: &str| name.starts_with("google.protobuf.") && name.ends_with("Options");
        !extensions.is_empty()
            && extensions.iter().all(|extension| is_options(&extension.extendee))
            && file.services().len() == 0
    }
}

pub(super) fn comes_with_protoc(file: &FileDescriptor) -> bool {
    matches!(file.package_name(), "google.protobuf" | "google.protobuf.compiler")
        || file.name().starts_with("google/protobuf/")
}
