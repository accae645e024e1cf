//! Varints without a branch for each byte.
//!
//! The length of an id or a count is close to random, and a byte-by-byte loop
//! mispredicts its exit. So a whole word is handled at once, with masks and
//! shifts. One branch remains, between up to seven bytes and more: a field
//! that holds counters stays on one side of it, and one that holds random ids
//! on the other.

use super::input::word_at;
use super::{Input, Output, Piece};
use crate::DecodeErrorKind as Kind;

/// The top bit of each byte, which says that another byte follows.
pub(super) const CONTINUATION_BITS: u64 = 0x8080_8080_8080_8080;

const SHORT_LIMIT: u64 = 1 << 49;

/// Moves each seven bits of a 28-bit value into a byte of their own.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn spread28(value: u32) -> u64 {
    let halves = value & 0x3fff | (value & 0x0fff_c000) << 2;
    u64::from(halves + (halves & 0x3f80_3f80))
}

/// The same for the low 56 bits of a value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn spread56(value: u64) -> u64 {
    let halves = value & 0x0fff_ffff | (value & 0x00ff_ffff_f000_0000) << 4;
    let quarters = halves & 0x0000_3fff_0000_3fff | (halves & 0x0fff_c000_0fff_c000) << 2;
    quarters + (quarters & 0x3f80_3f80_3f80_3f80)
}

/// The inverse of [`spread56`]. It ignores the continuation bits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn gather(word: u64) -> u64 {
    // Adding a lower group to itself moves it up against its neighbour.
    let groups = word & !CONTINUATION_BITS;
    let quarters = groups + (groups & 0x007f_007f_007f_007f);
    let halves = quarters + 3 * (quarters & 0x0000_ffff_0000_ffff);
    u64::from(halves as u32 >> 3) | (halves >> 35) << 28
}

/// The low 32 bits of [`gather`], which need no 64-bit constants.
#[cfg_attr(not(debug_assertions), inline(always))]
fn gather32(word: u64) -> u32 {
    let groups = word as u32 & 0x7f7f_7f7f;
    let halves = groups + (groups & 0x007f_007f);
    (halves + 3 * (halves & 0xffff)) >> 3 | ((word >> 32) as u32) << 28
}

/// Clears the bytes of `word` after the one that holds the lowest bit of `stops`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn through_first_stop(word: u64, stops: u64) -> u64 {
    word & (stops ^ stops.wrapping_sub(1))
}

