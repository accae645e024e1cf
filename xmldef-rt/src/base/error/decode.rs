//! Bytes that are not a message of the expected type.

use std::fmt;

use super::Located;

/// Why bytes could not be decoded, and in which field.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use xmldef_rt::{DecodeErrorKind, Message};
///
/// let error = protocol::chat::Say::decode(b"\x0a\x01\xff").unwrap_err();
/// assert_eq!(error.kind(), DecodeErrorKind::InvalidUtf8);
/// assert_eq!(error.to_string(), "cannot decode chat.Say.text: the string is not UTF-8");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError(Box<Details>);

// Boxed, so that a decoder's `Result` fits in a register.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: DecodeErrorKind,
    path: String,
}

/// The cause of a [`DecodeError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The bytes end inside a value.
    Truncated,
    /// A varint holds more than 64 bits.
    InvalidVarint,
    /// A tag has id 0, an undefined wire type, or more than 32 bits.
    InvalidTag,
    /// A known field is laid out as another type would be.
    WrongWireType,
    /// A group is not closed, or is closed without having been opened.
    UnmatchedGroup,
    /// A `string` is not UTF-8.
    InvalidUtf8,
    /// This number does not fit an 8-bit or 16-bit field.
    OutOfRange(i64),
    /// This number is no item of a `closed` enum.
    UnknownEnumValue(i32),
    /// Messages nest deeper than [`Limits::max_depth`](crate::Limits::max_depth).
    TooDeep,
    /// The value needs more than [`Limits::max_memory`](crate::Limits::max_memory).
    TooLarge,
    /// The entity has no property or method with that id or name.
    UnknownMember,
    /// Bytes are left after the last value of an engine's encoding.
    TrailingBytes,
    /// A length or an `AllowNone` flag is not as the engine writes it.
    InvalidPrefix,
    /// A struct was sent in several pieces that a [view](crate::view) cannot join. The owning decoder can.
    Scattered,
}

impl DecodeError {
    /// Why the bytes could not be decoded.
    pub fn kind(&self) -> DecodeErrorKind {
        self.0.kind
    }

    /// The path of the field at fault, such as `login.AuthReply.characters[2].nickname`.
    pub fn path(&self) -> &str {
        &self.0.path
    }
}

impl From<DecodeErrorKind> for DecodeError {
    #[cold]
    #[inline(never)]
    fn from(kind: DecodeErrorKind) -> Self {
        Self(Box::new(Details { kind, path: String::new() }))
    }
}

impl Located for DecodeError {
    fn path_mut(&mut self) -> &mut String {
        &mut self.0.path
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot decode {}: {}", self.path(), self.kind())
    }
}

impl fmt::Display for DecodeErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("the bytes end inside a value"),
            Self::InvalidVarint => f.write_str("a varint holds more than 64 bits"),
            Self::InvalidTag => f.write_str("a field tag is malformed"),
            Self::WrongWireType => f.write_str("the field was encoded as another type"),
            Self::UnmatchedGroup => f.write_str("a group's start and end do not match"),
            Self::InvalidUtf8 => f.write_str("the string is not UTF-8"),
            Self::OutOfRange(value) => write!(f, "{value} is out of range for the field's type"),
            Self::UnknownEnumValue(value) => write!(f, "{value} is no item of the closed enum"),
            Self::TooDeep => f.write_str("messages nest deeper than the depth limit"),
            Self::TooLarge => f.write_str("the value needs more than the memory limit"),
            Self::UnknownMember => f.write_str("there is no such member"),
            Self::TrailingBytes => f.write_str("bytes are left after the last value"),
            Self::InvalidPrefix => f.write_str("a length or flag is not as the engine writes it"),
            Self::Scattered => f.write_str("a view cannot join the pieces in which it was sent"),
        }
    }
}

impl std::error::Error for DecodeError {}
