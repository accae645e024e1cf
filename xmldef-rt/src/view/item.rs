//! The marker types from which the generator composes a view's fields.

use std::marker::PhantomData;

use super::cursor::{Cursor, Field, Fields, Item};
use crate::DecodeErrorKind as Kind;
use crate::codec::{Budget, Codec, Decoded, Reader, Varint};
use crate::error::Located;
use crate::wire::{Tag, WireType, text};

/// A field with one value.
pub struct One<I>(PhantomData<I>);
/// An optional field.
pub struct Maybe<I>(PhantomData<I>);

/// A varint.
pub struct Number<V>(PhantomData<V>);
/// A float, a fixed-width integer or a `Copy` struct. They borrow nothing, so the owning codec reads them.
pub struct Owned<C>(PhantomData<C>);
/// `string`.
pub enum Text {}
/// `bytes`, or an engine's `STRING`.
pub enum Bytes {}
/// A struct that has a view.
pub struct Nested<V>(PhantomData<V>);
/// A container inside a container or oneof, as field 1 of a message.
pub struct Wrapped<F>(PhantomData<F>);
/// An entry of a map.
pub struct Entry<K, V>(PhantomData<(K, V)>);

impl<'a, I: Item<'a>> Field<'a> for One<I> {
    type Value = I::Value;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, _: &'static str, value: &mut I::Value, cursor: &mut Cursor<'a>) -> Decoded {
        if cursor.eat::<I>(id) { I::read(value, cursor) } else { Ok(()) }
    }

    fn merge(tag: Tag, _: &'static str, value: &mut I::Value, cursor: &mut Cursor<'a>) -> Decoded {
        cursor.merged::<I>(tag, Some(*value)).map(|merged| *value = merged)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn absent() -> I::Value {
        I::empty()
    }
}

impl<'a, I: Item<'a>> Field<'a> for Maybe<I> {
    type Value = Option<I::Value>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, _: &'static str, value: &mut Self::Value, cursor: &mut Cursor<'a>) -> Decoded {
        if cursor.eat::<I>(id) { I::read(value.insert(I::empty()), cursor) } else { Ok(()) }
    }

    fn merge(
        tag: Tag,
        _: &'static str,
        value: &mut Self::Value,
        cursor: &mut Cursor<'a>,
    ) -> Decoded {
        cursor.merged::<I>(tag, *value).map(|merged| *value = Some(merged))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn absent() -> Self::Value {
        None
    }
}

/// Lends the cursor's bytes to the owning codec, which allocates nothing for a `Copy` value.
#[cfg_attr(not(debug_assertions), inline(always))]
fn lend(cursor: &mut Cursor<'_>, read: impl FnOnce(&mut Reader<'_>) -> Decoded) -> Decoded {
    let budget = Budget::new(0);
    let mut reader = Reader::over(cursor.input, cursor.depth, &budget);
    read(&mut reader)?;
    Ok(cursor.input.advance(cursor.input.len() - reader.remaining())?)
}

impl<'a, V: Varint> Item<'a> for Number<V> {
    type Value = V::Number;
    const WIRE_TYPE: WireType = WireType::Varint;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> V::Number {
        V::Number::default()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(value: &mut V::Number, cursor: &mut Cursor<'a>) -> Decoded {
        *value = V::take(&mut cursor.input)?;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_varint(raw: u64) -> Result<V::Number, Kind> {
        V::from_wire(raw)
    }
}

impl<'a, C: Codec<Value: Copy>> Item<'a> for Owned<C> {
    type Value = C::Value;
    const WIRE_TYPE: WireType = C::WIRE_TYPE;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> C::Value {
        C::empty()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(value: &mut C::Value, cursor: &mut Cursor<'a>) -> Decoded {
        lend(
            cursor,
            #[inline(always)]
            |reader| C::read(value, reader),
        )
    }

    fn merge(value: &mut C::Value, cursor: &mut Cursor<'a>) -> Decoded {
        lend(cursor, |reader| C::merge(value, reader))
    }
}

macro_rules! delimited {
    ($([$($generics:tt)*] $marker:ty => $value:ty = $empty:expr, |$held:ident, $cursor:ident| $merge:expr;)*) => {$(
        impl<'a, $($generics)*> Item<'a> for $marker {
            type Value = $value;
            const WIRE_TYPE: WireType = WireType::Delimited;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn empty() -> Self::Value {
                $empty
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn merge($held: &mut Self::Value, $cursor: &mut Cursor<'a>) -> Decoded {
                $merge
            }
        }
    )*};
}

delimited! {
    [] Text => &'a str = "", |text, cursor| Ok(cursor.input.delimited().and_then(text::check).map(|it| *text = it)?);
    [] Bytes => &'a [u8] = &[], |bytes, cursor| Ok(cursor.input.delimited().map(|it| *bytes = it.rest())?);
    [F: Field<'a>] Wrapped<F> => F::Value = F::absent(), |value, cursor| {
        cursor.nested()?.merge_each(|tag, cursor| match tag.id {
            1 => F::merge(tag, "", value, cursor),
            _ => cursor.skip(tag),
        })
    };
    [K: Item<'a, Value: std::fmt::Debug>, V: Item<'a>] Entry<K, V> => (K::Value, V::Value) = (K::empty(), V::empty()),
        |pair, cursor| {
            let (mut entry, (key, value)) = (cursor.nested()?, pair);
            One::<K>::read(1, "", key, &mut entry)?;
            One::<V>::read(2, "", value, &mut entry).map_err(|error| error.at(key))?;
            if entry.input.is_empty() {
                return Ok(());
            }
            entry.merge_each(|tag, entry| match tag.id {
                1 => One::<K>::merge(tag, "", key, entry),
                2 => One::<V>::merge(tag, "", value, entry),
                _ => entry.skip(tag),
            })
        };
}

impl<'a, V: Fields<'a>> Item<'a> for Nested<V> {
    type Value = V;
    const WIRE_TYPE: WireType = WireType::Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> V {
        V::blank()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(view: &mut V, cursor: &mut Cursor<'a>) -> Decoded {
        cursor.nested()?.fill(view)
    }

    fn merge(view: &mut V, cursor: &mut Cursor<'a>) -> Decoded {
        cursor.nested()?.merge_each(|tag, cursor| view.merge_field(tag, cursor))
    }
}
