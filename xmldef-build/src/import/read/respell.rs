//! Respelling what protoc parses and protox does not.
//!
//! Above all that is editions, which become proto2. Their grammars differ only in the first line, in
//! labels, in the quotes of reserved names, and in `export`, `local` and `import option`. What an
//! edition *means* is in its `features`. Those are ordinary options, and `lower` reads them.

use std::ops::Range;

use super::tokens::{Token, tokens};

/// The editions whose defaults `lower` knows. They agree on all that touches the wire.
const KNOWN: [&str; 2] = ["2023", "2024"];

const QUOTES: [char; 2] = ['"', '\''];

/// The words that start a statement in a message, other than a field that needs a label.
const STATEMENTS: [&str; 10] = [
    "enum",
    "extend",
    "extensions",
    "message",
    "oneof",
    "option",
    "optional",
    "repeated",
    "required",
    "reserved",
];

/// What each reserved name gains in front, because protox refuses one that starts with `_`.
pub(super) const RESERVED_PREFIX: char = 'r';

/// A file's text as protox can parse it.
#[derive(Default)]
pub(super) struct Respelled {
    pub text: String,
    pub is_edition: bool,
    /// Each change in order: its place in the original, and in `text`.
    edits: Vec<(Range<usize>, Range<usize>)>,
}

/// The error is the place of an edition that is not known.
pub(super) fn respell(original: &str) -> Result<Respelled, Range<usize>> {
    let code: Vec<_> = tokens(original).filter(|token| !token.is_comment()).collect();
    let mut respelled = Respelled::default();
    let mut rest = &code[..];
    if let [keyword, _, edition, after @ ..] = rest
        && keyword.text == "edition"
    {
        if !KNOWN.contains(&edition.text.trim_matches(QUOTES)) {
            return Err(edition.start..edition.end());
        }
        respelled.is_edition = true;
        respelled.replace(original, keyword.start..keyword.end(), "syntax");
        respelled.replace(original, edition.start..edition.end(), "\"proto2\"");
        rest = after;
    }

    let mut blocks = Vec::new();
    while !rest.is_empty() {
        let (whole, after) = rest.split_at(length_of_statement(rest));
        rest = after;
        let statement = respelled.without_visibility(original, whole);
        respelled.statement(original, statement, blocks.last().copied());
        match statement.last().map(|token| token.text) {
            Some("{") => blocks.push(statement[0].text),
            Some("}") => {
                blocks.pop();
            }
            _ => {}
        }
    }
    respelled.replace(original, original.len()..original.len(), "");
    Ok(respelled)
}

/// The tokens up to the `;`, `{` or `}` that ends the first statement. An option's value may hold those.
fn length_of_statement(code: &[Token<'_>]) -> usize {
    let is_option = code[0].text == "option";
    let mut depth = 0_usize;
    for (position, token) in code.iter().enumerate() {
        match token.text {
            "[" => depth += 1,
            "{" if is_option || depth > 0 => depth += 1,
            "]" | "}" if depth > 0 => depth -= 1,
            ";" | "{" | "}" if depth == 0 => return position + 1,
            _ => {}
        }
    }
    code.len()
}

impl Respelled {
    /// The place in the original of `offset` in the respelled text.
    pub fn original(&self, offset: usize) -> usize {
        let earlier = self.edits.partition_point(|(_, new)| new.start <= offset);
        match self.edits[..earlier].last() {
            None => offset,
            Some((old, new)) if offset == new.start || offset < new.end => old.start,
            Some((old, new)) => old.end + (offset - new.end),
        }
    }

    /// Copies the original up to `old`, and then writes `new` in its place.
    fn replace(&mut self, original: &str, old: Range<usize>, new: &str) {
        let copied = self.edits.last().map_or(0, |(old, _)| old.end);
        self.text += &original[copied..old.start];
        let start = self.text.len();
        self.text += new;
        self.edits.push((old, start..self.text.len()));
    }

    fn without_visibility<'t>(&mut self, original: &str, code: &'t [Token<'t>]) -> &'t [Token<'t>] {
        if let [visibility, kind, _, brace] = code
            && self.is_edition
            && matches!(visibility.text, "export" | "local")
            && matches!(kind.text, "message" | "enum")
            && brace.text == "{"
        {
            self.replace(original, visibility.start..kind.start, "");
            return &code[1..];
        }
        code
    }

    /// `block` is the first word of the block that holds the statement.
    fn statement(&mut self, original: &str, code: &[Token<'_>], block: Option<&str>) {
        let [first, second, .., last] = code else { return };
        if first.text == "import" && second.text == "option" && self.is_edition {
            self.replace(original, first.start..last.end(), ";");
        } else if first.text == "reserved" && code.iter().all(|token| token.text != "=") {
            self.reserved_names(original, &code[1..]);
        } else if first.text == "extensions" && second.text.starts_with(char::is_numeric) {
            // protox takes no options after a single number, and extensions are not carried anyway.
            if let Some(bracket) = code.iter().find(|token| token.text == "[") {
                self.replace(original, bracket.start..last.start, "");
            }
        } else {
            let is_map = first.text == "map" && second.text == "<";
            let is_field =
                matches!(block, Some("message" | "extend")) && !STATEMENTS.contains(&first.text);
            if self.is_edition && is_field && !is_map {
                self.replace(original, first.start..first.start, "optional ");
            }
            self.negative_words(original, code);
        }
    }

    fn reserved_names(&mut self, original: &str, list: &[Token<'_>]) {
        let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let is_name = |token: &&Token<'_>| {
            let is_bare =
                token.text.starts_with(is_word) && !token.text.starts_with(char::is_numeric);
            if self.is_edition { is_bare } else { token.text.starts_with(QUOTES) }
        };
        // A list of numbers has words too: `to` and `max`.
        if !list.first().is_some_and(|first| is_name(&first)) {
            return;
        }
        for token in list.iter().filter(is_name).collect::<Vec<_>>() {
            // protoc takes any string, though only a name reserves anything.
            let name =
                Some(token.text.trim_matches(QUOTES)).filter(|name| name.chars().all(is_word));
            let quoted = format!("\"{RESERVED_PREFIX}{}\"", name.unwrap_or_default());
            self.replace(original, token.start..token.end(), &quoted);
        }
    }

    /// protox takes `-inf` only as a default, so a custom option gets it as a string.
    fn negative_words(&mut self, original: &str, code: &[Token<'_>]) {
        for window in code.windows(4) {
            if let [name, equals, minus, word] = window
                && name.text != "default"
                && (equals.text, minus.text) == ("=", "-")
                && matches!(word.text, "inf" | "nan")
            {
                self.replace(original, minus.start..word.end(), &format!("\"-{}\"", word.text));
            }
        }
    }
}
