//! Schema names as C# names. `docs/unity.md` states these rules for users.
//!
//! Recasing drops underscores, so a name that gains one here can never meet
//! another name of the schema. No keyword of C# starts with a capital.

use std::collections::HashSet;

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use xmldef_descriptor::resolved::{Field, Oneof};
use xmldef_descriptor::{Entities, Entity, EntityMethod, Side, Type};

use crate::generate::common::naming::{Keywords, underscored};

/// What every class inherits.
const OBJECT_MEMBERS: &[&str] = &[
    "Equals",
    "Finalize",
    "GetHashCode",
    "GetType",
    "MemberwiseClone",
    "ReferenceEquals",
    "ToString",
];

/// What stands beside the modules' namespaces, or is kept free so that it can.
const OUR_TOP_LEVEL: &[&str] = &["Entities", "GatewayClient", "RouteIds"];

/// What every replica has. A class cannot have the name of one of its own members.
const REPLICA_MEMBERS: &[&str] = &[
    "Base",
    "Cell",
    "Changed",
    "Client",
    "Direction",
    "Entity",
    "HasLeft",
    "Id",
    "InterpolatedPose",
    "IsElsewhere",
    "IsOwn",
    "Left",
    "Moved",
    "Position",
    "Property",
    "Replicas",
];

#[rustfmt::skip]
const KEYWORDS: Keywords = Keywords(&[
    "abstract", "as", "base", "bool", "break", "byte", "case", "catch", "char", "checked", "class",
    "const", "continue", "decimal", "default", "delegate", "do", "double", "else", "enum", "event",
    "explicit", "extern", "false", "finally", "fixed", "float", "for", "foreach", "goto", "if",
    "implicit", "in", "int", "interface", "internal", "is", "lock", "long", "namespace", "new",
    "null", "object", "operator", "out", "override", "params", "private", "protected", "public",
    "readonly", "ref", "return", "sbyte", "sealed", "short", "sizeof", "stackalloc", "static",
    "string", "struct", "switch", "this", "throw", "true", "try", "typeof", "uint", "ulong",
    "unchecked", "unsafe", "ushort", "using", "virtual", "void", "volatile", "while",
]);

pub(super) fn pascal(name: &str) -> String {
    name.to_upper_camel_case()
}

fn avoiding(name: &str, taken: &[&str]) -> String {
    let mut name = pascal(name);
    if name.starts_with("Xmldef") || name.starts_with("IXmldef") {
        name.push('_');
    }
    underscored(name, |name| taken.contains(&name))
}

/// A namespace as the user wrote it.
pub(super) fn namespace(name: &str) -> String {
    let escape = |part: &str| format!("{}{part}", if KEYWORDS.contains(part) { "@" } else { "" });
    name.split('.').map(escape).collect::<Vec<_>>().join(".")
}

pub(super) fn module(name: &str) -> String {
    avoiding(name, OUR_TOP_LEVEL)
}

pub(super) fn type_name(ty: &Type) -> String {
    avoiding(ty.name(), &[])
}

pub(super) fn module_of(ty: &Type) -> String {
    match ty.module_name() {
        Entities::MODULE => "Entities.Types".into(),
        name => module(name),
    }
}

/// A member cannot have the name of its class.
pub(super) fn member(class: &str, name: &str) -> String {
    avoiding(name, &[OBJECT_MEMBERS, &[class]].concat())
}

pub(super) fn entity(name: &str) -> String {
    avoiding(name, &[REPLICA_MEMBERS, &["Types"]].concat())
}

pub(super) fn replica_member(class: &str, name: &str) -> String {
    avoiding(name, &[OBJECT_MEMBERS, REPLICA_MEMBERS, &[class]].concat())
}

/// A method with a response ends in `Async`, and so no other of a native entity's may.
pub(super) fn method(entity: &Entity, method: &EntityMethod) -> String {
    if entity.answers(method) {
        return member("", &format!("{}_async", method.name));
    }
    let mut name = member("", &method.name);
    if entity.is_native && method.side != Side::Client && name.ends_with("Async") {
        name.push('_');
    }
    name
}

/// A method that `answers` has two parameters of its own.
pub(super) fn parameter(field: &str, answers: bool) -> String {
    let name = namespace(&field.to_lower_camel_case());
    underscored(name, |name| answers && ["cancellation", "timeout"].contains(&name))
}

/// For each of `oneofs`, the enum that says which member is set. It avoids the class's other names.
pub(super) fn case_enums(class: &str, fields: &[Field<'_>], oneofs: &[Oneof<'_>]) -> Vec<String> {
    let mut taken = HashSet::from([class.to_owned()]);
    taken.extend(fields.iter().map(|field| member(class, field.name)));
    taken.extend(oneofs.iter().map(|oneof| member(class, oneof.name)));
    let case_enum = |oneof: &Oneof<'_>| {
        underscored(avoiding(&format!("{}_case", oneof.name), &[]), |name| taken.contains(name))
    };
    oneofs.iter().map(case_enum).collect()
}

pub(super) fn case(field: &str) -> String {
    avoiding(field, &["None"])
}
