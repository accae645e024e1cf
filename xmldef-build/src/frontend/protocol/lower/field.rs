//! `<field>`: its type, and the attributes that must fit that type.

use xmldef_descriptor::Field;
use xmldef_descriptor::index::{Shape, TypeIndex};
use xmldef_descriptor::resolved::Constant;

use super::resolve::Resolver;
use super::rules;
use crate::frontend::protocol::check::User;
use crate::frontend::protocol::syntax::literal;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

pub(super) struct Lowered {
    pub field: Field,
    /// False if an error hid its type.
    pub has_type: bool,
}

/// All of a field or a property but its name and id. `owner` is its struct, or the property itself.
pub(super) fn lower(
    element: &Element,
    owner: User,
    module: usize,
    oneof: Option<&str>,
    index: &TypeIndex<'_>,
    resolver: &mut Resolver<'_>,
) -> Lowered {
    let mut field = Field::default();
    field.oneof = oneof.map(String::from);
    field.doc = element.optional_text("doc");
    field.deprecated = element.flag("deprecated", resolver.report);
    let optional =
        element.attribute("optional").map(|optional| (optional, optional.boolean(resolver.report)));
    field.optional = matches!(optional, Some((_, Some(true))));
    if let (Some((optional, Some(true))), Some(_)) = (optional, oneof) {
        resolver
            .report
            .error(optional.span, "a member of a oneof cannot be optional")
            .help("the oneof as a whole already is");
    }

    let ty = element.attribute("type");
    let resolved = ty.and_then(|ty| resolver.resolve_checked(ty, module, index));
    let (Some(ty), Some(resolved)) = (ty, resolved) else {
        return Lowered { field, has_type: false };
    };
    let shape = index.shape(&resolved.type_ref);
    resolved.record(owner, resolver.graph);
    // A misspelt `optional` was probably meant to be true, so it makes no cycle.
    let is_plain = oneof.is_none() && matches!(optional, None | Some((_, Some(false))));
    if is_plain
        && let User::Type(holder) = owner
        && let Shape::Struct(inner, _) = shape
    {
        resolver.graph.add_plain_field(holder, inner.type_id, ty.span);
    }

    let is_partial = resolved.is_partial(resolver.symbols);
    let report = &mut *resolver.report;
    let default = if is_partial { None } else { default(element, &field, shape, index, report) };
    field.unpacked = is_unpacked(element, &field, shape, index, report);
    let spelled = index.spell(&resolved.type_ref);
    field.validation_rules =
        rules::lower(element, &field, shape, &spelled, default.as_ref(), report);
    field.default_value =
        default.filter(|default| !is_own_default(default, shape)).map(|default| default.to_json());
    field.type_ref = resolved.type_ref;
    Lowered { field, has_type: true }
}

fn default<'a>(
    element: &Element,
    field: &Field,
    shape: Shape<'a>,
    index: &TypeIndex<'a>,
    report: &mut Report,
) -> Option<Constant<'a>> {
    let attribute = element.attribute("default")?;
    if field.can_be_unset() {
        let what = if field.optional { "an optional field" } else { "a member of a oneof" };
        report
            .error(attribute.span, format!("{what} cannot have a default"))
            .help("when it is absent it reads as unset, so the default would never apply");
        return None;
    }
    literal::constant(attribute, shape, index, report)
}

/// Stating a type's own default changes no meaning, and so must change no hash.
fn is_own_default(default: &Constant<'_>, shape: Shape<'_>) -> bool {
    match (default, shape) {
        (Constant::Item(item), Shape::Enum(_, definition)) => {
            item.value == definition.default_number()
        }
        _ => default.is_zero(),
    }
}

fn is_unpacked<'a>(
    element: &Element,
    field: &Field,
    shape: Shape<'a>,
    index: &TypeIndex<'a>,
    report: &mut Report,
) -> bool {
    let Some(attribute) = element.attribute("packed") else { return false };
    if !matches!(shape, Shape::List(item) if index.shape(item).is_packable()) {
        report.error(
            attribute.name_span,
            "`packed` applies only to a list of numbers, bools or enums",
        );
        return false;
    }
    let is_unpacked = attribute.boolean(report) == Some(false);
    if is_unpacked && field.can_be_unset() {
        report.error(attribute.span, "a list that is optional or in a oneof is always packed");
    }
    is_unpacked
}
