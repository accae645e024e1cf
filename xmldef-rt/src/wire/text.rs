//! Checking and copying strings, tuned for short ones such as names and keys.

use std::mem::MaybeUninit;

use super::Input;
use super::cpu::{self, top_bits};
use crate::base::DecodeErrorKind as Kind;

/// Strings up to this length are checked without a loop.
const SHORT: usize = 32;

/// The longest string that [`is_common_utf8`] can check.
const LONGEST_COMMON: usize = 62;

/// The bytes in one vector.
pub(crate) const BLOCK: usize = 16;

/// Strings up to this length are copied without a loop.
const SHORT_COPY: usize = 64;

/// All of `input`, if that is UTF-8. The plain form is `str::from_utf8`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn check<'a>(input: Input<'a>) -> Result<&'a str, Kind> {
    let bytes = input.rest();
    let is_common = bytes.len() <= SHORT
        && match input.lookahead().first_chunk() {
            Some(block) => is_common_utf8::<SHORT>(block, bytes.len()),
            None => is_common_utf8_unpadded(bytes),
        };
    if !is_common && !is_utf8(input.lookahead(), bytes.len()) {
        return Err(Kind::InvalidUtf8);
    }
    // SAFETY: `bytes` is UTF-8: either `is_common_utf8`, which accepts nothing else, or
    // `is_utf8` has accepted all of it.
    Ok(unsafe { str::from_utf8_unchecked(bytes) })
}

/// Replaces the contents of `text` with all of `input`, if that is short ASCII, and says whether it did.
///
/// It takes four blocks, which overlap or are even the same, so no branch depends on the length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read_ascii(input: Input<'_>, text: &mut String) -> bool {
    let len = input.len();
    let padded_len = len.max(BLOCK);
    if len > SHORT_COPY || padded_len > input.lookahead().len() || padded_len > text.capacity() {
        return false;
    }
    let from = input.lookahead().as_ptr();
    let last = padded_len - BLOCK;
    let inner = len / (2 * BLOCK) * BLOCK;
    let places = [0, inner, last - inner, last];
    // SAFETY: no block starts after `last`, so each lies within the first `padded_len` bytes
    // of the lookahead, which has that many.
    let blocks = places.map(|at| unsafe { from.add(at).cast::<[u8; BLOCK]>().read() });
    let joined = std::array::from_fn(|at| blocks.iter().fold(0, |bits, block| bits | block[at]));
    // A string shorter than a block is followed by bytes that are not its own.
    if plain_bytes(&joined) < len.min(BLOCK) {
        return false;
    }
    // SAFETY: the string has room for `padded_len` bytes, and the blocks cover them all. The
    // first `len` are ASCII.
    unsafe { store_blocks(text, places, blocks, len) };
    true
}

/// Writes each block at its place in `text`, whose length becomes `len`.
///
/// # Safety
/// Each block must lie within the string's capacity. Together they must cover its first `len`
/// bytes, and make those UTF-8.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn store_blocks<const N: usize>(
    text: &mut String,
    places: [usize; N],
    blocks: [[u8; BLOCK]; N],
    len: usize,
) {
    // SAFETY: the caller has promised all that the writes and the new length need.
    unsafe {
        let vec = text.as_mut_vec();
        let to = vec.as_mut_ptr();
        for (at, block) in places.into_iter().zip(blocks) {
            to.add(at).cast::<[u8; BLOCK]>().write(block);
        }
        vec.set_len(len);
    }
}

/// How many bytes at the start of `block` are below 0x80.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn plain_bytes(block: &[u8; BLOCK]) -> usize {
    (u32::from(top_bits(block)) | 1 << BLOCK).trailing_zeros() as usize
}

