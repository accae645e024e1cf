//! Reading runs of varints.
//!
//! Read one by one, each varint must wait for the length of the one before.
//! Here the ends of all the varints in a block are found at once, so the
//! processor can decode several at the same time.

use super::cpu::{self, BLOCK, CONTINUATION_BITS, SHORT_RUN, SHORT_RUN_BYTES, portable, top_bits};
use super::input::word_at;
use super::varint::{gather, through_first_stop};
use super::{Input, text};
use crate::base::DecodeErrorKind as Kind;

/// The most varints that are decoded before any is handed on.
const BATCH: usize = 256;

/// Fewer bytes than this are read sooner than the room for a batch is cleared.
const WORTH_A_BATCH: usize = 32;

/// As much of a varint as its type keeps: the low 32 bits, or all.
pub trait Bits: Copy + Default + Into<u64> {
    /// Decodes some of the next varints into `room`, and counts them. It stops before a malformed one.
    fn batch(run: &mut Input<'_>, room: &mut [Self; BATCH]) -> usize;

    fn truncate(raw: u64) -> Self;
}

impl Bits for u32 {
    #[inline]
    fn batch(run: &mut Input<'_>, room: &mut [Self; BATCH]) -> usize {
        cpu::long_run(run, room)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn truncate(raw: u64) -> Self {
        raw as u32
    }
}

impl Bits for u64 {
    fn batch(run: &mut Input<'_>, room: &mut [Self; BATCH]) -> usize {
        cpu::with_wide_vectors(
            #[inline(always)]
            || {
                let count = split(run, room);
                // A loop this plain compiles to vector code.
                for word in &mut room[..count] {
                    *word = portable::gather(through_first_stop(*word, !*word & CONTINUATION_BITS));
                }
                count
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn truncate(raw: u64) -> Self {
        raw
    }
}

/// A few varints, which vectors read with no loop to mispredict.
pub(crate) struct Short {
    /// The low 32 bits of each varint. The values past `count` are zero.
    pub(crate) values: [u32; SHORT_RUN],
    pub(crate) count: usize,
}

impl Short {
    pub(crate) const MOST: usize = SHORT_RUN;

    /// All of `run`, if it is that short and the buffer goes on for long enough.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read<B: Bits>(run: Input<'_>) -> Option<Self> {
        let bytes = run.lookahead().first_chunk().filter(|_| run.len() <= SHORT_RUN_BYTES)?;
        let mut values = [0; SHORT_RUN];
        let count = cpu::short_run(bytes, run.len(), size_of::<B>() > 4, &mut values)?;
        Some(Self { values, count: count.min(SHORT_RUN) })
    }
}

/// The varints of a run, many at a time.
pub(crate) struct Batches<'a, B> {
    run: Input<'a>,
    room: [B; BATCH],
}

impl<'a, B: Bits> Batches<'a, B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(run: Input<'a>) -> Self {
        Self { run, room: [B::default(); BATCH] }
    }

    /// The next batch. It fails only once all varints before a malformed one have been given.
    #[inline(never)]
    pub(crate) fn next(&mut self) -> Result<Option<&[B]>, Kind> {
        let mut count = B::batch(&mut self.run, &mut self.room);
        if count == 0 {
            let mut rest = Run::new(self.run);
            while count < BLOCK && !rest.input.is_empty() {
                self.room[count] = match rest.varint() {
                    Ok(raw) => B::truncate(raw),
                    Err(kind) if count == 0 => return Err(kind),
                    Err(_) => break,
                };
                count += 1;
            }
            self.run = rest.input;
        }
        if count > 0 { Ok(Some(&self.room[..count])) } else { Ok(None) }
    }
}

/// Appends every varint of `run` to `values`, up to the first that is refused.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read<B: Bits, T: Default>(
    run: Input<'_>,
    values: &mut Vec<T>,
    convert: impl Fn(B) -> Result<T, Kind>,
) -> Result<(), Kind> {
    if run.len() < WORTH_A_BATCH {
        let mut run = Run::new(run);
        while !run.input.is_empty() {
            values.push(convert(B::truncate(run.varint()?))?);
        }
        return Ok(());
    }
    let mut batches = Batches::<B>::new(run);
    while let Some(batch) = batches.next()? {
        // Plainly `values.push(convert(raw)?)` for each. But these two loops compile to
        // vector code, or for most types the first to nothing.
        let good = batch.iter().take_while(|raw| convert(**raw).is_ok()).count();
        values.extend(batch[..good].iter().map(|raw| convert(*raw).unwrap_or_default()));
        if let Some(bad) = batch.get(good) {
            convert(*bad)?;
        }
    }
    Ok(())
}

/// A block that starts with `run`, if that fits it and each of its varints is one byte.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn single_bytes<'a>(run: Input<'a>) -> Option<&'a [u8; text::BLOCK]> {
    let block = run.lookahead().first_chunk()?;
    if run.len() <= text::plain_bytes(block) { Some(block) } else { None }
}

