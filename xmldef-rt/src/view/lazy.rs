//! A struct that holds itself, which a view cannot do without a box.

use std::fmt;
use std::marker::PhantomData;

use super::cursor::{Cursor, Fields, Item};
use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind};
use crate::codec::{Decoded, Delimited};
use crate::wire::Input;

/// A struct that is read when it is asked for.
#[derive(Clone, Copy)]
pub struct Lazy<'a, V> {
    bytes: &'a [u8],
    depth: u32,
    of: PhantomData<fn() -> V>,
}

impl<'a, V: Fields<'a>> Lazy<'a, V> {
    /// Reads the struct, each time anew.
    pub fn get(&self) -> Result<V, DecodeError> {
        let cursor = Cursor { input: Input::new(self.bytes), left: self.depth };
        cursor.view().map_err(|error| error.within(V::NAME))
    }
}

impl<'a, V: Fields<'a>> Item<'a> for Lazy<'a, V> {
    type Value = Self;
    type Form = Delimited;

    fn empty() -> Self {
        Self { bytes: &[], depth: 0, of: PhantomData }
    }

    fn merge(contents: Input<'a>, old: Self, depth: u32) -> Decoded<Self> {
        let Cursor { input, left: depth } = Cursor::enter(contents, depth)?;
        match (old.bytes, input.rest()) {
            (_, []) => Ok(old),
            ([], bytes) => Ok(Self { bytes, depth, of: PhantomData }),
            _ => Err(DecodeErrorKind::Scattered.into()),
        }
    }
}

impl<'a, V: Fields<'a> + fmt::Debug> fmt::Debug for Lazy<'a, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::list::show(self.get(), f)
    }
}
