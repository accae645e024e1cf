//! What `include_xmldef!` expands to.

use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};
use xmldef_descriptor::Descriptor;

use super::handover::Handover;
use super::stand_ins::failure;
use crate::frontend::{Outline, load_from};
use crate::generate::rust::{self, Options};
use crate::source::inputs::Inputs;
use crate::source::{Error, Severity};

/// The items that `include_xmldef!` stands for.
#[derive(Debug)]
pub struct Expansion {
    /// The items that were generated just now.
    pub tokens: TokenStream,
    /// The items that the build script has generated already. rustc reads them far faster than an
    /// unoptimised macro can generate them.
    pub source: Option<String>,
}

/// Expands the macro's `input`. `caller` is the file in which it stands.
pub fn include_xmldef(input: TokenStream, caller: Option<&Path>) -> Expansion {
    let (path, options) = match arguments.parse2(input) {
        Ok(arguments) => arguments,
        Err(error) => {
            return Expansion { tokens: failure(error, &Outline::default()), source: None };
        }
    };
    let manifest = PathBuf::from(path.value().replace('\\', "/"));
    let base = base_folder(&manifest, caller);
    let handover = fresh_handover(&base.join(&manifest));

    if let Some(handover) = &handover {
        if options.is_empty()
            && let Some(source) = handover.plain_rust()
        {
            return Expansion { tokens: dependencies(&handover.inputs), source: Some(source) };
        }
        if let Some(descriptor) = handover.descriptor() {
            let tokens = generate(&descriptor, &handover.inputs, options, &handover.released);
            return Expansion { tokens, source: None };
        }
    }
    let mut outline = Outline::default();
    let tokens = match load_from(&base, &manifest, &mut outline) {
        Ok(compiled) => generate(&compiled.descriptor, &compiled.inputs, options, &[]),
        Err(error) => failure(errors_at(&path, &error), &outline),
    };
    Expansion { tokens, source: None }
}

/// The path and the options. A fault in those is reported later, when the schema's names are known.
fn arguments(input: ParseStream<'_>) -> syn::Result<(LitStr, TokenStream)> {
    let path = input.parse().map_err(|error| {
        syn::Error::new(error.span(), "expected the manifest's path, as a string")
    })?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok((path, input.parse()?))
}

/// The crate's root, unless `manifest` is found only beside the calling file.
fn base_folder(manifest: &Path, caller: Option<&Path>) -> PathBuf {
    let crate_root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    if !crate_root.join(manifest).exists()
        && let Some(folder) = caller.and_then(Path::parent)
        && folder.join(manifest).exists()
    {
        return folder.into();
    }
    crate_root
}

/// What the build script made of `manifest`, if no input has changed since.
fn fresh_handover(manifest: &Path) -> Option<Handover> {
    let out_dir = env::var_os("OUT_DIR")?;
    Handover::read(out_dir.as_ref(), manifest).filter(|handover| handover.inputs.are_unchanged())
}

fn generate(
    descriptor: &Descriptor,
    inputs: &Inputs,
    options: TokenStream,
    released: &[String],
) -> TokenStream {
    let items = syn::parse2(options).and_then(|options| {
        rust::tokens(descriptor, &Options { released: released.into(), ..options })
    });
    match items {
        Ok(items) => {
            let dependencies = dependencies(inputs);
            quote!(#dependencies #items)
        }
        Err(error) => failure(error, &Outline::of(descriptor)),
    }
}

/// Stable Rust has no other way for a macro to say which files it read.
fn dependencies(inputs: &Inputs) -> TokenStream {
    let mut items = TokenStream::new();
    for file in inputs.files() {
        if let Some(file) = file.to_str() {
            items.extend(quote!(
                const _: &[u8] = ::core::include_bytes!(#file);
            ));
        }
    }
    items
}

/// Each of a schema's errors, as one at the macro's `path`.
fn errors_at(path: &LitStr, error: &Error) -> syn::Error {
    let mut all: Option<syn::Error> = None;
    for diagnostic in error.diagnostics() {
        if diagnostic.severity() != Severity::Error {
            continue;
        }
        // rustc puts its own "error: " in front.
        let next =
            syn::Error::new(path.span(), diagnostic.to_string().trim_start_matches("error: "));
        match &mut all {
            Some(earlier) => earlier.combine(next),
            None => all = Some(next),
        }
    }
    all.unwrap_or_else(|| syn::Error::new(path.span(), error))
}
