//! The options of the Rust output, in the syntax that the macro and `RustGenerator` share.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitBool, LitStr, Path, Token, parenthesized, parse_quote};
use xmldef_descriptor::Type;

use crate::source::diagnostic::suggest;

const NAMES: &[&str] = &["serde", "views", "derive", "attribute", "map", "runtime"];

pub(crate) struct Options {
    pub serde: bool,
    pub views: bool,
    pub runtime: Path,
    pub derives: Vec<Scoped<Path>>,
    pub attributes: Vec<Scoped<Attribute>>,
    /// The full name of a struct, and the user's type that stands in for it.
    pub mapped: Vec<(LitStr, syn::Type)>,
    /// The client hashes that servers admit beside their own. Only the build script gives them.
    pub released: Vec<String>,
}

/// Additions for every type, or for the module or type that follows `for`.
pub(crate) struct Scoped<T> {
    items: Vec<T>,
    pub scope: Option<LitStr>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut options = Self {
            serde: false,
            views: false,
            runtime: parse_quote!(::xmldef_rt),
            derives: Vec::new(),
            attributes: Vec::new(),
            mapped: Vec::new(),
            released: Vec::new(),
        };
        while !input.is_empty() {
            options.parse_one(input)?;
            separator(input)?;
        }
        Ok(options)
    }
}

impl Options {
    fn parse_one(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let name: Ident = input.parse()?;
        match &*name.to_string() {
            "serde" => self.serde = switch(input)?,
            "views" => self.views = switch(input)?,
            "runtime" => {
                input.parse::<Token![=]>()?;
                self.runtime = input.call(Path::parse_mod_style)?;
            }
            "derive" => self.derives.push(Scoped::parse(input, parse_paths)?),
            "attribute" => self.attributes.push(Scoped::parse(input, Attribute::parse_outer)?),
            "map" => {
                let list;
                parenthesized!(list in input);
                while !list.is_empty() {
                    let name = list.parse()?;
                    list.parse::<Token![=>]>()?;
                    self.mapped.push((name, list.parse()?));
                    separator(&list)?;
                }
            }
            unknown => {
                let hint = match suggest::closest(unknown, NAMES.iter().copied()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("expected {}", suggest::one_of(NAMES)),
                };
                return Err(syn::Error::new(
                    name.span(),
                    format!("unknown option `{unknown}`; {hint}"),
                ));
            }
        }
        Ok(())
    }

    /// `#[derive]` with `ours` and the user's, then the user's attributes. The
    /// user's may repeat ours, or those `implemented` by hand, to no effect.
    pub(super) fn attributes_for(
        &self,
        ty: &Type,
        ours: &[&str],
        implemented: &[&str],
    ) -> TokenStream {
        let mut seen = Vec::new();
        let mut extra = Vec::new();
        for path in items_for(&self.derives, ty) {
            let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
            let full = quote!(#path).to_string();
            if !ours.contains(&&*name) && !implemented.contains(&&*name) && !seen.contains(&full) {
                seen.push(full);
                extra.push(path);
            }
        }
        let ours = ours.iter().map(|name| super::names::ident(name));
        let attributes = items_for(&self.attributes, ty);
        quote! { #[derive(#(#ours),* #(, #extra)*)] #(#attributes)* }
    }
}

/// The comma after an item of a list. The last item needs none.
fn separator(list: ParseStream<'_>) -> syn::Result<()> {
    if !list.is_empty() {
        list.parse::<Token![,]>()?;
    }
    Ok(())
}

fn parse_paths(list: ParseStream<'_>) -> syn::Result<Vec<Path>> {
    let mut paths = Vec::new();
    while !list.is_empty() {
        paths.push(list.call(Path::parse_mod_style)?);
        separator(list)?;
    }
    Ok(paths)
}

/// Nothing, `= true` or `= false`.
fn switch(input: ParseStream<'_>) -> syn::Result<bool> {
    Ok(input.parse::<Option<Token![=]>>()?.is_none() || input.parse::<LitBool>()?.value)
}

impl<T> Scoped<T> {
    fn parse(
        input: ParseStream<'_>,
        items: fn(ParseStream<'_>) -> syn::Result<Vec<T>>,
    ) -> syn::Result<Self> {
        let list;
        parenthesized!(list in input);
        let items = items(&list)?;
        let scope = input.parse::<Option<Token![for]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { items, scope })
    }

    fn covers(&self, ty: &Type) -> bool {
        let Some(scope) = &self.scope else { return true };
        let scope = scope.value();
        ty.full_name == scope || ty.full_name.starts_with(&(scope + "."))
    }
}

/// The additions among `all` that are for `ty`.
fn items_for<'a, T>(all: &'a [Scoped<T>], ty: &Type) -> Vec<&'a T> {
    let mut items = Vec::new();
    for scoped in all {
        if scoped.covers(ty) {
            for item in &scoped.items {
                items.push(item);
            }
        }
    }
    items
}
