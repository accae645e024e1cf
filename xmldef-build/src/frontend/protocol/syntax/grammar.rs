//! Which elements and attributes exist, and where.
//!
//! Checking also repairs the tree. Names get their proper letter case, and a
//! misspelt one becomes what it was meant to be, so it causes no second error.

use crate::source::diagnostic::{Report, suggest};
use crate::source::xml::{Attribute, Element, is_xml_own};

struct Rule {
    name: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
    children: &'static [&'static Rule],
}

const fn rule(
    name: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
    children: &'static [&'static Rule],
) -> Rule {
    Rule { name, required, optional, children }
}

const MANIFEST: Rule = rule(
    "protocol-manifest",
    &["name", "version", "packageId", "codeNamespace"],
    &["requiresAuth", "doc"],
    &[&MODULE, &ENTITIES],
);
const MODULE: Rule = rule("module", &["name", "path"], &["id", "doc"], &[]);
const ENTITIES: Rule = rule(
    "entities",
    &["path"],
    &["dialect", "aliasIds", "firstTypeId", "arrayCounts", "streamedTypes"],
    &[],
);

const PROTOCOL: Rule = rule(
    "protocol",
    &[],
    &["name", "namespace", "doc"],
    &[&STRUCT, &ENUM, &ALIAS, &MESSAGE, &ENTITY, &COMPONENT, &RESERVED_IN_MODULE],
);
const TYPES: Rule = Rule { name: "types", ..PROTOCOL };
const RESERVED_IN_MODULE: Rule = rule("reserved", &[], &["route", "name", "doc"], &[]);

const STRUCT: Rule = rule(
    "struct",
    &["name"],
    &["id", "expose", "keepUnknown", "doc"],
    &[&FIELD, &ONEOF, &RESERVED_FIELD],
);
const FIELD: Rule = rule(
    "field",
    &["id", "name", "type"],
    &["optional", "default", "deprecated", "packed", "doc"],
    &[&VALIDATE],
);
const VALIDATE: Rule = rule(
    "validate",
    &[],
    &["required", "min", "max", "minLength", "maxLength", "minItems", "maxItems", "doc"],
    &[],
);
const ONEOF: Rule = rule("oneof", &["name"], &["doc"], &[&FIELD]);
const RESERVED_FIELD: Rule = rule("reserved", &[], &["id", "range", "name", "doc"], &[]);

const ENUM: Rule =
    rule("enum", &["name"], &["id", "expose", "closed", "doc"], &[&ITEM, &RESERVED_ITEM]);
const ITEM: Rule = rule("item", &["name", "value"], &["deprecated", "doc"], &[]);
const RESERVED_ITEM: Rule = rule("reserved", &[], &["value", "range", "name", "doc"], &[]);

const ALIAS: Rule = rule("alias", &["name", "type"], &["id", "expose", "doc"], &[]);

const MESSAGE: Rule = rule(
    "message",
    &["id", "name", "direction", "request"],
    &[
        "kind",
        "response",
        "item",
        "error",
        "target",
        "binding",
        "schema",
        "timeoutMs",
        "requiresAuth",
        "deprecated",
        "doc",
    ],
    &[],
);

const ENTITY: Rule = rule(
    "entity",
    &["name"],
    &["extends", "abstract", "renamedFrom", "doc"],
    &[&PROPERTY, &METHOD, &SLOT, &VOLATILE, &DETAIL, &RESERVED_MEMBER],
);
const COMPONENT: Rule = rule(
    "component",
    &["name"],
    &["extends", "abstract", "doc"],
    &[&PROPERTY, &METHOD, &DETAIL, &RESERVED_MEMBER],
);
const PROPERTY: Rule = rule(
    "property",
    &["name", "type", "side"],
    &[
        "visible",
        "detail",
        "default",
        "optional",
        "packed",
        "persistent",
        "index",
        "ignoreCase",
        "renamedFrom",
        "deprecated",
        "doc",
    ],
    &[&VALIDATE],
);
const METHOD: Rule = rule(
    "method",
    &["name", "side"],
    &["callers", "perSecond", "durable", "request", "response", "error", "doc"],
    &[&FIELD, &ONEOF, &RESERVED_FIELD],
);
const SLOT: Rule = rule("slot", &["name", "type"], &["persistent", "renamedFrom", "doc"], &[]);
const VOLATILE: Rule = rule("volatile", &[], &["position", "yaw", "pitch", "roll", "doc"], &[]);
const DETAIL: Rule = rule("detail", &["name", "radius"], &["hysteresis", "doc"], &[]);
const RESERVED_MEMBER: Rule = rule("reserved", &["name"], &["doc"], &[]);

/// Checks a manifest, and says whether it is one.
pub(crate) fn check_manifest(root: &mut Element, report: &mut Report) -> bool {
    if find(&[&PROTOCOL, &TYPES], &root.name).is_some() {
        report
            .error(root.span, "this is a module file, not a manifest")
            .help("give the file whose root is <protocol-manifest>");
        return false;
    }
    if root.name == "root" {
        report
            .error(root.span, "this is neither a manifest nor an `entities.xml`")
            .help("for a KBEngine or BigWorld project, give its `entities.xml`");
        return false;
    }
    check_child(root, &[&MANIFEST], "as the root of a manifest", report)
}

/// Checks a file of a module, and says whether it is one.
pub(crate) fn check_module_file(root: &mut Element, report: &mut Report) -> bool {
    check_child(root, &[&PROTOCOL, &TYPES], "as the root of a module file", report)
}

