//! What every generated enum can do.

use std::fmt::Debug;

/// A schema enum. Only generated code implements it.
///
/// Values compare, sort and hash by their number.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use protocol::chat::Channel;
/// use xmldef_rt::Enum;
///
/// assert_eq!(Channel::Guild.number(), 1);
/// assert_eq!(Channel::from_name("Guild"), Some(Channel::Guild));
/// assert_eq!(Channel::from_number(7), Some(Channel::Unrecognized(7)));
/// assert_eq!(Channel::Unrecognized(7).name(), None);
/// ```
pub trait Enum: Copy + Debug + Default + Ord + 'static {
    /// Each item with its name in the schema, in the order of their numbers.
    const ITEMS: &'static [(&'static str, Self)];

    /// The number that goes on the wire.
    fn number(self) -> i32;

    /// The value for `number`. Only a `closed` enum ever answers `None`.
    fn from_number(number: i32) -> Option<Self>;

    /// The item's name in the schema, unless it is unrecognized.
    fn name(self) -> Option<&'static str> {
        let index = Self::ITEMS.binary_search_by_key(&self, |(_, item)| *item).ok()?;
        Some(Self::ITEMS[index].0)
    }

    /// The item that has exactly this name in the schema.
    fn from_name(name: &str) -> Option<Self> {
        Self::ITEMS.iter().find(|(known, _)| *known == name).map(|(_, item)| *item)
    }
}

/// The number of an open enum. One `match` would compile to a jump, which is hard to predict.
#[inline(always)]
pub fn number_or(declared: i32, unrecognized: Option<i32>) -> i32 {
    std::hint::select_unpredictable(unrecognized.is_some(), unrecognized.unwrap_or(0), declared)
}

/// Implements the comparison traits by number. Derived ones would sort
/// `Unrecognized(-1)` last, and maps would be written out of key order.
#[doc(hidden)]
#[macro_export]
macro_rules! __compare_by_number {
    ($name:ty) => {
        impl ::core::cmp::PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::Enum::number(*self) == $crate::Enum::number(*other)
            }
        }
        impl ::core::cmp::Eq for $name {}
        impl ::core::cmp::PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                ::core::option::Option::Some(::core::cmp::Ord::cmp(self, other))
            }
        }
        impl ::core::cmp::Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                ::core::cmp::Ord::cmp(&$crate::Enum::number(*self), &$crate::Enum::number(*other))
            }
        }
        impl ::core::hash::Hash for $name {
            fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) {
                state.write_i32($crate::Enum::number(*self));
            }
        }
    };
}
