//! Writing bytes whose places are all known in advance.

use std::mem::MaybeUninit;

use super::Output;
use crate::wire::Piece;

/// Room for a known number of bytes.
///
/// Invariant: the first `len` bytes of `room` are initialised.
pub(crate) struct Block<'a> {
    room: &'a mut [MaybeUninit<u8>],
    len: usize,
    /// What is not stored yet, since more may fit the same word.
    held: Piece,
}

impl Block<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push(&mut self, piece: Piece) {
        if self.held.len() + piece.len() > 8 {
            self.flush();
        }
        self.held = self.held.then(piece);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flush(&mut self) {
        self.room[self.len..][..8].write_copy_of_slice(&self.held.word().to_le_bytes());
        self.len += self.held.len();
        self.held = Piece::EMPTY;
    }
}

impl Output<'_> {
    /// Lets `fill` store a tag, a length and `len` more bytes if they fit, and says whether they did.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_block(&mut self, len: u8, fill: impl FnOnce(&mut Block<'_>)) -> bool {
        // A word for the tag and the length, and one by which the last store may overrun.
        let count = usize::from(len) + 16;
        if !self.fits(count) {
            return false;
        }
        // SAFETY: `count` bytes of spare capacity follow `len`. Nothing else refers to them,
        // and `MaybeUninit` lets them be uninitialised.
        let room = unsafe { std::slice::from_raw_parts_mut(self.next().cast(), count) };
        let mut block = Block { room, len: 0, held: Piece::EMPTY };
        fill(&mut block);
        block.flush();
        self.len += block.len;
        self.secured = 0;
        true
    }
}