/// Replaces the contents of `text` with all of `input`, if that is UTF-8.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read(input: Input<'_>, text: &mut String) -> Result<(), Kind> {
    if input.len() <= BLOCK
        && text.capacity() >= BLOCK
        && let Some(block) = input.lookahead().first_chunk::<BLOCK>()
        && is_common_utf8(block, input.len())
    {
        // SAFETY: the string has room for the block, and keeps only the part that was found to be UTF-8.
        unsafe { store_blocks(text, [0], [*block], input.len()) };
        return Ok(());
    }
    let bytes = check(input)?.as_bytes();
    text.clear();
    // SAFETY: the string is empty until the copy has initialised the first `bytes.len()` bytes
    // of its reserved capacity. They are those of a `str`, so it stays UTF-8.
    unsafe {
        let vec = text.as_mut_vec();
        vec.reserve_exact(bytes.len());
        copy(bytes, &mut vec.spare_capacity_mut()[..bytes.len()]);
        vec.set_len(bytes.len());
    }
    Ok(())
}

/// Whether the first `len` bytes are UTF-8 of the common sort: sequences of
/// one to three bytes whose second byte needs no range check. That covers
/// Latin, Cyrillic, Arabic and Chinese. `false` only means "ask again".
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_common_utf8<const N: usize>(block: &[u8; N], len: usize) -> bool {
    // The last lead must have room in the word for its two continuations.
    assert!(len <= N && len <= LONGEST_COMMON);
    let in_text = (1_u64 << len) - 1;
    if !cpu::HAS_VECTORS {
        // Without them, the rest of this costs more than the general check.
        return flags(block, |byte| byte >= 0x80) & in_text == 0;
    }
    let leads = flags(block, |byte| byte >= 0xc0) & in_text;
    let leads_of_three = flags(block, |byte| byte >= 0xe0) & in_text;
    let continuations = (flags(block, |byte| byte >= 0x80) & in_text) ^ leads;
    // C0 and C1 are overlong. E0 can be, ED can start a surrogate, and from F0
    // sequences are longer.
    let is_unusual =
        |byte| (byte & 0xfe == 0xc0) | (byte == 0xe0) | (byte == 0xed) | (byte >= 0xf0);
    let unusual = flags(block, is_unusual) & in_text;
    let expected = leads << 1 | leads_of_three << 2;
    let overlap = leads << 1 & leads_of_three << 2;
    (continuations ^ expected) | unusual | overlap == 0
}

/// One bit for each byte that passes `test`. The loop compiles to vector compares.
#[cfg_attr(not(debug_assertions), inline(always))]
fn flags<const N: usize>(block: &[u8; N], test: impl Fn(u8) -> bool) -> u64 {
    let mut bits = 0;
    for (index, vector) in block.as_chunks::<BLOCK>().0.iter().enumerate() {
        let mut passed = [0; BLOCK];
        for (passed, byte) in passed.iter_mut().zip(vector) {
            *passed = u8::from(test(*byte)).wrapping_neg();
        }
        bits |= u64::from(top_bits(&passed)) << (BLOCK * index);
    }
    bits
}

/// Whether the first `len` bytes of `buffer` are UTF-8. simdutf8 has no vectors for under 64 bytes.
#[inline(never)]
fn is_utf8(buffer: &[u8], len: usize) -> bool {
    if len <= LONGEST_COMMON
        && let Some(block) = buffer.first_chunk::<64>()
        && is_common_utf8(block, len)
    {
        return true;
    }
    simdutf8::basic::from_utf8(&buffer[..len]).is_ok()
}

