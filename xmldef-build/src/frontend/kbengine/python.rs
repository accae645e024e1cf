//! The Python literals that a default can hold. Nothing is ever evaluated.

use std::collections::HashMap;

use crate::frontend::entities::numbers::leading_float;
use crate::source::limits::MAX_ENGINE_TYPE_DEPTH;

#[derive(Debug, PartialEq)]
pub(super) enum Literal {
    None,
    /// `True` and `False` too.
    Integer(i128),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    /// A list or a tuple.
    Sequence(Vec<Literal>),
    Dict(HashMap<String, Literal>),
}

impl Literal {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }
}

/// The literal, unless `text` is any other expression or none at all.
pub(super) fn parse(text: &str) -> Option<Literal> {
    let mut rest = Rest(text);
    rest.tuple("", 0).filter(|_| rest.0.is_empty())
}

struct Rest<'a>(&'a str);

impl Rest<'_> {
    /// The empty token stands for the end of the text.
    fn eat(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        if token.is_empty() {
            return self.0.is_empty();
        }
        let Some(rest) = self.0.strip_prefix(token) else { return false };
        self.0 = rest;
        true
    }

    /// Items up to `end`, and whether there was a comma.
    fn items<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<(Vec<T>, bool)> {
        let mut items = Vec::new();
        let mut has_comma = false;
        while !self.eat(end) {
            items.push(item(self)?);
            if !self.eat(",") {
                return self.eat(end).then_some((items, has_comma));
            }
            has_comma = true;
        }
        Some((items, has_comma))
    }

    fn tuple(&mut self, end: &str, depth: usize) -> Option<Literal> {
        match self.items(end, |rest| rest.literal(depth + 1))? {
            (mut items, false) if items.len() == 1 => items.pop(),
            (items, _) => Some(Literal::Sequence(items)),
        }
    }

    fn literal(&mut self, depth: usize) -> Option<Literal> {
        if depth > 2 * MAX_ENGINE_TYPE_DEPTH {
            None
        } else if self.eat("(") {
            self.tuple(")", depth)
        } else if self.eat("[") {
            Some(Literal::Sequence(self.items("]", |rest| rest.literal(depth + 1))?.0))
        } else if self.eat("{") {
            let entry = |rest: &mut Self| match (rest.literal(depth + 1)?, rest.eat(":")) {
                (Literal::Text(key), true) => Some((key, rest.literal(depth + 1)?)),
                _ => None,
            };
            let mut entries = HashMap::new();
            for (key, value) in self.items("}", entry)?.0 {
                entries.insert(key, value);
            }
            Some(Literal::Dict(entries))
        } else if self.eat("None") {
            Some(Literal::None)
        } else if self.eat("True") {
            Some(Literal::Integer(1))
        } else if self.eat("False") {
            Some(Literal::Integer(0))
        } else if self.eat("b") {
            let mut bytes = Vec::new();
            for character in self.string()?.chars() {
                bytes.push(u8::try_from(character).ok()?);
            }
            Some(Literal::Bytes(bytes))
        } else if self.eat("u") || self.0.starts_with(['"', '\'']) {
            self.string().map(Literal::Text)
        } else {
            self.number()
        }
    }

    fn number(&mut self) -> Option<Literal> {
        let end = self.0.find(|each: char| !each.is_ascii_alphanumeric() && !"+-.".contains(each));
        let (written, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        self.0 = rest;
        let digits = written.trim_start_matches(['+', '-']);
        // Python refuses a leading zero.
        let is_octal = digits.starts_with('0')
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && digits.contains(|each| each != '0');
        match crate::source::xml::parse_integer(written) {
            Some(number) => (!is_octal).then_some(Literal::Integer(number)),
            None => leading_float(written)
                .filter(|(_, is_whole)| *is_whole)
                .map(|(number, _)| Literal::Float(number)),
        }
    }

    fn string(&mut self) -> Option<String> {
        let mut rest = self.0.chars();
        let quote = rest.next().filter(|quote| matches!(quote, '"' | '\''))?;
        let mut text = String::new();
        loop {
            text.push(match rest.next()? {
                each if each == quote => break,
                '\\' => match rest.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    each @ ('\\' | '"' | '\'') => each,
                    width @ ('x' | 'u') => {
                        let digits: String =
                            rest.by_ref().take(if width == 'x' { 2 } else { 4 }).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    _ => return None,
                },
                each => each,
            });
        }
        self.0 = rest.as_str();
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::Literal::*;
    use super::parse;

    #[test]
    fn literals_are_read_and_expressions_are_not() {
        assert_eq!(parse("(1)"), Some(Integer(1)));
        assert_eq!(parse("1, -2.5,"), Some(Sequence(vec![Integer(1), Float(-2.5)])));
        assert_eq!(
            parse(r"[b'\x00', 'a\'']"),
            Some(Sequence(vec![Bytes(vec![0]), Text("a'".into())]))
        );
        assert_eq!(parse("{'a': ()}"), Some(Dict([("a".into(), Sequence(vec![]))].into())));
        for other in ["1+1", "[1]*3", "list()", "[010]", "[1", "{1: 2}", &"[".repeat(100_000)] {
            assert_eq!(parse(other), Option::None);
        }
    }
}
