//! What lets the run time read and write a struct of fixed-width numbers in one piece.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::resolved::{Field, Presence, Struct, ValueType};

use super::field::FieldCode;
use super::scope::Scope;

/// The longest body whose length takes one byte.
const MAX_LEN: u8 = 127;

/// The shape of a rigid struct when none of its numbers is zero.
#[derive(Clone, Copy)]
struct Shape {
    len: u8,
    depth: u32,
}

/// The items of `Fields` for a rigid struct, and nothing for any other.
pub(super) fn items(scope: Scope<'_>, body: &Struct<'_>, fields: &[FieldCode<'_>]) -> TokenStream {
    let Some(shape) = shape(scope, body, MAX_LEN) else {
        return TokenStream::new();
    };
    let len = Literal::u8_unsuffixed(shape.len);
    let depth = Literal::u32_unsuffixed(shape.depth);
    let mut steps = TokenStream::new();
    for FieldCode { field, id, slot, codec, .. } in fields {
        if field.value_type.is_number() {
            steps.extend(quote!(#slot: pass.number::<#codec>(#id, &self.#slot),));
        } else {
            steps.extend(quote!(#slot: pass.nested(#id, &self.#slot),));
        }
    }
    quote! {
        const RIGID: rt::Option<rt::Rigid> = Some(rt::Rigid { len: #len, depth: #depth });
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn pass_rigid(&self, pass: &mut impl rt::RigidPass) -> Self {
            Self { #steps }
        }
    }
}

/// The struct's shape, if it is rigid and takes at most `room` bytes. That also bounds the recursion.
fn shape(scope: Scope<'_>, body: &Struct<'_>, room: u8) -> Option<Shape> {
    if body.fields.is_empty() || body.definition.keep_unknown {
        return None;
    }
    let mut left = room;
    let mut depth = 0;
    for field in &body.fields {
        left = left.checked_sub(tag_len(field))?;
        match (&field.presence, &field.value_type) {
            (Presence::Implicit, ValueType::Scalar(_)) => {
                let width = field.value_type.wire_type().fixed_width()?;
                left = left.checked_sub(width as u8)?;
            }
            (Presence::Always, ValueType::Struct(held)) if scope.mapped(held).is_none() => {
                left = left.checked_sub(1)?;
                let inner = shape(scope, scope.schema.model.structure(held.type_id), left)?;
                left -= inner.len;
                depth = depth.max(inner.depth + 1);
            }
            _ => return None,
        }
    }
    Some(Shape { len: room - left, depth })
}

fn tag_len(field: &Field<'_>) -> u8 {
    let bits = u32::BITS - field.id.leading_zeros() + 3;
    bits.div_ceil(7) as u8
}
