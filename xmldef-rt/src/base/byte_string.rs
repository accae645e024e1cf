//! The engines' `STRING`.

use std::fmt;
use std::ops::{Deref, DerefMut};

/// Bytes that are usually text, but in no promised encoding.
///
/// In JSON it is a string if it is UTF-8, and else `{"base64": "…"}`.
///
/// ```
/// use xmldef_rt::ByteString;
///
/// let name = ByteString::from("fire");
/// assert_eq!(name, "fire");
/// assert_eq!(name.to_str(), Some("fire"));
/// assert_eq!(ByteString::from(b"\xbd\xa3").to_str(), None);
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteString(pub Vec<u8>);

impl ByteString {
    /// An empty byte string.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The text, if it is UTF-8.
    pub fn to_str(&self) -> Option<&str> {
        str::from_utf8(self).ok()
    }
}

impl Deref for ByteString {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for ByteString {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl<T: Into<Vec<u8>>> From<T> for ByteString {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

impl PartialEq<&str> for ByteString {
    fn eq(&self, text: &&str) -> bool {
        self.0 == text.as_bytes()
    }
}

/// Shows the text, with U+FFFD for what is not UTF-8.
impl fmt::Display for ByteString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self).fmt(f)
    }
}

impl fmt::Debug for ByteString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_str() {
            Some(text) => fmt::Debug::fmt(text, f),
            None => write!(f, "b\"{}\"", self.escape_ascii()),
        }
    }
}
