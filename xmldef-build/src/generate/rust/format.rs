//! Laying the generated code out for people.
//!
//! prettyplease leaves a macro's contents as a run of tokens, and code that needs
//! a feature of the run time stands in a macro such as `rt::if_serde!`. The lists of an
//! entity's members do too. So each of those poses as a module while the file is formatted.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{Item, parse_quote};

/// The macros other than `if_*` whose contents are items.
const LISTS: &[&str] = &["methods", "properties", "property_enum", "request", "unless_entity"];

pub(super) fn source(tokens: TokenStream) -> syn::Result<String> {
    let mut file: syn::File = syn::parse2(tokens)?;
    disguise_gates(&mut file.items);
    // Users' text is always in a literal or a comment, so it never starts a line.
    let restore = |line: &str| match line
        .trim_start()
        .strip_prefix("mod __gate_")
        .and_then(|rest| rest.split_once(' '))
    {
        Some((gate, body)) => {
            format!("{}rt::{gate}! {body}\n", &line[..line.len() - line.trim_start().len()])
        }
        None => format!("{line}\n"),
    };
    Ok(prettyplease::unparse(&file).lines().map(restore).collect())
}

fn disguise_gates(items: &mut [Item]) {
    for item in items {
        match item {
            Item::Mod(module) => {
                if let Some((_, items)) = &mut module.content {
                    disguise_gates(items);
                }
            }
            Item::Macro(call) => {
                let name = call.mac.path.segments.last().map(|last| last.ident.to_string());
                if let Some(gate) =
                    name.filter(|name| name.starts_with("if_") || LISTS.contains(&&**name))
                {
                    let module = format_ident!("__gate_{gate}");
                    let contents = &call.mac.tokens;
                    *item = parse_quote!(mod #module { #contents });
                    disguise_gates(std::slice::from_mut(item));
                }
            }
            _ => {}
        }
    }
}
