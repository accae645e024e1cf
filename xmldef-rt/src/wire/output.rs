//! A cursor that appends encoded bytes to a `Vec`.

use std::mem::MaybeUninit;

use super::cpu::VarintKernel;
use super::varint::varint_pieces;
use super::{Piece, Tag, text};

/// The room that one capacity check secures: enough for a few whole pieces.
const SLACK: usize = 32;

/// Writes into the spare capacity of a `Vec`, whose length is set at the end.
///
/// Invariant: `base` is the vector's pointer, its first `len` bytes are
/// initialised, and its capacity is at least `safe_len + SLACK`.
pub struct Output<'a> {
    vec: &'a mut Vec<u8>,
    base: *mut u8,
    len: usize,
    safe_len: usize,
}

impl<'a> Output<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(vec: &'a mut Vec<u8>) -> Self {
        vec.reserve(SLACK);
        Self { base: vec.as_mut_ptr(), len: vec.len(), safe_len: vec.capacity() - SLACK, vec }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self) {
        // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised,
        // and so lie within its capacity.
        unsafe { self.vec.set_len(self.len) }
    }

    /// Lets `write` append to the buffer itself. Code that is not inlined gets
    /// that, and not `self`, which can then stay in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apart(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised,
        // and so lie within its capacity.
        unsafe { self.vec.set_len(self.len) };
        write(self.vec);
        assert!(self.vec.len() >= self.len);
        self.vec.reserve(SLACK);
        self.base = self.vec.as_mut_ptr();
        self.len = self.vec.len();
        self.safe_len = self.vec.capacity() - SLACK;
    }

    /// Returns a pointer to at least `extra + SLACK` writable bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn room(&mut self, extra: usize) -> *mut u8 {
        if self.len + extra > self.safe_len {
            // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised,
            // and so lie within its capacity.
            unsafe { self.vec.set_len(self.len) };
            (self.base, self.safe_len) = grow(self.vec, extra);
        }
        self.base.wrapping_add(self.len)
    }

    /// Writes the pieces, and moves past them only if `keep`. Storing a
    /// field that is then dropped is cheaper than a branch on its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put<const N: usize>(&mut self, pieces: [Piece; N], keep: bool) {
        const { assert!(N * 8 <= SLACK) };
        // SAFETY: `room` secures `SLACK` writable bytes, and `store` needs `8 * N`, which
        // is asserted above to be no more.
        let written = unsafe { store(self.room(0), pieces) };
        self.len += std::hint::select_unpredictable(keep, written, 0);
    }

    /// [`put`](Self::put) for a value and, unless it is packed, its tag.
    #[cfg(feature = "dynamic")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put_after(&mut self, prefix: Option<Piece>, value: Piece, keep: bool) {
        match prefix {
            Some(prefix) => self.put([prefix, value], keep),
            None => self.put([value], keep),
        }
    }

    /// [`put`](Self::put) for `prefix` and the varint of `value`. The caller may have that
    /// `ready`, if it is under eight bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn put_varint(
        &mut self,
        prefix: Option<Piece>,
        ready: impl FnOnce() -> Option<Piece>,
        value: u64,
        keep: bool,
    ) {
        let start = self.room(0);
        // SAFETY: `room` secured `SLACK`, or 32, writable bytes at `start`. The longest arm
        // writes a tag of at most 8 bytes, and 16 more after it.
        let written = unsafe {
            match (prefix.unwrap_or(Piece::EMPTY), ready()) {
                (tag, Some(piece)) if tag.len() <= 1 => {
                    store(start, [tag.then(Piece::new(piece.word(), piece.len() % 8))])
                }
                (tag, Some(piece)) => store(start, [tag, piece]),
                (tag, None) => {
                    std::hint::cold_path();
                    store(start, [tag]) + store_varint(start.add(tag.len()), value)
                }
            }
        };
        self.len += std::hint::select_unpredictable(keep, written, 0);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        text::copy(bytes, self.spare(bytes.len()));
        self.len += bytes.len();
    }

    /// Writes `tag`, a length and `bytes`, unless they are empty and not to be kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn byte_string(&mut self, tag: Piece, bytes: &[u8], keep_empty: bool) {
        if keep_empty || !bytes.is_empty() {
            self.small_varint(Some(tag), bytes.len() as u64, true);
            self.bytes(bytes);
        }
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
        let len = size_of_val(values);
        for (slot, value) in self.spare(len).as_chunks_mut().0.iter_mut().zip(values) {
            *slot = encode(*value).map(MaybeUninit::new);
        }
        self.len += len;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spare(&mut self, len: usize) -> &mut [MaybeUninit<u8>] {
        // SAFETY: `room` secures `len` bytes of spare capacity. The slice borrows `self`, so
        // nothing else refers to them, and `MaybeUninit` lets them be uninitialised.
        unsafe { std::slice::from_raw_parts_mut(self.room(len).cast(), len) }
    }

    /// Writes `tag`, a length, and what `body` writes.
    ///
    /// The length is patched in afterwards, which saves a sizing pass over
    /// the message. One byte is set aside, and a longer body moves up.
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
        if body_len < 0x80 {
            // SAFETY: `put` wrote the byte at `start - 1`, and `len` never shrinks, so that
            // byte is still in the vector. `base` follows the vector whenever it moves.
            unsafe { self.base.add(start - 1).write(body_len as u8) };
        } else {
            self.apart(|vec| widen_length(vec, start));
        }
        outcome
    }
}

