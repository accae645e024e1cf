//! Strings and bytes: a length, then the contents.

use super::{Allowance, Budget, Codec, Decoded, Delimited, Scalar};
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

#[cfg_attr(not(debug_assertions), inline(always))]
fn replace_text(contents: Input<'_>, value: &mut String, budget: &Budget) -> Decoded {
    if value.capacity() < contents.len() {
        // Allocators round up anyway. A short string is then copied as one block, and a
        // reused one grows less often.
        let capacity = contents.len().next_multiple_of(8).max(text::BLOCK);
        budget.spend(capacity - value.capacity())?;
        *value = String::with_capacity(capacity);
    }
    if text::read_ascii(contents, value) {
        return Ok(());
    }
    replace_any_text(contents.lookahead(), contents.len(), value)
}

#[inline(never)]
fn replace_text_apart(buffer: &[u8], len: usize, value: &mut String, budget: &Budget) -> Decoded {
    replace_text(Input::within(buffer, len), value, budget)
}

#[inline(never)]
fn replace_any_text(buffer: &[u8], len: usize, value: &mut String) -> Decoded {
    Ok(text::read(Input::within(buffer, len), value)?)
}

#[inline(never)]
fn replace_bytes(contents: &[u8], value: &mut Vec<u8>, budget: &Budget) -> Decoded {
    value.clear();
    budget.reserve(value, contents.len())?;
    value.extend_from_slice(contents);
    Ok(())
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
        if left.is_in_loop {
            replace_text(contents, value, left.budget)
        } else {
            replace_text_apart(contents.lookahead(), contents.len(), value, left.budget)
        }
    }
}

byte_string! {
    Bytes(Vec<u8>),
    fn merge(contents: Input<'_>, value: &mut Vec<u8>, left: Allowance<'_>) -> Decoded {
        replace_bytes(contents.rest(), value, left.budget)
    }
}

byte_string! {
    RawText(ByteString),
    fn merge(contents: Input<'_>, value: &mut ByteString, left: Allowance<'_>) -> Decoded {
        Bytes::merge(contents, value, left)
    }
}
