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
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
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
                self.runtime =
                    input.parse::<Token![=]>().and_then(|_| input.call(Path::parse_mod_style))?
            }
            "derive" => {
                let paths = |list: ParseStream<'_>| {
                    Ok(list
                        .parse_terminated(Path::parse_mod_style, Token![,])?
                        .into_iter()
                        .collect())
                };
                self.derives.push(Scoped::parse(input, paths)?);
            }
            "attribute" => self.attributes.push(Scoped::parse(input, Attribute::parse_outer)?),
            "map" => {
                let list;
                parenthesized!(list in input);
                let pair = |pair: ParseStream<'_>| {
                    Ok((pair.parse()?, pair.parse::<Token![=>]>().and_then(|_| pair.parse())?))
                };
                self.mapped.extend(list.parse_terminated(pair, Token![,])?);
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
        for path in self.derives.iter().flat_map(|scoped| scoped.items_for(ty)) {
            let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
            let full = quote!(#path).to_string();
            if !ours.iter().chain(implemented).any(|known| *known == name) && !seen.contains(&full)
            {
                seen.push(full);
                extra.push(path);
            }
        }
        let ours = ours.iter().map(|name| super::names::ident(name));
        let attributes = self.attributes.iter().flat_map(|scoped| scoped.items_for(ty));
        quote! { #[derive(#(#ours),* #(, #extra)*)] #(#attributes)* }
    }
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

    fn items_for(&self, ty: &Type) -> &[T] {
        let covers =
            |scope: String| ty.full_name == scope || ty.full_name.starts_with(&(scope + "."));
        if self.scope.as_ref().map(LitStr::value).is_none_or(covers) { &self.items } else { &[] }
    }
}
