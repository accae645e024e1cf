//! The `routes` module: a constant and a marker type for each method.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_rt::__private::descriptor::{Order, Shape};
use xmldef_rt::descriptor::{Descriptor, Method};
use xmldef_rt::route::Direction;

use super::scope::Scope;
use super::{docs, names};

pub(super) fn items(scope: Scope<'_>, descriptor: &Descriptor) -> TokenStream {
    let mut methods: Vec<_> = descriptor.methods.iter().collect();
    methods.order_by_key(|method| method.route_id);
    methods.into_iter().map(|method| route(scope, method)).collect()
}

fn route(scope: Scope<'_>, method: &Method) -> TokenStream {
    let full_name = &method.full_name;
    let (constant, marker) = (names::route_constant(full_name), names::route_marker(full_name));
    let id: Literal = format!("{:#x}", method.route_id).parse().expect("a number is a token");
    let id_doc = docs::attributes(None, &format!("The id of the route `{full_name}`."));
    let doc = docs::attributes(method.doc.as_deref(), &format!("The route `{full_name}`."));
    let deprecation = docs::deprecation(method.deprecated);

    let (kind, direction) =
        (names::upper_camel(method.kind.as_str()), names::upper_camel(method.direction.as_str()));
    let requires_auth = method.requires_auth.then(|| {
        quote!(
            const REQUIRES_AUTH: bool = true;
        )
    });
    let timeout = method.timeout_ms.map(Literal::u32_unsuffixed).map(|ms| {
        quote!(const TIMEOUT: rt::Option<rt::Duration> = rt::Option::Some(rt::Duration::from_millis(#ms));)
    });
    let request = body(scope, method.request_type_id);
    let error = error(scope, method);
    let answer = |type_id: Option<u32>| type_id.map(|type_id| body(scope, type_id));
    let by_kind = match (answer(method.response_type_id), answer(method.item_type_id)) {
        (Some(response), _) => {
            quote!(rt::CallRoute for #marker { type Response = #response; type Error = #error; })
        }
        (_, Some(item)) => {
            quote!(rt::StreamRoute for #marker { type Item = #item; type Error = #error; })
        }
        _ => quote!(rt::SendRoute for #marker {}),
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
            type Request = #request;
        }
        impl #by_kind
        #(impl rt::#ways for #marker {})*
    }
}

pub(super) fn error(scope: Scope<'_>, method: &Method) -> TokenStream {
    method.error_type_id.map_or(quote!(rt::Infallible), |type_id| body(scope, type_id))
}

/// The generated type itself: an alias could lead to a user's mapped type.
pub(super) fn body(scope: Scope<'_>, type_id: u32) -> TokenStream {
    match scope.schema.index.named_shape(type_id) {
        Shape::Struct(ty, _) | Shape::Enum(ty, _) => scope.path(ty),
        _ => unreachable!("a checked descriptor has only structs and enums as bodies"),
    }
}
