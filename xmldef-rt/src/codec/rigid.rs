//! Structs of fixed-width numbers, such as vectors and transforms.
//!
//! Such a struct is *rigid*. It is *full* when none of its numbers is zero, which is the usual case.
//! Each of its tags and values then has a fixed place, so it is written and read with no cursor to move.

use super::{Fields, FixedWidth};
use crate::wire::{Block, Output, Piece, Tag, WireType, word_at};

/// The shape of a struct that holds only fixed-width numbers, and other such structs.
pub struct Rigid {
    /// Its length when it is full, which is below 128.
    pub len: u8,
    /// How many levels of structs it holds.
    pub depth: u32,
}

/// One way through the fields of a rigid struct, in id order. Each step gives the field's new value.
pub trait RigidPass: Sized {
    /// Meets a tag, or a tag and a length.
    fn mark(&mut self, mark: Piece);

    /// Meets a number.
    fn value<N: FixedWidth>(&mut self, value: N::Number) -> N::Number;

    /// Meets field `id`, which is a number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn number<N: FixedWidth>(&mut self, id: u32, value: &N::Number) -> N::Number {
        self.mark(Tag::new(id, N::WIRE_TYPE).piece());
        self.value::<N>(*value)
    }

    /// Meets field `id`, which is a rigid struct.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nested<M: Fields>(&mut self, id: u32, value: &M) -> M {
        let tag = Tag::new(id, WireType::Delimited).piece();
        let len = M::RIGID.map_or(0, |rigid| rigid.len);
        self.mark(tag.then(Piece::byte(len)));
        value.pass_rigid(self)
    }
}

/// Writes `message` as field `id` if it is rigid and full, and says whether it did.
///
/// A struct of structs leaves this to each of those, so that one zero does not slow them all.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_full<M: Fields>(id: u32, message: &M, output: &mut Output<'_>) -> bool {
    let Some(Rigid { len, depth: 0 }) = M::RIGID else {
        return false;
    };
    let mut least = LeastBits(u64::MAX);
    message.pass_rigid(&mut least);
    least.0 != 0
        && output.try_block(
            len,
            #[inline(always)]
            |block| _ = block.nested(id, message),
        )
}

/// The `M` in `bytes`, if it is rigid and full, and nests no deeper than `depth`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read_full<M: Fields>(bytes: &[u8], depth: u32) -> Option<M> {
    let rigid = M::RIGID?;
    let len = usize::from(rigid.len);
    if bytes.len() != len || depth < rigid.depth {
        return None;
    }
    let mut check = CheckMarks { rest: &bytes[..len], is_as_expected: true };
    M::blank().pass_rigid(&mut check);
    if !check.is_as_expected {
        return None;
    }
    Some(M::blank().pass_rigid(&mut Load { rest: &bytes[..len] }))
}

/// Finds out whether any number is zero. A flag for each would compile to more instructions.
struct LeastBits(u64);

impl RigidPass for LeastBits {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mark(&mut self, _: Piece) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<N: FixedWidth>(&mut self, value: N::Number) -> N::Number {
        self.0 = self.0.min(N::to_piece(value).word());
        value
    }
}

impl RigidPass for Block<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mark(&mut self, mark: Piece) {
        self.push(mark);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<N: FixedWidth>(&mut self, value: N::Number) -> N::Number {
        self.push(N::to_piece(value));
        value
    }
}

/// Compares each tag and length with the bytes in its place.
struct CheckMarks<'a> {
    rest: &'a [u8],
    is_as_expected: bool,
}

impl RigidPass for CheckMarks<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mark(&mut self, mark: Piece) {
        let (found, rest) = self.rest.split_at(mark.len());
        self.is_as_expected = self.is_as_expected && word_at(found) == mark.word();
        self.rest = rest;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<N: FixedWidth>(&mut self, value: N::Number) -> N::Number {
        self.rest = &self.rest[N::WIDTH..];
        value
    }
}

/// Takes each number from its place.
struct Load<'a> {
    rest: &'a [u8],
}

impl RigidPass for Load<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mark(&mut self, mark: Piece) {
        self.rest = &self.rest[mark.len()..];
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<N: FixedWidth>(&mut self, _: N::Number) -> N::Number {
        let (bytes, rest) = self.rest.split_at(N::WIDTH);
        self.rest = rest;
        N::from_bytes(bytes)
    }
}
