//! Parsing a `type` attribute, such as `map<string,list[common.Vector3]>`.

use xmldef_descriptor::limits::MAX_TYPE_DEPTH;

#[derive(Debug, PartialEq)]
pub(crate) enum TypeExpr<'a> {
    Name(&'a str),
    List(Box<TypeExpr<'a>>),
    Map(Box<TypeExpr<'a>>, Box<TypeExpr<'a>>),
    Entity(&'a str),
    Row(&'a str),
}

/// The error says what is wrong.
pub(crate) fn parse(text: &str) -> Result<TypeExpr<'_>, String> {
    let mut parser = Parser { rest: text };
    let expr = parser.expr(0)?;
    match parser.rest.trim() {
        "" => Ok(expr),
        extra => Err(format!("unexpected `{extra}` after the type")),
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expr(&mut self, depth: usize) -> Result<TypeExpr<'a>, String> {
        if depth > MAX_TYPE_DEPTH {
            return Err(format!("containers nest deeper than the limit of {MAX_TYPE_DEPTH}"));
        }
        let name = self.name()?;
        let close = if self.eat('<') {
            '>'
        } else if self.eat('[') {
            ']'
        } else {
            return Ok(TypeExpr::Name(name));
        };
        let expr = if name.eq_ignore_ascii_case("list") {
            TypeExpr::List(self.expr(depth + 1)?.into())
        } else if name.eq_ignore_ascii_case("map") {
            let key = self.expr(depth + 1)?;
            self.expect(',')?;
            TypeExpr::Map(key.into(), self.expr(depth + 1)?.into())
        } else if name.eq_ignore_ascii_case("entity") {
            TypeExpr::Entity(self.name()?)
        } else if name.eq_ignore_ascii_case("row") {
            TypeExpr::Row(self.name()?)
        } else {
            return Err(format!("`{name}` is not a container"));
        };
        self.expect(close)?;
        Ok(expr)
    }

    fn name(&mut self) -> Result<&'a str, String> {
        let rest = self.rest.trim_start();
        let end = rest
            .find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'))
            .unwrap_or(rest.len());
        let (name, rest) = rest.split_at(end);
        self.rest = rest;
        if name.is_empty() { Err(self.expected("a type's name")) } else { Ok(name) }
    }

    fn eat(&mut self, symbol: char) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(symbol) else { return false };
        self.rest = rest;
        true
    }

    fn expect(&mut self, symbol: char) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim_start().chars().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what} at the end"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_spaces_and_case_do_not_matter() {
        let list = TypeExpr::List(TypeExpr::Name("a.B").into());
        let expected = Ok(TypeExpr::Map(TypeExpr::Name("string").into(), list.into()));
        assert_eq!(parse("map<string,list<a.B>>"), expected);
        assert_eq!(parse(" Map [ string , LIST[a.B] ] "), expected);
    }

    #[test]
    fn faults_say_what_was_expected() {
        for (text, fault) in [
            ("", "expected a type's name at the end"),
            ("list<int32", "expected `>` at the end"),
            ("list<int32]", "expected `>`, found `]`"),
            ("map<int32>", "expected `,`, found `>`"),
            ("Vec<int32>", "`Vec` is not a container"),
            ("int32 x", "unexpected `x` after the type"),
        ] {
            assert_eq!(parse(text), Err(fault.into()));
        }
    }
}
