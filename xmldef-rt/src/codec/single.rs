//! Fields that hold one value.

use std::marker::PhantomData;

use super::{Codec, Decoded, Field, Reader, Scalar, WireForm};
use crate::wire::{Output, WireType};

/// A scalar or enum that is left out when it is zero.
pub struct Plain<C>(PhantomData<C>);

/// A value that is always written: a struct, or a scalar whose default is not zero.
pub struct Always<C>(PhantomData<C>);

/// A value that is written if it is set.
pub struct Optional<C>(PhantomData<C>);

impl<C: Scalar> Field for Plain<C> {
    type Value = C::Value;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> C::Value {
        C::empty()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &C::Value, output: &mut Output<'_>) {
        C::write_nonzero(id, value, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, value: &mut C::Value, reader: &mut Reader<'_>) -> Decoded {
        Always::<C>::read(id, value, reader)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, value: &mut C::Value, reader: &mut Reader<'_>) -> Decoded {
        Always::<C>::merge(wire_type, value, reader)
    }
}

impl<C: Codec> Field for Always<C> {
    type Value = C::Value;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> C::Value {
        C::empty()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &C::Value, output: &mut Output<'_>) {
        C::write(id, value, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, value: &mut C::Value, reader: &mut Reader<'_>) -> Decoded {
        match reader.find::<C>(id) {
            Some(raw) => C::read(raw, value, reader.left),
            None => C::reset(value, reader.left),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, value: &mut C::Value, reader: &mut Reader<'_>) -> Decoded {
        C::merge(C::Form::take_as(wire_type, &mut reader.input)?, value, reader.left)
    }
}

impl<C: Codec> Field for Optional<C> {
    type Value = Option<C::Value>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> Self::Value {
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, value: &Self::Value, output: &mut Output<'_>) {
        C::write_if_set(id, value, output);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, value: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        if let Some(raw) = reader.find::<C>(id) {
            return C::read(raw, value.get_or_insert_with(C::empty), reader.left);
        }
        *value = None;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, value: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        *value = Some(reader.merged::<C>(wire_type, value.take())?);
        Ok(())
    }
}
