//! Schema names as Rust names. `docs/rust.md` states these rules for users.
//!
//! Recasing drops trailing underscores, so a name that gains one here can
//! never meet another name of the schema.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::Span;
use quote::format_ident;
use syn::Ident;

use crate::generate::common::naming::{Keywords, underscored};

pub(crate) const ROUTES: &str = "routes";
pub(crate) const HANDLERS: &str = "handlers";
pub(crate) const ENTITIES: &str = "entities";
pub(crate) const VIEWS: &str = "views";
pub(super) const UNKNOWN_FIELDS: &str = "unknown_fields";
pub(super) const UNRECOGNIZED: &str = "Unrecognized";

const TYPES: &str = "types";

/// What an entity's module declares beside the struct that has the entity's name.
const ENTITY_ITEMS: &[&str] = &[
    "Base",
    "BaseBehaviour",
    "BaseCall",
    "BaseProperties",
    "Cell",
    "CellBehaviour",
    "CellCall",
    "CellProperties",
    "Changed",
    "Client",
    "ClientBehaviour",
    "ClientCall",
    "ClientProperties",
    "Property",
];

/// The methods that behaviours have of their own.
const HOOKS: &[&str] = &[
    "arrived",
    "call_failed",
    "changed",
    "created",
    "destroying",
    "each_tick",
    "entered",
    "entered_trigger",
    "leaving",
    "left",
    "left_trigger",
    "link_lost",
    "moved",
    "session_changed",
];

/// Top-level modules that are generated, or kept free so that they can be.
const OUR_MODULES: &[&str] = &[ROUTES, ENTITIES, HANDLERS, VIEWS];

/// The keywords that cannot be raw identifiers.
const PATH_KEYWORDS: Keywords = Keywords(&["Self", "crate", "self", "super"]);

/// The other keywords of every edition, reserved ones included.
#[rustfmt::skip]
const KEYWORDS: Keywords = Keywords(&[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
]);

pub(crate) fn ident(name: &str) -> Ident {
    avoiding(name, &[])
}

fn avoiding(name: &str, generated: &[&str]) -> Ident {
    let name =
        underscored(name.into(), |name| PATH_KEYWORDS.contains(name) || generated.contains(&name));
    if KEYWORDS.contains(&name) {
        Ident::new_raw(&name, Span::call_site())
    } else {
        Ident::new(&name, Span::call_site())
    }
}

pub(crate) fn module(name: &str) -> Ident {
    avoiding(&name.to_snake_case(), OUR_MODULES)
}

/// The module that holds a struct's oneofs. `rt` beside it is the run time.
pub(crate) fn oneof_module(struct_name: &str) -> Ident {
    avoiding(&struct_name.to_snake_case(), &["rt"])
}

/// A module's place inside `handlers` or `views`, where `rt` is the run time too.
pub(super) fn inner_module(name: &str) -> Ident {
    oneof_module(name)
}

pub(super) fn handler(full_name: &str) -> Ident {
    ident(&full_name.to_snake_case())
}

pub(super) fn entity_module(name: &str) -> Ident {
    avoiding(&name.to_snake_case(), &["rt", TYPES])
}

pub(super) fn entity(name: &str) -> Ident {
    avoiding(&name.to_upper_camel_case(), ENTITY_ITEMS)
}

/// A slot's field, which stands beside the entity's parts.
pub(super) fn slot(name: &str) -> Ident {
    avoiding(&name.to_snake_case(), &["base", "cell", "pose"])
}

pub(super) fn behaviour_method(name: &str) -> Ident {
    avoiding(&name.to_snake_case(), HOOKS)
}

/// Such as `set_hp`.
pub(super) fn accessor(verb: &str, property: &str) -> Ident {
    format_ident!("{verb}_{}", property.to_snake_case())
}

pub(super) fn constant(name: &str) -> Ident {
    ident(&name.to_shouty_snake_case())
}

/// A type, a oneof or one of its members.
pub(crate) fn upper_camel(name: &str) -> Ident {
    ident(&name.to_upper_camel_case())
}

pub(super) fn field(name: &str) -> Ident {
    avoiding(&name.to_snake_case(), &[UNKNOWN_FIELDS])
}

pub(super) fn item(name: &str) -> Ident {
    avoiding(&name.to_upper_camel_case(), &[UNRECOGNIZED])
}

pub(crate) fn route_constant(full_name: &str) -> Ident {
    constant(full_name)
}

/// A marker with no lower-case letter could be some route's constant too.
pub(crate) fn route_marker(full_name: &str) -> Ident {
    let name = full_name.to_upper_camel_case();
    if name.contains(char::is_lowercase) { ident(&name) } else { format_ident!("{name}_") }
}

/// The private alias for the user's type that stands in for a struct.
pub(super) fn mapped(type_id: u32) -> Ident {
    format_ident!("__Mapped{type_id}")
}
