//! The `routes` module: a constant and a marker type for each method.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::Direction;
use xmldef_descriptor::resolved::{Reply, Route};

use super::scope::Scope;
use super::{docs, names};

pub(super) fn items(scope: Scope<'_>) -> TokenStream {
    let mut items = TokenStream::new();
    for route in scope.schema.model.routes_by_id() {
        items.extend(items_of(scope, route));
    }
    items
}

fn items_of(scope: Scope<'_>, route: &Route<'_>) -> TokenStream {
    let method = route.method;
    let full_name = &method.full_name;
    let constant = names::route_constant(full_name);
    let marker = names::route_marker(full_name);
    let id: Literal = format!("{:#x}", method.route_id).parse().expect("a number is a token");
    let id_doc = docs::attributes(None, &format!("The id of the route `{full_name}`."));
    let doc = docs::attributes(method.doc.as_deref(), &format!("The route `{full_name}`."));
    let deprecation = docs::deprecation(method.deprecated);

    let kind = names::upper_camel(method.kind.as_str());
    let direction = names::upper_camel(method.direction.as_str());
    let requires_auth = method.requires_auth.then(|| {
        quote!(
            const REQUIRES_AUTH: bool = true;
        )
    });
    let timeout = method.timeout_ms.map(Literal::u32_unsuffixed).map(|ms| {
        quote!(const TIMEOUT: rt::Option<rt::Duration> = rt::Option::Some(rt::Duration::from_millis(#ms));)
    });
    let target = method
        .target_hint
        .as_ref()
        .map(|target| quote!(const TARGET: rt::Option<&'static str> = rt::Option::Some(#target);));
    // The generated types themselves, even where a user's type is mapped to one.
    let request = scope.path(route.request);
    let error = error(scope, route);
    let by_kind = match route.reply {
        Reply::Nothing => quote!(rt::SendRoute for #marker {}),
        Reply::Response(response) => {
            let response = scope.path(response);
            quote!(rt::CallRoute for #marker { type Response = #response; type Error = #error; })
        }
        Reply::Items(item) => {
            let item = scope.path(item);
            quote!(rt::StreamRoute for #marker { type Item = #item; type Error = #error; })
        }
    };
    let ways = match method.direction {
        Direction::Bidirectional => vec![quote!(ClientToServer), quote!(ServerToClient)],
        _ => vec![quote!(#direction)],
    };

    quote! {
        #id_doc
        #deprecation
        pub const #constant: u32 = #id;
        #doc
        #deprecation
        #[derive(Clone, Copy, Debug, Default)]
        pub struct #marker;
        impl rt::Route for #marker {
            const ID: u32 = #constant;
            const FULL_NAME: &'static str = #full_name;
            const KIND: rt::Kind = rt::Kind::#kind;
            const DIRECTION: rt::Direction = rt::Direction::#direction;
            #requires_auth
            #timeout
            #target
            type Request = #request;
        }
        impl #by_kind
        #(impl rt::#ways for #marker {})*
    }
}

pub(super) fn error(scope: Scope<'_>, route: &Route<'_>) -> TokenStream {
    route.error.as_ref().map_or(quote!(rt::Infallible), |error| scope.path(error.ty()))
}
