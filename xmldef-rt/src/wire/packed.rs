//! Reading runs of varints.
//!
//! Read one by one, each varint must wait for the length of the one before.
//! Here the ends of all the varints in 64 bytes are found at once, so the
//! processor can decode several at the same time.

use super::Input;
use super::input::word_at;
use super::simd::{small_varints, top_bits};
use super::varint::{CONTINUATION_BITS, gather, through_first_stop};
use crate::DecodeErrorKind as Kind;

const BLOCK: usize = 64;

/// The most varints that are split off before any is decoded.
const BATCH: usize = 256;

/// The most bytes and varints of a run that [`Small`] handles.
const SMALL_BYTES: usize = 16;
pub(crate) const SMALL_COUNT: usize = 8;

/// A few varints of one or two bytes each, read with no loop to mispredict.
pub(crate) struct Small {
    /// Those past `count` are zero.
    pub(crate) values: [u16; SMALL_COUNT],
    pub(crate) count: usize,
}

impl Small {
    /// All of `run`, if it is that small and the buffer goes on for long enough.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read(run: Input<'_>) -> Option<Self> {
        let len = run.len();
        let block =
            run.lookahead().first_chunk::<{ SMALL_BYTES + 1 }>().filter(|_| len <= SMALL_BYTES)?;
        let in_run = (1_u32 << len) - 1;
        let continued = u32::from(top_bits(block.first_chunk()?)) & in_run;
        // A continued byte must be followed by a last byte, within the run.
        if continued << 1 & (continued | !in_run) != 0 {
            return None;
        }

        // Decode as if a varint started at every byte, then pick those that do.
        // Past the run come make-believe starts, whose values are zero.
        let mut candidates = [0; u32::BITS as usize + 1];
        candidates[..SMALL_BYTES].copy_from_slice(&small_varints(block));
        let mut starts = in_run & !(continued << 1) | u32::MAX << SMALL_BYTES;
        let mut values = [0; SMALL_COUNT];
        for value in &mut values {
            *value = candidates[starts.trailing_zeros() as usize];
            starts &= starts - 1;
        }
        let made_up = (starts.trailing_zeros() as usize).checked_sub(SMALL_BYTES)?;
        Some(Self { values, count: SMALL_COUNT - made_up })
    }
}

/// A run that is read one varint at a time, with no varint waiting for the one before to be decoded.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) input: Input<'a>,
    /// A bit for each of the next bytes that is known to end a varint.
    ends: u64,
}

impl<'a> Run<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(input: Input<'a>) -> Self {
        Self { input, ends: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn varint(&mut self) -> Result<u64, Kind> {
        let ahead = self.input.lookahead();
        if self.ends == 0 {
            self.ends = match (ahead.first_chunk::<BLOCK>(), ahead.first_chunk()) {
                (Some(block), _) if self.input.len() > SMALL_BYTES => !continued(block),
                (_, Some(block)) => (!top_bits(block)).into(),
                _ => 0,
            };
        }
        let len = self.ends.trailing_zeros() as usize + 1;
        match ahead.first_chunk().filter(|_| len <= 8) {
            Some(word) => {
                self.ends >>= len;
                self.input
                    .advance(len)
                    .map(|()| gather(u64::from_le_bytes(*word) & u64::MAX >> (64 - 8 * len)))
            }
            None => {
                self.ends = 0;
                self.input.small_varint()
            }
        }
    }
}

/// A bit for each of the first 64 bytes after which a varint goes on.
#[cfg_attr(not(debug_assertions), inline(always))]
fn continued(block: &[u8]) -> u64 {
    let quarters = block[..BLOCK].as_chunks::<16>().0.iter().rev();
    quarters.fold(0, |bits, quarter| bits << 16 | u64::from(top_bits(quarter)))
}

/// Appends every varint of `run` to `values`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read<T: Default>(
    mut run: Input<'_>,
    values: &mut Vec<T>,
    convert: impl Fn(u64) -> Result<T, Kind>,
) -> Result<(), Kind> {
    let mut words = None;
    while !run.is_empty() {
        let mut one_by_one = 1;
        if run.len() >= BLOCK + 8 {
            let words = words.get_or_insert([0; BATCH]);
            let (count, used) = split(run.rest(), words);
            let words = &mut words[..count];
            // Loops this plain compile to vector code.
            for word in &mut *words {
                *word = gather(through_first_stop(*word, !*word & CONTINUATION_BITS));
            }
            let good = words.iter().take_while(|word| convert(**word).is_ok()).count();
            values.extend(words[..good].iter().map(|word| convert(*word).unwrap_or_default()));
            words.get(good).map_or(Ok(()), |bad| convert(*bad).map(drop))?;
            run.advance(used)?;
            // If it stopped early, a long varint is near.
            one_by_one = if count + BLOCK > BATCH { 0 } else { 16 };
        }
        while one_by_one > 0 && !run.is_empty() {
            values.push(convert(run.varint()?)?);
            one_by_one -= 1;
        }
    }
    Ok(())
}

