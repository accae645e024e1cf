//! For each side of a live entity: its trait, what that works on, and the dispatch of its calls.

use proc_macro2::TokenStream;
use quote::quote;
use xmldef_descriptor::{EntityMethod, Side};

use super::{Subject, choose, doc, lower, names, numbered, upper};

impl Subject<'_> {
    pub(super) fn behaviours(&self) -> TokenStream {
        let mut items = TokenStream::new();
        for side in Side::ALL {
            items.extend(numbered(self.methods(side)).map(|(at, method)| self.method(&at, method)));
            match side {
                _ if !self.entity.has(side) => {}
                Side::Client => items.extend(self.client()),
                _ => items.extend([self.part(side), self.server(side)]),
            }
        }
        items
    }

    /// Ties a struct of arguments to its method.
    fn method(&self, position: &proc_macro2::Literal, method: &EntityMethod) -> TokenStream {
        let owner = names::entity(&self.entity.name);
        let side = upper(method.side, "");
        let module = lower(method.side);
        let name = names::upper_camel(&method.name);
        let exposed =
            method.exposure.map(|_| quote!(impl rt::entity::Exposed for #module::#name {}));
        let two_way = method.returns_type_id.map(|_| {
            quote!(impl rt::entity::TwoWay for #module::#name { type Returns = #module::returns::#name; })
        });
        let calls = upper(method.side, "Call");
        quote! {
            impl rt::entity::Method for #module::#name {
                type Of = #owner;
                type Side = rt::entity::side::#side;
                type Call = #calls;
                const POSITION: usize = #position;
                fn into_call(self) -> #calls { #calls::#name(self) }
            }
            #exposed
            #two_way
        }
    }

    /// `Base` or `Cell`: the run time's `Part`, with a setter for each property.
    fn part(&self, side: Side) -> TokenStream {
        let owner = names::entity(&self.entity.name);
        let name = upper(side, "");
        let accessors = self.values_of(side).map(|(position, value)| {
            let property = value.field.name;
            let slot = &value.slot;
            let held = self.scope.field_type(value.field);
            let set = names::accessor("set", property);
            let edit = (!value.field.value_type.is_number()).then(|| {
                let doc = doc(format_args!("`{property}`, to be changed in place."));
                let edit = names::accessor("edit", property);
                quote!(#doc pub fn #edit(&mut self) -> &mut #held { &mut rt::entity::edit(&mut self.0, #position).#slot })
            });
            let doc = doc(format_args!("Sets `{property}`."));
            quote! {
                #doc
                pub fn #set(&mut self, value: #held) { rt::entity::edit(&mut self.0, #position).#slot = value; }
                #edit
            }
        });
        // Through `DerefMut` alone, `this.move_to(this.pose().position)` would not compile.
        let moves = (side == Side::Cell).then(|| {
            quote! {
                #[doc = " Moves it."]
                pub fn move_to(&mut self, position: [f32; 3]) { self.0.move_to(position); }
                #[doc = " Sets its yaw, pitch and roll."]
                pub fn turn_to(&mut self, direction: [f32; 3]) { self.0.turn_to(direction); }
                #[doc = " Sets both, whatever its `<Volatile>` says."]
                pub fn teleport(&mut self, to: rt::entity::Pose) { self.0.teleport(to); }
            }
        });
        let inner = quote!(rt::entity::Part<'w, #owner, rt::entity::side::#name>);
        let doc = doc(format_args!(
            "The {} part of a live one. It derefs to its properties.",
            side.as_str()
        ));
        quote! {
            #doc
            pub struct #name<'w>(#inner);
            impl #name<'_> { #(#accessors)* #moves }
            impl<'w> rt::Deref for #name<'w> {
                type Target = #inner;
                fn deref(&self) -> &Self::Target { &self.0 }
            }
            impl rt::DerefMut for #name<'_> {
                fn deref_mut(&mut self) -> &mut Self::Target { &mut self.0 }
            }
        }
    }

    fn server(&self, side: Side) -> TokenStream {
        let owner = names::entity(&self.entity.name);
        let part = upper(side, "");
        let field = lower(side);
        let [behaviour, calls, properties] =
            ["Behaviour", "Call", "Properties"].map(|suffix| upper(side, suffix));
        let (signatures, arms) = self.dispatch(side, &quote!(&mut #part<'_>));
        let doc = doc(format_args!("What its {field} part does."));
        quote! {
            #doc
            pub trait #behaviour: rt::Send + 'static {
                #[doc = " The part has come to life."]
                fn created(&mut self, this: &mut #part<'_>) {}
                #[doc = " The part is about to end."]
                fn destroying(&mut self, this: &mut #part<'_>) {}
                #[doc = " The client that owned the entity is gone, or has been given another."]
                fn link_lost(&mut self, this: &mut #part<'_>) {}
                #signatures
            }
            impl rt::entity::HasPart<rt::entity::side::#part> for #owner {
                type Properties = #properties;
                type Part<'w> = #part<'w>;
                type Behaviour = dyn #behaviour;
                type Call = #calls;
                fn properties(&self) -> &#properties { &self.#field }
                fn properties_mut(&mut self) -> &mut #properties { &mut self.#field }
                fn wrap(part: rt::entity::Part<'_, Self, rt::entity::side::#part>) -> #part<'_> { #part(part) }
                fn hook(behaviour: &mut dyn #behaviour, this: &mut #part<'_>, hook: rt::entity::Hook) {
                    match hook {
                        rt::entity::Hook::Created => behaviour.created(this),
                        rt::entity::Hook::Destroying => behaviour.destroying(this),
                        rt::entity::Hook::LinkLost => behaviour.link_lost(this),
                        _ => {}
                    }
                }
                fn call(behaviour: &mut dyn #behaviour, this: &mut #part<'_>, call: #calls) -> rt::entity::Returned {
                    match call { #arms }
                }
            }
        }
    }

    fn client(&self) -> TokenStream {
        let owner = names::entity(&self.entity.name);
        let (signatures, arms) = self.dispatch(Side::Client, &quote!(&Client<'_>));
        let mut cases = TokenStream::new();
        let mut changes = TokenStream::new();
        for (position, value) in self.values_of(Side::Client) {
            let doc = doc(format_args!("`{}`.", value.field.name));
            let case = names::upper_camel(value.field.name);
            cases.extend(quote!(#doc #case,));
            changes.extend(quote!(#position => behaviour.changed(this, Changed::#case),));
        }
        let changed = choose(&quote!(position), &changes, &quote!({}));
        quote! {
            #[doc = " A client's copy of one. It derefs to its properties."]
            pub type Client<'r> = rt::entity::Replica<'r, #owner>;
            #[doc = " Which property has a new value."]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum Changed { #cases }
            #[doc = " What it does on a client."]
            pub trait ClientBehaviour: rt::Send + 'static {
                #[doc = " It has come into view, or become this client's own."]
                fn entered(&mut self, this: &Client<'_>) {}
                #[doc = " It is about to go."]
                fn left(&mut self, this: &Client<'_>) {}
                #[doc = " A property has a new value."]
                fn changed(&mut self, this: &Client<'_>, property: Changed) {}
                #[doc = " Its position or direction has."]
                fn moved(&mut self, this: &Client<'_>) {}
                #signatures
            }
            impl rt::entity::Replicated for #owner {
                type Properties = ClientProperties;
                type Behaviour = dyn ClientBehaviour;
                type Call = ClientCall;
                fn notify(behaviour: &mut dyn ClientBehaviour, this: &Client<'_>, event: rt::entity::ReplicaEvent) {
                    match event {
                        rt::entity::ReplicaEvent::Entered => behaviour.entered(this),
                        rt::entity::ReplicaEvent::Left => behaviour.left(this),
                        rt::entity::ReplicaEvent::Moved => behaviour.moved(this),
                        rt::entity::ReplicaEvent::Changed(position) => { #changed }
                    }
                }
                fn call(behaviour: &mut dyn ClientBehaviour, this: &Client<'_>, call: ClientCall) {
                    match call { #arms }
                }
            }
        }
    }

    /// The trait's methods, and the arms that call them.
    fn dispatch(&self, side: Side, this: &TokenStream) -> (TokenStream, TokenStream) {
        let module = lower(side);
        let calls = upper(side, "Call");
        let mut signatures = TokenStream::new();
        let mut arms = TokenStream::new();
        for method in self.methods(side) {
            let function = names::behaviour_method(&method.name);
            let name = names::upper_camel(&method.name);
            let doc = doc(format_args!("The method `{}`.", method.name));
            let call = quote!(behaviour.#function(this, arguments));
            let (returns, call) = match (side, method.returns_type_id) {
                (Side::Client, _) => (None, call),
                (_, None) => (None, quote!({ #call; None })),
                (_, Some(_)) => {
                    (Some(quote!(-> #module::returns::#name)), quote!(Some(rt::Box::new(#call))))
                }
            };
            signatures.extend(quote! {
                #doc fn #function(&mut self, this: #this, arguments: #module::#name) #returns;
            });
            arms.extend(quote!(#calls::#name(arguments) => #call,));
        }
        (signatures, arms)
    }
}
