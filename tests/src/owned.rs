//! From a view of `features` to the value that it shows, for the tests and the fuzzer.

use std::collections::BTreeMap;

use xmldef_rt::__private::view::{Entry, Fields, Item};
use xmldef_rt::view::{Lazy, List};
use xmldef_rt::{DecodeError, DecodeErrorKind, Message};

use crate::features::{base, shapes, views};

type Decoded<T> = Result<T, DecodeError>;

/// Reads all that a view has not read yet.
pub trait Own<T> {
    /// The owned value.
    fn own(self) -> Decoded<T>;
}

/// Checks a view's outcome against the owning decoder's.
pub fn assert_same<M: Message>(decoded: Decoded<M>, viewed: Decoded<M>) {
    match (decoded, viewed) {
        (Ok(decoded), Ok(viewed)) => assert_eq!(decoded.encode_to_vec(), viewed.encode_to_vec()),
        (Ok(_), Err(error)) => assert_eq!(error.kind(), DecodeErrorKind::Scattered, "{error}"),
        // A view never visits what a later member of a oneof has ousted, and has no use for memory.
        (Err(error), Ok(_)) => assert!(
            ["party", "cause"].iter().any(|oneof| error.path().contains(oneof))
                || error.kind() == DecodeErrorKind::TooLarge,
            "{error}"
        ),
        (Err(_), Err(_)) => {}
    }
}

macro_rules! copied {
    ($($name:ty)*) => {$(
        impl Own<$name> for $name {
            fn own(self) -> Decoded<$name> {
                Ok(self)
            }
        }
    )*};
}

copied!(bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 base::Color base::Rank base::Point);
copied!(shapes::Stamp shapes::Segment);

impl Own<String> for &str {
    fn own(self) -> Decoded<String> {
        Ok(self.into())
    }
}

impl Own<Vec<u8>> for &[u8] {
    fn own(self) -> Decoded<Vec<u8>> {
        Ok(self.into())
    }
}

impl<T, V: Own<T>> Own<Option<T>> for Option<V> {
    fn own(self) -> Decoded<Option<T>> {
        self.map(Own::own).transpose()
    }
}

impl<'a, T, V: Fields<'a> + Own<T>> Own<Box<T>> for Lazy<'a, V> {
    fn own(self) -> Decoded<Box<T>> {
        self.get()?.own().map(Box::new)
    }
}

impl<'a, T, I: Item<'a, Value: Own<T>>> Own<Vec<T>> for List<'a, I> {
    fn own(self) -> Decoded<Vec<T>> {
        // `fold` has a way of its own through a packed run, which must end as `next` does.
        let ending = |(count, _), item: Decoded<_>| (count + 1, item.err());
        let mut items = self.iter();
        let stepped = std::iter::from_fn(|| items.next()).fold((0, None), ending);
        assert_eq!(self.iter().fold((0, None), ending), stepped);

        // `for_each` goes through `fold`, whose values a `for` loop would leave untested.
        let mut all = Vec::new();
        self.iter().for_each(|item| all.push(item.and_then(Own::own)));
        all.into_iter().collect()
    }
}

impl<'a, A: Ord, B, K, V> Own<BTreeMap<A, B>> for List<'a, Entry<K, V>>
where
    K: Item<'a, Value: Own<A> + std::fmt::Debug>,
    V: Item<'a, Value: Own<B>>,
{
    fn own(self) -> Decoded<BTreeMap<A, B>> {
        self.iter()
            .map(|pair| pair.and_then(|(key, value)| Ok((key.own()?, value.own()?))))
            .collect()
    }
}

macro_rules! structs {
    ($($module:ident::$name:ident { $($field:ident)* })*) => {$(
        impl Own<$module::$name> for views::$module::$name<'_> {
            fn own(self) -> Decoded<$module::$name> {
                Ok($module::$name { $($field: self.$field.own()?),* })
            }
        }
    )*};
}

structs! {
    base::Scalars {
        one_int32 one_int64 one_uint32 one_uint64 one_sint32 one_sint64 one_fixed32 one_fixed64
        one_sfixed32 one_sfixed64 one_float one_double one_bool one_string one_bytes one_int8 one_int16
        one_uint8 one_uint16 color last
    }
    base::Lists {
        many_int32 many_int64 many_uint32 many_uint64 many_sint32 many_sint64 many_fixed32 many_fixed64
        many_sfixed32 many_sfixed64 many_float many_double many_bool many_string many_bytes many_int8
        many_int16 many_uint8 many_uint16 colors unpacked points ids
    }
    base::Defaults {
        hp least most speed far alive title key color zero rank
    }
    shapes::Everything {
        scalars lists defaults optionals containers events tree
    }
    shapes::Optionals {
        number text point rank ids
    }
    shapes::Containers {
        by_name by_color by_flag by_id grid deep
    }
    shapes::Tree {
        next children label named
    }
    shapes::Label {
        count text marks
    }
    shapes::Sheet {
        is_first balance name is_open is_sorted color is_shared weight labels notes optionals sizes step
        is_late is_paid is_void serial is_copy shade is_last is_signed is_sealed seal
    }
    shapes::Layouts {
        segment segments sheets scalars lists stamps more_sheets
    }
    shapes::Event {
        time kind mark
    }
}

impl Own<shapes::event::Kind> for views::shapes::event::Kind<'_> {
    fn own(self) -> Decoded<shapes::event::Kind> {
        use shapes::event::Kind;
        match self {
            Self::Joined(value) => value.own().map(Kind::Joined),
            Self::Moved(value) => value.own().map(Kind::Moved),
            Self::Score(value) => value.own().map(Kind::Score),
            Self::Party(value) => value.own().map(Kind::Party),
            Self::Cause(value) => value.own().map(Kind::Cause),
        }
    }
}

impl Own<shapes::event::Mark> for views::shapes::event::Mark {
    fn own(self) -> Decoded<shapes::event::Mark> {
        let Self::Color(color) = self;
        Ok(shapes::event::Mark::Color(color))
    }
}
