//! A cursor over encoded bytes.

use std::marker::PhantomData;

use super::Piece;
use super::cpu::VarintKernel;
use crate::base::DecodeErrorKind as Kind;

/// A tag of two bytes, and the longest varint.
const QUICK_BYTES: usize = 12;

/// The unread part of one message.
///
/// It also knows where the whole buffer ends, so that a nested message can
/// load a full word even when fewer bytes are its own.
///
/// Invariant: `next <= limit <= buffer_end`, all within one `&'a [u8]`. Slices
/// would say the same safely, but every step would then update three numbers.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    next: *const u8,
    limit: *const u8,
    buffer_end: *const u8,
    /// A field that starts below this address can be read with the processor's kernel for varints,
    /// and has `QUICK_BYTES` in the buffer. With no kernel it is zero, so one comparison tells both.
    quick_end: usize,
    buffer: PhantomData<&'a [u8]>,
}

impl<'a> Input<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let range = bytes.as_ptr_range();
        let quick_end = match VarintKernel::detected() {
            Some(_) => range.end.addr().saturating_sub(QUICK_BYTES - 1),
            None => 0,
        };
        Self {
            next: range.start,
            limit: range.end,
            buffer_end: range.end,
            quick_end,
            buffer: PhantomData,
        }
    }

    /// The kernel for varints, and the ten bytes of the buffer after `tag`, if both are at hand.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn quick_bytes(&self, tag: Piece) -> Option<(VarintKernel, &'a [u8; 10])> {
        if self.next.addr() >= self.quick_end.saturating_sub(tag.len().saturating_sub(2)) {
            return None;
        }
        // SAFETY: `quick_end` is above zero only if the kernel was detected. The comparison has
        // shown that the buffer holds the tag and ten bytes more.
        unsafe { Some((VarintKernel::assume(), &*self.next.add(tag.len()).cast())) }
    }

    /// Steps over `count` bytes if they are this message's, and says whether they were.
    /// It takes an instruction less than [`advance`](Self::advance).
    ///
    /// # Safety
    /// The buffer must hold that many more.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn advance_in_buffer(&mut self, count: usize) -> bool {
        let next = self.next.wrapping_add(count);
        if next > self.limit {
            return false;
        }
        self.next = next;
        true
    }

    /// The first `len` bytes of `buffer`, or all that it has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn within(buffer: &'a [u8], len: usize) -> Self {
        Self { limit: buffer[..len.min(buffer.len())].as_ptr_range().end, ..Self::new(buffer) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn len(&self) -> usize {
        self.limit.addr() - self.next.addr()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_empty(&self) -> bool {
        self.next == self.limit
    }

    /// The unread bytes of this message.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rest(&self) -> &'a [u8] {
        // SAFETY: by the type's invariant, `next..limit` lies within a `[u8]` borrowed for `'a`.
        unsafe { std::slice::from_raw_parts(self.next, self.len()) }
    }

    /// [`rest`](Self::rest), and whatever follows this message in the buffer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn lookahead(&self) -> &'a [u8] {
        let len = self.buffer_end.addr() - self.next.addr();
        // SAFETY: by the type's invariant, `next..buffer_end` lies within a `[u8]` borrowed for `'a`.
        unsafe { std::slice::from_raw_parts(self.next, len) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn advance(&mut self, count: usize) -> Result<(), Kind> {
        if count > self.len() {
            return Err(Kind::Truncated);
        }
        self.next = self.next.wrapping_add(count);
        Ok(())
    }

    /// All but the next `count` bytes, or nothing if there are fewer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn after(self, count: usize) -> Self {
        Self { next: self.next.wrapping_add(count.min(self.len())), ..self }
    }

    /// # Safety
    /// `count` bytes must be left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn advance_unchecked(&mut self, count: usize) {
        self.next = self.next.wrapping_add(count);
    }

    /// The next `N` bytes, or zeros if there are fewer, with no branch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_or_zeros<const N: usize>(&self) -> &'a [u8; N] {
        let zeros: &'static [u8; N] = const { &[0; N] };
        let next = std::hint::select_unpredictable(self.len() >= N, self.next, zeros.as_ptr());
        // SAFETY: `next` is the buffer's only if `N` bytes of it are left, and else points to
        // the `N` of `zeros`, which are static. An array of bytes needs no alignment.
        unsafe { &*next.cast() }
    }

    /// Splits off the next `count` bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take(&mut self, count: usize) -> Result<Self, Kind> {
        let start = self.next;
        self.advance(count)?;
        Ok(Self { next: start, limit: self.next, ..*self })
    }

    /// Splits off a length-prefixed value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn delimited(&mut self) -> Result<Self, Kind> {
        let len = self.small_varint()?;
        self.take(usize::try_from(len).unwrap_or(usize::MAX))
    }

    /// Splits off a nested message, and says how many levels may still be entered inside it.
    #[cfg(feature = "dynamic")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn nested(&mut self, depth: u32) -> Result<(Self, u32), Kind> {
        Ok((self.delimited()?, depth.checked_sub(1).ok_or(Kind::TooDeep)?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Kind> {
        let bytes = *self.rest().first_chunk().ok_or(Kind::Truncated)?;
        self.advance(N).map(|()| bytes)
    }
}

/// The first eight bytes as a little-endian word, padded with zeros.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn word_at(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => short_word(bytes),
    }
}

/// Fewer than eight bytes as a word, by loads that overlap instead of a loop.
#[cfg_attr(not(debug_assertions), inline(always))]
fn short_word(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => {
            let widen = |half: &[u8; 4]| u64::from(u32::from_le_bytes(*half));
            widen(first) | widen(last) << ((len - 4) * 8)
        }
        _ if len == 0 => 0,
        _ => {
            let placed = |index: usize| u64::from(bytes[index]) << (index * 8);
            placed(0) | placed(len / 2) | placed(len - 1)
        }
    }
}
