//! Fields that hold a list.

use std::marker::PhantomData;

use super::{Codec, Decoded, Field, Number, Reader, WireForm};
use crate::base::DecodeError;
use crate::base::error::Located;
use crate::wire::{Input, Output, Tag, WireType};

/// Strings, bytes, structs or containers, each with a tag of its own.
pub struct Repeated<C>(PhantomData<C>);

/// A list of numbers. It is written packed or not, and reads both forms.
pub struct Numbers<C, const IS_PACKED: bool>(PhantomData<C>);

/// Numbers that share one tag.
pub type Packed<C> = Numbers<C, true>;

/// Numbers with `packed="false"`, each with a tag of its own.
pub type Unpacked<C> = Numbers<C, false>;

#[cold]
pub(super) fn at_item(error: DecodeError, index: usize) -> DecodeError {
    error.at(&index)
}

/// A guess at how many items are still to come, the one just before `rest` included.
///
/// Growing step by step costs more than a look at the first few items' lengths.
/// Past those the rest of the message is taken to be more of the same, within reason.
#[inline(never)]
fn items_ahead(rest: &[u8], tag: Tag, count_so_far: usize) -> usize {
    const SAMPLE: usize = 16;
    let mut input = Input::new(rest);
    if tag.wire_type != WireType::Delimited {
        return SAMPLE / 2;
    }
    for seen in 1..=SAMPLE {
        if !input.eat(tag) || input.delimited().is_err() {
            return seen;
        }
    }
    let extrapolated = rest.len() / ((rest.len() - input.len()) / SAMPLE);
    (1 + extrapolated + extrapolated / 8).min(SAMPLE * (count_so_far + SAMPLE))
}

impl<C: Codec> Field for Repeated<C> {
    type Value = Vec<C::Value>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> Self::Value {
        Vec::new()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, values: &Self::Value, output: &mut Output<'_>) {
        for value in values {
            C::write(id, value, output);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, values: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        reader.left.budget.retain_vec(values);
        // Old items are overwritten in place, which keeps what they have allocated.
        let mut count = 0;
        while let Some(raw) = reader.find::<C>(id) {
            if count == values.len() {
                if count == values.capacity() {
                    let tag = Tag::new(id, C::Form::WIRE_TYPE);
                    let expected = items_ahead(reader.input.rest(), tag, count);
                    reader.left.budget.grow(values, 1, expected)?;
                }
                values.push(C::empty());
            }
            C::read(raw, &mut values[count], reader.left).map_err(|error| at_item(error, count))?;
            count += 1;
        }
        values.truncate(count);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, values: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        reader.left.budget.reserve(values, 1)?;
        let value = reader.merged::<C>(wire_type, None);
        values.push(value.map_err(|error| at_item(error, values.len()))?);
        Ok(())
    }
}

impl<C: Number, const IS_PACKED: bool> Field for Numbers<C, IS_PACKED> {
    type Value = Vec<C::Number>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> Self::Value {
        Vec::new()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, values: &Self::Value, output: &mut Output<'_>) {
        if !IS_PACKED {
            Repeated::<C>::write(id, values, output);
        } else if !values.is_empty() {
            C::write_run(Tag::new(id, WireType::Delimited), values, output);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, values: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        if !IS_PACKED {
            return Repeated::<C>::read(id, values, reader);
        }
        reader.left.budget.retain_vec(values);
        values.clear();
        if let Some(run) = reader.input.find_delimited(id) {
            C::read_run(run, values, reader.left.budget)?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, values: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        match wire_type {
            WireType::Delimited => {
                C::read_run(reader.input.delimited()?, values, reader.left.budget)
            }
            _ => Repeated::<C>::merge(wire_type, values, reader),
        }
    }
}
