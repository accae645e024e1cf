//! `doc` text as rustdoc, in which it stays text.

use proc_macro2::TokenStream;
use quote::quote;

/// The user's text, or `fallback`, which is our own Markdown.
pub(super) fn attributes(text: Option<&str>, fallback: &str) -> TokenStream {
    let text = text.unwrap_or_default().trim();
    if text.is_empty() {
        return attribute(fallback);
    }
    let mut attributes = TokenStream::new();
    for line in text.lines() {
        attributes.extend(attribute(&escape(line)));
    }
    attributes
}

fn attribute(line: &str) -> TokenStream {
    let line = if line.is_empty() { String::new() } else { format!(" {line}") };
    quote!(#[doc = #line])
}

pub(super) fn deprecation(is_deprecated: bool) -> Option<TokenStream> {
    is_deprecated.then(|| quote! { #[deprecated] })
}

/// One line with no Markdown in force: no code block, link, tag, list or heading.
fn escape(line: &str) -> String {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let after_number = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::new();
    for (at, character) in line.char_indices() {
        let opens_block = at == after_number && character.is_ascii_punctuation();
        let opens_url = line[at..].starts_with("://");
        if character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            // rustc refuses characters that turn the direction of text, even in a comment.
            escaped += &format!("&#{};", u32::from(character));
        } else if opens_block || opens_url || "\\`*_[]<>|~&!#".contains(character) {
            escaped.push('\\');
            escaped.push(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn markdown_is_switched_off_and_prose_is_left_alone() {
        assert_eq!(escape("    Hit points (0-100), 生命值."), "Hit points (0-100), 生命值.");
        assert_eq!(escape("```[x] <T> */"), r"\`\`\`\[x\] \<T\> \*/");
        assert_eq!(escape("12. see a://b\u{202e}"), r"12\. see a\://b&#8238;");
        assert_eq!(escape("- item"), r"\- item");
    }
}
