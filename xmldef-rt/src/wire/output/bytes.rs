//! Writing strings, bytes and lists of fixed-width numbers.

use std::mem::MaybeUninit;

use super::{Output, store};
use crate::wire::text::copy;
use crate::wire::{Piece, VarintKind};

/// The longest length that takes one byte.
const ONE_BYTE_LENGTH: usize = 0x7f;

impl Output<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.arrays(bytes, |byte| [byte]);
    }

    /// Writes `tag`, a length and `bytes`, unless they are empty and not to be kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn byte_string(&mut self, tag: Piece, bytes: &[u8], keep_empty: bool) {
        if keep_empty || !bytes.is_empty() {
            self.here_or_apart(
                tag,
                bytes,
                #[inline(always)]
                |output, tag, bytes| output.short_byte_string(tag, bytes),
            );
        }
        self.forget_room();
    }

    /// Writes `tag`, a length and `bytes`, with one store for the first two if they are few.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn short_byte_string(&mut self, tag: Piece, bytes: &[u8]) {
        let count = bytes.len();
        if count > ONE_BYTE_LENGTH || !self.fits(8 + ONE_BYTE_LENGTH) {
            self.apart(tag, bytes, |output, tag, bytes| {
                output.put_varint(tag, bytes.len() as u64, VarintKind::LENGTH, true);
                output.bytes(bytes);
            });
            return;
        }
        // SAFETY: the piece takes at most 8 of the bytes that fit, and `count` more fit after
        // them. `store` and `copy` initialise all that `len` moves past.
        unsafe {
            let head = store(self.next(), [tag.then(Piece::byte(count as u8))]);
            copy(bytes, std::slice::from_raw_parts_mut(self.next().add(head).cast(), count));
            self.len += head + count;
        }
        self.secured = 0;
    }

    /// Writes each value as `N` bytes. Where `encode` does nothing, as on
    /// little-endian machines, the loop compiles to one copy.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn arrays<T: Copy, const N: usize>(
        &mut self,
        values: &[T],
        encode: impl Fn(T) -> [u8; N],
    ) {
        const { assert!(N == size_of::<T>()) };
        let count = size_of_val(values);
        self.reserve(count);
        // SAFETY: `reserve` has made `count` bytes of spare capacity. Nothing else refers to them,
        // and `MaybeUninit` lets them be uninitialised.
        let room: &mut [MaybeUninit<u8>] =
            unsafe { std::slice::from_raw_parts_mut(self.next().cast(), count) };
        for (slot, value) in room.as_chunks_mut().0.iter_mut().zip(values) {
            *slot = encode(*value).map(MaybeUninit::new);
        }
        self.len += count;
        self.secured = 0;
    }
}