fn find(rules: &[&'static Rule], name: &str) -> Option<&'static Rule> {
    rules.iter().copied().find(|rule| rule.name.eq_ignore_ascii_case(name))
}

/// Whether the element can be kept.
fn check_child(
    element: &mut Element,
    rules: &[&'static Rule],
    place: &str,
    report: &mut Report,
) -> bool {
    let rule = find(rules, &element.name).or_else(|| {
        let names: Vec<_> = rules.iter().map(|rule| rule.name).collect();
        let draft =
            report.error(element.span, format!("unknown element `<{}>` {place}", element.name));
        if names.is_empty() {
            draft.help("it takes no children; is a `/` missing at the end of its tag?");
        } else {
            draft.expected(&element.name, &names);
        }
        find(rules, suggest::closest(&element.name, names)?)
    });
    let Some(rule) = rule else { return false };
    element.name = rule.name.into();
    check_attributes(element, rule, report);
    if let Some(text) = element.text {
        report
            .error(text, format!("`<{}>` takes no text", rule.name))
            .help("use a `doc` attribute or a comment");
    }

    let place = format!("in `<{}>`", rule.name);
    let written = element.children.len();
    element.children.retain_mut(|child| check_child(child, rule.children, &place, report));
    element.lost_children = element.children.len() < written;
    true
}

fn check_attributes(element: &mut Element, rule: &Rule, report: &mut Report) {
    let known = [rule.required, rule.optional].concat();
    let mut unknown = Vec::new();
    for attribute in std::mem::take(&mut element.attributes) {
        if is_xml_own(&attribute.name) {
            continue;
        }
        let Some(&name) = known.iter().find(|name| name.eq_ignore_ascii_case(&attribute.name))
        else {
            unknown.push(attribute);
            continue;
        };
        match element.attribute(name) {
            Some(first) => {
                report
                    .error(attribute.name_span, "this attribute is given twice")
                    .also(first.name_span, "first here");
            }
            None => element.attributes.push(Attribute { name: name.into(), ..attribute }),
        }
    }

    let mut missing = absent(element, rule.required);
    for attribute in unknown {
        let unused = absent(element, &known);
        let draft = report.error(
            attribute.name_span,
            format!("unknown attribute `{}` on `<{}>`", attribute.name, rule.name),
        );
        if let Some(meant) = suggest::closest(&attribute.name, unused.iter().copied()) {
            draft.did_you_mean(meant);
            missing.retain(|name| *name != meant);
            element.attributes.push(Attribute { name: meant.into(), ..attribute });
        } else if attribute.name == "repeated" {
            draft.help("a repeated field has the type `list[T]`");
        } else if let [only] = missing[..] {
            // Another word for the one that is missing: one mistake, not two.
            draft.did_you_mean(only);
            missing.clear();
        } else if !unused.is_empty() {
            draft.help(format!("expected {}", suggest::one_of(&unused)));
        }
    }
    if !missing.is_empty() {
        let noun = if missing.len() == 1 { "attribute" } else { "attributes" };
        report.error(
            element.span,
            format!("`<{}>` needs the {noun} `{}`", rule.name, missing.join("`, `")),
        );
    }
}

/// Those of `names` that are no attribute of `element`.
fn absent(element: &Element, names: &[&'static str]) -> Vec<&'static str> {
    let mut absent = names.to_vec();
    absent.retain(|name| element.attribute(name).is_none());
    absent
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use super::*;

    /// Every `parent/child` and `element@attribute` of the grammar; `!` marks a required one.
    fn grammar_facts(rule: &Rule, path: &str, facts: &mut BTreeSet<String>) {
        let path = format!("{path}/{}", rule.name);
        facts.extend(rule.required.iter().map(|name| format!("{path}@{name}!")));
        facts.extend(rule.optional.iter().map(|name| format!("{path}@{name}")));
        for child in rule.children {
            grammar_facts(child, &path, facts);
        }
    }

    fn xsd_facts(node: &Element, schema: &Element, path: &str, facts: &mut BTreeSet<String>) {
        let value = |node: &Element, name| node.attribute(name).map(|found| found.value.clone());
        for child in &node.children {
            let name = value(child, "name").unwrap_or_default();
            match &*child.name {
                "xs:element" => {
                    let mut types = schema.children_named("xs:complexType");
                    let ty = types.find(|ty| value(ty, "name") == value(child, "type")).unwrap();
                    xsd_facts(ty, schema, &format!("{path}/{name}"), facts);
                }
                "xs:attribute" => {
                    let mark = if value(child, "use").is_some() { "!" } else { "" };
                    facts.insert(format!("{path}@{name}{mark}"));
                }
                "xs:choice" | "xs:sequence" => xsd_facts(child, schema, path, facts),
                _ => {}
            }
        }
    }

    #[test]
    fn the_xsd_has_the_same_elements_and_attributes() {
        let xsd = include_bytes!("../../../../templates/init/xmldef.xsd");
        let schema =
            crate::source::xml::read(Path::new("xmldef.xsd"), xsd, &mut Report::default()).unwrap();
        let mut expected = BTreeSet::new();
        let mut found = BTreeSet::new();
        for root in &[MANIFEST, PROTOCOL, TYPES] {
            grammar_facts(root, "", &mut expected);
        }
        xsd_facts(&schema, &schema, "", &mut found);
        assert_eq!(found, expected);
    }
}
