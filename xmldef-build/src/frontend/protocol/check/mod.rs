//! The checks that need the whole schema: cycles, and who can see what.
//!
//! Modules, types and methods are known here by their positions in the
//! descriptor's tables, which are still in declaration order.

mod dependencies;
mod modules;
mod nesting;
mod references;
mod visibility;

use xmldef_descriptor::Visibility;

use crate::source::Span;
pub(super) use dependencies::{Dependencies, Dependency};
pub(super) use modules::modules;
pub(super) use nesting::struct_nesting;
pub(super) use references::stored_references;
pub(super) use visibility::visibility;

/// A declaration that names a type.
#[derive(Clone, Copy)]
pub(super) enum User {
    Type(usize),
    Method(usize),
    /// An entity's property or method.
    Member(usize),
}

/// What the checks need to know of an entity's property or method.
pub(super) struct Member {
    /// Such as `Avatar.bag`.
    pub name: String,
    pub is_seen_by_clients: bool,
    pub is_stored: bool,
    pub is_method: bool,
}

/// One place where a declaration names a type.
struct Use {
    user: User,
    used: usize,
    span: Span,
}

/// Who names whom, and where: what the descriptor no longer says.
#[derive(Default)]
pub(super) struct Graph {
    type_modules: Vec<usize>,
    method_modules: Vec<usize>,
    /// The `expose` attribute of each type.
    exposures: Vec<Option<(Visibility, Span)>>,
    members: Vec<Member>,
    uses: Vec<Use>,
    /// Each `entity[T]`, with what holds it.
    live_references: Vec<(User, Span)>,
    /// The `T` of each `row[T]`.
    row_references: Vec<(String, Span)>,
    /// Structs that hold a struct by value: the holder, the held one's type id, the field.
    plain_fields: Vec<(usize, u32, Span)>,
}

impl Graph {
    pub fn add_type(&mut self, module: usize, exposure: Option<(Visibility, Span)>) {
        self.type_modules.push(module);
        self.exposures.push(exposure);
    }

    /// Returns the method's position.
    pub fn add_method(&mut self, module: usize) -> usize {
        self.method_modules.push(module);
        self.method_modules.len() - 1
    }

    pub fn add_member(&mut self, member: Member) -> User {
        self.members.push(member);
        User::Member(self.members.len() - 1)
    }

    pub fn add_live_reference(&mut self, user: User, span: Span) {
        self.live_references.push((user, span));
    }

    pub fn add_row_reference(&mut self, entity: &str, span: Span) {
        self.row_references.push((entity.into(), span));
    }

    pub fn add_use(&mut self, user: User, used: usize, span: Span) {
        self.uses.push(Use { user, used, span });
    }

    pub fn add_plain_field(&mut self, holder: usize, held_type_id: u32, span: Span) {
        self.plain_fields.push((holder, held_type_id, span));
    }
}
