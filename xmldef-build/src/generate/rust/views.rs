//! The `views` module: a borrowing twin of each struct that is not `Copy`.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{
    Definition, Descriptor, Field, Oneof, ScalarKind, Struct, Type, TypeRef,
};

use super::analysis::Schema;
use super::scope::Scope;
use super::structure::{field_attributes, oneof_doc};
use super::{codec, docs, names};

/// Naming things from inside `views::module`, or further in.
#[derive(Clone, Copy)]
struct Namer<'a> {
    scope: Scope<'a>,
    /// How many `super`s lead to `views`.
    depth: usize,
}

/// How a view holds something: its Rust type, and the run time's `Item` or `Field`.
struct Held {
    rust: TokenStream,
    marker: TokenStream,
}

pub(super) fn items<'a>(schema: &'a Schema<'a>, descriptor: &'a Descriptor) -> TokenStream {
    let namer = Namer { scope: Scope::beside_modules(schema).nested(), depth: 1 };
    let mut items: HashMap<u32, TokenStream> = HashMap::new();
    for ty in descriptor.types.iter().filter(|ty| !schema.is_copy(ty)) {
        if let Definition::Struct(body @ Struct { wrapper: false, .. }) = &ty.definition {
            items.entry(ty.module_id).or_default().extend(namer.structure(ty, body));
        }
    }
    let modules = descriptor.modules.iter().filter_map(|module| {
        let (name, items) = (names::inner_module(&module.name), items.remove(&module.module_id)?);
        let doc = docs::attributes(None, &format!("The views of the module `{}`.", module.name));
        Some(quote! { #doc pub mod #name { use super::rt; #items } })
    });
    modules.collect()
}

impl<'a> Namer<'a> {
    fn structure(self, ty: &'a Type, body: &'a Struct) -> TokenStream {
        let [mut fields, mut blanks, mut merges] = <[TokenStream; 3]>::default();
        let mut reads = Vec::new();
        let mut seen = HashSet::new();
        for field in &body.fields {
            let (id, key) = (Literal::u32_unsuffixed(field.field_id), &field.name);
            let Some(oneof) = body.oneofs.iter().find(|it| Some(&it.name) == field.oneof.as_ref())
            else {
                let (slot, attributes) = (names::field(key), field_attributes(field));
                let Held { rust, marker } = self.field(ty, field);
                let blank = self
                    .default(field)
                    .unwrap_or(quote!(<#marker as rt::view::Field<'a>>::absent()));
                fields.extend(quote!(#attributes pub #slot: #rust,));
                blanks.extend(quote!(#slot: #blank,));
                let shape = self.scope.shape(&field.type_ref);
                let (is_number, codec) =
                    (shape.is_packable() && !field.optional, self.scope.codec(shape));
                reads.push(match (is_number, codec::is_wide(body)) {
                    (true, true) => {
                        (true, quote!(cursor.sparse::<#codec>(#id, next, &mut self.#slot);))
                    }
                    (true, false) => {
                        (false, quote!(cursor.number::<#codec>(#id, &mut self.#slot);))
                    }
                    _ => (false, quote!(cursor.field::<#marker>(#id, #key, &mut self.#slot)?;)),
                });
                merges.extend(quote!(#id => cursor.merge::<#marker>(tag, #key, &mut self.#slot),));
                continue;
            };
            let (slot, module) = (names::field(&oneof.name), names::oneof_module(ty.name()));
            let (name, case) = (names::upper_camel(&oneof.name), names::upper_camel(key));
            if seen.insert(&oneof.name) {
                let (doc, lifetime) = (oneof_doc(oneof), self.lifetime(body, oneof));
                fields.extend(quote!(#doc pub #slot: rt::Option<#module::#name #lifetime>,));
                blanks.extend(quote!(#slot: None,));
            }
            let (variant, marker) = (quote!(#module::#name::#case), self.member(ty, field).marker);
            reads.push((
                false,
                quote! {
                    if let Some(raw) = cursor.find::<#marker>(#id) {
                        self.#slot = Some(#variant(cursor.value::<#marker>(raw, #key)?));
                    }
                },
            ));
            merges.extend(quote! {
                #id => {
                    let old = match self.#slot { Some(#variant(old)) => Some(old), _ => None };
                    cursor.merge_member::<#marker>(tag, #key, old).map(|it| self.#slot = Some(#variant(it)))
                }
            });
        }
        let (name, full_name) = (names::upper_camel(ty.name()), &ty.full_name);
        let doc = docs::attributes(ty.doc.as_deref(), &format!("A view of `{full_name}`."));
        let inline = if self.scope.schema.is_inlined(ty) {
            quote!(#[inline(always)])
        } else {
            quote!(#[inline])
        };
        let reads = codec::with_peeks(&quote!(cursor), reads.into_iter());
        let label = name.to_string();
        let (oneofs, keys) = (self.oneofs(ty, body), slots(body));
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
                    f.debug_struct(#label) #(#keys)* .finish()
                }
            }
        }
    }

    fn oneofs(self, ty: &'a Type, body: &'a Struct) -> Option<TokenStream> {
        let inner = Self { scope: self.scope.nested(), depth: self.depth + 1 };
        let enums = body.oneofs.iter().map(|oneof| {
            let variants = members(body, oneof).map(|field| {
                let (attributes, case, held) = (field_attributes(field), names::upper_camel(&field.name), inner.member(ty, field).rust);
                quote!(#attributes #case(#held))
            });
            let (doc, name, lifetime) = (oneof_doc(oneof), names::upper_camel(&oneof.name), self.lifetime(body, oneof));
            quote! { #doc #[derive(Clone, Copy, Debug)] pub enum #name #lifetime { #(#variants,)* } }
        });
        let (doc, name) = (
            docs::attributes(None, &format!("The oneofs of `{}`.", ty.full_name)),
            names::oneof_module(ty.name()),
        );
        (!body.oneofs.is_empty())
            .then(|| quote! { #doc pub mod #name { use super::rt; #(#enums)* } })
    }

    fn lifetime(self, body: &'a Struct, oneof: &Oneof) -> Option<TokenStream> {
        members(body, oneof)
            .any(|field| !self.scope.schema.is_field_copy(field))
            .then(|| quote!(<'a>))
    }

    fn default(self, field: &'a Field) -> Option<TokenStream> {
        let shape = self.scope.shape(&field.type_ref);
        Constant::nonzero_default(field, shape)
            .filter(|_| !field.optional)
            .map(|it| self.scope.constant(&it, shape))
    }

    fn field(self, owner: &Type, field: &'a Field) -> Held {
        match self.scope.shape(&field.type_ref) {
            _ if field.optional => maybe(self.member(owner, field)),
            shape if shape.is_container() => self.container(shape),
            shape => {
                let Held { rust, marker } = self.item(shape);
                Held { rust, marker: quote!(rt::view::One<#marker>) }
            }
        }
    }

    /// The value of an optional field, or of a oneof's member.
    fn member(self, owner: &Type, field: &'a Field) -> Held {
        let Held { rust, marker } = self.item(self.scope.shape(&field.type_ref));
        match self.scope.schema.is_boxed(owner, field) {
            true => Held {
                rust: quote!(rt::view::Lazy<'a, #rust>),
                marker: quote!(rt::view::Lazy<'a, #rust>),
            },
            false => Held { rust, marker },
        }
    }

    fn container(self, shape: Shape<'a>) -> Held {
        let item = |type_ref| self.item(self.scope.shape(type_ref)).marker;
        let item = match shape {
            Shape::Map(key, value) => {
                let (key, value) = (item(key), item(value));
                quote!(rt::view::Entry<#key, #value>)
            }
            Shape::List(held) => item(held),
            _ => unreachable!("only a list or a map is a container"),
        };
        Held { rust: quote!(rt::view::List<'a, #item>), marker: quote!(rt::view::List<'a, #item>) }
    }

    fn item(self, shape: Shape<'a>) -> Held {
        let (scope, wrapped) = (self.scope, |Held { rust, marker }| Held {
            rust,
            marker: quote!(rt::view::Wrapped<#marker>),
        });
        if let Some(field) = shape.wrapped() {
            return wrapped(maybe(self.item(scope.shape(&field.type_ref))));
        }
        let owned = |rust| {
            let codec = scope.codec(shape);
            Held { rust, marker: quote!(rt::view::Owned<#codec>) }
        };
        match shape {
            Shape::Scalar(ScalarKind::String) => {
                Held { rust: quote!(&'a str), marker: quote!(rt::view::Text) }
            }
            _ if shape.is_byte_string() => {
                Held { rust: quote!(&'a [u8]), marker: quote!(rt::view::Bytes) }
            }
            Shape::Scalar(scalar_kind) => owned(scope.rust_type(&TypeRef::Scalar { scalar_kind })),
            Shape::Enum(ty, _) => owned(scope.path(ty)),
            Shape::Struct(ty, _) if scope.schema.is_copy(ty) => {
                owned(scope.mapped(ty).unwrap_or_else(|| scope.path(ty)))
            }
            Shape::Struct(ty, _) => {
                let root: TokenStream = std::iter::repeat_n(quote!(super::), self.depth).collect();
                let (module, name) = (
                    names::inner_module(ty.full_name.split('.').next().unwrap_or_default()),
                    names::upper_camel(ty.name()),
                );
                Held {
                    rust: quote!(#root #module::#name<'a>),
                    marker: quote!(rt::view::Nested<#root #module::#name<'a>>),
                }
            }
            Shape::List(_) | Shape::Map(..) => wrapped(self.container(shape)),
        }
    }
}

fn maybe(Held { rust, marker }: Held) -> Held {
    Held { rust: quote!(rt::Option<#rust>), marker: quote!(rt::view::Maybe<#marker>) }
}

fn members<'a>(body: &'a Struct, oneof: &Oneof) -> impl Iterator<Item = &'a Field> {
    body.fields.iter().filter(|field| field.oneof.as_ref() == Some(&oneof.name))
}

/// For `Debug`, which should not show the marker of the lifetime.
fn slots(body: &Struct) -> Vec<TokenStream> {
    let mut seen = HashSet::new();
    let names = body.fields.iter().map(|field| field.oneof.as_ref().unwrap_or(&field.name));
    let slots = names.filter(|name| seen.insert(*name)).map(|name| names::field(name));
    slots
        .map(|slot| {
            let label = slot.unraw().to_string();
            quote!(.field(#label, &self.#slot))
        })
        .collect()
}
