//! The key in front of each field: its id and how its value is laid out.

use super::cpu::portable;
use super::{Input, Piece};
use crate::base::DecodeErrorKind as Kind;

/// How a value is laid out, which is all that is needed to skip it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireType {
    /// Seven bits to a byte.
    Varint = 0,
    /// Eight bytes, little-endian.
    Fixed64 = 1,
    /// A length, then that many bytes.
    Delimited = 2,
    /// Opens a proto2 group, which only an unknown field can be.
    StartGroup = 3,
    /// Closes a group.
    EndGroup = 4,
    /// Four bytes, little-endian.
    Fixed32 = 5,
}

/// A field id and a wire type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    /// The field's id in the schema.
    pub id: u32,
    /// The layout of the value that follows.
    pub wire_type: WireType,
}

const MAX_TAG_BYTES: usize = 5;

impl Tag {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn new(id: u32, wire_type: WireType) -> Self {
        Self { id, wire_type }
    }

    /// The varint that stands for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn number(self) -> u32 {
        self.id << 3 | self.wire_type as u32
    }

    /// The tag's bytes. Ids are literals, so this folds to a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn piece(self) -> Piece {
        portable::varint(self.number().into())
    }
}

impl Input<'_> {
    /// Reads whatever tag comes next.
    #[inline]
    pub(crate) fn tag(&mut self) -> Result<Tag, Kind> {
        let before = self.len();
        let raw = self.small_varint()?;
        let raw = u32::try_from(raw).map_err(|_| Kind::InvalidTag)?;
        let id = raw >> 3;
        if id == 0 || before - self.len() > MAX_TAG_BYTES {
            return Err(Kind::InvalidTag);
        }
        let wire_type = match raw & 7 {
            0 => WireType::Varint,
            1 => WireType::Fixed64,
            2 => WireType::Delimited,
            3 => WireType::StartGroup,
            4 => WireType::EndGroup,
            5 => WireType::Fixed32,
            _ => return Err(Kind::InvalidTag),
        };
        Ok(Tag { id, wire_type })
    }

    /// Steps over `tag` if it comes next in its shortest form.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn eat(&mut self, tag: Tag) -> bool {
        let piece = tag.piece();
        self.starts_with(piece) && self.advance(piece.len()).is_ok()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn starts_with(&self, piece: Piece) -> bool {
        let word = piece.word();
        match (piece.len(), self.rest()) {
            (1, &[first, ..]) => first == word as u8,
            (2, &[first, second, ..]) => u16::from_le_bytes([first, second]) == word as u16,
            (..=2, _) => false,
            (len, rest) => rest.starts_with(&word.to_le_bytes()[..len]),
        }
    }
}
