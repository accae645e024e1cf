//! A well-formed message that breaks a `<validate>` rule.

use std::fmt;

use super::Located;

/// The first rule that a message breaks, and in which field.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use xmldef_rt::{Message, ValidationErrorKind};
///
/// let say = protocol::chat::Say { text: "a".repeat(201), ..Default::default() };
/// let error = say.validate().unwrap_err();
/// assert_eq!(error.kind(), ValidationErrorKind::MaxLength);
/// assert_eq!(error.to_string(), "invalid chat.Say.text: the length must be at most 200, not 201");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValidationError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ValidationErrorKind,
    reason: String,
    path: String,
}

/// The attribute of `<validate>` that a value breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValidationErrorKind {
    /// The field is unset, empty or zero.
    Required,
    /// The number is too small, or NaN.
    Min,
    /// The number is too large, or NaN.
    Max,
    /// The string or the bytes are too short.
    MinLength,
    /// The string or the bytes are too long.
    MaxLength,
    /// The list or map has too few items.
    MinItems,
    /// The list or map has too many items.
    MaxItems,
}

impl ValidationError {
    #[cold]
    pub(crate) fn new(kind: ValidationErrorKind, reason: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details { kind, reason: reason.to_string(), path: String::new() }))
    }

    /// The rule that is broken.
    pub fn kind(&self) -> ValidationErrorKind {
        self.0.kind
    }

    /// The path of the field at fault, such as `inventory.Bag.items[2].count`.
    pub fn path(&self) -> &str {
        &self.0.path
    }
}

impl Located for ValidationError {
    fn path_mut(&mut self) -> &mut String {
        &mut self.0.path
    }
}

impl fmt::Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid {}: {}", self.path(), self.0.reason)
    }
}

impl std::error::Error for ValidationError {}
