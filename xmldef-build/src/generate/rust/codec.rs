//! A struct's encoder and decoder: one call into the run time for each field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;
use xmldef_rt::descriptor::{Struct, Type};

use super::names;
use super::scope::Scope;
use super::structure::Member;

/// A wider struct is taken to be mostly zeros or mostly not, so that a branch on each field is predicted.
const MOST_DENSE_FIELDS: usize = 16;

pub(super) fn methods(
    scope: Scope<'_>,
    ty: &Type,
    definition: &Struct,
    members: &[Member<'_>],
) -> TokenStream {
    let inline = match scope.schema.is_inlined(ty) {
        true => quote!(#[inline(always)]),
        false => quote!(#[inline]),
    };
    let unknown = definition.keep_unknown.then(|| names::ident(names::UNKNOWN_FIELDS));
    let otherwise = match &unknown {
        Some(unknown) => quote!(reader.keep(tag, &mut self.#unknown)),
        None => quote!(reader.skip(tag)),
    };
    let unknown = unknown.as_slice();
    let (output, reader) = match members.is_empty() && unknown.is_empty() {
        true => (quote!(_), quote!(_)),
        false => (quote!(output), quote!(reader)),
    };

    let oneofs: Vec<_> = definition.oneofs.iter().map(|oneof| names::field(&oneof.name)).collect();
    let earlier = oneofs.iter().map(earlier);
    let is_sparse = |member: &Member<'_>| is_wide(definition) && member.is_plain_number;
    let writes = members.iter().map(|member| write(member, is_sparse(member)));
    let zeroed = members.iter().filter(|member| is_sparse(member)).map(|member| &member.slot);
    let reads = members.iter().map(|member| (is_sparse(member), read(member, is_sparse(member))));
    let reads = with_peeks(&quote!(reader), reads);
    let merges = members.iter().map(merge);
    let merge = if members.is_empty() {
        otherwise
    } else {
        quote!(match tag.id { #(#merges)* _ => #otherwise })
    };
    quote! {
        #inline
        fn write_fields(&self, #output: &mut rt::Output<'_>) {
            #(#writes)*
            #(output.unknown(&self.#unknown);)*
        }
        #inline
        fn read_fields(&mut self, #reader: &mut rt::Reader<'_>) -> rt::Decoded {
            #(let mut #earlier = self.#oneofs.take();)*
            #(self.#zeroed = rt::Default::default();)*
            #reads
            #(reader.reset_unknown(&mut self.#unknown);)*
            Ok(())
        }
        fn merge_field(&mut self, tag: rt::Tag, reader: &mut rt::Reader<'_>) -> rt::Decoded {
            #merge
        }
    }
}

/// Whether a struct of these fields has its numbers read and written as `sparse`.
pub(super) fn is_wide(definition: &Struct) -> bool {
    definition.fields.len() > MOST_DENSE_FIELDS
}

fn write(member: &Member<'_>, is_sparse: bool) -> TokenStream {
    let Member { id, slot, codec, layout, .. } = member;
    match &member.variant {
        Some(variant) => quote! {
            if let Some(#variant(value)) = &self.#slot { output.field::<#layout>(#id, value); }
        },
        None if is_sparse => {
            quote!(output.sparse::<#codec>(#id, &self.#slot);)
        }
        None => quote!(output.field::<#layout>(#id, &self.#slot);),
    }
}

/// Joins the steps of a first pass, and looks ahead before each stretch of sparse ones.
pub(super) fn with_peeks(
    reader: &TokenStream,
    steps: impl Iterator<Item = (bool, TokenStream)>,
) -> TokenStream {
    let mut was_sparse = false;
    let steps = steps.map(|(is_sparse, step)| {
        let starts = !std::mem::replace(&mut was_sparse, is_sparse) && is_sparse;
        let peek = starts.then(|| quote!(let next = &mut #reader.peek();));
        quote!(#peek #step)
    });
    steps.collect()
}

fn read(member: &Member<'_>, is_sparse: bool) -> TokenStream {
    let Member { id, slot, codec, layout, .. } = member;
    let name = &member.field.name;
    match (&member.variant, &member.default) {
        (Some(variant), _) => {
            let old = same_member(variant, &earlier(slot));
            quote! {
                if let Some(raw) = reader.find::<#codec>(#id) {
                    let old = #old;
                    self.#slot = Some(#variant(reader.value::<#codec>(raw, #name, old)?));
                }
            }
        }
        (None, Some(default)) => {
            quote!(reader.field_or::<#codec>(#id, #name, &mut self.#slot, #default)?;)
        }
        _ if is_sparse => {
            quote!(reader.sparse::<#codec>(#id, next, &mut self.#slot);)
        }
        _ if member.is_plain_number => quote!(reader.number::<#codec>(#id, &mut self.#slot);),
        (None, None) => quote!(reader.field::<#layout>(#id, #name, &mut self.#slot)?;),
    }
}

fn merge(member: &Member<'_>) -> TokenStream {
    let Member { id, slot, codec, layout, .. } = member;
    let name = &member.field.name;
    let Some(variant) = &member.variant else {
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
