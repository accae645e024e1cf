//! Taking one value off the wire, which the owning codec and views do alike.

use super::Decoded;
use crate::base::DecodeErrorKind as Kind;
use crate::wire::packed::Run;
use crate::wire::{Input, WireType};

/// How a value lies on the wire.
pub trait WireForm {
    /// What is taken off the wire.
    type Raw<'a>;

    /// The wire type in the value's tag.
    const WIRE_TYPE: WireType;

    /// Takes field `id` if it comes next and is well formed.
    fn find<'a>(id: u32, input: &mut Input<'a>) -> Option<Self::Raw<'a>>;

    /// Takes a value whose tag has been read.
    fn take<'a>(input: &mut Input<'a>) -> Result<Self::Raw<'a>, Kind>;

    /// Takes a value whose tag has been read, if the wire type `found` there is the right one.
    #[inline]
    fn take_as<'a>(found: WireType, input: &mut Input<'a>) -> Decoded<Self::Raw<'a>> {
        expect_wire_type(Self::WIRE_TYPE, found)?;
        Ok(Self::take(input)?)
    }

    /// Takes the next value of a packed run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_packed<'a>(run: &mut Run<'a>) -> Result<Self::Raw<'a>, Kind> {
        Self::take(&mut run.input)
    }

    /// Folds the values of a packed run, up to the first that is malformed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold_packed<'a, B>(
        _run: Input<'a>,
        folded: B,
        _f: impl FnMut(B, Self::Raw<'a>) -> B,
    ) -> (B, Result<(), Kind>) {
        (folded, Err(Kind::WrongWireType))
    }
}

/// A length, then that many bytes.
pub enum Delimited {}

impl WireForm for Delimited {
    type Raw<'a> = Input<'a>;
    const WIRE_TYPE: WireType = WireType::Delimited;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<'a>(id: u32, input: &mut Input<'a>) -> Option<Input<'a>> {
        input.find_delimited(id)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<'a>(input: &mut Input<'a>) -> Result<Input<'a>, Kind> {
        input.delimited()
    }
}

/// Other decoders skip a field that has the wrong wire type. That would lose
/// its data in silence, so we refuse it.
#[inline]
pub(crate) fn expect_wire_type(expected: WireType, found: WireType) -> Result<(), Kind> {
    if expected == found { Ok(()) } else { Err(Kind::WrongWireType) }
}
