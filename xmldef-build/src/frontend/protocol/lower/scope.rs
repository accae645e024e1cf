//! Names and numbers that must be unique.

use std::collections::HashMap;

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::xml::Attribute;

/// Names that must differ, also after a generator has recased them.
pub(super) struct Names<'a> {
    what: &'static str,
    by_snake_case: HashMap<String, &'a Attribute>,
    by_camel_case: HashMap<String, &'a Attribute>,
}

impl<'a> Names<'a> {
    pub fn new(what: &'static str) -> Self {
        Self { what, by_snake_case: HashMap::new(), by_camel_case: HashMap::new() }
    }

    /// The name that `name` would collide with.
    pub fn find(&self, name: &str) -> Option<&'a Attribute> {
        let by_snake = self.by_snake_case.get(&name.to_snake_case());
        by_snake.or_else(|| self.by_camel_case.get(&name.to_upper_camel_case())).copied()
    }

    pub fn claim(&mut self, attribute: &'a Attribute, report: &mut Report) {
        let what = self.what;
        let name = attribute.text();
        let snake = name.to_snake_case();
        let camel = name.to_upper_camel_case();
        let by_snake = self.by_snake_case.get(&snake).map(|first| (first, &snake));
        match by_snake.or(self.by_camel_case.get(&camel).map(|first| (first, &camel))) {
            Some((first, _)) if first.text() == name => {
                report
                    .error(attribute.span, format!("duplicate {what} name `{name}`"))
                    .label("declared again here")
                    .also(first.span, "first declared here");
            }
            Some((first, recased)) => {
                report
                    .error(
                        attribute.span,
                        format!(
                            "the {what} names `{}` and `{name}` collide once recased",
                            first.text()
                        ),
                    )
                    .label(format!("this also becomes `{recased}`"))
                    .also(first.span, format!("this becomes `{recased}`"))
                    .help(
                        "generated code follows each language's letter case, so rename one of them",
                    );
            }
            None => {
                self.by_snake_case.insert(snake, attribute);
                self.by_camel_case.insert(camel, attribute);
            }
        }
    }
}

/// Numbers that must differ.
pub(super) struct Numbers {
    what: &'static str,
    first_uses: HashMap<i64, Span>,
}

impl Numbers {
    pub fn new(what: &'static str) -> Self {
        Self { what, first_uses: HashMap::new() }
    }

    /// Whether `number`, which `attribute` gave, was still free.
    pub fn claim(&mut self, number: i64, attribute: &Attribute, report: &mut Report) -> bool {
        if let Some(&first) = self.first_uses.get(&number) {
            report
                .error(attribute.span, format!("duplicate {} {}", self.what, attribute.text()))
                .label("used again here")
                .also(first, "first used here");
            return false;
        }
        self.first_uses.insert(number, attribute.span);
        true
    }
}
