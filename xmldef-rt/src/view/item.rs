//! The marker types from which the generator composes a view's fields.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::cursor::{Cursor, Field, Fields, Item, Place, Raw};
use crate::base::error::Located;
use crate::codec::{Allowance, Budget, Codec, Decoded, Delimited};
use crate::wire::{Input, Tag, text};

/// A field with one value.
pub struct One<I>(PhantomData<I>);
/// An optional field.
pub struct Maybe<I>(PhantomData<I>);

/// A number or a `Copy` struct. They borrow nothing, so the owning codec reads them.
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
        if let Some(raw) = cursor.find::<I>(id) {
            *value = I::read(raw, cursor.depth())?;
        }
        Ok(())
    }

    fn merge(tag: Tag, _: &'static str, value: &mut I::Value, cursor: &mut Cursor<'a>) -> Decoded {
        *value = cursor.merged::<I>(tag, Some(*value))?;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn absent() -> I::Value {
        I::empty()
    }
}

impl<'a, I: Item<'a>> Field<'a> for Maybe<I> {
    type Value = Option<I::Value>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(
        id: u32,
        name: &'static str,
        value: &mut Self::Value,
        cursor: &mut Cursor<'a>,
    ) -> Decoded {
        if let Some(raw) = cursor.find::<I>(id) {
            *value = Some(I::placed(I::read(raw, cursor.depth())?, Place::field(name)));
        }
        Ok(())
    }

    fn merge(
        tag: Tag,
        name: &'static str,
        value: &mut Self::Value,
        cursor: &mut Cursor<'a>,
    ) -> Decoded {
        let merged = cursor.merged::<I>(tag, *value)?;
        *value = Some(I::placed(merged, Place::field(name)));
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn absent() -> Self::Value {
        None
    }
}

// The owning codec allocates nothing for a `Copy` value, so it needs no budget.
impl<'a, C: Codec<Value: Copy>> Item<'a> for Owned<C> {
    type Value = C::Value;
    type Form = C::Form;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> C::Value {
        C::empty()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(raw: Raw<'a, Self>, depth: u32) -> Decoded<C::Value> {
        let mut value = C::empty();
        C::read(raw, &mut value, Allowance::new(&Budget::new(0), depth)).map(|()| value)
    }

    fn merge(raw: Raw<'a, Self>, mut value: C::Value, depth: u32) -> Decoded<C::Value> {
        C::merge(raw, &mut value, Allowance::new(&Budget::new(0), depth)).map(|()| value)
    }
}

impl<'a> Item<'a> for Text {
    type Value = &'a str;
    type Form = Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> &'a str {
        ""
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(contents: Input<'a>, _: &'a str, _: u32) -> Decoded<&'a str> {
        Ok(text::check(contents)?)
    }
}

impl<'a> Item<'a> for Bytes {
    type Value = &'a [u8];
    type Form = Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> &'a [u8] {
        &[]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(contents: Input<'a>, _: &'a [u8], _: u32) -> Decoded<&'a [u8]> {
        Ok(contents.rest())
    }
}

impl<'a, V: Fields<'a>> Item<'a> for Nested<V> {
    type Value = V;
    type Form = Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> V {
        V::blank()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(contents: Input<'a>, depth: u32) -> Decoded<V> {
        Cursor::enter(contents, depth)?.view()
    }

    fn merge(contents: Input<'a>, old: V, depth: u32) -> Decoded<V> {
        Cursor::enter(contents, depth)?.finish(old, V::merge_field)
    }
}

impl<'a, F: Field<'a>> Item<'a> for Wrapped<F> {
    type Value = F::Value;
    type Form = Delimited;

    fn empty() -> F::Value {
        F::absent()
    }

    fn placed(value: F::Value, place: Place) -> F::Value {
        F::placed(value, place)
    }

    fn merge(contents: Input<'a>, old: F::Value, depth: u32) -> Decoded<F::Value> {
        Cursor::enter(contents, depth)?.finish(old, |value, tag, cursor| match tag.id {
            1 => F::merge(tag, "", value, cursor),
            _ => cursor.skip(tag),
        })
    }
}

impl<'a, K: Item<'a, Value: Debug>, V: Item<'a>> Item<'a> for Entry<K, V> {
    type Value = (K::Value, V::Value);
    type Form = Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> Self::Value {
        (K::empty(), V::empty())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn placed((key, value): Self::Value, place: Place) -> Self::Value {
        (key, V::placed(value, place))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(
        contents: Input<'a>,
        (mut key, mut value): Self::Value,
        depth: u32,
    ) -> Decoded<Self::Value> {
        let mut entry = Cursor::enter(contents, depth)?;
        One::<K>::read(1, "", &mut key, &mut entry)?;
        One::<V>::read(2, "", &mut value, &mut entry).map_err(|error| error.at(&{ key }))?;
        entry.finish((key, value), |(key, value), tag, entry| match tag.id {
            1 => One::<K>::merge(tag, "", key, entry),
            2 => One::<V>::merge(tag, "", value, entry).map_err(|error| error.at(key)),
            _ => entry.skip(tag),
        })
    }
}
