//! A struct's encoder and decoder: one call into the run time for each field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;
use xmldef_rt::__private::descriptor::Shape;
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

    let writes = members.iter().map(|member| write(member, members.len() > MOST_DENSE_FIELDS));
    let oneofs: Vec<_> = definition.oneofs.iter().map(|oneof| names::field(&oneof.name)).collect();
    let earlier = oneofs.iter().map(earlier);
    let reads = members.iter().map(read);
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
            #(#reads)*
            #(reader.reset_unknown(&mut self.#unknown);)*
            Ok(())
        }
        fn merge_field(&mut self, tag: rt::Tag, reader: &mut rt::Reader<'_>) -> rt::Decoded {
            #merge
        }
    }
}

fn write(member: &Member<'_>, is_wide: bool) -> TokenStream {
    let Member { field, shape, id, slot, codec, layout, default, .. } = member;
    let is_plain =
        matches!(shape, Shape::Scalar(_) | Shape::Enum(..)) && !field.optional && default.is_none();
    match &member.variant {
        Some(variant) => quote! {
            if let Some(#variant(value)) = &self.#slot { output.field::<#layout>(#id, value); }
        },
        None if is_wide && is_plain => quote!(output.sparse::<#codec>(#id, &self.#slot);),
        None => quote!(output.field::<#layout>(#id, &self.#slot);),
    }
}

fn read(member: &Member<'_>) -> TokenStream {
    let Member { id, slot, codec, layout, .. } = member;
    let name = &member.field.name;
    match (&member.variant, &member.default) {
        (Some(variant), _) => {
            let old = same_member(variant, &earlier(slot));
            quote! {
                if reader.eat::<#codec>(#id) {
                    let old = #old;
                    self.#slot = Some(#variant(reader.value::<#codec>(#name, old)?));
                }
            }
        }
        (None, Some(default)) => {
            quote!(reader.field_or::<#codec>(#id, #name, &mut self.#slot, #default)?;)
        }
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
