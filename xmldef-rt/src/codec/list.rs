//! Fields that hold a list.

use std::marker::PhantomData;

use super::{Allowance, Budget, Codec, Decoded, Field, Number, Reader, WireForm, is_light};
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
    const SAMPLE: usize = 64;
    const MOST_GROWTH: usize = 16;
    const UNSEEN_NUMBERS: usize = 8;
    let mut input = Input::new(rest);
    if tag.wire_type != WireType::Delimited {
        return UNSEEN_NUMBERS;
    }
    for seen in 1..=SAMPLE {
        if !input.eat(tag) || input.delimited().is_err() {
            return seen;
        }
    }
    let extrapolated = rest.len() / ((rest.len() - input.len()) / SAMPLE);
    (1 + extrapolated + extrapolated / 8).min((count_so_far + SAMPLE).saturating_mul(MOST_GROWTH))
}

/// Replaces `values` with the items of field `id` that come next.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_items<C: Codec>(id: u32, values: &mut Vec<C::Value>, reader: &mut Reader<'_>) -> Decoded {
    let left = Allowance { is_in_loop: true, ..reader.left };
    left.budget.retain_vec(values);
    if const { is_light::<C::Value>() } {
        values.clear();
    }
    let mut count = 0;
    while let Some(raw) = reader.find::<C>(id) {
        if count == values.capacity() {
            std::hint::cold_path();
            let tag = Tag::new(id, C::Form::WIRE_TYPE);
            left.budget.grow(values, 1, items_ahead(reader.input.rest(), tag, count))?;
        }
        if const { is_light::<C::Value>() } {
            let mut value = C::empty();
            C::read_item(raw, &mut value, left).map_err(|error| at_item(error, count))?;
            values.push(value);
        } else {
            if count == values.len() {
                // Not `push`, which builds the item elsewhere and then copies it.
                values.resize_with(count + 1, C::empty);
            }
            // An old item is overwritten in place, which keeps what it has allocated.
            C::read_item(raw, &mut values[count], left).map_err(|error| at_item(error, count))?;
        }
        count += 1;
    }
    values.truncate(count);
    Ok(())
}

/// [`read_items`] in one function for all lists of a type. It says how many bytes it took.
#[inline(never)]
fn read_items_apart<C: Codec>(
    buffer: &[u8],
    len: usize,
    budget: &Budget,
    depth: u32,
    id: u32,
    values: &mut Vec<C::Value>,
) -> Decoded<usize> {
    budget.check_stack()?;
    let mut reader =
        Reader { input: Input::within(buffer, len), left: Allowance::new(budget, depth) };
    read_items::<C>(id, values, &mut reader)?;
    Ok(len - reader.input.len())
}

impl<C: Codec> Field for Repeated<C> {
    type Value = Vec<C::Value>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> Self::Value {
        Vec::new()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, values: &Self::Value, output: &mut Output<'_>) {
        C::write_each(id, values, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, values: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        if const { !C::IS_LARGE } {
            return read_items::<C>(id, values, reader);
        }
        let tag = Tag::new(id, C::Form::WIRE_TYPE).piece();
        if values.capacity() == 0 && !reader.input.starts_with(tag) {
            return Ok(());
        }
        let Reader { input, left } = *reader;
        let len = read_items_apart::<C>(
            input.lookahead(),
            input.len(),
            left.budget,
            left.depth,
            id,
            values,
        )?;
        reader.input = input.after(len);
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

#[inline(never)]
fn read_run_apart<C: Number>(
    buffer: &[u8],
    len: usize,
    values: &mut Vec<C::Number>,
    budget: &Budget,
) -> Decoded {
    C::read_run(Input::within(buffer, len), values, budget)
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
            C::write_run(Tag::new(id, WireType::Delimited).piece(), values, output);
        }
        output.forget_room();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, values: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        if !IS_PACKED {
            return Repeated::<C>::read(id, values, reader);
        }
        reader.left.budget.retain_vec(values);
        values.clear();
        let Some(run) = reader.input.find_delimited(id) else {
            return Ok(());
        };
        if reader.left.is_in_loop {
            C::read_run(run, values, reader.left.budget)
        } else {
            read_run_apart::<C>(run.lookahead(), run.len(), values, reader.left.budget)
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::DecodeErrorKind as Kind;

    #[test]
    fn a_guess_for_a_list_near_the_largest_size_does_not_overflow() {
        let empty_items = [0x0a, 0x00].repeat(800);
        let tag = Tag::new(1, WireType::Delimited);
        assert_eq!(items_ahead(&empty_items, tag, usize::MAX / 2), 1 + 800 + 100);
    }

    #[test]
    fn growth_beyond_the_largest_allocation_is_refused_under_any_limit() {
        let budget = Budget::new(usize::MAX);
        let mut values = vec![0_u64];
        assert_eq!(budget.grow(&mut values, usize::MAX, 0), Err(Kind::TooLarge));
        assert_eq!(budget.reserve(&mut values, isize::MAX as usize / 8 + 1), Err(Kind::TooLarge));
    }
}
