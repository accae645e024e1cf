//! The state of decoding one message, and the steps that generated code takes.

use super::{
    Allowance, Budget, Codec, Decoded, Field, Fields, Number, Raw, Scalar, Scanner, WireForm,
};
use crate::base::UnknownFields;
use crate::base::error::Located;
use crate::wire::{Input, Tag, WireType};

/// The unread bytes of one message, and the depth and memory left to it.
pub type Reader<'a> = Scanner<'a, Allowance<'a>>;

impl<'a> Reader<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(bytes: &'a [u8], depth: u32, budget: &'a Budget) -> Self {
        Self { input: Input::new(bytes), left: Allowance::new(budget, depth) }
    }

    /// Replaces `message` with all that is left, in both passes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fill<M: Fields>(self, message: &mut M) -> Decoded {
        if const { M::IS_INLINED } {
            return self.fill_here(message);
        }
        if const { is_light::<M>() && M::RIGID.is_some() } {
            // Through a copy, so that the way for a full struct can leave it in registers.
            let mut filled = M::blank();
            self.fill_apart(&mut filled)?;
            *message = filled;
            return Ok(());
        }
        self.fill_apart(message)
    }

    /// Replaces `message` with all that is left, in a function that all callers share.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fill_apart<M: Fields>(self, message: &mut M) -> Decoded {
        /// It gets the reader in parts, since one that was passed whole could stay in registers on
        /// neither side of the call.
        #[inline(never)]
        fn resume<M: Fields>(
            buffer: &[u8],
            len: usize,
            budget: &Budget,
            depth: u32,
            message: &mut M,
        ) -> Decoded {
            let input = Input::within(buffer, len);
            Reader { input, left: Allowance::new(budget, depth) }.fill_here(message)
        }
        resume(self.input.lookahead(), self.input.len(), self.left.budget, self.left.depth, message)
    }

    /// Replaces `message` with all that is left, with no call but to the general loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fill_here<M: Fields>(mut self, message: &mut M) -> Decoded {
        message.read_fields(&mut self)?;
        if self.input.is_empty() {
            return Ok(());
        }
        std::hint::cold_path();
        if const { is_light::<M>() } {
            // Plainly `self.merge_into(message)`, but through a copy the message needs no
            // address and stays in registers.
            let mut merged = std::mem::replace(message, M::blank());
            self.merge_into(&mut merged)?;
            *message = merged;
            return Ok(());
        }
        self.merge_into(message)
    }

    /// The general loop, over all that is left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn merge_into(self, message: &mut dyn Merge) -> Decoded {
        // In parts, so that `self` needs no address either.
        let Self { input, left } = self;
        general_loop(input.lookahead(), input.len(), left.budget, left.depth, message)
    }

    /// Runs the general loop for a message with no struct of its own, if anything is left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self, merge: impl FnMut(Tag, &mut Reader<'_>) -> Decoded) -> Decoded {
        if self.input.is_empty() {
            return Ok(());
        }
        std::hint::cold_path();
        self.merge_into(&mut MergeWith(merge))
    }

    /// Takes field `id` off the wire, if it comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find<C: Codec>(&mut self, id: u32) -> Option<Raw<'a, C>> {
        C::Form::find(id, &mut self.input)
    }

    /// The first pass over a [`Plain`](super::Plain) number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn number<N: Number>(&mut self, id: u32, value: &mut N::Number) {
        *value = N::find_or(id, &mut self.input, N::empty());
    }

    /// The first pass over one field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<F: Field>(&mut self, id: u32, name: &str, value: &mut F::Value) -> Decoded {
        F::read(id, value, self).map_err(|error| error.within(name))
    }

    /// The first pass over a field whose default is not zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_or<C: Scalar>(
        &mut self,
        id: u32,
        name: &str,
        value: &mut C::Value,
        default: impl Into<C::Value>,
    ) -> Decoded {
        if let Some(raw) = self.find::<C>(id) {
            return C::read(raw, value, self.left).map_err(|error| error.within(name));
        }
        *value = default.into();
        self.left.budget.retain(C::capacity(value));
        Ok(())
    }

    /// The first pass over a value that was [found](Self::find).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<C: Codec>(
        &self,
        raw: Raw<'_, C>,
        name: &str,
        old: Option<C::Value>,
    ) -> Decoded<C::Value> {
        let mut value = old.unwrap_or_else(C::empty);
        C::read(raw, &mut value, self.left).map_err(|error| error.within(name))?;
        Ok(value)
    }

    /// The first pass over the fields that a `keepUnknown` struct kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reset_unknown(&self, fields: &mut UnknownFields) {
        self.left.budget.retain_vec(&fields.0);
        fields.clear();
    }

    /// Merges one field. Not inlined, so all fields of a type share this code.
    #[inline(never)]
    pub fn merge<F: Field>(&mut self, tag: Tag, name: &str, value: &mut F::Value) -> Decoded {
        F::merge(tag.wire_type, value, self).map_err(|error| error.within(name))
    }

    /// Merges a member of a oneof. `old` is its value, if it is the one that is set.
    #[inline(never)]
    pub fn merge_member<C: Codec>(
        &mut self,
        tag: Tag,
        name: &str,
        old: Option<C::Value>,
    ) -> Decoded<C::Value> {
        self.merged::<C>(tag.wire_type, old).map_err(|error| error.within(name))
    }

    /// The next value, merged into `old` if there is one.
    pub(super) fn merged<C: Codec>(
        &mut self,
        wire_type: WireType,
        old: Option<C::Value>,
    ) -> Decoded<C::Value> {
        let raw = C::Form::take_as(wire_type, &mut self.input)?;
        let step = if old.is_some() { C::merge } else { C::read };
        let mut value = old.unwrap_or_else(C::empty);
        step(raw, &mut value, self.left).map(|()| value)
    }

    /// Keeps a field that the struct does not declare.
    pub fn keep(&mut self, tag: Tag, fields: &mut UnknownFields) -> Decoded {
        keep_field(tag, &mut self.input, self.left.depth, self.left.budget, &mut fields.0)
    }
}

