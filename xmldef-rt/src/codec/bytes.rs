//! Strings and bytes: a length, then the contents.

use super::{Allowance, Codec, Decoded, Delimited, Scalar};
use crate::base::ByteString;
use crate::wire::{Input, Output, Tag, WireType, text};

/// `string`.
pub enum Text {}

/// `bytes`.
pub enum Bytes {}

/// The engines' `STRING`, which is `bytes` on our wire.
pub enum RawText {}

#[cfg_attr(not(debug_assertions), inline(always))]
fn put(id: u32, bytes: &[u8], keep_empty: bool, output: &mut Output<'_>) {
    output.byte_string(Tag::new(id, WireType::Delimited).piece(), bytes, keep_empty);
}

/// Everything but `merge`, which alone differs between the two.
macro_rules! byte_string {
    ($name:ident($value:ty), $merge:item) => {
        impl Codec for $name {
            type Value = $value;
            type Form = Delimited;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn empty() -> $value {
                <$value>::new()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(id: u32, value: &$value, output: &mut Output<'_>) {
                put(id, value.as_ref(), true, output);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read(contents: Input<'_>, value: &mut $value, left: Allowance<'_>) -> Decoded {
                left.budget.retain(value.capacity());
                Self::merge(contents, value, left)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            $merge

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn reset(value: &mut $value, left: Allowance<'_>) -> Decoded {
                left.budget.retain(value.capacity());
                value.clear();
                Ok(())
            }
        }

        impl Scalar for $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_nonzero(id: u32, value: &$value, output: &mut Output<'_>) {
                put(id, value.as_ref(), false, output);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn capacity(value: &$value) -> usize {
                value.capacity()
            }
        }
    };
}

byte_string! {
    Text(String),
    fn merge(contents: Input<'_>, value: &mut String, left: Allowance<'_>) -> Decoded {
        if value.capacity() < contents.len() {
            // Allocators round up anyway, and a reused string then grows less often.
            let capacity = contents.len().next_multiple_of(16);
            left.budget.spend(capacity - value.capacity())?;
            *value = String::with_capacity(capacity);
        }
        Ok(text::read(contents, value)?)
    }
}

byte_string! {
    Bytes(Vec<u8>),
    fn merge(contents: Input<'_>, value: &mut Vec<u8>, left: Allowance<'_>) -> Decoded {
        value.clear();
        left.budget.reserve(value, contents.len())?;
        value.extend_from_slice(contents.rest());
        Ok(())
    }
}

byte_string! {
    RawText(ByteString),
    fn merge(contents: Input<'_>, value: &mut ByteString, left: Allowance<'_>) -> Decoded {
        Bytes::merge(contents, value, left)
    }
}
