//! The form of the language: its elements, and what their attributes may say.

pub(super) mod grammar;
pub(super) mod literal;
pub(super) mod type_expr;