impl Input<'_> {
    /// Reads a varint whose length is hard to guess.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint(&mut self) -> Result<u64, Kind> {
        self.word_varint(gather)
    }

    /// The same, where only the low 32 bits of the result matter.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint32(&mut self) -> Result<u64, Kind> {
        self.word_varint(|word| gather32(word).into())
    }

    /// Reads a varint that is most often one byte: a length, a tag, an enum.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_varint(&mut self) -> Result<u64, Kind> {
        match *self.rest() {
            [first @ ..0x80, ..] => self.accept((first.into(), 1)),
            _ => self.accept(any_varint(self.lookahead())),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word_varint(&mut self, gather: impl Fn(u64) -> u64) -> Result<u64, Kind> {
        match short_varint(word_at(self.lookahead())) {
            Some((bytes, len)) => self.accept((gather(bytes), len)),
            None => self.accept(long_varint(self.lookahead())),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accept(&mut self, (value, len): (u64, usize)) -> Result<u64, Kind> {
        if len == 0 {
            return Err(Kind::InvalidVarint);
        }
        self.advance(len).map(|()| value)
    }
}

/// The bytes and length of a varint of up to seven bytes at the start of `word`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn short_varint(word: u64) -> Option<(u64, usize)> {
    let stops = !word & CONTINUATION_BITS >> 8;
    (stops != 0).then(|| (through_first_stop(word, stops), stops.trailing_zeros() as usize / 8 + 1))
}

/// The value and length of the next varint. The length is 0 if it overflows
/// 64 bits, and may reach past the end of `bytes`.
#[inline(never)]
fn any_varint(bytes: &[u8]) -> (u64, usize) {
    short_varint(word_at(bytes))
        .map_or_else(|| long_varint(bytes), |(word, len)| (gather(word), len))
}

/// [`any_varint`] for one whose first seven bytes are continued.
#[inline(never)]
fn long_varint(bytes: &[u8]) -> (u64, usize) {
    let (low, high) = (word_at(bytes), word_at(bytes.get(8..).unwrap_or_default()));
    let has_ninth = low >> 63;
    let ninth = high & 0xff & has_ninth.wrapping_neg();
    let has_tenth = ninth >> 7;
    let tenth = (high >> 8) & 0xff & has_tenth.wrapping_neg();
    let value = gather(low) | (ninth & 0x7f) << 56 | tenth << 63;
    let len = 8 + (has_ninth + has_tenth) as usize;
    (value, if tenth > 1 { 0 } else { len })
}

impl Output<'_> {
    /// Writes `prefix` and a varint, and keeps them if `keep` or the value is not zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint(&mut self, prefix: Option<Piece>, value: u64, keep: bool) {
        let keep = keep | (value != 0);
        if value < SHORT_LIMIT {
            self.put_after(prefix, Piece::varint56(value), keep);
        } else {
            self.long_varint(prefix, value);
        }
    }

    /// The same for a value that is most often below 2^32.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint32(&mut self, prefix: Option<Piece>, value: u64, keep: bool) {
        match u32::try_from(value) {
            Ok(value) => self.put_after(prefix, Piece::varint32(value), keep | (value != 0)),
            Err(_) => self.rare_varint(prefix, value),
        }
    }

    /// The same for a value that is most often below 128.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_varint(&mut self, prefix: Option<Piece>, value: u64, keep: bool) {
        if value < 0x80 {
            self.put_after(prefix, Piece::byte(value as u8), keep | (value != 0));
        } else {
            self.rare_varint(prefix, value);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn long_varint(&mut self, prefix: Option<Piece>, value: u64) {
        let [low, high] = Piece::long_varint(value);
        self.put_after(prefix, low, true);
        self.put([high], true);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rare_varint(&mut self, prefix: Option<Piece>, value: u64) {
        std::hint::cold_path();
        let [low, high] = varint_pieces(value);
        self.put_after(prefix, low, true);
        self.put([high], true);
    }
}

/// Any varint, out of line to keep the callers small.
#[inline(never)]
pub(super) fn varint_pieces(value: u64) -> [Piece; 2] {
    match value {
        ..SHORT_LIMIT => [Piece::varint56(value), Piece::EMPTY],
        _ => Piece::long_varint(value),
    }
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
    fn every_writer_gives_the_shortest_form() {
        for value in edge_values() {
            let mut bytes = Vec::new();
            let mut output = Output::new(&mut bytes);
            output.varint(None, value, true);
            output.varint32(None, value, true);
            output.small_varint(None, value, true);
            output.finish();
            assert_eq!(bytes, plain_varint(value).repeat(3), "{value:#x}");
        }
    }

    #[test]
    fn every_reader_stops_at_the_end_of_its_message() {
        for value in edge_values() {
            for padding in 0..10 {
                let mut bytes = plain_varint(value);
                let len = bytes.len();
                bytes.resize(len + padding, 0xff);
                assert_eq!(Input::new(&bytes).varint32().map(|low| low as u32), Ok(value as u32));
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
    fn more_than_64_bits_are_refused() {
        for last in [0x02, 0x7f, 0x80, 0x81] {
            let bytes = [[0xff; 9].as_slice(), &[last, 0]].concat();
            assert_eq!(Input::new(&bytes).varint(), Err(Kind::InvalidVarint));
            assert_eq!(Input::new(&bytes).small_varint(), Err(Kind::InvalidVarint));
        }
    }
}
