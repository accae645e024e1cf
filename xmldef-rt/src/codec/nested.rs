//! Values that are messages on the wire.

use std::marker::PhantomData;

use super::{
    Allowance, Budget, Codec, Decoded, Delimited, Field, Fields, Raw, Reader, Rigid, rigid,
};
use crate::wire::{Output, Piece, Tag, WireType};

/// A struct of this size in memory often takes over 127 bytes on the wire.
const OFTEN_LONG: usize = 256;

/// A generated struct.
pub struct Struct<M>(PhantomData<M>);

/// A struct that holds itself, behind a `Box`.
pub struct Boxed<C>(PhantomData<C>);

/// The struct `M`, held as the user's type `U`.
pub struct Mapped<M, U>(PhantomData<(M, U)>);

/// A container inside a container or oneof, as field 1 of a message.
pub struct Wrapped<F>(PhantomData<F>);

impl<M: Fields> Codec for Struct<M> {
    type Value = M;
    type Form = Delimited;
    const IS_LARGE: bool = !M::IS_INLINED && M::RIGID.is_none();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> M {
        M::blank()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &M, output: &mut Output<'_>) {
        if const { M::RIGID.is_some() } && rigid::write_full(id, value, output) {
            return;
        }
        output.delimited(
            Tag::new(id, WireType::Delimited),
            #[inline(always)]
            |output| output.message(value),
        );
        if const { M::RIGID.is_some() } {
            output.forget_room();
        }
    }

    /// The loop goes where a large struct's code is, which saves a call for each item.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_each(id: u32, values: &[M], output: &mut Output<'_>) {
        if const { M::IS_INLINED || matches!(M::RIGID, Some(Rigid { depth: 0, .. })) } {
            output.items::<Self>(id, values);
        } else if !values.is_empty() {
            let tag = Tag::new(id, WireType::Delimited).piece();
            output.apart(tag, values, write_large_items);
        }
        output.forget_room();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(raw: Raw<'_, Self>, value: &mut M, left: Allowance<'_>) -> Decoded {
        let reader = Reader::enter(raw, left)?;
        if const { M::RIGID.is_some() }
            && let Some(full) = rigid::read_full(raw.rest(), reader.depth())
        {
            *value = full;
            return Ok(());
        }
        reader.fill(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_item(raw: Raw<'_, Self>, value: &mut M, left: Allowance<'_>) -> Decoded {
        if const { Self::IS_LARGE } {
            Reader::enter(raw, left)?.fill_here(value)
        } else {
            Self::read(raw, value, left)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(raw: Raw<'_, Self>, value: &mut M, left: Allowance<'_>) -> Decoded {
        Reader::enter(raw, left)?.merge_into(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reset(value: &mut M, left: Allowance<'_>) -> Decoded {
        if std::mem::needs_drop::<M>() {
            return reset_fields(value, left.budget);
        }
        *value = M::blank();
        Ok(())
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_large_items<M: Fields>(output: &mut Output<'_>, tag: Piece, items: &[M]) {
    if const { size_of::<M>() >= OFTEN_LONG } {
        output.each_delimited(
            tag,
            items,
            #[inline(always)]
            |output, item| item.write_fields(output),
        );
        return;
    }
    output.each(
        items,
        #[inline(always)]
        |output, item| {
            output.delimited_after(
                tag,
                #[inline(always)]
                |output| {
                    // The tag's length is not known here, and so neither is the room after it.
                    output.forget_room();
                    item.write_fields(output);
                },
            );
        },
    );
}

/// Reading no bytes resets every field, and counts the memory that it keeps.
#[cold]
fn reset_fields<M: Fields>(value: &mut M, budget: &Budget) -> Decoded {
    Reader::new(&[], 0, budget).fill_apart(value)
}

impl<C: Codec> Codec for Boxed<C> {
    type Value = Box<C::Value>;
    type Form = C::Form;

    fn empty() -> Self::Value {
        Box::new(C::empty())
    }

    fn write(id: u32, value: &Self::Value, output: &mut Output<'_>) {
        C::write(id, value, output);
    }

    fn read(raw: Raw<'_, Self>, value: &mut Self::Value, left: Allowance<'_>) -> Decoded {
        left.budget.check_stack()?;
        left.budget.spend(size_of::<C::Value>())?;
        C::read(raw, value, left)
    }

    fn merge(raw: Raw<'_, Self>, value: &mut Self::Value, left: Allowance<'_>) -> Decoded {
        C::merge(raw, value, left)
    }
}

impl<M: Fields + From<U>, U: Copy + From<M>> Codec for Mapped<M, U> {
    type Value = U;
    type Form = Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> U {
        M::blank().into()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &U, output: &mut Output<'_>) {
        Struct::<M>::write(id, &M::from(*value), output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(raw: Raw<'_, Self>, value: &mut U, left: Allowance<'_>) -> Decoded {
        let mut message = M::blank();
        Struct::<M>::read(raw, &mut message, left)?;
        *value = message.into();
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(raw: Raw<'_, Self>, value: &mut U, left: Allowance<'_>) -> Decoded {
        let mut message = M::from(*value);
        Struct::<M>::merge(raw, &mut message, left)?;
        *value = message.into();
        Ok(())
    }
}

impl<F: Field> Wrapped<F> {
    const ID: u32 = 1;

    fn merge_rest(value: &mut F::Value, wrapper: Reader<'_>) -> Decoded {
        wrapper.finish(|tag, reader| {
            if tag.id == Self::ID {
                F::merge(tag.wire_type, value, reader)
            } else {
                reader.skip(tag)
            }
        })
    }
}

impl<F: Field> Codec for Wrapped<F> {
    type Value = F::Value;
    type Form = Delimited;

    fn empty() -> F::Value {
        F::empty()
    }

    fn write(id: u32, value: &F::Value, output: &mut Output<'_>) {
        output.delimited(Tag::new(id, WireType::Delimited), |output| {
            F::write(Self::ID, value, output)
        });
    }

    fn read(raw: Raw<'_, Self>, value: &mut F::Value, left: Allowance<'_>) -> Decoded {
        let mut wrapper = Reader::enter(raw, left)?;
        F::read(Self::ID, value, &mut wrapper)?;
        Self::merge_rest(value, wrapper)
    }

    fn merge(raw: Raw<'_, Self>, value: &mut F::Value, left: Allowance<'_>) -> Decoded {
        Self::merge_rest(value, Reader::enter(raw, left)?)
    }
}
