//! Varints without a branch for each byte.
//!
//! The length of an id or a count is close to random, and a byte-by-byte loop
//! mispredicts its exit. So a whole word is handled at once. One branch remains,
//! between up to seven bytes and more: a field that holds counters stays on one
//! side of it, and one that holds random ids on the other.

use super::cpu::{CONTINUATION_BITS, VarintKernel, portable};
use super::input::word_at;
use super::{Input, Output, Piece};
use crate::base::DecodeErrorKind as Kind;

/// The least value that takes eight bytes.
const LONG: u64 = 1 << 49;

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

/// The value and length of the next varint. The length may reach past the end of `bytes`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn next_varint(bytes: &[u8]) -> (u64, usize) {
    if let Some(word) = bytes.first_chunk()
        && let Some((own, len)) = short_varint(u64::from_le_bytes(*word))
        && let Some(kernel) = VarintKernel::detected()
    {
        return (kernel.gather(own), len);
    }
    std::hint::cold_path();
    any_varint(bytes)
}

/// The bytes and length of a varint of up to seven bytes at the start of `word`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn short_varint(word: u64) -> Option<(u64, usize)> {
    let stops = !word & CONTINUATION_BITS >> 8;
    (stops != 0).then(|| (through_first_stop(word, stops), stops.trailing_zeros() as usize / 8 + 1))
}

/// [`next_varint`] in every case, out of line to keep the callers small.
#[inline(never)]
fn any_varint(bytes: &[u8]) -> (u64, usize) {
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
    if let Some((own, len)) = short_varint(low) {
        return (gather(own), len);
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

impl Output<'_> {
    /// Writes `prefix` and a varint, and keeps them if `keep` or the value is not zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint(&mut self, prefix: Option<Piece>, value: u64, keep: bool) {
        let short = || Some(VarintKernel::detected().filter(|_| value < LONG)?.varint(value));
        self.put_varint(prefix, short, value, keep | (value != 0));
    }

    /// [`varint`](Self::varint) for a value that is most often below 128.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_varint(&mut self, prefix: Option<Piece>, value: u64, keep: bool) {
        let short = || (value < 0x80).then(|| Piece::byte(value as u8));
        self.put_varint(prefix, short, value, keep | (value != 0));
    }

    /// Writes varints back to back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varints(&mut self, values: impl Iterator<Item = u64>) {
        match VarintKernel::detected() {
            Some(kernel) => self.varints_with(values, |value| kernel.varint(value)),
            None => self.apart(|buffer| write_portably(values, buffer)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn varints_with(&mut self, values: impl Iterator<Item = u64>, short: impl Fn(u64) -> Piece) {
        for value in values {
            self.put_varint(None, || (value < LONG).then(|| short(value)), value, true);
        }
    }
}

#[cold]
#[inline(never)]
fn write_portably(values: impl Iterator<Item = u64>, buffer: &mut Vec<u8>) {
    VarintKernel::detect();
    let mut output = Output::new(buffer);
    output.varints_with(values, portable::varint);
    output.finish();
}

/// The varint of any value, in two pieces. Below 2^49 the second is empty.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn varint_pieces(value: u64, kernel: Option<VarintKernel>) -> [Piece; 2] {
    if value < LONG {
        return [
            kernel.map_or_else(|| portable::varint(value), |kernel| kernel.varint(value)),
            Piece::EMPTY,
        ];
    }
    let groups = kernel.map_or_else(|| portable::spread(value), |kernel| kernel.spread(value));
    let top = value >> 56;
    let ninth = u64::from(top != 0);
    let tenth = value >> 63;
    let low = groups | CONTINUATION_BITS >> 8 | ninth << 63;
    [Piece::fixed64(low), Piece::new(top | tenth << 8, (ninth + tenth) as usize)]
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
            output.small_varint(None, value, true);
            output.finish();
            assert_eq!(bytes, plain_varint(value).repeat(2), "{value:#x}");
        }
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
    fn the_portable_forms_agree() {
        VarintKernel::detect();
        for value in edge_values() {
            assert_eq!(varint_pieces(value, None), varint_pieces(value, VarintKernel::detected()));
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
