//! A struct: its declaration, its oneofs and its default.

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::Type;
use xmldef_descriptor::resolved::{Field, Member, Oneof, Struct};

use super::field::{FieldCode, field_attributes, oneof_doc, oneof_module, oneof_path};
use super::scope::Scope;
use super::{codec, docs, initial, names, positional, rigid, serde, validate};

pub(super) fn items(scope: Scope<'_>, body: &Struct<'_>) -> TokenStream {
    let name = scope.name(body.ty);
    let fields: Vec<_> =
        body.fields.iter().map(|field| FieldCode::new(scope, Some(body), field)).collect();
    let declaration = declaration(scope, body);
    let oneofs: Vec<_> = body.oneofs.iter().map(|oneof| oneof_enum(scope, body, oneof)).collect();
    let oneofs = oneof_module(scope.own_name(body.ty), &oneofs);
    let blank = body.has_initial_values.then(|| {
        let value = literal(body, &first_values(scope, body, initial::when_absent));
        quote! { fn blank() -> Self { #value } }
    });
    let codec = codec::methods(scope, body, &fields);
    let rigid = rigid::items(scope, body, &fields);
    let validate = validate::method(scope, &fields);
    let serde = scope.schema.options.serde.then(|| serde::structure(&name, &fields));
    let is_of_entities = scope.schema.entities_module == Some(body.ty.module_id);
    let positional = is_of_entities.then(|| positional::structure(scope, &name, &fields));
    let full_name = &body.ty.full_name;
    quote! {
        #declaration
        #oneofs
        impl rt::Message for #name {
            const FULL_NAME: &'static str = #full_name;
        }
        impl rt::Fields for #name {
            #rigid
            #blank
            #codec
            #validate
        }
        #serde
        #positional
    }
}

fn declaration(scope: Scope<'_>, body: &Struct<'_>) -> TokenStream {
    let mut fields = TokenStream::new();
    for member in body.members() {
        let name = names::field(member.name());
        fields.extend(match member {
            Member::Field(field) => {
                let attributes = field_attributes(field);
                let held = scope.field_type(field);
                quote!(#attributes pub #name: #held,)
            }
            Member::Oneof(oneof) => {
                let doc = oneof_doc(oneof);
                let path = oneof_path(scope.own_name(body.ty), oneof);
                quote!(#doc pub #name: rt::Option<#path>,)
            }
        });
    }
    if body.definition.keep_unknown {
        let name = names::ident(names::UNKNOWN_FIELDS);
        fields.extend(quote! {
            #[doc = " What was received that this schema does not declare."]
            pub #name: rt::UnknownFields,
        });
    }

    let name = scope.name(body.ty);
    let mut derives = derives(scope.schema.is_copy(body.ty));
    let mut default = None;
    let values = first_values(scope, body, initial::when_new);
    if values.iter().all(Option::is_none) {
        derives.push("Default");
    } else {
        let value = literal(body, &values);
        default = Some(quote! { impl rt::Default for #name { fn default() -> Self { #value } } });
    }
    let attributes = scope.schema.options.attributes_for(body.ty, &derives, &["Default"]);
    let doc = docs::attributes(body.ty.doc.as_deref(), &summary(scope, body.ty));
    quote! {
        #doc
        #attributes
        pub struct #name { #fields }
        #default
    }
}

fn summary(scope: Scope<'_>, ty: &Type) -> String {
    let Some(found) = scope.schema.model.method_struct(ty.type_id) else {
        return format!("The struct `{}`.", ty.full_name);
    };
    let owner = found.method.declared_in.as_ref().unwrap_or(&found.entity.name);
    let method = &found.method.name;
    if found.is_arguments() {
        format!("The arguments of `{owner}.{method}`.")
    } else {
        format!("What `{owner}.{method}` returns.")
    }
}

/// What `value_of` gives for each member. `None` stands for its type's `Default`.
fn first_values(
    scope: Scope<'_>,
    body: &Struct<'_>,
    value_of: fn(Scope<'_>, &Field<'_>) -> Option<TokenStream>,
) -> Vec<Option<TokenStream>> {
    let mut values = Vec::new();
    for member in body.members() {
        values.push(match member {
            Member::Field(field) => value_of(scope, field),
            Member::Oneof(_) => None,
        });
    }
    values
}

/// `Self { … }`, with a value for each member.
fn literal(body: &Struct<'_>, values: &[Option<TokenStream>]) -> TokenStream {
    let mut fields = TokenStream::new();
    for (member, value) in body.members().into_iter().zip(values) {
        let name = names::field(member.name());
        let value = value.clone().unwrap_or_else(initial::default);
        fields.extend(quote!(#name: #value,));
    }
    if body.definition.keep_unknown {
        let name = names::ident(names::UNKNOWN_FIELDS);
        fields.extend(quote!(#name: rt::Default::default(),));
    }
    quote!(Self { #fields })
}

fn derives(is_copy: bool) -> Vec<&'static str> {
    if is_copy {
        vec!["Clone", "Copy", "Debug", "PartialEq"]
    } else {
        vec!["Clone", "Debug", "PartialEq"]
    }
}

fn oneof_enum(scope: Scope<'_>, owner: &Struct<'_>, oneof: &Oneof<'_>) -> TokenStream {
    let mut variants = TokenStream::new();
    let mut is_copy = true;
    for field in owner.fields_of(oneof) {
        let attributes = field_attributes(field);
        let name = names::upper_camel(field.name);
        let held = scope.in_oneofs().held_type(field);
        variants.extend(quote!(#attributes #name(#held),));
        is_copy &= scope.schema.is_field_copy(field);
    }
    let doc = oneof_doc(oneof);
    let attributes = scope.schema.options.attributes_for(owner.ty, &derives(is_copy), &["Default"]);
    let name = names::upper_camel(oneof.name);
    quote! { #doc #attributes pub enum #name { #variants } }
}
