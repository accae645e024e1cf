//! Reading varints without a branch for each byte.
//!
//! The length of an id or a count is close to random, and a byte-by-byte loop
//! mispredicts its exit. So a whole word is handled at once. One branch remains,
//! between what fits a word and more: a field that holds counters stays on one
//! side of it, and one that holds random ids on the other. Signed fields have none.

use super::Input;
use super::cpu::{CONTINUATION_BITS, VarintKernel, portable};
use super::input::word_at;
use crate::base::DecodeErrorKind as Kind;

/// What a field's varints are like, which decides where the code for them branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarintKind {
    /// 0 or 1.
    Flag,
    /// Most often one byte: an enum.
    Small,
    /// As long as its value needs.
    Unsigned {
        /// The most bits that it has, from 1 to 64.
        bits: u32,
    },
    /// An `int32`, which takes ten bytes whenever it is negative.
    Signed32,
    /// An `int64`, which takes ten bytes whenever it is negative.
    Signed64,
}

impl VarintKind {
    /// For a value of which nothing is known.
    pub const ANY: Self = Self::Unsigned { bits: u64::BITS };

    /// For the length of something large. No buffer holds 2^49 bytes.
    pub const LENGTH: Self = Self::Unsigned { bits: 49 };

    /// Whether it is most often one byte.
    pub const fn is_small(self) -> bool {
        matches!(self, Self::Flag | Self::Small)
    }
}

/// The length of a varint that holds more than 64 bits.
const OVERFLOWED: usize = usize::MAX;

/// Clears the bytes of `word` after the one that holds the lowest bit of `stops`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn through_first_stop(word: u64, stops: u64) -> u64 {
    word & (stops ^ stops.wrapping_sub(1))
}

/// Joins the low seven bits of each byte.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn gather(word: u64) -> u64 {
    VarintKernel::detected().map_or_else(|| portable::gather(word), |kernel| kernel.gather(word))
}

impl Input<'_> {
    /// Reads a varint whose length is hard to guess.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint(&mut self) -> Result<u64, Kind> {
        self.accept(next_varint(self.lookahead()))
    }

    /// Reads a varint that is most often one byte: a length, a tag, an enum.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_varint(&mut self) -> Result<u64, Kind> {
        if let [first @ ..0x80, ..] = *self.rest() {
            return self.accept((first.into(), 1));
        }
        std::hint::cold_path();
        self.accept(any_varint(self.lookahead()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accept(&mut self, (value, len): (u64, usize)) -> Result<u64, Kind> {
        match self.advance(len) {
            Ok(()) => Ok(value),
            Err(_) if len == OVERFLOWED => Err(Kind::InvalidVarint),
            Err(truncated) => Err(truncated),
        }
    }
}

/// As much of a varint as lies in its first eight bytes.
struct WordVarint {
    low: u64,
    /// If it goes on, this counts the ninth byte too.
    len: usize,
    goes_on: bool,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn word_varint(kernel: VarintKernel, word: u64) -> WordVarint {
    // A carry runs through the bytes that go on, and stops at the top bit of the last.
    let filled = word | !CONTINUATION_BITS;
    let carried = filled.wrapping_add(1);
    WordVarint {
        low: kernel.gather(word & (filled ^ carried)),
        len: kernel.trailing_zeros(carried) / 8 + 1,
        goes_on: carried == 0,
    }
}

/// The value and length of the varint that `bytes` start with, if it is of the usual length for its `kind`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn quick_varint(
    kernel: VarintKernel,
    bytes: &[u8; 10],
    kind: VarintKind,
) -> Option<(u64, usize)> {
    let WordVarint { low, len, goes_on } = word_varint(kernel, word_at(bytes));
    if !matches!(kind, VarintKind::Signed32 | VarintKind::Signed64) {
        return if goes_on { None } else { Some((low, len)) };
    }
    let last_two = u64::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    let high = std::hint::select_unpredictable(goes_on, last_two, 0);
    // A tenth byte is 1 in all that encoders write, so the ninth's mark can stand for its bit.
    let has_tenth = high >> 7 & 1;
    if (high >> 8) * has_tenth != has_tenth {
        return None;
    }
    Some((low | high << 56, len + has_tenth as usize))
}

/// The varint that follows a tag at the start of `buffer`, and the length of both. If it is
/// malformed, or ends after the first `len` bytes, they are `u64::MAX` and zero.
#[inline(never)]
pub(super) fn varint_after_tag(buffer: &[u8], len: usize, tag_len: usize) -> (u64, usize) {
    let (value, value_len) = any_varint_here(buffer.get(tag_len..).unwrap_or_default());
    match value_len.checked_add(tag_len) {
        Some(total) if total <= len => (value, total),
        _ => (u64::MAX, 0),
    }
}

/// The value and length of the next varint. The length may reach past the end of `bytes`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn next_varint(bytes: &[u8]) -> (u64, usize) {
    if let Some(word) = bytes.first_chunk()
        && let Some(kernel) = VarintKernel::detected()
        && let WordVarint { low, len, goes_on: false } =
            word_varint(kernel, u64::from_le_bytes(*word))
    {
        return (low, len);
    }
    std::hint::cold_path();
    any_varint(bytes)
}

