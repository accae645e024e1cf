//! Laying the generated code out for people.
//!
//! prettyplease leaves a macro's contents as a run of tokens, and code that needs
//! a feature of the run time stands in a macro such as `rt::if_serde!`. The lists of an
//! entity's members do too. So each of those poses as a module while the file is formatted.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Item, parse_quote};

/// The macros other than `if_*` whose contents are items.
const LISTS: &[&str] = &["methods", "properties", "property_enum", "request", "unless_entity"];

pub(super) fn source(tokens: TokenStream) -> syn::Result<String> {
    let mut file: syn::File = syn::parse2(tokens)?;
    disguise_gates(&mut file.items);
    let formatted = prettyplease::unparse(&file);

    let mut source = String::with_capacity(formatted.len());
    for line in formatted.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        // Users' text is always in a literal or a comment, so it never starts a line.
        if let Some(rest) = code.strip_prefix("mod __gate_")
            && let Some((gate, body)) = rest.split_once(' ')
        {
            let indent = &line[..line.len() - code.len()];
            source += &format!("{indent}rt::{gate}! {body}");
        } else {
            source += line;
        }
    }
    Ok(source)
}

/// The lines of `items`, as they stand in a module at the top of a file.
pub(super) fn module_body(items: &TokenStream) -> syn::Result<String> {
    let module = source(quote!(mod any { #items }))?;
    let body = module.strip_prefix("mod any {\n").and_then(|rest| rest.strip_suffix("}\n"));
    // An empty module is one line.
    Ok(body.unwrap_or_default().into())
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
