//! The difference between two encodings of a property.
//!
//! A patch works on bytes, not on items. So any edit of any container is small
//! if its effect is, however the game made it, and the patch suits a client
//! whose dicts have other keys than ours.

use std::collections::HashMap;

use super::{MAX_BYTES, Put, Take};
use crate::base::DecodeErrorKind as Kind;
use crate::wire::Input;

/// A shorter value is never patched, so a client need not keep its bytes.
pub const MIN_BYTES: usize = 32;

/// The shortest run that is looked for.
const BLOCK: usize = 8;

/// Replaces `patch` with steps that make `new` from `old`, or with nothing if that saves no bytes.
pub fn make(old: &[u8], new: &[u8], patch: &mut Vec<u8>) {
    patch.clear();
    if old.len() < MIN_BYTES {
        return;
    }
    let head = common(old.iter(), new.iter());
    let tail = common(old[head..].iter().rev(), new[head..].iter().rev());
    copy(0, head, patch);
    make_middle(&old[head..old.len() - tail], head, &new[head..new.len() - tail], patch);
    copy(old.len() - tail, tail, patch);
    if patch.len() >= new.len() {
        patch.clear();
    }
}

/// `old` starts at `offset` in the whole.
fn make_middle(old: &[u8], offset: usize, new: &[u8], patch: &mut Vec<u8>) {
    // With a keyed hash, as these bytes often come from a client.
    let mut blocks = HashMap::with_capacity(old.len() / BLOCK);
    for (number, block) in old.as_chunks::<BLOCK>().0.iter().enumerate() {
        // The first of equal blocks stays, as its run is the longest.
        blocks.entry(block).or_insert(number * BLOCK);
    }
    let mut done = 0;
    let mut next = 0;
    while let Some(block) = new[next..].first_chunk() {
        let Some(&found) = blocks.get(block) else {
            next += 1;
            continue;
        };
        let before = common(old[..found].iter().rev(), new[done..next].iter().rev());
        let after = common(old[found..].iter(), new[next..].iter());
        insert(&new[done..next - before], patch);
        copy(offset + found - before, before + after, patch);
        next += after;
        done = next;
    }
    insert(&new[done..], patch);
}

fn common<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

fn copy(start: usize, count: usize, patch: &mut Vec<u8>) {
    if count > 0 {
        patch.put_number(count << 1 | 1);
        patch.put_number(start);
    }
}

fn insert(bytes: &[u8], patch: &mut Vec<u8>) {
    if !bytes.is_empty() {
        patch.put_number(bytes.len() << 1);
        patch.extend_from_slice(bytes);
    }
}

pub fn apply(old: &[u8], patch: &[u8]) -> Result<Vec<u8>, Kind> {
    let mut steps = Input::new(patch);
    let mut new = Vec::with_capacity(old.len());
    while !steps.is_empty() {
        let step = steps.number()?;
        let count = step >> 1;
        let bytes = if step & 1 == 0 {
            steps.take(count)?.rest()
        } else {
            let from = old.get(steps.number()?..).ok_or(Kind::Truncated)?;
            from.get(..count).ok_or(Kind::Truncated)?
        };
        if new.len() + bytes.len() > MAX_BYTES {
            return Err(Kind::TooLarge);
        }
        new.extend_from_slice(bytes);
    }
    Ok(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(old: &[u8], new: &[u8]) -> usize {
        let mut patch = Vec::new();
        make(old, new, &mut patch);
        assert_eq!(apply(old, &patch).unwrap(), new);
        patch.len()
    }

    #[test]
    fn edits_far_apart_and_moved_runs_stay_small() {
        let distinct: Vec<_> = (0..2000_u32).flat_map(|n| (n * 7919).to_le_bytes()).collect();
        for old in [distinct, vec![0; 8000]] {
            let mut new = old.clone();
            new[1] ^= 1;
            new.splice(4000..4003, [9; 5]);
            new[7900] ^= 1;
            assert!(round_trip(&old, &new) < 40);
            new.rotate_left(3000);
            assert!(round_trip(&old, &new) < 60);
        }
    }

    #[test]
    fn a_patch_that_saves_nothing_is_not_made() {
        let mut patch = vec![1];
        make(&[1; 40], &[2; 40], &mut patch);
        assert!(patch.is_empty());
    }

    #[test]
    fn a_copy_from_outside_the_old_value_is_refused() {
        assert_eq!(apply(&[1; 4], &[3 << 1 | 1, 2]), Err(Kind::Truncated));
    }
}
