//! `<validate>`.

use serde_json::{Number, Value};
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, Rule};

use crate::frontend::protocol::syntax::literal;
use crate::source::diagnostic::Report;
use crate::source::xml::{Attribute, Element};

/// A pair of attributes that bound one measure of a value.
struct Bounds {
    names: [&'static str; 2],
    applies_to: &'static str,
    rules: [fn(Number) -> Rule; 2],
}

fn count(bound: &Number) -> u32 {
    bound.as_u64().and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX)
}

const VALUE: Bounds =
    Bounds { names: ["min", "max"], applies_to: "numbers", rules: [Rule::Min, Rule::Max] };
const LENGTH: Bounds = Bounds {
    names: ["minLength", "maxLength"],
    applies_to: "strings and bytes",
    rules: [|n| Rule::MinLength(count(&n)), |n| Rule::MaxLength(count(&n))],
};
const ITEMS: Bounds = Bounds {
    names: ["minItems", "maxItems"],
    applies_to: "lists and maps",
    rules: [|n| Rule::MinItems(count(&n)), |n| Rule::MaxItems(count(&n))],
};
const ALL: [Bounds; 3] = [VALUE, LENGTH, ITEMS];

/// The rules of `element`, a field whose type is `shape` and is written `spelled`.
pub(super) fn lower(
    element: &Element,
    field: &Field,
    shape: Shape<'_>,
    spelled: &str,
    default: Option<&Constant<'_>>,
    report: &mut Report,
) -> Vec<Rule> {
    let mut rules = Vec::new();
    if find(element, "required", report)
        .is_some_and(|required| is_required(required, field, shape, report))
    {
        rules.push(Rule::Required);
    }
    let applies = |bounds: &Bounds| shape.admits(&bounds.rules[0](0.into()));
    let fitting = ALL.into_iter().find(applies);
    for bounds in ALL {
        let [min, max] = [0, 1].map(|end| {
            let name = bounds.names[end];
            let attribute = find(element, name, report)?;
            if !applies(&bounds) {
                let instead =
                    fitting.as_ref().map(|it| format!("; did you mean `{}`?", it.names[end]));
                report
                    .error(attribute.name_span, format!("`{name}` does not apply to `{spelled}`"))
                    .help(format!(
                        "it is for {}{}",
                        bounds.applies_to,
                        instead.unwrap_or_default()
                    ));
                return None;
            }
            Some((bound(attribute, shape, report)?, attribute))
        });

        if let (Some((low, min)), Some((high, max))) = (&min, &max)
            && is_less(high, low)
        {
            report
                .error(
                    min.span,
                    format!("`{}` is greater than `{}`, so no value can pass", min.name, max.name),
                )
                .also(max.span, "the upper bound");
        } else if let (Some(measure), Some(given)) =
            (default.and_then(measure), element.attribute("default"))
        {
            let below = min.as_ref().filter(|(low, _)| is_less(&measure, low));
            if let Some((_, broken)) =
                below.or(max.as_ref().filter(|(high, _)| is_less(high, &measure)))
            {
                report
                    .error(
                        given.span,
                        format!("the default breaks the field's own rule `{}`", broken.name),
                    )
                    .also(broken.span, "the rule");
            }
        }
        rules.extend(
            bounds.rules.iter().zip([min, max]).filter_map(|(rule, bound)| Some(rule(bound?.0))),
        );
    }
    rules
}

/// The rule `name`, from whichever `<validate>` of the field gives it.
fn find<'a>(field: &'a Element, name: &str, report: &mut Report) -> Option<&'a Attribute> {
    let mut given = field.children.iter().filter_map(|validate| validate.attribute(name));
    let first = given.next()?;
    if let Some(again) = given.next() {
        report
            .error(again.name_span, format!("the rule `{name}` is given twice"))
            .also(first.name_span, "first here");
    }
    Some(first)
}

fn is_required(
    attribute: &Attribute,
    field: &Field,
    shape: Shape<'_>,
    report: &mut Report,
) -> bool {
    if attribute.boolean(report) != Some(true) {
        return false;
    }
    if field.oneof.is_some() {
        report
            .error(attribute.name_span, "a member of a oneof cannot be required")
            .help("no other member could then be chosen");
    } else if !field.optional && matches!(shape, Shape::Struct(..)) {
        report
            .warning(
                attribute.name_span,
                "`required` has no effect on a plain struct field, which is always there",
            )
            .help("add optional=\"true\" to tell an absent struct from a default one");
    }
    true
}

fn bound(attribute: &Attribute, shape: Shape<'_>, report: &mut Report) -> Option<Number> {
    if !VALUE.names.contains(&&*attribute.name) {
        return attribute.integer(0..=u32::MAX, report).map(Number::from);
    }
    let Value::Number(number) = literal::constant(attribute, shape, report)?.to_json() else {
        report.error(attribute.span, format!("`{}` must be a finite number", attribute.name));
        return None;
    };
    Some(number)
}

/// What a rule would bound in this value.
fn measure(constant: &Constant<'_>) -> Option<Number> {
    match constant {
        Constant::Text(text) => Some(text.chars().count().into()),
        Constant::Bytes(bytes) => Some(bytes.len().into()),
        Constant::Float(value) => Number::from_f64(value.clamp(f64::MIN, f64::MAX)),
        _ => constant.to_json().as_number().cloned(),
    }
}

fn is_less(a: &Number, b: &Number) -> bool {
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => a < b,
        _ => a.as_f64() < b.as_f64(),
    }
}
