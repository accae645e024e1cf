//! A struct's encoder and decoder: one call into the run time for each field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;
use xmldef_descriptor::resolved::Struct;

use super::field::FieldCode;
use super::names;
use super::scope::Scope;

/// A wider struct is taken to be mostly zeros or mostly not, so that a branch on each field is predicted.
const MOST_DENSE_FIELDS: usize = 16;

/// The steps of a first pass over a message, with a look ahead before each stretch of sparse ones.
pub(super) struct FirstPass {
    reader: TokenStream,
    pub steps: TokenStream,
    was_sparse: bool,
}

impl FirstPass {
    pub fn new(reader: TokenStream) -> Self {
        Self { reader, steps: TokenStream::new(), was_sparse: false }
    }

    pub fn push(&mut self, step: TokenStream, is_sparse: bool) {
        if is_sparse && !self.was_sparse {
            let reader = &self.reader;
            self.steps.extend(quote!(let next = &mut #reader.peek();));
        }
        self.was_sparse = is_sparse;
        self.steps.extend(step);
    }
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
    let mut first_pass = FirstPass::new(quote!(reader));
    for code in fields {
        let is_sparse = is_wide(body) && code.is_plain_number();
        if is_sparse {
            let slot = &code.slot;
            preparation.extend(quote!(self.#slot = rt::Default::default();));
        }
        writes.extend(write(code, is_sparse));
        first_pass.push(read(scope, code, is_sparse), is_sparse);
    }
    let mut reads = first_pass.steps;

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

    let inline = scope.schema.inline_attribute(body.ty);
    let output = parameter("output", !writes.is_empty());
    let reader = parameter("reader", !reads.is_empty());
    quote! {
        #inline
        fn write_fields(&self, #output: &mut rt::Output<'_>) {
            #writes
        }
        #inline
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

/// Whether the struct has its numbers read and written as `sparse`.
pub(super) fn is_wide(body: &Struct<'_>) -> bool {
    body.fields.len() > MOST_DENSE_FIELDS
}

fn write(code: &FieldCode<'_>, is_sparse: bool) -> TokenStream {
    let FieldCode { id, slot, codec, layout, .. } = code;
    if let Some((_, variant)) = &code.variant {
        quote!(if let Some(#variant(value)) = &self.#slot { output.field::<#layout>(#id, value); })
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