/// How many varints end in `bytes`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn count(bytes: &[u8]) -> usize {
    // Sums of bytes vectorise far better than a sum of `usize`s.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|byte| !byte >> 7).fold(0, u8::wrapping_add);
    bytes.chunks(224).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

/// Loads the word at which each varint starts, block by block, until `words` is
/// full or a varint does not fit one. Returns how many varints and bytes it took.
#[cfg_attr(not(debug_assertions), inline(always))]
fn split(bytes: &[u8], words: &mut [u64; BATCH]) -> (usize, usize) {
    let (mut rest, mut count) = (bytes, 0);
    while let Some(block) = rest.first_chunk::<{ BLOCK + 8 }>().filter(|_| count + BLOCK <= BATCH) {
        let continued = continued(block);
        let eight_in_a_row = [1, 2, 4].iter().fold(continued, |bits, step| bits & bits >> step);
        if eight_in_a_row != 0 {
            break;
        }
        let (mut ends, mut start) = (!continued, 0);
        while ends != 0 {
            words[count % BATCH] = word_at(&block[start % BLOCK..]);
            count += 1;
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends - 1;
        }
        rest = &rest[start..];
    }
    (count, bytes.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::varint::tests::{edge_values, plain_varint};

    fn read_all(bytes: &[u8]) -> Result<Vec<u64>, Kind> {
        let mut values = Vec::new();
        read(Input::new(bytes), &mut values, Ok)?;
        assert_eq!(count(bytes), values.len());
        Ok(values)
    }

    #[test]
    fn runs_of_every_length_and_alignment_are_read() {
        for skip in 0..256 {
            for values in
                [edge_values().skip(skip).collect(), Vec::from_iter(edge_values().take(skip))]
            {
                let bytes: Vec<u8> = values.iter().flat_map(|value| plain_varint(*value)).collect();
                assert_eq!(read_all(&bytes), Ok(values));
            }
        }
    }

    #[test]
    fn a_long_run_stops_at_the_first_value_that_is_refused() {
        let all: Vec<u64> = (0..2000).map(|at| at * at * at).collect();
        let bytes: Vec<u8> = all.iter().flat_map(|value| plain_varint(*value)).collect();
        assert_eq!(read_all(&bytes).as_ref(), Ok(&all));
        let mut values = Vec::new();
        let refuse_one =
            |value| if value == all[700] { Err(Kind::OutOfRange(0)) } else { Ok(value) };
        assert_eq!(read(Input::new(&bytes), &mut values, refuse_one), Err(Kind::OutOfRange(0)));
        assert_eq!(values, all[..700]);
    }

    #[test]
    fn a_small_run_is_read_as_any_other_or_not_at_all() {
        for continued in 0..1_u32 << 16 {
            let buffer: Vec<_> =
                (0..17).map(|at| (continued >> at << 7) as u8 | (at * 7 + 5)).collect();
            let len = continued as usize % 17;
            let small = Small::read(Input::new(&buffer).take(len).unwrap());
            let found = small.map(|small| {
                small.values[..small.count].iter().map(|value| u64::from(*value)).collect()
            });
            let is_small = |values: &Vec<u64>| {
                values.len() <= 8 && values.iter().all(|value| *value < 1 << 14)
            };
            assert_eq!(found, read_all(&buffer[..len]).ok().filter(is_small));
        }
    }

    #[test]
    fn a_bad_varint_is_refused_wherever_it_stands() {
        for before in 0..150 {
            let run = |bad: &[u8], after| [&vec![1; before], bad, &vec![1; after]].concat();
            assert_eq!(read_all(&run(&[0x80], 0)), Err(Kind::Truncated));
            assert_eq!(read_all(&run(&[0x80; 10], 100)), Err(Kind::InvalidVarint));
            assert_eq!(read_all(&run(&[0x80; 70], 100)), Err(Kind::InvalidVarint));
        }
    }
}
