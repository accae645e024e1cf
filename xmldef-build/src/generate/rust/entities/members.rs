//! The enums `Property`, `BaseCall`, `CellCall` and `ClientCall`, with both encodings.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;
use xmldef_descriptor::{EngineIds, Side};

use super::{Subject, choose, doc, ids, lower, names, numbered, option, upper};
use crate::generate::rust::{positional, validate};

/// One variant. Its expressions have the reference `value` to work on.
struct Variant<'a> {
    name: &'a str,
    ids: Option<EngineIds>,
    held: TokenStream,
    write: TokenStream,
    read: TokenStream,
    check: Option<TokenStream>,
    /// The run time's `EngineCodec`.
    engine: TokenStream,
}

impl Subject<'_> {
    pub(super) fn property_enum(&self) -> TokenStream {
        let variants = self.entity.properties.iter().zip(&self.values).map(|(property, value)| {
            let name = &*property.field.name;
            let layout = &value.layout;
            let checks = validate::checks(self.scope, value, &quote!(*value));
            Variant {
                name,
                ids: property.engine_ids,
                held: self.scope.field_type(value.field),
                write: quote!(output.field::<#layout>(rt::PROPERTY_ID, value)),
                read: quote!(rt::read_property::<#layout>(#name, reader)),
                check: (!checks.is_empty()).then(|| quote!({ #checks Ok(()) })),
                engine: positional::layout(self.scope, value.field),
            }
        });
        let name = names::ident("Property");
        let group = names::ident("property");
        let doc = doc(format_args!("One of its properties, with a value."));
        let items = self.enumeration(&name, &self.entity.name, &group, &Vec::from_iter(variants));
        quote!(#doc #items)
    }

    pub(super) fn call_enum(&self, side: Side) -> Option<TokenStream> {
        let group = lower(side);
        let variants = self.methods(side).map(|method| {
            let arguments = names::upper_camel(&method.name);
            let held = quote!(#group::#arguments);
            let is_validated =
                self.scope.schema.model.structure(method.arguments_type_id).has_rules;
            let name = &*method.name;
            Variant {
                name,
                ids: method.engine_ids,
                write: quote!(rt::Fields::write_fields(value, output)),
                read: quote!(rt::read_arguments(#name, reader)),
                check: is_validated.then(|| quote!(rt::Message::validate(value))),
                engine: quote!(rt::engine::Dict<#held>),
                held,
            }
        });
        let variants = Vec::from_iter(variants);
        let owner = format!("{}.{}", self.entity.name, side.as_str());
        let doc = doc(format_args!("A call of one of its {} methods.", side.as_str()));
        let items = self.enumeration(&upper(side, "Call"), &owner, &group, &variants);
        (self.entity.has(side) || !variants.is_empty()).then(|| quote!(#doc #items))
    }

    fn enumeration(
        &self,
        name: &Ident,
        owner: &str,
        group: &Ident,
        variants: &[Variant<'_>],
    ) -> TokenStream {
        let mut declared = TokenStream::new();
        let mut members = TokenStream::new();
        let mut positions = TokenStream::new();
        let mut writes = TokenStream::new();
        let mut reads = TokenStream::new();
        let mut checks = TokenStream::new();
        for (position, variant) in numbered(variants.iter()) {
            let Variant { name, held, write, read, check, .. } = variant;
            let case = names::upper_camel(name);
            let constant = names::constant(name);
            let doc = doc(format_args!("`{name}`."));
            let ids = variant.ids.map(|_| quote!(ids::#group::#constant));
            let ids = option(ids);
            declared.extend(quote!(#doc #case(#held),));
            members.extend(quote!((#name, #ids),));
            positions.extend(quote!(Self::#case(_) => #position,));
            writes.extend(quote!(Self::#case(ref value) => #write,));
            reads.extend(quote!(#position => #read.map(Self::#case),));
            checks.extend(check.as_ref().map(|check| quote!(Self::#case(ref value) => #check,)));
        }
        let read = choose(&quote!(position), &reads, &quote!(rt::unknown_member()));
        let check = (!checks.is_empty()).then(
            || quote!(fn check(&self) -> rt::Validated { match *self { #checks _ => Ok(()) } }),
        );
        let engine = self.positional(name, variants);
        quote! {
            #[derive(Clone, Debug, PartialEq)]
            pub enum #name { #declared }
            impl rt::Variants for #name {
                const OWNER: &'static str = #owner;
                const MEMBERS: &'static [(&'static str, rt::Option<rt::EngineIds>)] = &[#members];
                fn position(&self) -> usize { match *self { #positions } }
                fn write(&self, output: &mut rt::Output<'_>) { match *self { #writes } }
                fn read_from(position: usize, reader: rt::Reader<'_>) -> rt::Decoded<Self> { #read }
                #check
            }
            rt::if_engine! { #engine }
        }
    }

    fn positional(&self, name: &Ident, variants: &[Variant<'_>]) -> TokenStream {
        let mut writes = TokenStream::new();
        let mut reads = TokenStream::new();
        for Variant { name, ids, engine, .. } in variants {
            let case = names::upper_camel(name);
            writes.extend(quote!(Self::#case(ref value) => writer.field::<#engine>(#name, value),));
            reads.extend(ids.map(ids::pattern).map(
                |pattern| quote!(#pattern => reader.field::<#engine>(#name).map(Self::#case),),
            ));
        }
        let read = choose(&quote!(id), &reads, &quote!(rt::unknown_member()));
        let format = positional::format(self.scope);
        quote! {
            impl rt::engine::PositionalMember for #name {
                #format
                fn write_engine(&self, writer: &mut rt::engine::Writer) -> rt::engine::Written {
                    match *self { #writes }
                }
                fn read_engine(id: rt::engine::MemberId, reader: &mut rt::engine::Reader<'_>) -> rt::Decoded<Self> {
                    use rt::engine::MemberId as Id;
                    #read
                }
            }
        }
    }
}
