//! The attributes of `<entities>`: the engine settings that change ids or bytes.

use std::collections::HashSet;

use xmldef_descriptor::Dialect;

use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::xml::Element;

const DIALECTS: &[(&str, Dialect)] =
    &[("kbengine", Dialect::KbEngine), ("bigworld", Dialect::BigWorld)];

/// The settings that only one engine has.
const OWNERS: &[(&str, Dialect)] = &[
    ("aliasIds", Dialect::KbEngine),
    ("firstTypeId", Dialect::BigWorld),
    ("arrayCounts", Dialect::BigWorld),
    ("streamedTypes", Dialect::BigWorld),
];

/// The default is each engine's own.
#[derive(Default)]
pub(crate) struct Settings {
    /// The manifest's `path` attribute.
    pub(crate) origin: Option<Span>,
    pub(crate) dialect: Option<Dialect>,
    pub(crate) lacks_alias_ids: bool,
    pub(crate) first_type_id: u16,
    pub(crate) wide_counts: bool,
    /// The `implementedBy` objects that have `addToStream`, and where they are listed.
    pub(crate) streamed_types: Vec<(String, Span)>,
    /// What the manifest's modules declare, which no `.def` can name.
    pub(crate) module_types: HashSet<String>,
    given: Vec<(&'static str, Dialect, Span)>,
}

impl Settings {
    pub(crate) fn of(element: &Element, report: &mut Report) -> Self {
        let attribute = |name| element.attribute(name);
        let widths = [("packed", false), ("int32", true)];
        let mut streamed_types = Vec::new();
        if let Some(list) = attribute("streamedTypes") {
            for name in list.value.split([',', ' ']) {
                if !name.is_empty() {
                    streamed_types.push((name.into(), list.span));
                }
            }
        }
        let mut given = Vec::new();
        for &(name, owner) in OWNERS {
            if let Some(setting) = attribute(name) {
                given.push((name, owner, setting.name_span));
            }
        }
        Self {
            origin: attribute("path").map(|path| path.span),
            dialect: attribute("dialect").and_then(|word| word.keyword(DIALECTS, report)),
            lacks_alias_ids: attribute("aliasIds").and_then(|flag| flag.boolean(report))
                == Some(false),
            first_type_id: attribute("firstTypeId")
                .and_then(|id| id.integer(0..=1, report))
                .unwrap_or(0),
            wide_counts: attribute("arrayCounts").and_then(|word| word.keyword(&widths, report))
                == Some(true),
            streamed_types,
            module_types: HashSet::new(),
            given,
        }
    }

    pub(crate) fn check_against(&self, dialect: Dialect, report: &mut Report) {
        for (name, _, span) in self.given.iter().filter(|(_, owner, _)| *owner != dialect) {
            report
                .error(*span, format!("{} has no setting `{name}`", super::dialect::name(dialect)));
        }
    }
}
