//! `<validate>`.

use serde_json::{Number, Value};
use xmldef_descriptor::index::Shape;
use xmldef_descriptor::resolved::Constant;
use xmldef_descriptor::{Field, Rule};

use crate::frontend::protocol::syntax::literal;
use crate::source::diagnostic::Report;
use crate::source::xml::{Attribute, Element};

/// A pair of attributes that bound one measure of a value.
struct Bounds {
    names: [&'static str; 2],
    applies_to: &'static str,
    rules: [fn(Number) -> Rule; 2],
}

impl Bounds {
    fn apply_to(&self, shape: Shape<'_>) -> bool {
        shape.admits(&self.rules[0](0.into()))
    }
}

/// A minimum or a maximum, and where it is given.
struct Bound<'a> {
    number: Number,
    attribute: &'a Attribute,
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
    if let Some(required) = find(element, "required", report)
        && is_required(required, field, shape, report)
    {
        rules.push(Rule::Required);
    }
    for bounds in ALL {
        let [min, max] = [0, 1].map(|end| {
            let attribute = find(element, bounds.names[end], report)?;
            if !bounds.apply_to(shape) {
                report_misplaced(attribute, &bounds, end, shape, spelled, report);
                return None;
            }
            Some(Bound { number: bound(attribute, shape, report)?, attribute })
        });
        check_bounds(min.as_ref(), max.as_ref(), default.zip(element.attribute("default")), report);
        for (rule, bound) in bounds.rules.into_iter().zip([min, max]) {
            if let Some(bound) = bound {
                rules.push(rule(bound.number));
            }
        }
    }
    rules
}

/// Reports an attribute that bounds a measure which `shape` does not have. `end` is 0 for a minimum.
fn report_misplaced(
    attribute: &Attribute,
    bounds: &Bounds,
    end: usize,
    shape: Shape<'_>,
    spelled: &str,
    report: &mut Report,
) {
    let mut help = format!("it is for {}", bounds.applies_to);
    if let Some(fitting) = ALL.iter().find(|other| other.apply_to(shape)) {
        help += &format!("; did you mean `{}`?", fitting.names[end]);
    }
    let fault = format!("`{}` does not apply to `{spelled}`", bounds.names[end]);
    report.error(attribute.name_span, fault).help(help);
}

/// Reports bounds that no value can pass, or that the field's own default breaks.
fn check_bounds(
    min: Option<&Bound<'_>>,
    max: Option<&Bound<'_>>,
    default: Option<(&Constant<'_>, &Attribute)>,
    report: &mut Report,
) {
    if let (Some(min), Some(max)) = (min, max)
        && is_less(&max.number, &min.number)
    {
        let fault = format!(
            "`{}` is greater than `{}`, so no value can pass",
            min.attribute.name, max.attribute.name
        );
        report.error(min.attribute.span, fault).also(max.attribute.span, "the upper bound");
        return;
    }
    let Some((default, given)) = default else { return };
    let Some(measure) = measure(default) else { return };
    let too_small = min.filter(|min| is_less(&measure, &min.number));
    let too_large = max.filter(|max| is_less(&max.number, &measure));
    if let Some(broken) = too_small.or(too_large) {
        let fault = format!("the default breaks the field's own rule `{}`", broken.attribute.name);
        report.error(given.span, fault).also(broken.attribute.span, "the rule");
    }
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
    let Shape::Scalar(kind) = shape else { return None };
    let Value::Number(number) = literal::scalar(attribute, kind, report)?.to_json() else {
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
