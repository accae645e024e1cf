//! One column's value in our encoding, cheap to copy and to compare.

use std::ops::Deref;
use std::sync::Arc;

/// The most that fits beside its length in the room that the other form needs.
const INLINE_BYTES: usize = 22;

/// A plain `Arc<[u8]>` would do. But a checkpoint copies every column of each row that has changed,
/// most are numbers, and each would cost a cache miss and an atomic count.
#[derive(Clone)]
pub(in crate::store) enum ColumnBytes {
    Inline { len: u8, bytes: [u8; INLINE_BYTES] },
    Shared(Arc<[u8]>),
}

impl From<&[u8]> for ColumnBytes {
    fn from(value: &[u8]) -> Self {
        if value.len() > INLINE_BYTES {
            return Self::Shared(value.into());
        }
        let mut bytes = [0; INLINE_BYTES];
        bytes[..value.len()].copy_from_slice(value);
        Self::Inline { len: value.len() as u8, bytes }
    }
}

impl Deref for ColumnBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Inline { len, bytes } => &bytes[..usize::from(*len)],
            Self::Shared(bytes) => bytes,
        }
    }
}

impl PartialEq for ColumnBytes {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shared(ours), Self::Shared(theirs)) if Arc::ptr_eq(ours, theirs) => true,
            // The unused bytes are zero, and whole arrays are compared with no call.
            (Self::Inline { len, bytes }, Self::Inline { len: other_len, bytes: other_bytes }) => {
                len == other_len && bytes == other_bytes
            }
            _ => **self == **other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_length_keeps_its_bytes_and_differs_from_the_next() {
        let zeros = [0; 2 * INLINE_BYTES];
        let counting = Vec::from_iter(1..=zeros.len() as u8);
        for len in 0..zeros.len() {
            assert_eq!(*ColumnBytes::from(&counting[..len]), counting[..len]);
            assert!(ColumnBytes::from(&zeros[..len]) == ColumnBytes::from(&zeros[..len]));
            assert!(ColumnBytes::from(&zeros[..len]) != ColumnBytes::from(&zeros[..len + 1]));
        }
    }
}