/// [`next_varint`] in every case, out of line to keep the callers small.
#[inline(never)]
fn any_varint(bytes: &[u8]) -> (u64, usize) {
    any_varint_here(bytes)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn any_varint_here(bytes: &[u8]) -> (u64, usize) {
    #[inline(never)]
    fn portably(bytes: &[u8]) -> (u64, usize) {
        VarintKernel::detect();
        read_with(bytes, portable::gather)
    }
    match VarintKernel::detected() {
        Some(kernel) => read_with(bytes, |word| kernel.gather(word)),
        None => portably(bytes),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read_with(bytes: &[u8], gather: impl Fn(u64) -> u64) -> (u64, usize) {
    let low = word_at(bytes);
    let stops = !low & CONTINUATION_BITS >> 8;
    if stops != 0 {
        return (gather(through_first_stop(low, stops)), stops.trailing_zeros() as usize / 8 + 1);
    }
    // The eighth to tenth bytes. The tenth has room for one bit.
    let high = word_at(bytes.get(7..).unwrap_or_default());
    let stops = !high & 0x80_8080;
    let [_, ninth, tenth, ..] = through_first_stop(high, stops).to_le_bytes().map(u64::from);
    if tenth > 1 {
        std::hint::cold_path();
        return (0, OVERFLOWED);
    }
    (gather(low) | (ninth & 0x7f) << 56 | tenth << 63, 8 + stops.trailing_zeros() as usize / 8)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(in crate::wire) fn plain_varint(mut value: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
        bytes
    }

    pub(in crate::wire) fn edge_values() -> impl Iterator<Item = u64> + Clone {
        (0..64).flat_map(|bit| {
            let power = 1_u64 << bit;
            [power - 1, power, power | 0x5555_5555_5555_5555 >> (63 - bit), !(power - 1)]
        })
    }

    #[test]
    fn every_reader_stops_at_the_end_of_its_message() {
        for value in edge_values() {
            for padding in 0..10 {
                let mut bytes = plain_varint(value);
                let len = bytes.len();
                bytes.resize(len + padding, 0xff);
                for read in [Input::varint, Input::small_varint] {
                    let mut input = Input::new(&bytes);
                    assert_eq!((read(&mut input), input.len()), (Ok(value), padding));
                    let mut cut = Input::new(&bytes).take(len - 1).unwrap();
                    assert_eq!(read(&mut cut), Err(Kind::Truncated));
                }
            }
        }
    }

    #[test]
    fn the_portable_form_reads_every_length() {
        for value in edge_values() {
            let bytes = plain_varint(value);
            assert_eq!(read_with(&bytes, portable::gather), (value, bytes.len()));
        }
    }

    #[test]
    fn more_than_64_bits_are_refused() {
        for last in [0x02, 0x7f, 0x80, 0x81] {
            let bytes = [[0xff; 9].as_slice(), &[last, 0]].concat();
            assert_eq!(Input::new(&bytes).varint(), Err(Kind::InvalidVarint));
            assert_eq!(Input::new(&bytes).small_varint(), Err(Kind::InvalidVarint));
        }
    }
}
