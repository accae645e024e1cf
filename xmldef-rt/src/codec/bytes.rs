//! Strings and bytes: a length, then the contents.

use super::{Codec, Decoded, Reader, Scalar};
use crate::ByteString;
use crate::wire::{Output, Tag, WireType, text};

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
            const WIRE_TYPE: WireType = WireType::Delimited;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn empty() -> $value {
                <$value>::new()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(id: u32, value: &$value, output: &mut Output<'_>) {
                put(id, value.as_ref(), true, output);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read(value: &mut $value, reader: &mut Reader<'_>) -> Decoded {
                reader.budget.retain(value.capacity());
                Self::merge(value, reader)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            $merge

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn reset(value: &mut $value, reader: &Reader<'_>) -> Decoded {
                reader.budget.retain(value.capacity());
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
    fn merge(value: &mut String, reader: &mut Reader<'_>) -> Decoded {
        let contents = reader.input.delimited()?;
        if value.capacity() < contents.len() {
            // Allocators round up anyway, and a reused string then grows less often.
            let capacity = contents.len().next_multiple_of(16);
            reader.budget.spend(capacity - value.capacity())?;
            *value = String::with_capacity(capacity);
        }
        Ok(text::read(contents, value)?)
    }
}

byte_string! {
    Bytes(Vec<u8>),
    fn merge(value: &mut Vec<u8>, reader: &mut Reader<'_>) -> Decoded {
        let contents = reader.input.delimited()?.rest();
        value.clear();
        reader.budget.reserve(value, contents.len())?;
        value.extend_from_slice(contents);
        Ok(())
    }
}

byte_string! {
    RawText(ByteString),
    fn merge(value: &mut ByteString, reader: &mut Reader<'_>) -> Decoded {
        Bytes::merge(value, reader)
    }
}
