//! The statements that check a struct's `<validate>` rules, in Rust's order.

use serde_json::Number;
use xmldef_descriptor::resolved::{Field, ValueType};
use xmldef_descriptor::{Reference, Rule, ScalarKind};

use super::code::Code;
use super::dto::Property;
use super::names;
use super::schema::Schema;
use super::write::sorted_entries;

pub(super) fn body(schema: &Schema<'_>, properties: &[Property<'_>]) -> String {
    Code::body(|code| {
        for property in properties {
            check_property(schema, property, code);
        }
        code.line("return null;");
    })
}

fn check_property(schema: &Schema<'_>, Property { field, name }: &Property<'_>, code: &mut Code) {
    let holds_rules = schema.model.holds_rules(field);
    if field.is_optional() && field.rules.contains(&Rule::Required) {
        code.line(format!("if ({name} == null) {}", broken(field, "Required", "")));
    }
    if field.rules.is_empty() && !holds_rules {
        return;
    }
    let check_value = |value: &str, code: &mut Code| {
        for rule in field.rules {
            if let Some(statement) = check(schema, field, rule, value) {
                code.line(statement);
            }
        }
        if holds_rules {
            let steps = format!(".Within(\"{}\")", field.name);
            check_structs(schema, &field.value_type, value, &steps, code);
        }
    };
    if field.can_be_unset() {
        let value = code.local("value");
        code.block(format!("if ({name} is {{ }} {value})"), |code| check_value(&value, code));
    } else {
        check_value(name, code);
    }
}

/// The statement that applies one rule to `value`, if there is anything to check.
fn check(schema: &Schema<'_>, field: &Field<'_>, rule: &Rule, value: &str) -> Option<String> {
    // NaN fails either comparison.
    let compare = |rule: &str, found: &str, operator: &str, bound: String| {
        let broken = broken(field, rule, &format!(", {bound}, {found}"));
        Some(format!("if (!({found} {operator} {bound})) {broken}"))
    };
    let number = |bound: &Number| Some(schema.constant(&field.bound(bound)?, &field.value_type));
    let size = format!("Rt::BrokenRule.Size({value})");
    match rule {
        Rule::Required if field.is_optional() => None,
        Rule::Required => {
            let is_empty = match field.value_type {
                ValueType::Struct(_) | ValueType::Nullable { .. } => return None,
                ValueType::Scalar(ScalarKind::Bool) => format!("!{value}"),
                ref other if other.is_container() || other.is_byte_string() => {
                    format!("{size} == 0")
                }
                _ => format!("{value} == 0"),
            };
            Some(format!("if ({is_empty}) {}", broken(field, "Required", "")))
        }
        Rule::Min(bound) => compare("Min", value, ">=", number(bound)?),
        Rule::Max(bound) => compare("Max", value, "<=", number(bound)?),
        Rule::MinLength(bound) => compare("MinLength", &size, ">=", bound.to_string()),
        Rule::MaxLength(bound) => compare("MaxLength", &size, "<=", bound.to_string()),
        Rule::MinItems(bound) => compare("MinItems", &size, ">=", bound.to_string()),
        Rule::MaxItems(bound) => compare("MaxItems", &size, "<=", bound.to_string()),
    }
}

fn broken(field: &Field<'_>, rule: &str, arguments: &str) -> String {
    format!("return new Rt::BrokenRule(Rt::XmldefRule.{rule}, \"{}\"{arguments});", field.name)
}

/// Validates each struct in `value`. `steps` are the calls that add the way there to a path.
///
/// A null is left for the codec to refuse.
fn check_structs(
    schema: &Schema<'_>,
    value_type: &ValueType<'_>,
    value: &str,
    steps: &str,
    code: &mut Code,
) {
    match value_type {
        ValueType::Scalar(_) | ValueType::Reference(_) | ValueType::Enum(..) => {}
        ValueType::Struct(_) | ValueType::Nullable { .. } => {
            let broken = code.local("broken");
            let access = if schema.is_object(value_type) { "?." } else { "." };
            let outcome = format!("{value}{access}XmldefValidate(Rt::BrokenRule.Deeper(depth))");
            code.line(format!("if ({outcome} is {{ }} {broken}) return {broken}{steps};"));
        }
        ValueType::List { item, .. } => {
            let at = code.local("at");
            code.block(format!("for (int {at} = 0; {at} < {value}?.Count; {at}++)"), |code| {
                let held = code.declare("item", format!("{value}[{at}]"));
                check_structs(schema, item, &held, &format!(".At({at}){steps}"), code);
            });
        }
        ValueType::Map { key, value: held } => {
            let entry = code.local("item");
            let sorted = code.local("sorted");
            let steps = format!(".At({}){steps}", key_arguments(key, &format!("{entry}.Key")));
            code.block(format!("if ({value} != null)"), |code| {
                let entries = sorted_entries(schema, key, held, value);
                code.line(format!("using var {sorted} = {entries};"));
                code.block(format!("foreach (var {entry} in {sorted})"), |code| {
                    check_structs(schema, held, &format!("{entry}.Value"), &steps, code);
                });
            });
        }
        ValueType::Wrapped(container) => check_structs(schema, container, value, steps, code),
    }
}

fn key_arguments(key_type: &ValueType<'_>, key: &str) -> String {
    match key_type {
        ValueType::Reference(Reference::Entity(entity)) => {
            format!("unchecked((uint){key}), \"entity[{}] \"", names::pascal(entity))
        }
        ValueType::Reference(Reference::Row(entity)) => {
            format!("{key}, \"row[{}] \"", names::pascal(entity))
        }
        _ => key.into(),
    }
}