/// What the general loop fills. It is a trait object, so that a program holds that loop once.
pub(super) trait Merge {
    fn merge(&mut self, tag: Tag, reader: &mut Reader<'_>) -> Decoded;
}

impl<M: Fields> Merge for M {
    fn merge(&mut self, tag: Tag, reader: &mut Reader<'_>) -> Decoded {
        self.merge_field(tag, reader)
    }
}

struct MergeWith<F>(F);

impl<F: FnMut(Tag, &mut Reader<'_>) -> Decoded> Merge for MergeWith<F> {
    fn merge(&mut self, tag: Tag, reader: &mut Reader<'_>) -> Decoded {
        self.0(tag, reader)
    }
}

/// Not generic, so every struct shares one instance of [`Scanner::merge_each`].
#[inline(never)]
fn general_loop(
    buffer: &[u8],
    len: usize,
    budget: &Budget,
    depth: u32,
    message: &mut dyn Merge,
) -> Decoded {
    budget.check_stack()?;
    let left = Allowance::new(budget, depth);
    Reader::merge_each(buffer, len, left, |tag, reader| message.merge(tag, reader))
}

/// Whether a message can be decoded in registers.
pub(crate) const fn is_light<M>() -> bool {
    !std::mem::needs_drop::<M>() && size_of::<M>() <= 64
}

/// Appends `tag` and the value that follows it to `kept`.
pub(crate) fn keep_field(
    tag: Tag,
    input: &mut Input<'_>,
    depth: u32,
    budget: &Budget,
    kept: &mut Vec<u8>,
) -> Decoded {
    let before = input.rest();
    input.skip(tag, depth)?;
    let value = &before[..before.len() - input.len()];
    let tag = tag.piece();
    budget.reserve(kept, tag.len() + value.len())?;
    kept.extend_from_slice(&tag.word().to_le_bytes()[..tag.len()]);
    kept.extend_from_slice(value);
    Ok(())
}
