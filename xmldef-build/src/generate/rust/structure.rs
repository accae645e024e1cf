//! A struct: its declaration, its oneofs and its default.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, Oneof, Struct, Type};

use super::scope::Scope;
use super::{codec, docs, initial, names, positional, serde, validate};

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
    /// Whether it is a number, `bool` or enum that is left out when it is zero.
    pub is_plain_number: bool,
}

pub(super) fn items<'a>(scope: Scope<'a>, ty: &'a Type, definition: &'a Struct) -> TokenStream {
    let name = scope.name(ty);
    let members: Vec<_> =
        definition.fields.iter().map(|field| Member::new(scope, Some(ty), field)).collect();
    // A oneof stands where its first member does.
    let mut seen = HashSet::new();
    let slots: Vec<_> = members.iter().filter(|member| seen.insert(&member.slot)).collect();
    let declaration = declaration(scope, ty, definition, &slots);
    let blank = scope.schema.initialised.contains(&ty.type_id).then(|| {
        let value = literal(definition, &slots, |member| member.blank_value(scope));
        quote! { fn blank() -> Self { #value } }
    });
    let positional = (scope.schema.entities_module == Some(ty.module_id))
        .then(|| positional::structure(scope, &name, &members));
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
            #blank
            #codec
            #validate
        }
        #serde
        #positional
    }
}

impl<'a> Member<'a> {
    /// A property has no `owner`.
    pub fn new(scope: Scope<'a>, owner: Option<&Type>, field: &'a Field) -> Self {
        let shape = scope.shape(&field.type_ref);
        let is_bare = !field.can_be_unset();
        let default = Constant::nonzero_default(field, shape).filter(|_| is_bare);
        let mut codec = scope.codec(shape);
        if owner.is_some_and(|owner| scope.schema.is_boxed(owner, field)) {
            codec = quote!(rt::Boxed<#codec>);
        }
        let layout = match () {
            () if field.optional => quote!(rt::Optional<#codec>),
            () if field.oneof.is_some() || default.is_some() => quote!(rt::Always<#codec>),
            () => scope.bare_field(shape, field.unpacked),
        };
        let variant = field.oneof.as_ref().zip(owner).map(|(oneof, owner)| {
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
            is_plain_number: is_bare && default.is_none() && shape.is_packable(),
            default: default.map(|default| scope.constant(&default, shape)),
        }
    }

    /// What the field starts as, unless that is its type's `Default`.
    pub fn initial_value(&self, scope: Scope<'a>) -> Option<TokenStream> {
        match (self.field.initial(), self.shape) {
            (Some(value), _) => Some(initial::field(scope, self.field, Some(value))),
            // A message starts with its dicts' defaults, as with those of its other structs.
            (None, Shape::Struct(held, _))
                if self.field.entity.is_none() && scope.mapped(held).is_none() =>
            {
                None
            }
            (None, _) => self.blank_value(scope),
        }
    }

    /// What its absence decodes to, likewise.
    fn blank_value(&self, scope: Scope<'a>) -> Option<TokenStream> {
        let is_bare = !self.field.can_be_unset();
        match (self.shape, &self.default) {
            (Shape::Struct(..), _) if is_bare => initial::blank(scope, self.shape),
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
    slots: &[&Member<'a>],
) -> TokenStream {
    let fields = slots.iter().map(|member| slot(scope, ty, definition, member));
    let unknown = definition.keep_unknown.then(|| names::ident(names::UNKNOWN_FIELDS));
    let unknown = unknown.as_slice();

    let name = scope.name(ty);
    let default = slots.iter().any(|member| member.initial_value(scope).is_some()).then(|| {
        let value = literal(definition, slots, |member| member.initial_value(scope));
        quote! { impl rt::Default for #name { fn default() -> Self { #value } } }
    });

    let mut derives = derives(scope.schema.is_copy(ty));
    derives.extend(default.is_none().then_some("Default"));
    let attributes = scope.schema.options.attributes_for(ty, &derives, &["Default"]);
    let summary = match scope.schema.method_structs.get(&ty.type_id) {
        Some((entity, method)) if method.arguments_type_id == ty.type_id => {
            format!("The arguments of `{}.{}`.", entity.name, method.name)
        }
        Some((entity, method)) => format!("What `{}.{}` returns.", entity.name, method.name),
        None => format!("The struct `{}`.", ty.full_name),
    };
    let doc = docs::attributes(ty.doc.as_deref(), &summary);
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

/// `Self { … }`, where a field for which `value` has nothing gets its type's `Default`.
fn literal<'a>(
    definition: &Struct,
    slots: &[&Member<'a>],
    value: impl Fn(&Member<'a>) -> Option<TokenStream>,
) -> TokenStream {
    let names = slots.iter().map(|member| &member.slot);
    let values = slots.iter().map(|member| value(member).unwrap_or_else(initial::default));
    let unknown = definition.keep_unknown.then(|| names::ident(names::UNKNOWN_FIELDS)).into_iter();
    quote!(Self { #(#names: #values,)* #(#unknown: rt::Default::default(),)* })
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

pub(super) fn field_attributes(field: &Field) -> TokenStream {
    let doc = docs::attributes(field.doc.as_deref(), &format!("Field {}.", field.field_id));
    let deprecation = docs::deprecation(field.deprecated);
    quote!(#doc #deprecation)
}

pub(super) fn oneof_doc(oneof: &Oneof) -> TokenStream {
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
