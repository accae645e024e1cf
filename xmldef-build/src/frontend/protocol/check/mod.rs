//! The checks that need the whole schema: cycles, and who can see what.
//!
//! Modules, types and methods are known here by their positions in the
//! descriptor's tables, which are still in declaration order.

mod dependencies;
mod modules;
mod nesting;
mod visibility;

use xmldef_descriptor::Visibility;

use crate::source::Span;
pub(super) use dependencies::{Dependencies, Dependency};
pub(super) use modules::modules;
pub(super) use nesting::struct_nesting;
pub(super) use visibility::visibility;

/// A declaration that names a type.
#[derive(Clone, Copy)]
pub(super) enum User {
    Type(usize),
    Method(usize),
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
    uses: Vec<Use>,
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

    pub fn add_use(&mut self, user: User, used: usize, span: Span) {
        self.uses.push(Use { user, used, span });
    }

    pub fn add_plain_field(&mut self, holder: usize, held_type_id: u32, span: Span) {
        self.plain_fields.push((holder, held_type_id, span));
    }
}
