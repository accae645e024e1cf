//! The words, strings, comments and signs of a `.proto` file, which protox does not show.

/// One token, and where it stands in its file.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }
}

/// Cuts up any text. Saying what is wrong with it is left to the parser.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        let (token, after) = rest.split_at(length_of_first(rest)?);
        rest = after;
        Some(Token { text: token, start })
    })
}

fn length_of_first(text: &str) -> Option<usize> {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let first = text.chars().next()?;
    let end = if text.starts_with("//") {
        text.find('\n')
    } else if let Some(inside) = text.strip_prefix("/*") {
        inside.find("*/").map(|at| at + "/**/".len())
    } else if matches!(first, '"' | '\'') {
        end_of_string(text, first)
    } else if is_word(first) {
        text.find(|character| !is_word(character))
    } else {
        Some(first.len_utf8())
    };
    Some(end.unwrap_or(text.len()))
}

fn end_of_string(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote || character == '\n' {
            return Some(at + 1);
        }
    }
    None
}
