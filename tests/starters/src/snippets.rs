//! The tutorial's blocks of code.

/// The blocks of `page` in this `language`, in their order.
pub fn snippets<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}
