//! A property that is one number, read, checked and written with no allocation.

use super::MessageType;
use super::number::Number;
use super::plan::{FieldPlan, Layout, Single};
use super::rules::{self, Measure};
use crate::codec::Validated;
use crate::wire::{Input, Output};

/// The value of a message that stands for one bool, integer, float or enum.
pub(crate) struct LoneNumber<'a> {
    field: &'a FieldPlan,
    keep_zero: bool,
    pub number: &'a Number,
    pub bits: u64,
}

impl MessageType {
    /// A number whose bits are zero, if this type stands for one.
    #[inline]
    pub(crate) fn zero_number(&self) -> Option<LoneNumber<'_>> {
        let field = self.plan().wrapped()?;
        let Layout::One { single: Single::Number(number), keep_zero } = &field.layout else {
            return None;
        };
        Some(LoneNumber { field, keep_zero: *keep_zero, number, bits: 0 })
    }

    /// The number that `bytes` hold, if this type stands for one and they hold only that.
    #[inline]
    pub(crate) fn lone_number(&self, bytes: &[u8]) -> Option<LoneNumber<'_>> {
        let mut lone = self.zero_number()?;
        let mut input = Input::new(bytes);
        if input.starts_with(lone.field.tag) {
            input.advance(lone.field.tag.len()).ok()?;
            lone.bits = lone.number.read(&mut input).ok()?;
        } else if lone.keep_zero || lone.number.default_bits() != 0 {
            return None;
        }
        input.is_empty().then_some(lone)
    }
}

impl LoneNumber<'_> {
    /// Replaces `bytes` with the message.
    #[inline]
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        let mut output = Output::new(bytes);
        self.number.write(Some(self.field.tag), self.bits, self.keep_zero, &mut output);
        output.finish();
    }

    /// The JSON of the message.
    #[cfg(any(feature = "sqlite", feature = "postgres", feature = "mysql"))]
    pub fn to_json(&self) -> serde_json::Value {
        super::message::to_json(super::json::write::Bits(self.number, self.bits))
    }

    /// Checks the field's rules. An error's path is the field's name.
    #[inline]
    pub fn validate(&self) -> Validated {
        rules::check(self.field, Measure::Bits(self.bits))
    }
}
