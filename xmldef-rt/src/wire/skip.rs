//! Stepping over a field that the schema does not know.

use super::{Input, Tag, WireType};
use crate::base::DecodeErrorKind as Kind;

impl Input<'_> {
    /// Skips the value that follows `tag`, entering at most `depth` groups.
    pub(crate) fn skip(&mut self, tag: Tag, depth: u32) -> Result<(), Kind> {
        match tag.wire_type {
            WireType::Varint => self.small_varint().map(drop),
            WireType::Fixed64 => self.advance(8),
            WireType::Fixed32 => self.advance(4),
            WireType::Delimited => self.delimited().map(drop),
            WireType::StartGroup => self.skip_group(tag.id, depth),
            WireType::EndGroup => Err(Kind::UnmatchedGroup),
        }
    }

    fn skip_group(&mut self, id: u32, depth: u32) -> Result<(), Kind> {
        let depth = depth.checked_sub(1).ok_or(Kind::TooDeep)?;
        while !self.is_empty() {
            let tag = self.tag()?;
            if tag == Tag::new(id, WireType::EndGroup) {
                return Ok(());
            }
            self.skip(tag, depth)?;
        }
        Err(Kind::UnmatchedGroup)
    }
}
