//! The schema as Rust: types, routes, and thin calls into the run time's codec.

mod analysis;
mod codec;
mod docs;
mod entities;
mod enumeration;
mod field;
mod file;
mod format;
mod handlers;
mod initial;
pub(crate) mod names;
mod options;
mod positional;
mod rigid;
mod routes;
mod scope;
mod serde;
mod structure;
mod validate;
mod views;

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use xmldef_descriptor::resolved::Declaration;
use xmldef_descriptor::{Descriptor, Entities};

use analysis::Schema;
pub use file::RustGenerator;
pub(crate) use options::Options;
use scope::Scope;

/// All the items. It fails only if the options do not fit the schema.
pub(crate) fn tokens(descriptor: &Descriptor, options: &Options) -> syn::Result<TokenStream> {
    let schema = Schema::new(descriptor, options)?;
    let types = types_by_module(&schema, schema.model.declarations());
    Ok(tokens_around(&schema, types))
}

/// The items of `declarations`, by the id of their module. A method's structs stand with its entity.
fn types_by_module<'a>(
    schema: &Schema<'a>,
    declarations: impl IntoIterator<Item = &'a Declaration<'a>>,
) -> HashMap<u32, TokenStream> {
    let mut types: HashMap<u32, TokenStream> = HashMap::new();
    for declaration in declarations {
        let ty = declaration.ty();
        if schema.model.method_struct(ty.type_id).is_none() {
            let scope = Scope::module(schema, ty.module_id);
            types.entry(ty.module_id).or_default().extend(declare(scope, declaration));
        }
    }
    types
}

/// All the items, with `types` as the declarations of each module.
fn tokens_around(schema: &Schema<'_>, mut types: HashMap<u32, TokenStream>) -> TokenStream {
    let descriptor = schema.model.descriptor();
    let options = schema.options;
    let client = crate::package::client_profile(descriptor);
    let modules = descriptor.modules.iter().map(|module| {
        let doc =
            docs::attributes(module.doc.as_deref(), &format!("The module `{}`.", module.name));
        let types = types.remove(&module.module_id).unwrap_or_default();
        match schema.entities.filter(|_| module.name == Entities::MODULE) {
            Some(all) => {
                let items = entities::items(schema, all, &types, &client.package.schema_root_hash);
                self::module(&doc, &names::ident(names::ENTITIES), &items)
            }
            None => self::module(&doc, &names::module(&module.name), &types),
        }
    });
    let routes = module(
        &docs::attributes(None, "The id and the marker type of each route."),
        &names::ident(names::ROUTES),
        &routes::items(Scope::beside_modules(schema)),
    );

    let handlers = module(
        &docs::attributes(
            None,
            "What connections need, if xmldef-rt has the feature `connection` or `tokio`.",
        ),
        &names::ident(names::HANDLERS),
        &handlers::items(Scope::beside_modules(schema), &client),
    );
    let views = options.views.then(|| {
        let doc = docs::attributes(
            None,
            "The structs that hold strings, bytes or lists, as views of their bytes.",
        );
        module(&doc, &names::ident(names::VIEWS), &views::items(schema))
    });
    let embedded = Literal::byte_string(&descriptor.to_binary());

    // The user's paths are resolved here, where they were written.
    let runtime = &options.runtime;
    let mapped = schema.mapped.iter().map(|(type_id, target)| {
        let alias = names::mapped(*type_id);
        quote! { #[allow(dead_code)] type #alias = #target; }
    });
    quote! {
        use #runtime::__private as __xmldef;
        #(#mapped)*
        #(#modules)*
        #routes
        #handlers
        #views
        #[doc = " The schema's `descriptor.bin`, for a `DescriptorRegistry`."]
        #[allow(dead_code, unreachable_pub)]
        pub const DESCRIPTOR: &[u8] = #embedded;
    }
}

fn module(doc: &TokenStream, name: &syn::Ident, items: &TokenStream) -> TokenStream {
    // These lints judge the schema's names, sizes and numbers, or what the
    // program leaves unused. They say nothing of how the code is written.
    quote! {
        #doc
        #[allow(
            dead_code, deprecated, unreachable_pub, unused_imports,
            clippy::approx_constant, clippy::enum_variant_names, clippy::large_enum_variant,
            clippy::module_inception, clippy::pedantic, clippy::type_complexity,
            clippy::upper_case_acronyms, clippy::box_collection, clippy::disallowed_names,
            clippy::wrong_self_convention, clippy::new_ret_no_self
        )]
        pub mod #name {
            use super::__xmldef as rt;
            #items
        }
    }
}

fn declare(scope: Scope<'_>, declaration: &Declaration<'_>) -> TokenStream {
    match declaration {
        // Rust has `Option` for that.
        Declaration::Struct(body) if body.definition.wrapper => TokenStream::new(),
        Declaration::Struct(body) => structure::items(scope, body),
        Declaration::Enum(items) => enumeration::items(scope, items),
        Declaration::Alias(alias) => {
            let summary = format!("The alias `{}`.", alias.ty.full_name);
            let doc = docs::attributes(alias.ty.doc.as_deref(), &summary);
            let name = names::upper_camel(alias.ty.name());
            let target = scope.rust_type(&alias.target);
            quote! { #doc pub type #name = #target; }
        }
    }
}
