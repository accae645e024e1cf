//! This processor's forms against the portable ones, on seeded random bytes.

use fastrand::Rng;

use super::{BLOCK, SHORT_RUN, SHORT_RUN_BYTES, long_run, portable, short_run, top_bits};
use crate::wire::Input;

/// Whether runs are read with vectors. Where they are not, both readers must decline every run.
fn reads_runs() -> bool {
    let reads_runs = short_run(&[0; SHORT_RUN_BYTES], 1, false, &mut [0; SHORT_RUN]).is_some();
    let has_neon = cfg!(all(target_arch = "aarch64", target_endian = "little", not(miri)));
    assert!(reads_runs || !has_neon);
    reads_runs
}

/// Varints of any length, with a few that are too long or hold too much. The last may be cut off.
fn random_run(rng: &mut Rng, len: usize) -> Vec<u8> {
    let longest = rng.usize(1..=11);
    let mut bytes = Vec::new();
    while bytes.len() < len {
        let continued = rng.usize(..longest);
        for _ in 0..continued {
            bytes.push(rng.u8(0x80..));
        }
        let is_last_bit = continued == 9 && rng.u8(..8) > 0;
        bytes.push(if is_last_bit { rng.u8(..2) } else { rng.u8(..0x80) });
    }
    bytes.truncate(len);
    bytes
}

/// The low 32 bits and the length of each varint, up to the first that is malformed.
fn one_by_one(mut bytes: &[u8]) -> Vec<(u32, usize)> {
    let mut varints = Vec::new();
    while let Some(last) = bytes.iter().position(|byte| *byte < 0x80) {
        if last > 9 || (last == 9 && bytes[last] > 1) {
            break;
        }
        let mut word = [0; 10];
        word[..=last].copy_from_slice(&bytes[..=last]);
        let value = portable::gather(u64::from_le_bytes(*word.first_chunk().unwrap()));
        varints.push((value as u32, last + 1));
        bytes = &bytes[last + 1..];
    }
    varints
}

fn total_len(varints: &[(u32, usize)]) -> usize {
    varints.iter().map(|(_, len)| len).sum()
}

#[test]
fn every_pattern_of_top_bits_is_found() {
    let mut rng = Rng::with_seed(1);
    for pattern in 0..=u16::MAX {
        let bytes = std::array::from_fn(|at| ((pattern >> at) << 7) as u8 | rng.u8(..0x80));
        assert_eq!(top_bits(&bytes), pattern);
        assert_eq!(portable::top_bits(&bytes), pattern);
    }
}

#[test]
fn a_short_run_is_read_unless_there_is_a_reason_to_decline() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..30_000 {
        let bytes = random_run(&mut rng, SHORT_RUN_BYTES).try_into().unwrap();
        let len = rng.usize(..=SHORT_RUN_BYTES);
        let must_fit = rng.bool();
        let mut values = [u32::MAX; SHORT_RUN];
        let count = short_run(&bytes, len, must_fit, &mut values);

        let varints = one_by_one(&bytes[..len]);
        let fits = !must_fit || varints.iter().all(|(_, len)| *len <= 4);
        let is_readable = total_len(&varints) == len && varints.len() <= SHORT_RUN && fits;
        if !is_readable || !reads_runs() {
            assert_eq!(count, None, "{len} of {bytes:02x?}");
            continue;
        }
        let expected = std::array::from_fn(|at| varints.get(at).map_or(0, |(value, _)| *value));
        assert_eq!(count, Some(varints.len()), "{len} of {bytes:02x?}");
        assert_eq!(values, expected, "{len} of {bytes:02x?}");
    }
}

#[test]
fn a_long_run_is_read_until_its_room_or_its_good_varints_run_out() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..5000 {
        let len = rng.usize(..400);
        let buffer_len = len + rng.usize(..2 * BLOCK);
        let buffer = random_run(&mut rng, buffer_len);
        let mut room = vec![u32::MAX; rng.usize(..5 * BLOCK)];
        let mut run = Input::within(&buffer, len);
        let count = long_run(&mut run, &mut room);

        let varints = one_by_one(&buffer[..len]);
        let (taken, left) = varints.split_at(count);
        let expected = Vec::from_iter(taken.iter().map(|(value, _)| *value));
        assert_eq!(room[..count], expected, "{len} of {buffer:02x?}");
        assert_eq!(run.len(), len - total_len(taken), "{len} of {buffer:02x?}");
        if !reads_runs() {
            assert_eq!(count, 0);
            continue;
        }
        let is_full = room.len() - count < BLOCK + 8;
        let is_near_a_fault = total_len(&varints) < len && total_len(left) < BLOCK;
        assert!(left.is_empty() || is_full || is_near_a_fault, "{len} of {buffer:02x?}");
    }
}
