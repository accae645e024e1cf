//! A cursor over encoded bytes.

use std::marker::PhantomData;

use crate::base::DecodeErrorKind as Kind;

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
    buffer: PhantomData<&'a [u8]>,
}

impl<'a> Input<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let range = bytes.as_ptr_range();
        Self { next: range.start, limit: range.end, buffer_end: range.end, buffer: PhantomData }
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

    /// The next two bytes, or zero if there are fewer, with no branch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pair_or_zero(&self) -> u16 {
        let zeros: &[u8; 2] = &[0; 2];
        let pair = std::hint::select_unpredictable(self.len() >= 2, self.next, zeros.as_ptr());
        // SAFETY: `pair` is `next` only if two bytes of the buffer are left, and else points to
        // the two of `zeros`. A `[u8; 2]` needs no alignment.
        u16::from_le_bytes(unsafe { pair.cast::<[u8; 2]>().read() })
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
pub(super) fn word_at(bytes: &[u8]) -> u64 {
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
