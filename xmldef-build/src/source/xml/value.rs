//! Reading an attribute as a number, a flag, a keyword or a name.
//!
//! Spaces around a value and the letter case of a keyword do not matter. Each
//! reader reports what is wrong and returns `None`.

use std::fmt::Display;
use std::ops::RangeInclusive;

use xmldef_descriptor::limits::{MAX_NAME_LEN, is_dotted_name, is_identifier};

use crate::source::diagnostic::Report;
use crate::source::xml::{Attribute, Element};

/// Decimal or `0x` hex, with an optional sign. One that is too long for `i128` saturates.
pub(crate) fn parse_integer(text: &str) -> Option<i128> {
    let text = text.trim();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => (hex, 16),
        None => (digits, 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let magnitude = i128::from_str_radix(digits, radix).unwrap_or(i128::MAX);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

impl Attribute {
    pub(crate) fn text(&self) -> &str {
        self.value.trim()
    }

    pub(crate) fn integer<T>(&self, range: RangeInclusive<T>, report: &mut Report) -> Option<T>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let name = &self.name;
        let text = self.text();
        let Some(value) = parse_integer(text) else {
            report
                .error(self.span, format!("`{name}` must be a whole number, not `{text}`"))
                .help("numbers are decimal, or hex after `0x`");
            return None;
        };
        let value = T::try_from(value).ok().filter(|value| range.contains(value));
        if value.is_none() {
            let (min, max) = range.into_inner();
            report.error(self.span, format!("`{name}` must be from {min} to {max}, not {text}"));
        }
        value
    }

    pub(crate) fn keyword<T: Copy>(&self, words: &[(&str, T)], report: &mut Report) -> Option<T> {
        let mut legal = Vec::new();
        for &(word, value) in words {
            if word.eq_ignore_ascii_case(self.text()) {
                return Some(value);
            }
            legal.push(word);
        }
        self.report_illegal(&legal, report);
        None
    }

    fn report_illegal(&self, legal: &[&str], report: &mut Report) {
        let message = format!("`{}` is not a legal `{}`", self.text(), self.name);
        report.error(self.span, message).expected(self.text(), legal);
    }

    pub(crate) fn boolean(&self, report: &mut Report) -> Option<bool> {
        // XML Schema's boolean has these two spellings as well.
        match self.text() {
            "1" => Some(true),
            "0" => Some(false),
            _ => self.keyword(&[("true", true), ("false", false)], report),
        }
    }

    pub(crate) fn identifier(&self, report: &mut Report) -> Option<&str> {
        self.name_that(
            is_identifier,
            "ASCII letters, digits and `_`, with a letter before any digit",
            report,
        )
    }

    pub(crate) fn dotted_name(&self, report: &mut Report) -> Option<&str> {
        self.name_that(
            is_dotted_name,
            "ASCII identifiers joined by dots, as in `Avatar.move`",
            report,
        )
    }

    pub(crate) fn name_that(
        &self,
        is_valid: fn(&str) -> bool,
        form: &str,
        report: &mut Report,
    ) -> Option<&str> {
        let text = self.text();
        if is_valid(text) {
            return Some(text);
        }
        let draft = report.error(self.span, format!("`{text}` is not a valid `{}`", self.name));
        if text.len() <= MAX_NAME_LEN {
            draft.help(format!("use {form}"));
        } else {
            draft.help(format!("the limit is {MAX_NAME_LEN} characters"));
        }
        None
    }
}

impl Element {
    /// An attribute for which an empty value counts as absent.
    pub(crate) fn nonempty(&self, name: &str) -> Option<&Attribute> {
        self.attribute(name).filter(|attribute| !attribute.text().is_empty())
    }

    pub(crate) fn optional_text(&self, name: &str) -> Option<String> {
        self.nonempty(name).map(|attribute| attribute.text().into())
    }

    /// A boolean that is false unless given.
    pub(crate) fn flag(&self, name: &str, report: &mut Report) -> bool {
        self.attribute(name).and_then(|attribute| attribute.boolean(report)).unwrap_or(false)
    }
}
