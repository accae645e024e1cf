//! What `include_xmldef!` expands to.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};
use xmldef_descriptor::limits::{is_dotted_name, is_identifier};

use super::handover;
use crate::frontend::{Compiled, Outline, load_from};
use crate::generate::rust::{self, Options, names};
use crate::source::Order;
use crate::source::{Result, Severity};

/// Expands the macro's `input`. `caller` is the file in which it stands.
pub fn include_xmldef(input: TokenStream, caller: Option<&Path>) -> TokenStream {
    let (path, options) = match arguments.parse2(input) {
        Ok(arguments) => arguments,
        Err(error) => return failure(error, &Outline::default()),
    };
    let manifest = PathBuf::from(path.value().replace('\\', "/"));
    let mut outline = Outline::default();
    let (compiled, released) = match load(&manifest, caller, &mut outline) {
        Ok(compiled) => compiled,
        Err(error) => {
            let errors = error
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.severity() == Severity::Error);
            // rustc puts its own "error: " in front.
            let mut errors = errors.map(|error| {
                syn::Error::new(path.span(), error.to_string().trim_start_matches("error: "))
            });
            let mut all = errors.next().unwrap_or_else(|| syn::Error::new(path.span(), &error));
            all.extend(errors);
            return failure(all, &outline);
        }
    };
    match options
        .and_then(|options| rust::tokens(&compiled.descriptor, &Options { released, ..options }))
    {
        Ok(items) => {
            // Stable Rust has no other way for a macro to say which files it read.
            let files = compiled.inputs.files().filter_map(Path::to_str);
            quote! { #(const _: &[u8] = ::core::include_bytes!(#files);)* #items }
        }
        Err(error) => failure(error, &Outline::of(&compiled.descriptor)),
    }
}

/// A fault in the options is kept for later, when the schema's names are known.
fn arguments(input: ParseStream<'_>) -> syn::Result<(LitStr, syn::Result<Options>)> {
    let path = input.parse().map_err(|error| {
        syn::Error::new(error.span(), "expected the manifest's path, as a string")
    })?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok((path, syn::parse2(input.parse()?)))
}

fn load(
    manifest: &Path,
    caller: Option<&Path>,
    outline: &mut Outline,
) -> Result<(Compiled, Vec<String>)> {
    let crate_root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let beside_caller =
        caller.and_then(Path::parent).filter(|folder| folder.join(manifest).exists());
    let base = beside_caller.filter(|_| !crate_root.join(manifest).exists()).unwrap_or(&crate_root);
    let recorded = env::var_os("OUT_DIR")
        .and_then(|out_dir| handover::load(out_dir.as_ref(), &base.join(manifest)));
    recorded.map_or_else(|| Ok((load_from(base, manifest, outline)?, Vec::new())), Ok)
}

/// The errors, and stand-ins that keep the rest of the program from adding more.
///
/// rustc is silent about names missing from a module that holds a
/// `compile_error!`, and shows identical errors once. So each module repeats
/// the first error, and imports its names from nowhere for glob imports to find.
fn failure(errors: syn::Error, outline: &Outline) -> TokenStream {
    let first = errors.clone().into_iter().next().map(syn::Error::into_compile_error);
    let stand_in = |module: syn::Ident, mut items: Vec<syn::Ident>| {
        items.order();
        items.dedup();
        quote! {
            #[allow(missing_docs, unused_imports)]
            pub mod #module { #first #(pub use self::__failed::#items;)* }
        }
    };
    let mut seen = HashSet::new();
    let modules = outline
        .modules
        .iter()
        .filter(|(name, _)| is_identifier(name) && seen.insert(names::module(name).to_string()));
    let modules = modules.map(|(name, types)| {
        let types = types.iter().filter(|name| is_identifier(name));
        stand_in(
            names::module(name),
            types.flat_map(|name| [names::upper_camel(name), names::oneof_module(name)]).collect(),
        )
    });
    let methods = outline.methods.iter().filter(|name| is_dotted_name(name));
    let routes = methods.flat_map(|name| [names::route_constant(name), names::route_marker(name)]);
    let routes = stand_in(names::ident(names::ROUTES), routes.collect());
    let handlers = stand_in(names::ident(names::HANDLERS), Vec::new());
    let entities = stand_in(names::ident(names::ENTITIES), Vec::new());
    let views = stand_in(names::ident(names::VIEWS), Vec::new());
    let errors = errors.into_compile_error();
    quote! { #errors #(#modules)* #routes #handlers #entities #views }
}
