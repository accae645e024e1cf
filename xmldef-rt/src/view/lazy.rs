//! A struct that holds itself, which a view cannot do without a box.

use std::fmt;
use std::marker::PhantomData;

use super::cursor::{Cursor, Fields, Item};
use crate::codec::Decoded;
use crate::error::Located;
use crate::wire::WireType;
use crate::{DecodeError, DecodeErrorKind};

/// A struct that is read when it is asked for.
#[derive(Clone, Copy)]
pub struct Lazy<'a, V> {
    bytes: &'a [u8],
    depth: u32,
    of: PhantomData<fn() -> V>,
}

impl<'a, V: Fields<'a>> Lazy<'a, V> {
    /// Reads it, each time anew.
    pub fn get(&self) -> Result<V, DecodeError> {
        let mut view = V::blank();
        Cursor::new(self.bytes, self.depth)
            .fill(&mut view)
            .map(|()| view)
            .map_err(|error| error.within(V::NAME))
    }
}

impl<'a, V: Fields<'a>> Item<'a> for Lazy<'a, V> {
    type Value = Self;
    const WIRE_TYPE: WireType = WireType::Delimited;

    fn empty() -> Self {
        Self { bytes: &[], depth: 0, of: PhantomData }
    }

    fn merge(lazy: &mut Self, cursor: &mut Cursor<'a>) -> Decoded {
        let Cursor { input, depth } = cursor.nested()?;
        match (lazy.bytes, input.rest()) {
            (_, []) => {}
            ([], bytes) => *lazy = Self { bytes, depth, of: PhantomData },
            _ => return Err(DecodeErrorKind::Scattered.into()),
        }
        Ok(())
    }
}

impl<'a, V: Fields<'a> + fmt::Debug> fmt::Debug for Lazy<'a, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::list::show(self.get(), f)
    }
}