/// The packed run of `values`, which is the bytes that they are in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn bool_bytes(values: &[bool]) -> &[u8] {
    // SAFETY: a `bool` is one initialised byte, 0 or 1, and the new slice borrows the old.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

/// How many varints end in `bytes`.
pub(crate) fn count(bytes: &[u8]) -> usize {
    // Plainly a count of the bytes below 0x80, but sums of bytes vectorise far better
    // than a sum of `usize`s.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|byte| !byte >> 7).fold(0, u8::wrapping_add);
    let (chunks, rest) = bytes.as_chunks::<128>();
    let in_chunks = cpu::with_wide_vectors(
        #[inline(always)]
        || chunks.iter().map(|chunk| usize::from(in_chunk(chunk))).sum::<usize>(),
    );
    in_chunks + usize::from(in_chunk(rest))
}

/// A run that is read one varint at a time, with no varint waiting for the one before to be decoded.
#[derive(Clone, Copy)]
pub struct Run<'a> {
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
                (Some(block), _) if self.input.len() > SHORT_RUN_BYTES => !continued(block),
                (_, Some(block)) => (!top_bits(block)).into(),
                _ => 0,
            };
        }
        let len = self.ends.trailing_zeros() as usize + 1;
        match ahead.first_chunk().filter(|_| len <= 8) {
            Some(word) => {
                self.ends >>= len;
                let own = u64::from_le_bytes(*word) & u64::MAX >> (64 - 8 * len);
                self.input.advance(len).map(|()| gather(own))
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

/// Loads the word at which each varint starts, block by block, until `room` is
/// full, the run nears its end, or a varint does not fit a word. Returns how many.
#[cfg_attr(not(debug_assertions), inline(always))]
fn split(run: &mut Input<'_>, room: &mut [u64; BATCH]) -> usize {
    let mut rest = run.rest();
    let mut count = 0;
    while let Some(block) = rest.first_chunk::<{ BLOCK + 8 }>().filter(|_| count + BLOCK <= BATCH) {
        let continued = continued(block);
        let eight_in_a_row = [1, 2, 4].iter().fold(continued, |bits, step| bits & bits >> step);
        if eight_in_a_row != 0 {
            break;
        }
        let mut ends = !continued;
        let mut start = 0;
        while ends != 0 {
            room[count % BATCH] = word_at(&block[start % BLOCK..]);
            count += 1;
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends - 1;
        }
        rest = &rest[start..];
    }
    *run = run.after(run.len() - rest.len());
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::varint::tests::{edge_values, plain_varint};

    /// Reads them at both widths, with and without a buffer that goes on.
    fn read_all(bytes: &[u8]) -> Result<Vec<u64>, Kind> {
        let mut values = Vec::<u64>::new();
        let buffer = [bytes, &[0xff; 80]].concat();
        let outcome = read(Input::new(bytes), &mut values, Ok);
        for run in [Input::new(bytes), Input::within(&buffer, bytes.len())] {
            let mut low = Vec::<u32>::new();
            assert_eq!(read(run, &mut low, Ok).is_ok(), outcome.is_ok());
            assert!(low.into_iter().eq(values.iter().map(|value| *value as u32)));
        }
        outcome?;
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
            |value: u64| if value == all[700] { Err(Kind::OutOfRange(0)) } else { Ok(value) };
        assert_eq!(read(Input::new(&bytes), &mut values, refuse_one), Err(Kind::OutOfRange(0)));
        assert_eq!(values, all[..700]);
    }

    #[test]
    fn a_short_run_is_read_as_any_other_or_not_at_all() {
        for continued in 0..1_u32 << 16 {
            let groups = |at: u8| if continued % 3 == 0 { at & 1 } else { at * 7 + 5 };
            let buffer =
                Vec::from_iter((0..16).map(|at| (continued >> at << 7) as u8 | groups(at)));
            let run = Input::within(&buffer, continued as usize % 17);
            let expected = read_all(run.rest()).ok();
            for (short, mask) in
                [(Short::read::<u32>(run), 0xffff_ffff), (Short::read::<u64>(run), !0)]
            {
                let Some(Short { values, count }) = short else { continue };
                let expected =
                    Vec::from_iter(expected.as_ref().unwrap().iter().map(|value| value & mask));
                assert_eq!(values.map(u64::from)[..count], expected);
                assert!(values[count..].iter().all(|value| *value == 0));
            }
        }
    }

    #[test]
    fn a_bad_varint_is_refused_wherever_it_stands() {
        for before in 0..150 {
            let run = |bad: &[u8], after| [&vec![1; before], bad, &vec![1; after]].concat();
            assert_eq!(read_all(&run(&[0x80], 0)), Err(Kind::Truncated));
            assert_eq!(read_all(&run(&[0x80; 10], 100)), Err(Kind::InvalidVarint));
            let overflow = [[0xff; 9].as_slice(), &[2]].concat();
            assert_eq!(read_all(&run(&overflow, 3)), Err(Kind::InvalidVarint));
            assert_eq!(read_all(&run(&[0x80; 70], 100)), Err(Kind::InvalidVarint));
        }
    }
}
