//! Reading every value of a view.

use std::borrow::Cow;

use buffa::view::{
    LazyMessageFieldView, LazyMessageView, LazyRepeatedView, MapView, MessageFieldView,
    RepeatedView,
};
use xmldef_rt::view::List;

/// A checksum of a value. It is equal in every library, which shows that each has read all of it.
pub trait Sum {
    fn sum(&self) -> u64;
}

macro_rules! sums {
    ($([$($generics:tt)*] $type:ty: |$value:ident| $sum:expr;)*) => {$(
        impl<$($generics)*> Sum for $type {
            #[inline(always)]
            fn sum(&self) -> u64 {
                let $value = self;
                $sum
            }
        }
    )*};
}

#[inline(always)]
fn total<T: Sum>(items: impl IntoIterator<Item = T>) -> u64 {
    items.into_iter().fold(
        0,
        #[inline(always)]
        |sum, item| sum.wrapping_add(item.sum()),
    )
}

sums! {
    [] bool: |value| u64::from(*value);
    [] i32: |value| *value as u64;
    [] i64: |value| *value as u64;
    [] u32: |value| u64::from(*value);
    [] u64: |value| *value;
    [] f32: |value| value.to_bits().into();
    [] f64: |value| value.to_bits();
    [] [u8]: |value| value.len() as u64 + u64::from(value.first().copied().unwrap_or(0));
    [] Cow<'_, [u8]>: |value| (**value).sum();
    [] str: |value| value.len() as u64 + u64::from(value.bytes().next().unwrap_or(0));
    [] Cow<'_, str>: |value| (**value).sum();
    [T: Sum + ?Sized] &T: |value| (**value).sum();
    [T: Sum] Box<T>: |value| (**value).sum();
    [T: Sum] Option<T>: |value| value.as_ref().map_or(0, Sum::sum);
    [T: Sum, E] Result<T, E>: |value| value.as_ref().map_or_else(|_| panic!("not decoded"), Sum::sum);
    [K: Sum, V: Sum] (K, V): |value| value.0.sum().wrapping_add(value.1.sum());

    ['a, I: xmldef_rt::__private::view::Item<'a, Value: Sum>] List<'a, I>: |value| total(value);
    [T: Sum] MessageFieldView<T>: |value| value.as_option().sum();
    [T: Sum] RepeatedView<'_, T>: |value| total(value.iter());
    [K: Sum, V: Sum] MapView<'_, K, V>: |value| total(value.iter());
    ['a, T: Sum + LazyMessageView<'a>] LazyMessageFieldView<'a, T>: |value| value.get().sum();
    ['a, T: Sum + LazyMessageView<'a>] LazyRepeatedView<'a, T>: |value| total(value.iter());
    [T: Sum] Vec<T>: |value| total(value);
    [K: Sum, V: Sum, S] std::collections::HashMap<K, V, S>: |value| total(value);
    [] Cow<'_, [f32]>: |value| total(value.iter());
    [E: buffa::Enumeration] buffa::EnumValue<E>: |value| value.to_i32() as u64;
}

macro_rules! structs {
    ($([$($type:ty),*] $fields:tt)*) => {$($(structs!(@ $type $fields);)*)*};
    (@ $type:ty { $($field:ident)* }) => {
        sums! { [] $type: |value| 0_u64 $(.wrapping_add(value.$field.sum()))*; }
    };
}

pub(super) use {structs, sums};
