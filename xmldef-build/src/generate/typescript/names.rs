//! Schema names as TypeScript names. `docs/typescript-messages.md` states these rules for users.
//!
//! No name of a schema has a `$`, so generated code uses that for its own.

use std::collections::HashSet;

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::generate::common::naming::{Keywords, underscored};

/// What `index.ts` exports beside the modules.
#[rustfmt::skip]
const TOP_LEVEL: Keywords = Keywords(&[
    "Client", "isDeclared", "routes",
    "CallOptions", "ClientOptions", "Code", "ConnectionState", "DeclaredError", "OutcomeUnknownError",
    "RefusedSendError", "ServerCall", "StatusError", "Unsubscribe", "Welcome",
    "Clock", "Direction", "Pose", "Position", "RefusalReason", "RefusedCallError", "Replica",
    "ReplicaOptions", "Replicas", "Space",
    "CodecError", "Init", "Limits", "MessageCodec", "MessageType", "ValidationError",
]);

/// What no module can import under its own name.
#[rustfmt::skip]
const RESERVED: Keywords = Keywords(&[
    "__proto__", "arguments", "await", "break", "case", "catch", "class", "const", "continue",
    "debugger", "default", "delete", "do", "else", "enum", "eval", "export", "extends", "false",
    "finally", "for", "function", "globalThis", "if", "implements", "import", "in", "instanceof",
    "interface", "let", "new", "null", "package", "private", "protected", "public", "return",
    "static", "super", "switch", "this", "throw", "true", "try", "typeof", "undefined", "var",
    "void", "while", "with", "yield",
]);

/// The globals of ECMAScript, and the types that TypeScript adds to them. A browser's are too
/// many, and too like a game's own names, to keep free.
#[rustfmt::skip]
const GLOBALS: Keywords = Keywords(&[
    "AggregateError", "Array", "ArrayBuffer", "AsyncIterable", "AsyncIterator", "Atomics", "Awaited",
    "BigInt", "BigInt64Array", "BigUint64Array", "Boolean", "DataView", "Date", "Error", "EvalError",
    "Exclude", "Extract", "FinalizationRegistry", "Float16Array", "Float32Array", "Float64Array",
    "Function", "Infinity", "Int16Array", "Int32Array", "Int8Array", "Intl", "Iterable", "Iterator",
    "JSON", "Map", "Math", "NaN", "NonNullable", "Number", "Object", "Omit", "Partial", "Pick",
    "Promise", "Proxy", "RangeError", "Readonly", "ReadonlyArray", "ReadonlyMap", "ReadonlySet",
    "Record", "ReferenceError", "Reflect", "RegExp", "Required", "Set", "SharedArrayBuffer",
    "String", "Symbol", "SyntaxError", "TypeError", "URIError", "Uint16Array", "Uint32Array",
    "Uint8Array", "Uint8ClampedArray", "WeakMap", "WeakRef", "WeakSet",
]);

/// The keys in camel case that every object inherits.
#[rustfmt::skip]
const INHERITED: Keywords = Keywords(&[
    "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString",
    "toString", "valueOf",
]);

/// Recasing drops the `_` of `_1st`.
fn identifier(name: String) -> String {
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        format!("_{name}")
    }
}

/// The key of a field, a oneof, a property or a method.
pub(super) fn camel(name: &str) -> String {
    identifier(name.to_lower_camel_case())
}

/// An enum's item.
pub(super) fn pascal(name: &str) -> String {
    identifier(name.to_upper_camel_case())
}

/// A type or a class.
pub(super) fn type_name(name: &str) -> String {
    underscored(pascal(name), |name| GLOBALS.contains(name))
}

/// A module, as `index.ts` exports it.
pub(super) fn module(name: &str) -> String {
    let name = if name.starts_with('_') { name.into() } else { identifier(name.into()) };
    underscored(name, |name| [RESERVED, GLOBALS, TOP_LEVEL].iter().any(|list| list.contains(name)))
}

/// Whether an object that was not given this key has it all the same.
pub(super) fn is_inherited(key: &str) -> bool {
    INHERITED.contains(key)
}

/// The names of one scope. The compiler refuses two that recase alike, but a descriptor may have them.
#[derive(Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    /// `name`, with as many `_` after it as make it free.
    pub fn claim(&mut self, name: String) -> String {
        let name = underscored(name, |name| self.0.contains(name));
        self.0.insert(name.clone());
        name
    }
}
