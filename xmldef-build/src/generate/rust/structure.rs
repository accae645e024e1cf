//! A struct: its declaration, its oneofs and its default.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, Oneof, Struct, Type};

use super::scope::Scope;
use super::{codec, docs, names, serde, validate};

/// A field, with all that the generated code says of it.
pub(super) struct Member<'a> {
    pub field: &'a Field,
    pub shape: Shape<'a>,
    pub id: Literal,
    /// The Rust field that holds it: its own, or its oneof's.
    pub slot: Ident,
    /// Its variant, if it is in a oneof.
    pub variant: Option<TokenStream>,
    /// The run time's `Codec` for one value.
    pub codec: TokenStream,
    /// The run time's `Field`.
    pub layout: TokenStream,
    /// Its default, if that is not zero.
    pub default: Option<TokenStream>,
}

pub(super) fn items<'a>(scope: Scope<'a>, ty: &'a Type, definition: &'a Struct) -> TokenStream {
    let name = names::upper_camel(ty.name());
    let members: Vec<_> =
        definition.fields.iter().map(|field| Member::new(scope, ty, field)).collect();
    let declaration = declaration(scope, ty, definition, &members);
    let oneofs = oneof_module(scope, ty, definition);
    let codec = codec::methods(scope, ty, definition, &members);
    let validate = validate::method(scope, &members);
    let serde = scope.schema.options.serde.then(|| serde::structure(&name, &members));
    let full_name = &ty.full_name;
    quote! {
        #declaration
        #oneofs
        impl rt::Message for #name {
            const FULL_NAME: &'static str = #full_name;
        }
        impl rt::Fields for #name {
            #codec
            #validate
        }
        #serde
    }
}

