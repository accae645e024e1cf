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

/// A run up to this long is not worth counting or scanning.
const SHORT_RUN: usize = 16;

/// How many varints the run can hold at most.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn capacity(run: Input<'_>) -> usize {
    match run.len() {
        len @ ..=SHORT_RUN => len,
        _ => count(run.rest()),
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

fn count(bytes: &[u8]) -> usize {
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
        assert!(capacity(Input::new(bytes)) >= values.len());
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
    fn a_bad_varint_is_refused_wherever_it_stands() {
        for before in 0..150 {
            let run = |bad: &[u8], after| [&vec![1; before], bad, &vec![1; after]].concat();
            assert_eq!(read_all(&run(&[0x80], 0)), Err(Kind::Truncated));
            assert_eq!(read_all(&run(&[0x80; 10], 100)), Err(Kind::InvalidVarint));
            assert_eq!(read_all(&run(&[0x80; 70], 100)), Err(Kind::InvalidVarint));
        }
    }
}
