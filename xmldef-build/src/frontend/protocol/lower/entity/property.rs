//! `<property>`: who holds it, who sees it, and how it is stored.

use xmldef_descriptor::index::{Shape, TypeIndex};
use xmldef_descriptor::{EntityField, Property, ScalarKind, Side, Storage};

use super::former_names;
use super::lineage::Declaration;
use super::sight::Details;
use crate::frontend::protocol::check::Member;
use crate::frontend::protocol::lower::field;
use crate::frontend::protocol::lower::resolve::Resolver;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

const SIDES: &[(&str, Side)] = &[("base", Side::Base), ("cell", Side::Cell)];

/// Whether the owner sees it, and whether other clients do.
const VIEWERS: &[(&str, (bool, bool))] = &[
    ("none", (false, false)),
    ("owner", (true, false)),
    ("others", (false, true)),
    ("all", (true, true)),
];

const INDEXES: &[(&str, Storage)] = &[
    ("none", Storage::Plain),
    ("key", Storage::Identifier),
    ("unique", Storage::Unique),
    ("plain", Storage::Indexed),
];

pub(super) fn lower(
    element: &Element,
    declaration: &Declaration<'_>,
    details: &Details<'_>,
    index: &TypeIndex<'_>,
    resolver: &mut Resolver<'_>,
) -> Property {
    let name = element.optional_text("name").unwrap_or_default();
    let mut property = Property::default();
    sight(element, &mut property, resolver.report);
    if let Some(detail) = element.attribute("detail") {
        property.detail_level = details.find(detail, declaration.is_partial, resolver.report);
    }
    storage(element, &mut property, resolver.report);

    let user = resolver.graph.add_member(Member {
        name: format!("{}.{name}", declaration.name),
        is_seen_by_clients: declaration.is_in_use && property.is_client_visible(),
        is_stored: property.storage.is_some(),
        is_method: false,
    });
    let lowered = field::lower(element, user, declaration.module, None, index, resolver);
    property.field = lowered.field;
    if lowered.has_type {
        check_index(element, &property, index, resolver.report);
    }

    // A property's default is what a new entity starts with, and never what absent bytes mean.
    let mut more = EntityField::default();
    more.initial = property.field.default_value.take();
    more.renamed_from = former_names(element, resolver.report);
    property.field.entity = Some(more.into());
    property.field.field_id = 1;
    property.field.name = name;
    property
}

fn sight(element: &Element, property: &mut Property, report: &mut Report) {
    let side = element.attribute("side").and_then(|word| word.keyword(SIDES, report));
    property.side = side.unwrap_or(Side::Cell);
    let visible = element.attribute("visible");
    let viewers = visible.map_or(Some((false, false)), |word| word.keyword(VIEWERS, report));
    let Some(viewers) = viewers else { return };
    (property.own_client, property.other_clients) = viewers;

    if let Some(visible) = visible
        && property.other_clients
        && property.side == Side::Base
    {
        report.error(visible.span, "other clients cannot see a base property").help(
            "they see only what is in a space; write `side=\"cell\"`, or `visible=\"owner\"`",
        );
    }
    if let Some(detail) = element.attribute("detail")
        && !property.other_clients
    {
        report
            .error(detail.name_span, "`detail` applies only to a property that other clients see")
            .help("write `visible=\"others\"` or `visible=\"all\"`");
    }
}

fn storage(element: &Element, property: &mut Property, report: &mut Report) {
    let persistent =
        element.attribute("persistent").map_or(Some(false), |flag| flag.boolean(report));
    let index = element.attribute("index");
    let Some(storage) = index.map_or(Some(Storage::Plain), |word| word.keyword(INDEXES, report))
    else {
        return;
    };
    if persistent == Some(true) {
        property.storage = Some(storage);
    }
    if let Some(index) = index
        && storage != Storage::Plain
        && persistent == Some(false)
    {
        report
            .error(index.name_span, "only a stored property can have an `index`")
            .help("add `persistent=\"true\"`");
    }
    property.ignore_case = element.flag("ignoreCase", report);
    if let Some(flag) = element.attribute("ignoreCase")
        && property.ignore_case
        && storage == Storage::Plain
    {
        report
            .error(flag.name_span, "`ignoreCase` applies only to an index")
            .help("add `index=\"key\"`, `\"unique\"` or `\"plain\"`");
    }
}

fn check_index(element: &Element, property: &Property, index: &TypeIndex<'_>, report: &mut Report) {
    let Some(attribute) = element.attribute("index") else { return };
    if property.storage.is_none_or(|storage| storage == Storage::Plain) {
        return;
    }
    let shape = index.shape(&property.field.type_ref);
    let spelled = index.spell(&property.field.type_ref);
    if shape.is_container() || matches!(shape, Shape::Struct(..)) {
        report
            .error(attribute.name_span, format!("`{spelled}` cannot have an `index`"))
            .help("an index is for a scalar, an enum or a `row[T]`");
    } else if property.field.optional && property.storage == Some(Storage::Identifier) {
        report.error(attribute.span, "a key cannot be optional").help("write `index=\"unique\"`");
    } else if let Some(flag) = element.attribute("ignoreCase")
        && property.ignore_case
        && !matches!(shape, Shape::Scalar(ScalarKind::String))
    {
        report.error(
            flag.name_span,
            format!("`ignoreCase` applies to a `string`, not to `{spelled}`"),
        );
    }
}
