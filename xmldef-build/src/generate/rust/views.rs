//! The `views` module: a borrowing twin of each struct that is not `Copy`.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use xmldef_descriptor::resolved::{Field, Member, Oneof, Struct, ValueType};
use xmldef_descriptor::{ScalarKind, Type};

use super::analysis::Schema;
use super::codec::{Pace, Step, first_pass};
use super::field::{field_attributes, oneof_doc, oneof_module, oneof_path};
use super::scope::{Scope, scalar_type};
use super::{docs, names};

/// Naming things from inside `views::module`, or further in.
#[derive(Clone, Copy)]
struct ViewScope<'a> {
    scope: Scope<'a>,
    /// How many `super`s lead to `views`.
    depth: usize,
}

/// How a view holds something: its Rust type, and the run time's `Item` or `Field`.
struct ViewType {
    rust: TokenStream,
    marker: TokenStream,
}

pub(super) fn items(schema: &Schema<'_>) -> TokenStream {
    let scope = ViewScope { scope: Scope::beside_modules(schema).nested(), depth: 1 };
    let mut views: HashMap<u32, TokenStream> = HashMap::new();
    for body in schema.model.structs() {
        if !schema.is_copy(body.ty) && !body.definition.wrapper {
            let view = repeat(schema, body.ty).unwrap_or_else(|| scope.structure(body));
            views.entry(body.ty.module_id).or_default().extend(view);
        }
    }
    let mut modules = TokenStream::new();
    for module in &schema.model.descriptor().modules {
        let Some(items) = views.remove(&module.module_id) else { continue };
        let name = names::inner_module(&module.name);
        let doc = docs::attributes(None, &format!("The views of the module `{}`.", module.name));
        modules.extend(quote! { #doc pub mod #name { use super::rt; #items } });
    }
    modules
}

/// An heir's name for the view of an inherited method's struct.
fn repeat(schema: &Schema<'_>, ty: &Type) -> Option<TokenStream> {
    let found = schema.model.method_struct(ty.type_id).filter(|_| schema.model.is_repeat(ty))?;
    let original = names::upper_camel(found.original.name());
    let name = names::upper_camel(ty.name());
    Some(quote!(pub use self::#original as #name;))
}

impl ViewScope<'_> {
    fn structure(self, body: &Struct<'_>) -> TokenStream {
        let mut fields = TokenStream::new();
        let mut blanks = TokenStream::new();
        let mut shown = TokenStream::new();
        for member in body.members() {
            let slot = names::field(member.name());
            let label = slot.unraw().to_string();
            shown.extend(quote!(.field(#label, &self.#slot)));
            match member {
                Member::Field(field) => {
                    let attributes = field_attributes(field);
                    let ViewType { rust, marker } = self.field(field);
                    let blank = match field.default() {
                        Some(default) => self.scope.constant(default, &field.value_type),
                        None => quote!(<#marker as rt::view::Field<'a>>::absent()),
                    };
                    fields.extend(quote!(#attributes pub #slot: #rust,));
                    blanks.extend(quote!(#slot: #blank,));
                }
                Member::Oneof(oneof) => {
                    let doc = oneof_doc(oneof);
                    let path = oneof_path(body.ty.name(), oneof);
                    let lifetime = self.lifetime(body, oneof);
                    fields.extend(quote!(#doc pub #slot: rt::Option<#path #lifetime>,));
                    blanks.extend(quote!(#slot: None,));
                }
            }
        }
        let name = names::upper_camel(body.ty.name());
        let label = name.to_string();
        let full_name = &body.ty.full_name;
        let doc = docs::attributes(body.ty.doc.as_deref(), &format!("A view of `{full_name}`."));
        let inline = self.scope.schema.inline_attribute(body.ty);
        let oneofs: Vec<_> = body.oneofs.iter().map(|oneof| self.oneof_enum(body, oneof)).collect();
        let oneofs = oneof_module(body.ty.name(), &oneofs);
        let (reads, merges) = self.decoder(body);
        quote! {
            #doc
            #[derive(Clone, Copy)]
            #[allow(clippy::manual_non_exhaustive)]
            pub struct #name<'a> { #fields __bytes: rt::PhantomData<&'a [u8]> }
            #oneofs
            #[allow(unused_variables, clippy::match_single_binding)]
            impl<'a> rt::view::Fields<'a> for #name<'a> {
                const NAME: &'static str = #full_name;
                #inline
                fn blank() -> Self { Self { #blanks __bytes: rt::PhantomData } }
                #inline
                fn read_fields(&mut self, cursor: &mut rt::view::Cursor<'a>) -> rt::Decoded { #reads Ok(()) }
                fn merge_field(&mut self, tag: rt::Tag, cursor: &mut rt::view::Cursor<'a>) -> rt::Decoded {
                    match tag.id { #merges _ => cursor.skip(tag) }
                }
            }
            impl rt::fmt::Debug for #name<'_> {
                fn fmt(&self, f: &mut rt::fmt::Formatter<'_>) -> rt::fmt::Result {
                    f.debug_struct(#label) #shown .finish()
                }
            }
        }
    }

    /// The steps of the first pass, and the arms that merge a field out of order.
    fn decoder(self, body: &Struct<'_>) -> (TokenStream, TokenStream) {
        let mut steps = Vec::new();
        let mut merges = TokenStream::new();
        for field in &body.fields {
            let id = Literal::u32_unsuffixed(field.id);
            let key = field.name;
            if let Some(oneof) = body.oneof_of(field) {
                let slot = names::field(oneof.name);
                let path = oneof_path(body.ty.name(), oneof);
                let case = names::upper_camel(key);
                let marker = self.once_set(field).marker;
                let read = quote! {
                    if let Some(raw) = cursor.find::<#marker>(#id) {
                        self.#slot = Some(#path::#case(cursor.value::<#marker>(raw, #key)?));
                    }
                };
                steps.push(Step { id: id.clone(), pace: Pace::Alone, code: read });
                merges.extend(quote! {
                    #id => {
                        let old = match self.#slot { Some(#path::#case(old)) => Some(old), _ => None };
                        cursor.merge_member::<#marker>(tag, #key, old).map(|value| self.#slot = Some(#path::#case(value)))
                    }
                });
                continue;
            }
            let slot = names::field(key);
            let marker = self.field(field).marker;
            let codec = self.scope.codec(&field.value_type);
            let is_number = field.value_type.is_number() && !field.is_optional();
            let pace = if is_number { Pace::of_number(body, field) } else { Pace::Alone };
            let code = if !is_number {
                quote!(cursor.field::<#marker>(#id, #key, &mut self.#slot)?;)
            } else if pace == Pace::Sparse {
                quote!(cursor.sparse::<#codec>(#id, next, &mut self.#slot);)
            } else {
                quote!(cursor.number::<#codec>(#id, &mut self.#slot);)
            };
            merges.extend(quote!(#id => cursor.merge::<#marker>(tag, #key, &mut self.#slot),));
            steps.push(Step { id, pace, code });
        }
        (first_pass(&quote!(cursor), &steps), merges)
    }

    fn oneof_enum(self, owner: &Struct<'_>, oneof: &Oneof<'_>) -> TokenStream {
        let inner = Self { scope: self.scope.nested(), depth: self.depth + 1 };
        let mut variants = TokenStream::new();
        for field in owner.fields_of(oneof) {
            let attributes = field_attributes(field);
            let case = names::upper_camel(field.name);
            let held = inner.once_set(field).rust;
            variants.extend(quote!(#attributes #case(#held),));
        }
        let doc = oneof_doc(oneof);
        let name = names::upper_camel(oneof.name);
        let lifetime = self.lifetime(owner, oneof);
        quote! { #doc #[derive(Clone, Copy, Debug)] pub enum #name #lifetime { #variants } }
    }

    fn lifetime(self, owner: &Struct<'_>, oneof: &Oneof<'_>) -> Option<TokenStream> {
        let borrows =
            owner.fields_of(oneof).iter().any(|field| !self.scope.schema.is_field_copy(field));
        borrows.then(|| quote!(<'a>))
    }

    /// A field outside any oneof.
    fn field(self, field: &Field<'_>) -> ViewType {
        if field.is_optional() {
            return self.once_set(field).optional();
        }
        let ViewType { rust, marker } = self.value(&field.value_type);
        if field.value_type.is_container() {
            ViewType { rust, marker }
        } else {
            ViewType { rust, marker: quote!(rt::view::One<#marker>) }
        }
    }

    /// The value of an optional field, or of a oneof's member.
    fn once_set(self, field: &Field<'_>) -> ViewType {
        let held = self.value(&field.value_type);
        if !field.is_recursive {
            return held;
        }
        let rust = held.rust;
        ViewType::own_marker(quote!(rt::view::Lazy<'a, #rust>))
    }

    fn value(self, value_type: &ValueType<'_>) -> ViewType {
        let owned = |rust| {
            let codec = self.scope.codec(value_type);
            ViewType { rust, marker: quote!(rt::view::Owned<#codec>) }
        };
        match value_type {
            ValueType::Scalar(ScalarKind::String) => {
                ViewType { rust: quote!(&'a str), marker: quote!(rt::view::Text) }
            }
            ValueType::Scalar(_) if value_type.is_byte_string() => {
                ViewType { rust: quote!(&'a [u8]), marker: quote!(rt::view::Bytes) }
            }
            ValueType::Scalar(kind) => owned(scalar_type(*kind)),
            ValueType::Reference(reference) => owned(self.scope.reference_type(*reference)),
            ValueType::Enum(ty, _) => owned(self.scope.path(ty)),
            ValueType::Struct(ty) if self.scope.schema.is_copy(ty) => {
                owned(self.scope.named_type(ty))
            }
            ValueType::Struct(ty) => self.nested_view(ty),
            ValueType::Nullable { held, .. } => {
                self.value(&ValueType::Struct(held)).optional().wrapped()
            }
            ValueType::List { item, .. } => {
                let item = self.value(item).marker;
                ViewType::own_marker(quote!(rt::view::List<'a, #item>))
            }
            ValueType::Map { key, value } => {
                let key = self.value(key).marker;
                let value = self.value(value).marker;
                ViewType::own_marker(quote!(rt::view::List<'a, rt::view::Entry<#key, #value>>))
            }
            ValueType::Wrapped(container) => self.value(container).wrapped(),
        }
    }

    fn nested_view(self, ty: &Type) -> ViewType {
        let root: TokenStream = std::iter::repeat_n(quote!(super::), self.depth).collect();
        let module = names::inner_module(ty.module_name());
        let name = names::upper_camel(ty.name());
        let rust = quote!(#root #module::#name<'a>);
        ViewType { marker: quote!(rt::view::Nested<#rust>), rust }
    }
}

impl ViewType {
    /// A type of the run time that is its own marker.
    fn own_marker(rust: TokenStream) -> Self {
        Self { marker: rust.clone(), rust }
    }

    fn optional(self) -> Self {
        let Self { rust, marker } = self;
        Self { rust: quote!(rt::Option<#rust>), marker: quote!(rt::view::Maybe<#marker>) }
    }

    fn wrapped(self) -> Self {
        let Self { rust, marker } = self;
        Self { rust, marker: quote!(rt::view::Wrapped<#marker>) }
    }
}
