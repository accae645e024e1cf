//! A cursor that appends encoded bytes to a `Vec`.
//!
//! This file keeps the room, and each of the others writes one kind of value into it.

mod block;
mod bytes;
mod delimited;
mod varint;

pub(crate) use block::Block;

use super::Piece;
use super::cpu::VarintKernel;

/// The room that one check of the capacity secures: enough for a few fields.
/// Nothing asks for more than this beyond the end of the message.
const SLACK: usize = 32;

/// Writes into the spare capacity of a `Vec`, whose length is set at the end.
///
/// Invariant: `base` is the vector's pointer, its first `len` bytes are initialised, and its
/// capacity is at least `len + secured`, where `secured` is at most 32.
pub struct Output<'a> {
    vec: &'a mut Vec<u8>,
    base: *mut u8,
    len: usize,
    /// Each field takes off the most that it could need, not what it used. So in straight code
    /// the optimiser knows this number, and leaves one check of the capacity for several fields.
    secured: usize,
    kernel: Option<VarintKernel>,
    /// Whether this code runs for each item of a list, and so is worth more bytes of the program.
    /// The optimiser knows this too.
    is_in_loop: bool,
}

impl<'a> Output<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(vec: &'a mut Vec<u8>) -> Self {
        let len = vec.len();
        let base = vec.as_mut_ptr();
        Self { vec, base, len, secured: 0, kernel: VarintKernel::detected(), is_in_loop: false }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self) {
        // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised,
        // and so lie within its capacity.
        unsafe { self.vec.set_len(self.len) }
    }

    /// Runs `write` on `tag` and `value` in a function of its own, which all callers share.
    ///
    /// That function gets the cursor in parts. One that was passed whole would need an
    /// address, and could stay in registers on neither side of the call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn apart<T, V>(&mut self, tag: T, value: V, write: impl Fn(&mut Output<'_>, T, V)) {
        /// # Safety
        /// The vector's first `len` bytes must be initialised.
        #[inline(never)]
        unsafe fn resume<T, V>(
            vec: &mut Vec<u8>,
            len: usize,
            tag: T,
            value: V,
            write: impl Fn(&mut Output<'_>, T, V),
        ) -> usize {
            let mut output = Output { len, ..Output::new(vec) };
            write(&mut output, tag, value);
            output.len
        }
        // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised.
        self.len = unsafe { resume(self.vec, self.len, tag, value, write) };
        self.base = self.vec.as_mut_ptr();
        self.secured = 0;
    }

    /// Runs `write` right here if this is a loop over a list's items, and else [`apart`](Self::apart).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn here_or_apart<V>(
        &mut self,
        tag: Piece,
        value: V,
        write: impl Fn(&mut Output<'_>, Piece, V),
    ) {
        if self.is_in_loop {
            write(self, tag, value);
            self.forget_room();
        } else {
            self.apart(tag, value, write);
        }
    }

    /// Runs `write` for each item of a list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn each<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        let was_in_loop = self.is_in_loop;
        self.is_in_loop = true;
        for item in items {
            self.forget_room();
            write(self, item);
        }
        self.forget_room();
        self.is_in_loop = was_in_loop;
    }

    /// Has the next field check the capacity. Call it wherever two ways through the code meet,
    /// since the optimiser cannot know there how much room is secured. It is only for speed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn forget_room(&mut self) {
        self.secured = 0;
    }

    /// Tells the optimiser that this is no loop, and that no room is secured.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn start_afresh(&mut self) {
        self.is_in_loop = false;
        self.secured = 0;
    }

    /// Writes the pieces, and moves past them only if `keep`. Storing a
    /// field that is then dropped is cheaper than a branch on its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put<const N: usize>(&mut self, pieces: [Piece; N], keep: bool) {
        const { assert!(N == 1 || N == 2) };
        let needed = if N == 1 { 8 } else { pieces[0].len() + 8 };
        if self.secured < needed {
            self.reserve(SLACK);
            self.secured = SLACK;
        }
        // SAFETY: the last piece's word ends `needed` bytes on, and that many are secured.
        let written = unsafe { store(self.next(), pieces) };
        self.len += std::hint::select_unpredictable(keep, written, 0);
        self.secured -= written;
    }

    /// Where the next byte goes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&self) -> *mut u8 {
        self.base.wrapping_add(self.len)
    }

    /// Whether `count` more bytes fit. No count is over `isize::MAX`, so the sum cannot overflow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fits(&self, count: usize) -> bool {
        self.len + count <= self.vec.capacity()
    }

    /// Makes `count` more bytes fit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reserve(&mut self, count: usize) {
        if !self.fits(count) {
            // SAFETY: by the type's invariant, the vector's first `len` bytes are initialised.
            self.base = unsafe { grow(self.vec, self.len, count) };
        }
    }
}

/// Stores the pieces with no gap between them, and returns their length.
///
/// # Safety
/// Eight bytes must be writable where the last piece starts, and all those before.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn store<const N: usize>(start: *mut u8, pieces: [Piece; N]) -> usize {
    let mut written = 0;
    for piece in pieces {
        // SAFETY: no piece starts after the last, where the caller secures eight bytes.
        unsafe { start.add(written).cast::<u64>().write_unaligned(piece.word().to_le()) };
        written += piece.len();
    }
    written
}

/// Makes room for `count` bytes after the first `len`, and gives the vector's pointer.
///
/// # Safety
/// The vector's first `len` bytes must be initialised.
#[cold]
#[inline(never)]
unsafe fn grow(vec: &mut Vec<u8>, len: usize, count: usize) -> *mut u8 {
    // SAFETY: the caller says that these bytes are initialised, so they lie within the capacity.
    unsafe { vec.set_len(len) };
    vec.reserve(count);
    vec.as_mut_ptr()
}
