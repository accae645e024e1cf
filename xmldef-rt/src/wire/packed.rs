//! Reading runs of varints.
//!
//! Read one by one, each varint must wait for the length of the one before.
//! Here the ends of all the varints in 64 bytes are found at once, so the
//! processor can decode several at the same time.

use super::Input;
use super::input::word_at;
use super::simd::top_bits;
use super::varint::{CONTINUATION_BITS, gather, through_first_stop};
use crate::DecodeErrorKind as Kind;

const BLOCK: usize = 64;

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
        let block = run.lookahead().first_chunk::<{ SMALL_BYTES + 1 }>().filter(|_| len <= SMALL_BYTES)?;
        let in_run = (1_u32 << len) - 1;
        let continued = u32::from(top_bits(block.first_chunk()?)) & in_run;
        // A continued byte must be followed by a last byte, within the run.
        if continued << 1 & (continued | !in_run) != 0 {
            return None;
        }

        // Decode as if a varint started at every byte, then pick those that do.
        let mut candidates = [0; SMALL_BYTES + 1];
        for at in 0..SMALL_BYTES {
            let second = block[at + 1] & (block[at].cast_signed() >> 7).cast_unsigned();
            candidates[at] = u16::from(block[at] & 0x7f) | u16::from(second) << 7;
        }
        let mut starts = in_run & !(continued << 1);
        let mut small = Self { values: [0; SMALL_COUNT], count: starts.count_ones() as usize };
        for value in &mut small.values {
            *value = candidates[(starts | 1 << SMALL_BYTES).trailing_zeros() as usize];
            starts &= starts.wrapping_sub(1);
        }
        (starts == 0).then_some(small)
    }
}

/// Appends every varint of `run` to `values`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read<T>(
    mut run: Input<'_>,
    values: &mut Vec<T>,
    convert: impl Fn(u64) -> Result<T, Kind> + Copy,
) -> Result<(), Kind> {
    if run.len() >= BLOCK + 8 {
        let used = read_blocks(run.rest(), values, convert)?;
        run.advance(used)?;
    }
    while !run.is_empty() {
        values.push(convert(run.varint()?)?);
    }
    Ok(())
}

/// How many varints end in `bytes`.
pub(crate) fn count(bytes: &[u8]) -> usize {
    // Sums of bytes vectorise far better than a sum of `usize`s.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|byte| !byte >> 7).fold(0, u8::wrapping_add);
    bytes.chunks(224).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

/// Decodes while a whole block is left, and returns how many bytes it used.
#[inline(never)]
fn read_blocks<T>(
    bytes: &[u8],
    values: &mut Vec<T>,
    convert: impl Fn(u64) -> Result<T, Kind>,
) -> Result<usize, Kind> {
    let mut rest = bytes;
    while let Some(block) = rest.first_chunk::<{ BLOCK + 8 }>() {
        let quarters = block.as_chunks::<16>().0.iter().rev();
        let mut ends = !quarters.fold(0, |bits, quarter| bits << 16 | u64::from(top_bits(quarter)));
        if ends == 0 {
            return Err(Kind::InvalidVarint);
        }
        let mut start = 0;
        while ends != 0 {
            let from = &block[start % BLOCK..];
            let word = word_at(from);
            let value = match !word & CONTINUATION_BITS {
                0 => Input::new(from).small_varint()?,
                stops => gather(through_first_stop(word, stops)),
            };
            values.push(convert(value)?);
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends - 1;
        }
        rest = &rest[start..];
    }
    Ok(bytes.len() - rest.len())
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
    fn a_small_run_is_read_as_any_other_or_not_at_all() {
        for continued in 0..1_u32 << 16 {
            let buffer: Vec<_> = (0..17).map(|at| (continued >> at << 7) as u8 | (at * 7 + 5)).collect();
            let len = continued as usize % 17;
            let small = Small::read(Input::new(&buffer).take(len).unwrap());
            let found = small.map(|small| small.values[..small.count].iter().map(|value| u64::from(*value)).collect());
            let is_small = |values: &Vec<u64>| values.len() <= 8 && values.iter().all(|value| *value < 1 << 14);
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
