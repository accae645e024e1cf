//! The struct that holds a live entity, and how the run time reaches into it.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::tables::type_fingerprint;
use xmldef_descriptor::{Side, Slot};

use super::{Subject, doc, docs, lower, names, numbered, upper};

impl Subject<'_> {
    pub(super) fn state(&self, position: usize) -> TokenStream {
        let entity = self.entity;
        let name = names::entity(&self.entity.name);
        let mut sides = vec![Side::Base, Side::Cell];
        sides.retain(|side| self.holds(*side));
        let mut fields = TokenStream::new();
        let mut writes = TokenStream::new();
        let mut checks = TokenStream::new();
        for &side in &sides {
            let part = lower(side);
            let held = upper(side, "Properties");
            let doc = doc(format_args!("What its {part} part holds."));
            fields.extend(quote!(#doc pub #part: #held,));
            writes.extend(quote!(self.#part.write_property(position, output);));
            checks.extend(quote!(self.#part.check_property(position)?;));
        }
        let pose = (entity.has(Side::Cell) && !entity.is_component).then(|| {
            fields.extend(quote!(#[doc = " Where it is."] pub pose: rt::entity::Pose,));
            quote! {
                fn pose(&self) -> rt::Option<&rt::entity::Pose> { Some(&self.pose) }
                fn pose_mut(&mut self) -> rt::Option<&mut rt::entity::Pose> { Some(&mut self.pose) }
            }
        });
        for slot in &entity.slots {
            let field = names::slot(&slot.name);
            let held = component(slot);
            let doc = docs::attributes(
                slot.doc.as_deref(),
                &format!("The component in `{}`.", slot.name),
            );
            fields.extend(quote!(#doc pub #field: super::#held,));
        }

        let mut reads = TokenStream::new();
        for &side in &sides {
            let part = lower(side);
            let mut positions = Vec::new();
            for (position, _) in self.values_of(side) {
                positions.push(position);
            }
            if !positions.is_empty() {
                reads.extend(quote!(#(#positions)|* => _ = self.#part.set(property),));
            }
        }
        let components = components(numbered(entity.slots.iter()), names::slot);
        let position = Literal::usize_unsuffixed(position);
        let entity_name = &entity.name;
        let fingerprint = type_fingerprint(&self.scope.schema.model, self.all, entity);
        let slots = self.slots_module();
        let replica = self.replica();
        let doc = doc(format_args!("All that a server holds of a `{entity_name}`."));
        let whole = (!entity.is_component).then(|| quote!(impl rt::entity::Entity for #name {}));
        quote! {
            #doc
            #[derive(Clone, Debug, Default, PartialEq)]
            pub struct #name { #fields }
            impl rt::entity::Definition for #name {
                const NAME: &'static str = #entity_name;
                const KIND: usize = #position;
                const TYPE_FINGERPRINT: u64 = #fingerprint;
                type Property = Property;
            }
            #whole
            impl rt::entity::Values for #name {
                fn write(&self, position: usize, output: &mut rt::Output<'_>) { #writes }
                fn check(&self, position: usize) -> rt::Validated { #checks Ok(()) }
                fn read(&mut self, position: usize, bytes: &[u8]) -> rt::Decoded {
                    rt::entity::Values::read_within(self, position, bytes, rt::entity::Limits::DEFAULT)
                }
                fn read_within(&mut self, position: usize, bytes: &[u8], limits: rt::entity::Limits) -> rt::Decoded {
                    let property = <Property as rt::Variants>::read_within(position, bytes, limits)?;
                    match position { #reads _ => {} }
                    Ok(())
                }
                fn members(&self) -> &'static [(&'static str, rt::Option<rt::EngineIds>)] {
                    <Property as rt::Variants>::MEMBERS
                }
                #pose
                #components
            }
            #slots
            #replica
        }
    }

    fn replica(&self) -> Option<TokenStream> {
        let components = components(self.client_slots(), names::field);
        self.entity.has(Side::Client).then(|| quote! {
            impl rt::entity::Values for ClientProperties {
                fn write(&self, position: usize, output: &mut rt::Output<'_>) { self.write_property(position, output); }
                fn read(&mut self, position: usize, bytes: &[u8]) -> rt::Decoded {
                    <Property as rt::Variants>::read(position, bytes).map(|property| self.set(property)).map(drop)
                }
                #components
            }
        })
    }

    fn slots_module(&self) -> Option<TokenStream> {
        let owner = names::entity(&self.entity.name);
        let constants = numbered(self.entity.slots.iter()).map(|(position, slot)| {
            let name = names::constant(&slot.name);
            let held = component(slot);
            let doc = doc(format_args!("The slot `{}`.", slot.name));
            quote! {
                #doc
                pub const #name: rt::entity::Slot<super::#owner, super::super::#held> = rt::entity::slot(#position);
            }
        });
        (!self.entity.slots.is_empty()).then(|| {
            quote! { #[doc = " Where its components are."] pub mod slots { use super::rt; #(#constants)* } }
        })
    }
}

/// The component's struct, as seen from `entities`.
fn component(slot: &Slot) -> TokenStream {
    let module = names::entity_module(&slot.component);
    let name = names::entity(&slot.component);
    quote!(#module::#name)
}

fn components<'a>(
    slots: impl Iterator<Item = (Literal, &'a Slot)>,
    field: fn(&str) -> syn::Ident,
) -> Option<TokenStream> {
    let mut positions = Vec::new();
    let mut fields = Vec::new();
    for (position, slot) in slots {
        positions.push(position);
        fields.push(field(&slot.name));
    }
    (!fields.is_empty()).then(|| {
        quote! {
            fn component(&self, slot: usize) -> rt::Option<&dyn rt::entity::Values> {
                match slot { #(#positions => Some(&self.#fields),)* _ => None }
            }
            fn component_mut(&mut self, slot: usize) -> rt::Option<&mut dyn rt::entity::Values> {
                match slot { #(#positions => Some(&mut self.#fields),)* _ => None }
            }
        }
    })
}
