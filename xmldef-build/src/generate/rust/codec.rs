//! A struct's encoder and decoder: one call into the run time for each field.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;
use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::{Field, Struct, ValueType};

use super::field::FieldCode;
use super::names;
use super::scope::Scope;

/// A wider struct is taken to be mostly zeros or mostly not, so that a branch on each field is predicted.
const MOST_DENSE_FIELDS: usize = 16;

/// How the first pass looks for a field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// By itself.
    Alone,
    /// As a number of a wide struct, by a look ahead that it shares with those around it.
    Sparse,
    /// As a `bool` or an enum of a wide struct, under one branch with those beside it.
    Flag,
}

impl Pace {
    /// The pace of a number that is not optional, in the struct `body`.
    pub fn of_number(body: &Struct<'_>, field: &Field<'_>) -> Self {
        if body.fields.len() <= MOST_DENSE_FIELDS {
            return Self::Alone;
        }
        match field.value_type {
            ValueType::Scalar(ScalarKind::Bool) | ValueType::Enum(..) => Self::Flag,
            _ => Self::Sparse,
        }
    }
}

/// The first pass over one field.
pub(super) struct Step {
    pub id: Literal,
    pub pace: Pace,
    pub code: TokenStream,
}

/// Joins the steps of a first pass, with a look ahead before each stretch of a wide struct's numbers.
pub(super) fn first_pass(reader: &TokenStream, steps: &[Step]) -> TokenStream {
    let mut pass = TokenStream::new();
    let mut has_peeked = false;
    for run in steps.chunk_by(|left, right| left.pace == right.pace) {
        let pace = run[0].pace;
        if pace != Pace::Alone && !has_peeked {
            pass.extend(quote!(let next = &mut #reader.peek();));
        }
        has_peeked = pace != Pace::Alone;
        let code = run.iter().map(|step| &step.code);
        if pace == Pace::Flag {
            let first = &run[0].id;
            let last = &run[run.len() - 1].id;
            pass.extend(quote! {
                if next.may_be_between(#first, #last) { #(#code)* *next = #reader.peek(); }
            });
        } else {
            pass.extend(quote!(#(#code)*));
        }
    }
    pass
}

pub(super) fn methods(
    scope: Scope<'_>,
    body: &Struct<'_>,
    fields: &[FieldCode<'_>],
) -> TokenStream {
    let mut preparation = TokenStream::new();
    for oneof in &body.oneofs {
        let slot = names::field(oneof.name);
        let earlier = earlier(&slot);
        preparation.extend(quote!(let mut #earlier = self.#slot.take();));
    }
    let mut writes = TokenStream::new();
    let mut steps = Vec::new();
    for code in fields {
        let pace =
            if code.is_plain_number() { Pace::of_number(body, code.field) } else { Pace::Alone };
        if pace != Pace::Alone {
            let slot = &code.slot;
            preparation.extend(quote!(self.#slot = rt::Default::default();));
        }
        let is_sparse = pace == Pace::Sparse;
        writes.extend(write(code, is_sparse));
        steps.push(Step { id: code.id.clone(), pace, code: read(scope, code, is_sparse) });
    }
    let mut reads = first_pass(&quote!(reader), &steps);

    let mut merge = quote!(reader.skip(tag));
    if body.definition.keep_unknown {
        let unknown = names::ident(names::UNKNOWN_FIELDS);
        writes.extend(quote!(output.unknown(&self.#unknown);));
        reads.extend(quote!(reader.reset_unknown(&mut self.#unknown);));
        merge = quote!(reader.keep(tag, &mut self.#unknown));
    }
    if !fields.is_empty() {
        let arms = fields.iter().map(merge_arm);
        merge = quote!(match tag.id { #(#arms)* _ => #merge });
    }

    let mut is_inlined = TokenStream::new();
    if scope.schema.is_inlined(body.ty) {
        is_inlined = quote! { const IS_INLINED: bool = true; };
    }
    let output = parameter("output", !writes.is_empty());
    let reader = parameter("reader", !reads.is_empty());
    quote! {
        #is_inlined
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn write_fields(&self, #output: &mut rt::Output<'_>) {
            #writes
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn read_fields(&mut self, #reader: &mut rt::Reader<'_>) -> rt::Decoded {
            #preparation
            #reads
            Ok(())
        }
        fn merge_field(&mut self, tag: rt::Tag, reader: &mut rt::Reader<'_>) -> rt::Decoded {
            #merge
        }
    }
}

/// A parameter's name, or `_` if the body has no use for it.
pub(super) fn parameter(name: &str, is_used: bool) -> TokenStream {
    let name = names::ident(name);
    if is_used { quote!(#name) } else { quote!(_) }
}

fn write(code: &FieldCode<'_>, is_sparse: bool) -> TokenStream {
    let FieldCode { id, slot, codec, layout, .. } = code;
    if let Some((_, variant)) = &code.variant {
        let value = quote!(match &self.#slot { Some(#variant(value)) => Some(value), _ => None });
        quote!(output.member::<#codec>(#id, #value);)
    } else if is_sparse {
        quote!(output.sparse::<#codec>(#id, &self.#slot);)
    } else {
        quote!(output.field::<#layout>(#id, &self.#slot);)
    }
}

fn read(scope: Scope<'_>, code: &FieldCode<'_>, is_sparse: bool) -> TokenStream {
    let FieldCode { field, id, slot, codec, layout, .. } = code;
    let name = field.name;
    if let Some((_, variant)) = &code.variant {
        let old = same_member(variant, &earlier(slot));
        quote! {
            if let Some(raw) = reader.find::<#codec>(#id) {
                let old = #old;
                self.#slot = Some(#variant(reader.value::<#codec>(raw, #name, old)?));
            }
        }
    } else if let Some(default) = field.default() {
        let default = scope.constant(default, &field.value_type);
        quote!(reader.field_or::<#codec>(#id, #name, &mut self.#slot, #default)?;)
    } else if is_sparse {
        quote!(reader.sparse::<#codec>(#id, next, &mut self.#slot);)
    } else if code.is_plain_number() {
        quote!(reader.number::<#codec>(#id, &mut self.#slot);)
    } else {
        quote!(reader.field::<#layout>(#id, #name, &mut self.#slot)?;)
    }
}

fn merge_arm(code: &FieldCode<'_>) -> TokenStream {
    let FieldCode { field, id, slot, codec, layout, .. } = code;
    let name = field.name;
    let Some((_, variant)) = &code.variant else {
        return quote!(#id => reader.merge::<#layout>(tag, #name, &mut self.#slot),);
    };
    let old = same_member(variant, &quote!(self.#slot));
    quote! {
        #id => {
            let old = #old;
            self.#slot = Some(#variant(reader.merge_member::<#codec>(tag, #name, old)?));
            Ok(())
        }
    }
}

/// The local that holds a oneof's old value, whose allocations may serve again.
fn earlier(slot: &Ident) -> Ident {
    format_ident!("earlier_{}", slot.unraw())
}

/// Takes the value out of `oneof`, if it is of this `variant`.
fn same_member(variant: &TokenStream, oneof: &impl quote::ToTokens) -> TokenStream {
    quote!(match #oneof.take() { Some(#variant(old)) => Some(old), _ => None })
}
