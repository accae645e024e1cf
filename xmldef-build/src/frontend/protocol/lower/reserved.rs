//! `<reserved>` in a struct, an enum or an entity.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use xmldef_descriptor::NumberRange;

use crate::source::Order;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::xml::parse_integer;
use crate::source::xml::{Attribute, Element};

/// The retired numbers and names of one declaration.
#[derive(Default)]
pub(super) struct Reserved<'a> {
    /// Sorted, with those that overlap or adjoin merged.
    pub ranges: Vec<NumberRange>,
    written: Vec<(RangeInclusive<i32>, Span)>,
    names: HashMap<&'a str, Span>,
}

impl<'a> Reserved<'a> {
    /// `single` is the attribute that gives one number, and `legal` the numbers that exist.
    pub fn of(
        parent: &'a Element,
        single: &str,
        legal: &RangeInclusive<i32>,
        report: &mut Report,
    ) -> Self {
        let mut written = Vec::new();
        let mut names = HashMap::new();
        for element in parent.children_named("reserved") {
            if [single, "range", "name"].iter().all(|name| element.attribute(name).is_none()) {
                report.error(
                    element.span,
                    format!("`<reserved>` needs the attribute `{single}`, `range` or `name`"),
                );
            }
            if let Some(attribute) = element.attribute(single)
                && let Some(number) = attribute.integer(legal.clone(), report)
            {
                written.push((number..=number, attribute.span));
            }
            if let Some(attribute) = element.attribute("range")
                && let Some(range) = range(attribute, legal, report)
            {
                written.push((range, attribute.span));
            }
            if let Some(attribute) = element.attribute("name")
                && let Some(name) = attribute.identifier(report)
            {
                names.insert(name, attribute.span);
            }
        }

        written.order_by_key(|(range, _)| *range.start());
        let mut ranges: Vec<NumberRange> = Vec::new();
        for (range, _) in &written {
            match ranges.last_mut() {
                Some(last) if *range.start() <= last.end.saturating_add(1) => {
                    last.end = last.end.max(*range.end())
                }
                _ => ranges.push(NumberRange { start: *range.start(), end: *range.end() }),
            }
        }
        Self { ranges, written, names }
    }

    /// For an entity, whose members have no numbers.
    pub fn names_of(parent: &'a Element, report: &mut Report) -> Self {
        let mut reserved = Self::default();
        for element in parent.children_named("reserved") {
            if let Some(attribute) = element.attribute("name")
                && let Some(name) = attribute.identifier(report)
            {
                reserved.names.insert(name, attribute.span);
            }
        }
        reserved
    }

    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for &name in self.names.keys() {
            names.push(name.to_owned());
        }
        names.order();
        names
    }

    pub fn check_number(
        &self,
        what: &str,
        number: i32,
        attribute: &Attribute,
        report: &mut Report,
    ) {
        let candidate = self.ranges.get(self.ranges.partition_point(|range| range.end < number));
        if candidate.is_some_and(|range| range.start <= number)
            && !report.is_full()
            && let Some((_, span)) = self.written.iter().find(|(range, _)| range.contains(&number))
        {
            report_reuse(what, attribute, *span, report);
        }
    }

    pub fn check_name(&self, what: &str, attribute: &Attribute, report: &mut Report) {
        if let Some(span) = self.names.get(attribute.text()) {
            report_reuse(what, attribute, *span, report);
        }
    }
}

pub(super) fn report_reuse(what: &str, attribute: &Attribute, reserved: Span, report: &mut Report) {
    report
        .error(attribute.span, format!("the {what} `{}` is reserved", attribute.text()))
        .label("used here")
        .also(reserved, "reserved here")
        .help("old peers and stored data still give it its old meaning, so choose another");
}

fn range(
    attribute: &Attribute,
    legal: &RangeInclusive<i32>,
    report: &mut Report,
) -> Option<RangeInclusive<i32>> {
    let text = attribute.text();
    let number = |text| {
        parse_integer(text).and_then(|n| i32::try_from(n).ok()).filter(|n| legal.contains(n))
    };
    // A `-` at the very start is a sign.
    let dash = text.match_indices('-').map(|(at, _)| at).find(|at| *at > 0);
    let range = dash.and_then(|at| Some(number(&text[..at])?..=number(&text[at + 1..])?));
    let range = range.filter(|range| !range.is_empty());
    if range.is_none() {
        report.error(attribute.span, format!("`{text}` is not a range")).help(format!(
            "write the lower and then the higher of two numbers from {} to {}, as in `10-19`",
            legal.start(),
            legal.end()
        ));
    }
    range
}