/// Stores the pieces with no gap between them, and returns their length.
///
/// # Safety
/// `8 * N` bytes must be writable at `start`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn store<const N: usize>(start: *mut u8, pieces: [Piece; N]) -> usize {
    let mut written = 0;
    for piece in pieces {
        // SAFETY: the caller secures 8 bytes for each piece. No earlier piece moved `written`
        // by more than 8, so this word ends within them.
        unsafe { start.add(written).cast::<u64>().write_unaligned(piece.word().to_le()) };
        written += piece.len();
    }
    written
}

/// Any varint, out of line to keep the callers small.
///
/// # Safety
/// 16 bytes must be writable at `start`.
#[inline(never)]
unsafe fn store_varint(start: *mut u8, value: u64) -> usize {
    /// # Safety
    /// 16 bytes must be writable at `start`.
    #[inline(never)]
    unsafe fn portably(start: *mut u8, value: u64) -> usize {
        VarintKernel::detect();
        // SAFETY: the caller secures 16 writable bytes at `start`, which two pieces need.
        unsafe { store(start, varint_pieces(value, None)) }
    }
    // SAFETY: the caller secures 16 writable bytes at `start`, and either arm stores two pieces.
    unsafe {
        match VarintKernel::detected() {
            None => portably(start, value),
            kernel => store(start, varint_pieces(value, kernel)),
        }
    }
}

/// Takes the vector, not the `Output`, so that the cursor can stay in registers.
#[cold]
#[inline(never)]
fn grow(vec: &mut Vec<u8>, extra: usize) -> (*mut u8, usize) {
    vec.reserve(extra + SLACK);
    (vec.as_mut_ptr(), vec.capacity() - SLACK)
}

/// Replaces the byte before `start` with the length of all that follows it.
#[inline(never)]
fn widen_length(vec: &mut Vec<u8>, start: usize) {
    let end = vec.len();
    // No buffer holds 2^49 bytes, so the first piece is the whole length.
    let [length, _] = varint_pieces((end - start) as u64, None);
    let shift = length.len() - 1;
    vec.extend_from_slice(&[0; 8]);
    vec.truncate(end + shift);
    vec.copy_within(start..end, start + shift);
    vec[start - 1..start + shift].copy_from_slice(&length.word().to_le_bytes()[..length.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::WireType;
    use crate::wire::varint::tests::plain_varint;

    #[test]
    fn lengths_are_patched_at_every_width_and_capacity() {
        for len in (0..200).chain([16_383, 16_384, 2_097_152]) {
            let body: Vec<u8> = (0..len).map(|index| index as u8).collect();
            let expected = [&[7, 0x0a], plain_varint(len).as_slice(), &body].concat();
            for capacity in [0, 31, 33, expected.len() - 1, expected.len() + SLACK] {
                let mut bytes = Vec::with_capacity(capacity);
                bytes.push(7);
                let mut output = Output::new(&mut bytes);
                output.delimited(Tag::new(1, WireType::Delimited), |output| output.bytes(&body));
                output.put([Piece::fixed64(u64::MAX)], false);
                output.finish();
                assert_eq!(bytes, expected);
            }
        }
    }
}