/// Fills `to` from `from`, which has the same length.
///
/// The plain `memcpy` branches on the length, and mispredicts when lengths vary. Four
/// overlapping moves cover 4 to 16 bytes with no branch at all, and four wider ones up to 64.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn copy(from: &[u8], to: &mut [MaybeUninit<u8>]) {
    let len = from.len();
    assert!(to.len() == len);
    let from = from.as_ptr();
    let to = to.as_mut_ptr().cast::<u8>();
    // SAFETY: both slices hold `len` bytes and cannot overlap, and in each
    // arm every offset plus the width of its move is at most `len`.
    unsafe {
        let shift = |at: usize, width| from.add(at).copy_to_nonoverlapping(to.add(at), width);
        if len > SHORT_COPY {
            shift(0, len);
        } else if len > 16 {
            let inner = len / 32 * 16;
            shift(0, 16);
            shift(inner, 16);
            shift(len - 16 - inner, 16);
            shift(len - 16, 16);
        } else if len >= 4 {
            let inner = len / 8 * 4;
            shift(0, 4);
            shift(inner, 4);
            shift(len - 4 - inner, 4);
            shift(len - 4, 4);
        } else if len > 0 {
            shift(0, 1);
            shift(len / 2, 1);
            shift(len - 1, 1);
        }
    }
}

/// For a short string so near the end of the buffer that no whole block is left.
#[inline(never)]
fn is_common_utf8_unpadded(bytes: &[u8]) -> bool {
    let mut block = [MaybeUninit::new(0); SHORT];
    copy(bytes, &mut block[..bytes.len()]);
    // SAFETY: every byte of `block` started as zero, and `copy` writes only initialised bytes.
    is_common_utf8(&block.map(|byte| unsafe { byte.assume_init() }), bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_agrees_with_std(bytes: &[u8], after: &[u8]) {
        let buffer = [bytes, after].concat();
        let mut text = String::with_capacity(BLOCK) + "old";
        let result = read(Input::new(&buffer).take(bytes.len()).unwrap(), &mut text);
        assert_eq!(result.ok().map(|()| &*text), str::from_utf8(bytes).ok(), "{bytes:x?}");
    }

    #[test]
    fn only_ascii_is_read_as_ascii_at_every_length_and_capacity() {
        for len in 0..=SHORT_COPY + 1 {
            let ascii = Vec::from_iter(1..=len as u8);
            for (after, capacity) in [(0, 80), (20, 80), (20, len), (20, len.saturating_sub(1))] {
                let mut buffer = [ascii.clone(), vec![0xff; after]].concat();
                let mut text = String::with_capacity(capacity);
                let padded_len = len.max(BLOCK);
                let fits = len <= SHORT_COPY && padded_len <= buffer.len().min(text.capacity());
                assert_eq!(read_ascii(Input::within(&buffer, len), &mut text), fits);
                assert_eq!(text.as_bytes(), if fits { &ascii[..] } else { &[] });
                for at in 0..len {
                    buffer[at] ^= 0x80;
                    assert!(!read_ascii(Input::within(&buffer, len), &mut text), "{len} {at}");
                    buffer[at] ^= 0x80;
                }
            }
            assert_agrees_with_std(&ascii, &[]);
        }
    }

    #[test]
    fn every_mix_of_boundary_bytes_agrees_with_std() {
        let edges = [
            0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xec,
            0xed, 0xee, 0xef, 0xf0, 0xf4, 0xf5,
        ];
        for mix in 0..edges.len().pow(4) {
            let four = [1, 20, 400, 8000].map(|step| edges[mix / step % edges.len()]);
            let lead_in = [0, 12, 14, 28, 30, 58, 60][mix % 7];
            assert_agrees_with_std(&[&[b'a'; 60][..lead_in], &four].concat(), &[0x80; 64]);
        }
    }

    #[test]
    fn text_cut_at_every_length_agrees_with_std() {
        let chinese = "勇者".repeat(12);
        let shifted = format!("a{chinese}");
        for text in [
            &chinese,
            &shifted,
            "abcdefghijklmnopqrstuvwxyz0123456789",
            "héro 勇者 герой 🗡 용사 ฮีโร่ 勇者",
        ] {
            for len in 0..=text.len() {
                let (bytes, after) = text.as_bytes().split_at(len);
                assert_agrees_with_std(bytes, after);
                assert_agrees_with_std(bytes, &[0x80; 64]);
                assert_agrees_with_std(bytes, &[]);
            }
        }
    }
}
