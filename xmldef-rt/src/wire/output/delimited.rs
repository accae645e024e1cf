//! Writing a value whose length stands before it.
//!
//! The length is patched in afterwards, which saves a sizing pass over the message.
//! If it takes more or fewer bytes than were set aside, the body moves.

use super::varint::varint_pieces;
use super::{Output, SLACK};
use crate::wire::{Piece, Tag, word_at};

/// The least length that takes two bytes.
const LONG_BODY: usize = 0x80;

impl Output<'_> {
    /// Writes `tag`, a length, and what `body` writes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn delimited(&mut self, tag: Tag, body: impl FnOnce(&mut Self)) {
        self.delimited_after(tag.piece(), body);
    }

    /// Writes a `tag` that is encoded already, a length, and what `body` writes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn delimited_after<T>(
        &mut self,
        tag: Piece,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.put([tag.then(Piece::byte(0))], true);
        let start = self.len;
        let outcome = body(self);
        let body_len = self.len - start;
        if body_len < LONG_BODY {
            // SAFETY: `put` wrote the byte at `start - 1`, and `len` never falls below `start`,
            // so that byte is still in the vector. `base` follows the vector whenever it moves.
            unsafe { self.base.add(start - 1).write(body_len as u8) };
        } else {
            self.refit_length(start, 1);
        }
        outcome
    }

    /// Writes each item after `tag` and a length, for which it sets aside as many bytes as the
    /// item before needed, up to two. For large items that costs less than moving each.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn each_delimited<T>(
        &mut self,
        tag: Piece,
        items: &[T],
        body: impl Fn(&mut Self, &T),
    ) {
        let mut is_long = false;
        self.each(
            items,
            #[inline(always)]
            |output, item| {
                // A byte too many before a short body must not be what makes the vector grow.
                is_long &= output.fits(8 + LONG_BODY + SLACK);
                let width = 1 + usize::from(is_long);
                output.put([tag.then(Piece::new(0, width))], true);
                output.forget_room();
                let start = output.len;
                body(output, item);
                let body_len = output.len - start;
                let least = LONG_BODY * usize::from(is_long);
                if (least..1 << (7 * width)).contains(&body_len) {
                    // SAFETY: `put` wrote the `width` bytes before `start`, and `len` never falls below
                    // `start`, so they are still in the vector. `base` follows the vector whenever it moves.
                    unsafe {
                        output.base.add(start - 1).write((body_len >> 7) as u8);
                        output.base.add(start - width).write((body_len | least) as u8);
                    }
                } else {
                    output.refit_length(start, width);
                    is_long = body_len >= LONG_BODY;
                }
            },
        );
    }

    /// Replaces the `width` bytes before `start` with the length of all that follows them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refit_length(&mut self, start: usize, width: usize) {
        std::hint::cold_path();
        // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised.
        self.len = unsafe { refit_length(self.vec, self.len, start, width) };
        self.base = self.vec.as_mut_ptr();
    }
}

/// Replaces the `width` bytes before `start` with the length of the bytes from there to `end`.
/// It gives their new end, and leaves [`SLACK`] bytes of room after that.
///
/// # Safety
/// The vector's first `end` bytes must be initialised.
#[inline(never)]
unsafe fn refit_length(vec: &mut Vec<u8>, end: usize, start: usize, width: usize) -> usize {
    // SAFETY: the caller says that these bytes are initialised, so they lie within the capacity.
    unsafe { vec.set_len(end) };
    // No buffer holds 2^49 bytes, so the first piece is the whole length.
    let [length, _] = varint_pieces((end - start) as u64);
    let length_start = start - width;
    let new_start = length_start + length.len();
    let new_end = new_start + (end - start);
    vec.reserve(new_end + SLACK - end);
    vec.extend_from_slice(&[0; 16]);
    // One store writes the length, and with it the body's first bytes once more.
    let first_bytes = Piece::fixed64(word_at(&vec[start..]));
    vec.copy_within(start..end, new_start);
    vec[length_start..][..8].copy_from_slice(&length.then(first_bytes).word().to_le_bytes());
    new_end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::WireType;
    use crate::wire::varint::tests::plain_varint;

    const TAG: Tag = Tag::new(1, WireType::Delimited);

    fn field(body: &[u8]) -> Vec<u8> {
        [&[0x0a], plain_varint(body.len() as u64).as_slice(), body].concat()
    }

    fn body(len: usize) -> Vec<u8> {
        (0..len).map(|index| (index % 251 + 1) as u8).collect()
    }

    #[test]
    fn lengths_are_patched_at_every_width_and_capacity() {
        for len in (0..200).chain([16_383, 16_384, 2_097_152]) {
            let body = body(len);
            let expected = [&[7], field(&body).as_slice()].concat();
            for capacity in [0, 31, 33, expected.len() - 1, expected.len() + SLACK] {
                let mut bytes = Vec::with_capacity(capacity);
                bytes.push(7);
                let mut output = Output::new(&mut bytes);
                output.delimited(TAG, |output| output.bytes(&body));
                output.put([Piece::fixed64(u64::MAX)], false);
                output.finish();
                assert_eq!(bytes, expected);
            }
        }
    }

    #[test]
    fn a_wrong_guess_at_a_width_changes_no_byte_and_needs_no_more_room() {
        let lens = [0, 1, 6, 127, 128, 200, 16_383, 16_384];
        for first in lens {
            for second in lens {
                let bodies = [body(first), body(second)];
                let expected = [field(&bodies[0]), field(&bodies[1])].concat();
                for spare in [0, SLACK, 1000] {
                    let mut bytes = Vec::with_capacity(expected.len() + spare);
                    let capacity = bytes.capacity();
                    let mut output = Output::new(&mut bytes);
                    output.each_delimited(TAG.piece(), &bodies, |output, body| {
                        output.bytes(body);
                        output.put([Piece::byte(0)], false);
                    });
                    output.finish();
                    assert_eq!(bytes, expected);
                    assert!(spare == 0 || bytes.capacity() == capacity);
                }
            }
        }
    }
}