impl<'a> Member<'a> {
    fn new(scope: Scope<'a>, owner: &Type, field: &'a Field) -> Self {
        let shape = scope.shape(&field.type_ref);
        let is_bare = !field.optional && field.oneof.is_none();
        let default = Constant::nonzero_default(field, shape).filter(|_| is_bare);
        let mut codec = scope.codec(shape);
        if scope.schema.is_boxed(owner, field) {
            codec = quote!(rt::Boxed<#codec>);
        }
        let layout = match () {
            () if field.optional => quote!(rt::Optional<#codec>),
            () if field.oneof.is_some() || default.is_some() => quote!(rt::Always<#codec>),
            () => scope.bare_field(shape, field.unpacked),
        };
        let variant = field.oneof.as_ref().map(|oneof| {
            let (oneof, member) = (oneof_path(owner, oneof), names::upper_camel(&field.name));
            quote!(#oneof::#member)
        });
        Self {
            field,
            shape,
            id: Literal::u32_unsuffixed(field.field_id),
            slot: names::field(field.oneof.as_ref().unwrap_or(&field.name)),
            variant,
            codec,
            layout,
            default: default.map(|default| scope.constant(&default, field)),
        }
    }

    /// What the field starts as, unless that is its type's `Default`.
    fn initial_value(&self, scope: Scope<'_>) -> Option<TokenStream> {
        let is_bare = !self.field.optional && self.variant.is_none();
        match (self.shape, &self.default) {
            (Shape::Struct(held, _), _) if is_bare && scope.mapped(held).is_some() => {
                let codec = &self.codec;
                Some(quote!(<#codec as rt::Codec>::empty()))
            }
            (shape, Some(default)) if shape.is_byte_string() => {
                Some(quote!(rt::From::from(#default)))
            }
            (_, default) => default.clone().filter(|_| self.field.default_value.is_some()),
        }
    }
}

fn declaration<'a>(
    scope: Scope<'a>,
    ty: &'a Type,
    definition: &Struct,
    members: &[Member<'a>],
) -> TokenStream {
    // A oneof stands where its first member does.
    let mut seen = HashSet::new();
    let slots: Vec<_> = members.iter().filter(|member| seen.insert(&member.slot)).collect();
    let fields = slots.iter().map(|member| slot(scope, ty, definition, member));
    let unknown = definition.keep_unknown.then(|| names::ident(names::UNKNOWN_FIELDS));
    let unknown = unknown.as_slice();

    let name = names::upper_camel(ty.name());
    let initial_values: Vec<_> = slots.iter().map(|member| member.initial_value(scope)).collect();
    let default = initial_values.iter().any(Option::is_some).then(|| {
        let names = slots.iter().map(|member| &member.slot);
        let values =
            initial_values.into_iter().map(|value| value.unwrap_or(quote!(rt::Default::default())));
        quote! {
            impl rt::Default for #name {
                fn default() -> Self {
                    Self { #(#names: #values,)* #(#unknown: rt::Default::default(),)* }
                }
            }
        }
    });

    let mut derives = derives(scope.schema.is_copy(ty));
    derives.extend(default.is_none().then_some("Default"));
    let attributes = scope.schema.options.attributes_for(ty, &derives, &["Default"]);
    let doc = docs::attributes(ty.doc.as_deref(), &format!("The struct `{}`.", ty.full_name));
    quote! {
        #doc
        #attributes
        pub struct #name {
            #(#fields,)*
            #(#[doc = " What was received that this schema does not declare."] pub #unknown: rt::UnknownFields,)*
        }
        #default
    }
}

fn derives(is_copy: bool) -> Vec<&'static str> {
    ["Clone", "Copy", "Debug", "PartialEq"]
        .into_iter()
        .filter(|name| is_copy || *name != "Copy")
        .collect()
}

fn slot<'a>(
    scope: Scope<'a>,
    owner: &Type,
    definition: &Struct,
    member: &Member<'a>,
) -> TokenStream {
    let (field, name) = (member.field, &member.slot);
    if let Some(oneof) =
        definition.oneofs.iter().find(|oneof| Some(&oneof.name) == field.oneof.as_ref())
    {
        let (doc, path) = (oneof_doc(oneof), oneof_path(owner, &oneof.name));
        return quote!(#doc pub #name: rt::Option<#path>);
    }
    let (attributes, held) = (field_attributes(field), held_type(scope, owner, field));
    match field.optional {
        true => quote!(#attributes pub #name: rt::Option<#held>),
        false => quote!(#attributes pub #name: #held),
    }
}

fn held_type<'a>(scope: Scope<'a>, owner: &Type, field: &'a Field) -> TokenStream {
    let held = scope.rust_type(&field.type_ref);
    if scope.schema.is_boxed(owner, field) { quote!(rt::Box<#held>) } else { held }
}

fn field_attributes(field: &Field) -> TokenStream {
    let doc = docs::attributes(field.doc.as_deref(), &format!("Field {}.", field.field_id));
    let deprecation = docs::deprecation(field.deprecated);
    quote!(#doc #deprecation)
}

fn oneof_doc(oneof: &Oneof) -> TokenStream {
    docs::attributes(oneof.doc.as_deref(), &format!("The oneof `{}`.", oneof.name))
}

fn oneof_path(owner: &Type, oneof: &str) -> TokenStream {
    let (module, name) = (names::oneof_module(owner.name()), names::upper_camel(oneof));
    quote!(#module::#name)
}

fn oneof_module<'a>(scope: Scope<'a>, ty: &Type, definition: &'a Struct) -> Option<TokenStream> {
    let enums = definition.oneofs.iter().map(|oneof| {
        let members =
            definition.fields.iter().filter(|field| field.oneof.as_ref() == Some(&oneof.name));
        let is_copy = members.clone().all(|field| scope.schema.is_field_copy(field));
        let attributes = scope.schema.options.attributes_for(ty, &derives(is_copy), &["Default"]);
        let variants = members.map(|field| {
            let (attributes, name) = (field_attributes(field), names::upper_camel(&field.name));
            let held = held_type(scope.nested(), ty, field);
            quote!(#attributes #name(#held))
        });
        let (doc, name) = (oneof_doc(oneof), names::upper_camel(&oneof.name));
        quote! { #doc #attributes pub enum #name { #(#variants,)* } }
    });
    let doc = docs::attributes(None, &format!("The oneofs of `{}`.", ty.full_name));
    let name = names::oneof_module(ty.name());
    (!definition.oneofs.is_empty())
        .then(|| quote! { #doc pub mod #name { use super::rt; #(#enums)* } })
}
